// Package draw is the platform's raster operations, on RGB565 pixels in guest memory.
//
// Everything clips to the canvas. An operation returns how many pixels it visited, so that the
// caller can charge for the work.
package draw

import (
	"encoding/binary"
	"image"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
)

// Canvas is a buffer to draw on, row by row with no padding.
type Canvas struct {
	pixels        []byte
	width, height int
}

// NewCanvas lays a canvas over the start of memory, and drops the rows that do not fit.
func NewCanvas(memory []byte, width, height int) *Canvas {
	c := new(Canvas)
	c.Reset(memory, width, height)
	return c
}

// Reset is NewCanvas for one that exists. Some games draw a frame with a call for each pixel.
func (c *Canvas) Reset(memory []byte, width, height int) {
	if width <= 0 || height <= 0 {
		width, height = 0, 0
	} else if int64(width)*int64(height) > int64(len(memory)/2) {
		height = len(memory) / 2 / width
	}
	c.pixels, c.width, c.height = memory, width, height
}

// Area returns the rectangle of a size at a place. It is empty if the size is negative.
func Area(x, y, width, height int) image.Rectangle {
	return image.Rectangle{Min: image.Pt(x, y), Max: image.Pt(x+width, y+height)}
}

// RGB packs 8-bit channels into a pixel.
func RGB(r, g, b uint8) uint16 {
	return uint16(r>>3)<<11 | uint16(g>>2)<<5 | uint16(b>>3)
}

// Size is the number of bytes that drawing can change.
func (c *Canvas) Size() int { return 2 * c.width * c.height }

// Bounds is the whole canvas.
func (c *Canvas) Bounds() image.Rectangle { return Area(0, 0, c.width, c.height) }

// row returns the bytes of row y that lie inside area.
func (c *Canvas) row(area image.Rectangle, y int) []byte {
	return c.pixels[2*(y*c.width+area.Min.X) : 2*(y*c.width+area.Max.X)]
}

func (c *Canvas) at(x, y int) uint16 {
	return binary.LittleEndian.Uint16(c.pixels[2*(y*c.width+x):])
}

func (c *Canvas) set(x, y int, colour uint16) {
	binary.LittleEndian.PutUint16(c.pixels[2*(y*c.width+x):], colour)
}

func count(area image.Rectangle) int { return area.Dx() * area.Dy() }

// Point sets one pixel.
func (c *Canvas) Point(x, y int, colour uint16) {
	if x >= 0 && x < c.width && y >= 0 && y < c.height {
		c.set(x, y, colour)
	}
}

// Fill paints a solid rectangle.
func (c *Canvas) Fill(area image.Rectangle, colour uint16) int {
	area = area.Intersect(c.Bounds())
	if area.Empty() {
		return 0
	}
	first := c.row(area, area.Min.Y)
	binary.LittleEndian.PutUint16(first, colour)
	for done := 2; done < len(first); done *= 2 {
		copy(first[done:], first[:done])
	}
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		copy(c.row(area, y), first)
	}
	return count(area)
}

// ScaleColours multiplies each channel by its factor over 256.
func (c *Canvas) ScaleColours(area image.Rectangle, red, green, blue int) int {
	scale := func(channel uint16, factor, full int) uint16 {
		return uint16(max(0, min(int(channel)&full*factor>>8, full)))
	}
	area = area.Intersect(c.Bounds())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			p := c.at(x, y)
			c.set(x, y, scale(p>>11, red, 31)<<11|scale(p>>5, green, 63)<<5|scale(p, blue, 31))
		}
	}
	return count(area)
}

// Glyph paints the set pixels of a glyph that lie inside clip. (x, y) is its top left.
func (c *Canvas) Glyph(glyph *font.Glyph, x, y int, colour uint16, clip image.Rectangle) int {
	area := Area(x, y, glyph.Width, glyph.Height).Intersect(clip).Intersect(c.Bounds())
	for row := area.Min.Y; row < area.Max.Y; row++ {
		bits := glyph.Rows[row-y] >> (area.Min.X - x)
		for column := area.Min.X; bits != 0 && column < area.Max.X; column, bits = column+1, bits>>1 {
			if bits&1 != 0 {
				c.set(column, row, colour)
			}
		}
	}
	return count(area)
}

// CopyTo copies a rectangle to the same place in a picture as wide and as high as the canvas.
func (c *Canvas) CopyTo(picture []byte, area image.Rectangle) int {
	area = area.Intersect(c.Bounds())
	to := Canvas{picture, c.width, c.height}
	if area.Dx() == c.width {
		whole := Area(0, area.Min.Y, count(area), 1) // Its rows lie end to end.
		copy(to.row(whole, area.Min.Y), c.row(whole, area.Min.Y))
		return count(area)
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		copy(to.row(area, y), c.row(area, y))
	}
	return count(area)
}
