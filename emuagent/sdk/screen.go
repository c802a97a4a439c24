package sdk

import (
	"bytes"
	"slices"

	"github.com/tilecast/tilecast/proto/emupb"
)

// screen is the last picture that the agent was sent. Most frames change few of its rows.
type screen struct {
	// sendsRows says that the agent can do without the others.
	sendsRows bool

	width, height int
	format        emupb.PixelFormat
	pixels        []byte
}

// take copies a frame, whose rows have so many bytes, and returns those that the agent needs.
func (s *screen) take(frame Frame, row, pitch int) (changed emupb.Rows, isWhole bool) {
	isWhole = !s.sendsRows || s.width != frame.Width || s.height != frame.Height || s.format != frame.Format
	s.width, s.height, s.format = frame.Width, frame.Height, frame.Format
	s.pixels = slices.Grow(s.pixels[:0], row*s.height)[:row*s.height]
	changed = emupb.NewRows(s.height)
	for y := range s.height {
		if old, drawn := s.pixels[y*row:][:row], frame.Pixels[y*pitch:][:row]; isWhole || !bytes.Equal(old, drawn) {
			copy(old, drawn)
			changed.Add(y)
		}
	}
	return changed, isWhole
}
