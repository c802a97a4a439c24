//go:build linux && (amd64 || arm64) && !nolibretro

package core

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/tile"
)

// pixelFormats are by libretro's numbers. The first is the default.
var pixelFormats = []emupb.PixelFormat{
	emupb.PixelFormat_PIXEL_FORMAT_XRGB1555, emupb.PixelFormat_PIXEL_FORMAT_XRGB8888, emupb.PixelFormat_PIXEL_FORMAT_RGB565,
}

func (c *Core) usePixelFormat(number uint32) bool {
	if int(number) >= len(pixelFormats) {
		c.unmet = fmt.Errorf("it draws in pixel format %d, which is not known", number)
		return false
	}
	c.format = pixelFormats[number]
	return true
}

func (c *Core) videoRefresh(address uintptr, width, height uint32, pitch uintptr) {
	const unchanged, inGraphicsCard = 0, math.MaxUint64
	frame := sdk.Frame{Width: int(width), Height: int(height), Format: c.format, Pitch: int(pitch)}
	switch {
	case address == unchanged || width == 0 || height == 0:
	case address == inGraphicsCard:
		c.refusal = errNeedsOpenGL
	case width > tile.MaxWidth || height > tile.MaxHeight || width*height > tile.MaxPixels:
		c.refusal = fmt.Errorf("it draws %dx%d pixels, and the limit is 640x480", width, height)
	default:
		// The memory is the core's, and no concern of Go's collector.
		pixels := *at[*byte](unsafe.Pointer(&address))
		frame.Pixels = unsafe.Slice(pixels, frame.Pitch*(frame.Height-1)+frame.Width*c.format.PixelBytes())
		c.game.Draw(frame)
	}
}
