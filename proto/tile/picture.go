// Package tile is tilecast's lossless picture codec. docs/codec.md specifies the format.
package tile

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"unsafe"
)

// MaxWidth and MaxHeight bound each side of a picture, and MaxPixels its area:
// 640x480 and 480x640 both fit.
const (
	MaxWidth  = 640
	MaxHeight = 640
	MaxPixels = 640 * 480
)

// Picture is one frame, row by row with no padding. Exactly one of RGB565 and XRGB is set.
type Picture struct {
	Width, Height int
	RGB565        []uint16
	// XRGB holds 0x00RRGGBB. The top byte is ignored.
	XRGB []uint32
}

// Image returns a copy of the picture in 8-bit colour.
func (p Picture) Image() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, p.Width, p.Height))
	for i := range p.Width * p.Height {
		c := p.colorAt(i)
		copy(img.Pix[4*i:], []byte{byte(c >> 16), byte(c >> 8), byte(c), 0xff})
	}
	return img
}

// Bytes is the picture's pixels as they lie in memory, with no copy.
func (p Picture) Bytes() []byte {
	if len(p.RGB565) > 0 {
		return bytesOf(p.RGB565)
	}
	return bytesOf(p.XRGB)
}

// CopyTo returns a copy of the picture that reuses spare's memory where it can.
func (p Picture) CopyTo(spare Picture) Picture {
	if p.RGB565 != nil {
		p.RGB565 = append(spare.RGB565[:0], p.RGB565...)
	}
	if p.XRGB != nil {
		p.XRGB = append(spare.XRGB[:0], p.XRGB...)
	}
	return p
}

// Equal reports whether two pictures look the same, whatever their pixel formats.
func (p Picture) Equal(q Picture) bool {
	if p.Width != q.Width || p.Height != q.Height || p.pixelCount() != q.pixelCount() {
		return false
	}
	if len(p.RGB565) > 0 && len(q.RGB565) > 0 {
		return equalPixels(p.RGB565, q.RGB565)
	}
	if len(p.XRGB) > 0 && len(q.XRGB) > 0 {
		return equalColors(p.XRGB, q.XRGB)
	}
	for i := range p.pixelCount() {
		if p.colorAt(i) != q.colorAt(i) {
			return false
		}
	}
	return true
}

// equalPixels is slices.Equal, but many pixels at a step.
func equalPixels[P pixel](a, b []P) bool { return bytes.Equal(bytesOf(a), bytesOf(b)) }

type word interface{ ~uint16 | ~uint32 | ~int32 }

func bytesOf[T word](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*int(unsafe.Sizeof(T(0))))
}

// equalColors ignores the top bytes. It looks at single pixels only where it must.
func equalColors(a, b []uint32) bool {
	for part := range slices.Chunk(a, 1024) {
		other := b[:len(part)]
		if !equalPixels(part, other) && !slices.EqualFunc(part, other, func(x, y uint32) bool { return (x^y)&0xffffff == 0 }) {
			return false
		}
		b = b[len(part):]
	}
	return true
}

func (p Picture) pixelCount() int {
	if len(p.RGB565) > 0 {
		return len(p.RGB565)
	}
	return len(p.XRGB)
}

// Widened is CopyTo, but the copy is always XRGB, with top bytes of 0.
func (p Picture) Widened(spare Picture) Picture {
	wide := slices.Grow(spare.XRGB[:0], p.Width*p.Height)
	for _, c := range p.RGB565 {
		wide = append(wide, widen(c))
	}
	for _, c := range p.XRGB {
		wide = append(wide, c&0xffffff)
	}
	return Picture{Width: p.Width, Height: p.Height, XRGB: wide}
}

// colorAt returns pixel i as 0x00RRGGBB.
func (p Picture) colorAt(i int) uint32 {
	if len(p.RGB565) > 0 {
		return widen(p.RGB565[i])
	}
	return p.XRGB[i] & 0xffffff
}

// widen repeats each channel's top bits below it, so that white stays white.
func widen(c uint16) uint32 {
	r, g, b := uint32(c>>11), uint32(c>>5&63), uint32(c&31)
	return (r<<3|r>>2)<<16 | (g<<2|g>>4)<<8 | b<<3 | b>>2
}

func sizeFits(width, height int) bool {
	return width >= 1 && width <= MaxWidth && height >= 1 && height <= MaxHeight && width*height <= MaxPixels
}

func (p Picture) validate() error {
	switch {
	case !sizeFits(p.Width, p.Height):
		return fmt.Errorf("tile: cannot code a %dx%d picture: the limit is 640x480, either way up", p.Width, p.Height)
	case len(p.RGB565) > 0 && len(p.XRGB) > 0:
		return fmt.Errorf("tile: a %dx%d picture has both RGB565 and XRGB pixels", p.Width, p.Height)
	case p.pixelCount() != p.Width*p.Height:
		return fmt.Errorf("tile: a %dx%d picture has %d pixels", p.Width, p.Height, p.pixelCount())
	}
	return nil
}

// pixelField returns the field of p that holds pixels of this type.
func pixelField[P pixel](p *Picture) *[]P {
	if field, ok := any(&p.RGB565).(*[]P); ok {
		return field
	}
	return any(&p.XRGB).(*[]P)
}

func pictureFrom[P pixel](s shape, pixels []P) Picture {
	p := Picture{Width: s.width, Height: s.height}
	*pixelField[P](&p) = pixels
	return p
}
