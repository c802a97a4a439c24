// Package rewind remembers a game's last minute, as moments that its player can go back to.
package rewind

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/tilecast/tilecast/emuagent/internal/journal"
	"github.com/tilecast/tilecast/proto/tile"
)

const (
	// reach is how far back the oldest moment lies, at the least.
	reach = time.Minute
	// maxBytes bounds the memory of a game whose states are large. It then has fewer moments.
	maxBytes = 6 << 20
)

// Moment is a point in a game, with the picture that it showed.
type Moment struct {
	Recording journal.Recording
	// at is the time played by then.
	at      time.Duration
	picture packedPicture
}

// Picture returns what the game showed.
func (m Moment) Picture() (tile.Picture, error) { return m.picture.unpack() }

// History holds the moments, oldest first. Its clock counts only time that is played, so a pause costs none of them.
type History struct {
	moments []Moment
	played  time.Duration
}

// Advance counts game time that was played.
func (h *History) Advance(by time.Duration) { h.played += by }

// IsDue reports whether the newest moment is so old.
func (h *History) IsDue(every time.Duration) bool {
	return len(h.moments) == 0 || h.played-h.moments[len(h.moments)-1].at >= every
}

// Add remembers the present, and forgets what is no longer needed.
func (h *History) Add(recording journal.Recording, picture tile.Picture) {
	h.moments = append(h.moments, Moment{recording, h.played, pack(picture)})
	for len(h.moments) > 1 && (h.played-h.moments[1].at >= reach || h.bytes() > maxBytes) {
		h.moments = slices.Delete(h.moments, 0, 1)
	}
}

// bytes counts once what several moments share.
func (h *History) bytes() (total int) {
	counted := map[*byte]bool{}
	count := func(data []byte) {
		if len(data) > 0 && !counted[&data[0]] {
			counted[&data[0]], total = true, total+len(data)
		}
	}
	// The session holds the newest files anyway.
	for _, file := range h.moments[len(h.moments)-1].Recording.State.Files {
		count(file)
	}
	total = 0
	for _, moment := range h.moments {
		count(moment.picture.data)
		count(moment.Recording.State.Snapshot)
		for _, file := range moment.Recording.State.Files {
			count(file)
		}
	}
	return total
}

// Ago lists how far back each moment lies, nearest first. A moment's number is its place in this list, from 1.
func (h *History) Ago() (ago []time.Duration) {
	for _, moment := range slices.Backward(h.moments) {
		ago = append(ago, h.played-moment.at)
	}
	return ago
}

// Get returns a moment by its number.
func (h *History) Get(number uint32) (Moment, error) {
	if number < 1 || number > uint32(len(h.moments)) {
		return Moment{}, errors.New("there is no such moment")
	}
	return h.moments[len(h.moments)-int(number)], nil
}

// UpTo returns the history as it was at one of its moments, so that a player can go further back from there.
func (h *History) UpTo(moment Moment) History {
	return History{slices.DeleteFunc(slices.Clone(h.moments), func(m Moment) bool { return m.at > moment.at }), moment.at}
}

// packedPicture takes about a quarter of a picture's bytes.
type packedPicture struct {
	width, height int
	wide          bool
	data          []byte
}

// buffers hold a picture while it is packed, when its size is not yet known.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func pack(picture tile.Picture) packedPicture {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = s2.EncodeSnappy((*buffer)[:cap(*buffer)], picture.Bytes())
	return packedPicture{picture.Width, picture.Height, len(picture.XRGB) > 0, slices.Clone(*buffer)}
}

func (p packedPicture) unpack() (tile.Picture, error) {
	picture := tile.Picture{Width: p.width, Height: p.height}
	if p.wide {
		picture.XRGB = make([]uint32, p.width*p.height)
	} else {
		picture.RGB565 = make([]uint16, p.width*p.height)
	}
	// The pixels are decoded in place, since they fit.
	_, err := s2.Decode(picture.Bytes(), p.data)
	return picture, err
}
