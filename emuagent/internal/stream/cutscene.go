package stream

import (
	"image"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/tile"
)

// stillAfter is how long a skipped scene must stand still before its last picture is sent.
const stillAfter = 500 * time.Millisecond

// cutscene notices when a game's picture changes outside its play area.
type cutscene struct {
	// playArea is empty when skipping is off.
	playArea image.Rectangle
	running  bool
	// withheld says that the newest frame was skipped.
	withheld bool
}

// skips reports whether a changed frame should go unsent.
func (c *cutscene) skips(before, frame emu.Frame) bool {
	if c.playArea.Empty() {
		return false
	}
	wasRunning := c.running && frame.Time-before.Time < stillAfter
	c.running = differsOutside(before.Picture, frame.Picture, c.playArea)
	c.withheld = wasRunning && c.running && frame.Input == before.Input
	return c.withheld
}

func differsOutside(a, b tile.Picture, area image.Rectangle) bool {
	if a.Width != b.Width || a.Height != b.Height || len(a.RGB565) != len(b.RGB565) {
		return true
	}
	area = area.Intersect(image.Rect(0, 0, a.Width, a.Height))
	if a.RGB565 != nil {
		return pixelsDifferOutside(a.RGB565, b.RGB565, a.Width, area)
	}
	return pixelsDifferOutside(a.XRGB, b.XRGB, a.Width, area)
}

func pixelsDifferOutside[Pixel comparable](a, b []Pixel, width int, area image.Rectangle) bool {
	// Outside are the runs from where one of the area's rows ends to where the next begins.
	from := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		to := y*width + area.Min.X
		if !slices.Equal(a[from:to], b[from:to]) {
			return true
		}
		from = y*width + area.Max.X
	}
	return !slices.Equal(a[from:], b[from:])
}
