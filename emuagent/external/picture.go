package external

import (
	"fmt"
	"math/bits"

	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/tile"
)

// shape is what a frame must share with the one before, if it is to leave rows out.
type shape struct {
	width, height int
	format        emupb.PixelFormat
}

// picture reads a frame's payload, and returns the whole picture.
func (d *decoder) picture(frame *emupb.Frame) (tile.Picture, error) {
	width, height := frame.GetWidth(), frame.GetHeight()
	if width < 1 || width > tile.MaxWidth || height < 1 || height > tile.MaxHeight || width*height > tile.MaxPixels {
		return tile.Picture{}, endError(fmt.Sprintf("the emulator drew a picture of %dx%d; the limit is 640x480, either way up", width, height))
	}
	s, rows := shape{int(width), int(height), frame.GetFormat()}, emupb.Rows(frame.GetRows())
	if len(rows) > 0 && s != d.shape {
		return tile.Picture{}, malformed("a frame leaves rows out, and follows none of its size and format")
	}
	d.shape = s

	picture := tile.Picture{Width: s.width, Height: s.height}
	var err error
	switch s.format {
	case emupb.PixelFormat_PIXEL_FORMAT_RGB565:
		picture.RGB565, err = d.rgb565.read(d.reader, s, rows, nil)
	case emupb.PixelFormat_PIXEL_FORMAT_XRGB1555:
		picture.RGB565, err = d.rgb565.read(d.reader, s, rows, fromXRGB1555)
	case emupb.PixelFormat_PIXEL_FORMAT_XRGB8888:
		picture.XRGB, err = d.xrgb.read(d.reader, s, rows, nil)
	case emupb.PixelFormat_PIXEL_FORMAT_RGBX_BYTES:
		picture.XRGB, err = d.xrgb.read(d.reader, s, rows, fromRGBXBytes)
	default:
		err = malformed("there is no pixel format %d", s.format)
	}
	return picture, err
}

// canvas puts frames together from their rows.
type canvas[P uint16 | uint32] struct {
	ring[P]
	last []P
	// runs are the parts of last that came with its frame.
	runs [][]byte
}

// read takes the given rows from the payload, or all if there is no set, and converts them unless convert is nil.
func (c *canvas[P]) read(reader *emupb.Reader, s shape, rows emupb.Rows, convert func([]P)) ([]P, error) {
	pixels := c.next(s.width * s.height)
	runs := func(yield func(from, to int) bool) { yield(0, s.height) }
	if len(rows) > 0 {
		if !rows.Fits(s.height) {
			return nil, malformed("a frame's set of rows is not for %d of them", s.height)
		}
		// A stepped program's ring has one buffer.
		if &pixels[0] != &c.last[0] {
			copy(pixels, c.last)
		}
		runs = rows.Runs()
	}
	c.last, c.runs = pixels, c.runs[:0]
	for from, to := range runs {
		c.runs = append(c.runs, emupb.Bytes(pixels[from*s.width:to*s.width]))
	}
	if err := reader.ScatterPayload(c.runs); err != nil || convert == nil {
		return pixels, err
	}
	for from, to := range runs {
		convert(pixels[from*s.width : to*s.width])
	}
	return pixels, nil
}

// fromXRGB1555 repeats green's top bit below it, so that white stays white.
func fromXRGB1555(pixels []uint16) {
	for i, c := range pixels {
		pixels[i] = c&0x7fe0<<1 | c&0x200>>4 | c&0x1f
	}
}

func fromRGBXBytes(pixels []uint32) {
	for i, c := range pixels {
		pixels[i] = bits.ReverseBytes32(c) >> 8
	}
}
