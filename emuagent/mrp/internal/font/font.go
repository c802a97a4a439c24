// Package font holds the bitmap fonts of an MRP phone: ASCII, Latin-1 and all of GBK, at 16 and
// 12 pixels. tools/fontgen makes the data, and LICENSES.txt credits its sources.
package font

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"io"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
)

// Glyph is the picture of one character. Width is also its advance.
type Glyph struct {
	Width, Height int
	// Rows has the leftmost pixel in bit 0.
	Rows [16]uint16
}

// Glyph16 is 8x16 for ASCII and 16x16 otherwise. A control is blank, and an unknown character is a box.
func Glyph16(r rune) Glyph { return face16().glyph(r) }

// Glyph12 is like Glyph16, at 6x12 and 12x12.
func Glyph12(r rune) Glyph { return face12().glyph(r) }

var (
	//go:embed glyphs16.gz
	packed16 []byte
	//go:embed glyphs12.gz
	packed12 []byte

	face16 = sync.OnceValue(func() *face { return unpack(packed16, 16) })
	face12 = sync.OnceValue(func() *face { return unpack(packed12, 12) })
)

const codePoints = 1 << 16

type face struct {
	size   int
	widths []byte             // by code point; 0 where there is no glyph
	index  [codePoints]uint16 // each glyph's position in rows, counted in glyphs
	rows   []byte
}

// unpack reads a width byte for every code point, and then each glyph's rows as little-endian words.
func unpack(packed []byte, size int) *face {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		panic(err) // The data is part of the program.
	}
	data := make([]byte, binary.LittleEndian.Uint32(packed[len(packed)-4:])) // gzip ends with the length
	if _, err := io.ReadFull(reader, data); err != nil {
		panic(err)
	}
	f := &face{size: size, widths: data[:codePoints], rows: data[codePoints:]}
	var count uint16
	for r, width := range f.widths {
		if width != 0 {
			f.index[r] = count
			count++
		}
	}
	return f
}

func (f *face) has(r rune) bool { return r >= 0 && r < codePoints && f.widths[r] != 0 }

func (f *face) glyph(r rune) Glyph {
	if !f.has(r) {
		return f.substitute(r)
	}
	g := Glyph{Width: int(f.widths[r]), Height: f.size}
	rows := f.rows[int(f.index[r])*f.size*2:]
	for y := range f.size {
		g.Rows[y] = binary.LittleEndian.Uint16(rows[2*y:])
	}
	return g
}

func (f *face) substitute(r rune) Glyph {
	g := Glyph{Width: f.size, Height: f.size}
	if r >= 0 && unicode.IsControl(r) {
		if r < utf8.RuneSelf {
			g.Width /= 2
		}
		return g
	}
	first, last := 1, f.size-2
	for y := first; y <= last; y++ {
		g.Rows[y] = 1<<first | 1<<last
	}
	edge := uint16(2<<last - 1<<first)
	g.Rows[first], g.Rows[last] = edge, edge
	return g
}
