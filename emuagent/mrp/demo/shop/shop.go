// Package shop holds an MRP game for tests of billing. It sells a registration and an item, through the plugin and
// by SMS, and shows what it has been given in a picture that Read decodes. ../src/shop/main.c says exactly what it does.
package shop

import (
	_ "embed"
	"image"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

//go:embed shop.mrp
var shop string

// Package returns the game's .mrp file.
func Package() []byte { return []byte(shop) }

// The keys act when they go down. Every other key counts as a move.
const (
	KeyRegister      = playpb.Key_KEY_1
	KeyItem          = playpb.Key_KEY_2
	KeyRegisterBySMS = playpb.Key_KEY_3 // two messages
	KeyItemBySMS     = playpb.Key_KEY_4
	KeyRegisterFree  = playpb.Key_KEY_5
	// KeyInsist asks for an item through the plugin, and again after each refusal.
	KeyInsist = playpb.Key_KEY_6
	// KeyCareless sends an SMS, and takes the item whatever becomes of it.
	KeyCareless = playpb.Key_KEY_7
	// KeyCarelessLater does so after Delay, when no refusal can be undone, and resends until it is paid.
	KeyCarelessLater = playpb.Key_KEY_8
)

// What the game asks for, and where it keeps what it got.
const (
	RegistrationFen   = 400
	RegistrationTitle = "注册 Register"
	RegistrationText  = "完整版，4元。The whole game for 4 yuan."
	ItemFen           = 200
	ItemTitle         = "道具 Item"
	ItemText          = "一颗星，2元。A star for 2 yuan."
	SMSNumber         = "10668001"
	Delay             = 3 * time.Second
	SaveFile          = "shop.sav"
	// LicenceFile is written for a registration by SMS.
	LicenceFile = "gsidbak/shop.sid"
)

// State is what the game shows.
type State struct {
	// Valid says that the picture is the shop's. If not, all else is zero.
	Valid      bool
	Registered bool
	Items      int
	// Refusals counts those that the game has heard since boot. It hears none that was undone, as most by SMS are.
	Refusals int
	Moves    int
}

// Read decodes an unscaled picture of the game.
func Read(picture image.Image) State {
	const signature, cellWidth, cellHeight = 0x53484f50, 5, 8
	var words [5]int
	for row := range words {
		for bit := range 31 {
			at := picture.Bounds().Min.Add(image.Pt(bit*cellWidth+cellWidth/2, row*cellHeight+cellHeight/2))
			if _, green, _, _ := picture.At(at.X, at.Y).RGBA(); green >= 0x8000 {
				words[row] |= 1 << bit
			}
		}
	}
	if words[0] != signature {
		return State{}
	}
	return State{Valid: true, Registered: words[1] != 0, Items: words[2], Refusals: words[3], Moves: words[4]}
}

// ReadPicture is Read for a frame as a machine or a decoder gives it.
func ReadPicture(picture tile.Picture) State { return Read(picture.Image()) }
