//go:build linux && (amd64 || arm64) && !nolibretro

package core

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/tilecast/tilecast/proto/tile"
)

type pixelFormat uint32

const (
	xrgb1555 pixelFormat = iota
	xrgb8888
	rgb565
)

// screen keeps a copy of the core's last picture.
type screen struct {
	format  pixelFormat
	picture tile.Picture
}

func (c *Core) videoRefresh(pixels uintptr, width, height uint32, pitch uintptr) {
	const unchanged, inGraphicsCard = 0, math.MaxUint64
	w, h := int(width), int(height)
	switch {
	case pixels == unchanged || w == 0 || h == 0:
	case pixels == inGraphicsCard:
		c.refusal = errNeedsOpenGL
	case w > tile.MaxWidth || h > tile.MaxHeight || w*h > tile.MaxPixels:
		c.refusal = fmt.Errorf("it draws %dx%d pixels, and the limit is 640x480", w, h)
	default:
		// The address is the core's, and no concern of Go's collector.
		c.screen.copy(*at[unsafe.Pointer](unsafe.Pointer(&pixels)), w, h, pitch)
	}
}

func (s *screen) copy(pixels unsafe.Pointer, width, height int, pitch uintptr) {
	spare := s.picture
	s.picture = tile.Picture{Width: width, Height: height}
	if s.format == xrgb8888 {
		s.picture.XRGB = copyRows(spare.XRGB, pixels, width, height, pitch)
		return
	}
	s.picture.RGB565 = copyRows(spare.RGB565, pixels, width, height, pitch)
	if s.format == xrgb1555 {
		for i, pixel := range s.picture.RGB565 {
			// Green's top bit is repeated below it, so that white stays white.
			s.picture.RGB565[i] = pixel&0x7fe0<<1 | pixel>>4&0x20 | pixel&0x1f
		}
	}
}

func copyRows[Pixel uint16 | uint32](spare []Pixel, pixels unsafe.Pointer, width, height int, pitch uintptr) []Pixel {
	rows := slices.Grow(spare[:0], width*height)
	for y := range uintptr(height) {
		rows = append(rows, unsafe.Slice(at[Pixel](unsafe.Add(pixels, y*pitch)), width)...)
	}
	return rows
}
