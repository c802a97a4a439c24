package font

import (
	"bytes"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

var sizes = map[int]func(rune) Glyph{12: Glyph12, 16: Glyph16}

func TestEveryCharacterOfLatin1AndGBKHasAGlyph(t *testing.T) {
	encoder := simplifiedchinese.GBK.NewEncoder()
	for size, glyph := range sizes {
		box := glyph('😀')
		for r := range rune(codePoints) {
			if _, err := encoder.String(string(r)); err != nil && r > unicode.MaxLatin1 {
				continue
			}
			width := size
			if r < utf8.RuneSelf {
				width /= 2
			}
			g := glyph(r)
			if g.Width != width || g.Height != size {
				t.Fatalf("%U at %d px is %dx%d", r, size, g.Width, g.Height)
			}
			blank := g.Rows == [16]uint16{}
			if blank != (unicode.IsControl(r) || unicode.IsSpace(r)) {
				t.Errorf("%U at %d px: blank is %v", r, size, blank)
			}
			if g == box && r != '□' {
				t.Errorf("%U at %d px is the box", r, size)
			}
		}
	}
}

func TestUnknownCharactersAreABox(t *testing.T) {
	want := Glyph{12, 12, [16]uint16{0, 0x7fe, 0x402, 0x402, 0x402, 0x402, 0x402, 0x402, 0x402, 0x402, 0x7fe}}
	for _, r := range []rune{-1, '한', 0xd800, 0xffff, '😀'} {
		if got := Glyph12(r); got != want {
			t.Errorf("%U is %x", r, got)
		}
	}
}

func TestLeftmostPixelIsBitZero(t *testing.T) {
	rows := Glyph16('L').Rows
	if stem, foot := rows[6], rows[13]; stem != 0b10 || foot != 0b1111110 {
		t.Errorf("L has stem %b and foot %b", stem, foot)
	}
}

func TestGB12(t *testing.T) {
	file := GB12()
	if len(file) != 65535*18 {
		t.Fatalf("%d bytes", len(file))
	}
	for r, want := range map[rune][]byte{
		'L': {0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0xf8, 0, 0, 0, 0, 0, 0, 0, 0},
		'十': {0x04, 0x00, 0x40, 0x04, 0x00, 0x40, 0xff, 0xe0, 0x40, 0x04, 0x00, 0x40, 0x04, 0x00, 0x40, 0x04, 0, 0},
	} {
		if got := file[r*18:][:18]; !bytes.Equal(got, want) {
			t.Errorf("%c is % x, want % x", r, got, want)
		}
	}
}
