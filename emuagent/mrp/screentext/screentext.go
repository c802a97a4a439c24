// Package screentext finds words that a game has drawn in the runtime's fonts.
//
// It looks at pixels, since many games plot glyphs themselves and make no call that holds their
// text. The match is exact, so it never sees a word that is not there; it misses those that are
// bold, wrapped, or in a font of the game's own.
package screentext

import (
	"image"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
	"github.com/tilecast/tilecast/proto/tile"
)

// maxGap is the most space that a game may add between the characters of a word.
const maxGap = 4

// Shows reports whether an RGB565 picture holds the word, on one line, at either font size.
func Shows(picture tile.Picture, word string) bool {
	if word == "" || len(picture.RGB565) != picture.Width*picture.Height {
		return false
	}
	for _, face := range []func(rune) font.Glyph{font.Glyph16, font.Glyph12} {
		var shapes []shape
		for _, r := range word {
			shapes = append(shapes, newShape(face(r), picture.Width))
		}
		for y := 0; y+shapes[0].size.Y <= picture.Height; y++ {
			for x := range picture.Width {
				if showsAt(&picture, shapes, x, y) {
					return true
				}
			}
		}
	}
	return false
}

func showsAt(picture *tile.Picture, shapes []shape, x, y int) bool {
	first := &shapes[0]
	if x+first.size.X > picture.Width || !first.matches(picture.RGB565[y*picture.Width+x:]) {
		return false
	}
	if len(shapes) == 1 {
		return true
	}
	for gap := range maxGap + 1 {
		if showsAt(picture, shapes[1:], x+first.size.X+gap, y) {
			return true
		}
	}
	return false
}

// A shape is a glyph as offsets into a picture from its top left pixel.
type shape struct {
	size       image.Point
	ink, paper []int
}

func newShape(glyph font.Glyph, stride int) shape {
	s := shape{size: image.Pt(glyph.Width, glyph.Height)}
	for y := range glyph.Height {
		for x := range glyph.Width {
			if glyph.Rows[y]>>x&1 != 0 {
				s.ink = append(s.ink, y*stride+x)
			} else {
				s.paper = append(s.paper, y*stride+x)
			}
		}
	}
	return s
}

// matches reports whether all the ink has one colour, which none of the paper has.
func (s *shape) matches(pixels []uint16) bool {
	if len(s.ink) == 0 {
		return false
	}
	colour := pixels[s.ink[0]]
	// Taking the two in turn rules out flat and busy places alike within a few pixels.
	for i := range max(len(s.ink), len(s.paper)) {
		if i < len(s.paper) && pixels[s.paper[i]] == colour || i < len(s.ink) && pixels[s.ink[i]] != colour {
			return false
		}
	}
	return true
}
