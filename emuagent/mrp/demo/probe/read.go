package probe

import (
	"image"
	"strings"
	"unicode/utf16"

	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// State is what the probe game shows.
type State struct {
	// Valid says that the picture is the probe's. If not, all else is zero.
	Valid bool
	Held  Keys
	// Touch is the last touch event, and X and Y are where it was.
	Touch Phase
	X, Y  int
	// Events counts key events, touch events and answers since boot.
	Events int
	Paused bool
	Pauses int
	// Boots, which includes this one, and Saves, the presses of KeySave, are kept in SaveFile.
	Boots, Saves int
	// Result is what the host returned for the last SMS or network call: -1 for a refusal.
	Result int
	// Answers counts answered prompts. Accepted, Item and Text describe the last.
	Answers  int
	Accepted bool
	Item     int
	Text     string
}

// Phase is a kind of touch event.
type Phase int

// The phases of a touch.
const (
	TouchNone Phase = iota
	TouchDown
	TouchMove
	TouchUp
)

// Keys is a set of keys, with a bit for each of the phone's key codes.
type Keys uint32

// KeysOf returns the set of the given keys.
func KeysOf(keys ...playpb.Key) Keys {
	var set Keys
	for _, key := range keys {
		switch {
		case key >= playpb.Key_KEY_0 && key <= playpb.Key_KEY_RIGHT:
			set |= 1 << (key - playpb.Key_KEY_0)
		case key == playpb.Key_KEY_SOFT_LEFT:
			set |= 1 << 17
		case key == playpb.Key_KEY_SOFT_RIGHT:
			set |= 1 << 18
		case key == playpb.Key_KEY_SELECT:
			set |= 1 << 20
		}
	}
	return set
}

// Has reports whether key is in the set.
func (k Keys) Has(key playpb.Key) bool { return k&KeysOf(key) != 0 }

// Read decodes an unscaled picture of the probe game.
func Read(picture image.Image) State {
	origin := picture.Bounds().Min
	return read(picture.Bounds().Size(), func(x, y int) bool {
		_, green, _, _ := picture.At(origin.X+x, origin.Y+y).RGBA()
		return green >= 0x8000
	})
}

// ReadPicture is Read for a frame as a machine or a decoder gives it.
func ReadPicture(picture tile.Picture) State {
	return read(image.Pt(picture.Width, picture.Height), func(x, y int) bool {
		if picture.RGB565 != nil {
			return picture.RGB565[y*picture.Width+x]&0x0400 != 0
		}
		return picture.XRGB[y*picture.Width+x]&0x8000 != 0
	})
}

// The rows of the picture, in the order of the struct in probe's main.c.
const (
	rowSignature = iota
	rowKeys
	rowTouch
	rowX
	rowY
	rowEvents
	rowPaused
	rowPauses
	rowBoots
	rowSaves
	rowResult
	rowAnswers
	rowAccepted
	rowItem
	rowText
	rows = rowText + EntryMaxLength/2

	signature             = 0x50524f42
	cellWidth, cellHeight = 5, 8
)

func read(size image.Point, lit func(x, y int) bool) State {
	if size.X < 32*cellWidth || size.Y < rows*cellHeight {
		return State{}
	}
	var words [rows]int
	for row := range words {
		var word int32
		for bit := range 32 {
			if lit(bit*cellWidth+cellWidth/2, row*cellHeight+cellHeight/2) {
				word |= 1 << bit
			}
		}
		words[row] = int(word)
	}
	if words[rowSignature] != signature {
		return State{}
	}
	var units []uint16
	for _, word := range words[rowText:] {
		units = append(units, uint16(word), uint16(word>>16))
	}
	return State{
		Valid: true, Held: Keys(words[rowKeys]),
		Touch: Phase(words[rowTouch]), X: words[rowX], Y: words[rowY],
		Events: words[rowEvents], Paused: words[rowPaused] != 0, Pauses: words[rowPauses],
		Boots: words[rowBoots], Saves: words[rowSaves], Result: words[rowResult],
		Answers: words[rowAnswers], Accepted: words[rowAccepted] != 0, Item: words[rowItem],
		Text: strings.TrimRight(string(utf16.Decode(units)), "\x00"),
	}
}
