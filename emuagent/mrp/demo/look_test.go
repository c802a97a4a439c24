package demo_test

import (
	"encoding/binary"
	"image"
	"strings"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
)

// shape is coloured pixels to look for on the screen.
type shape map[image.Point]uint16

// find returns the first place where at least the given percentage of a shape shows.
func (p *phone) find(s shape, percent int) (image.Point, bool) {
	var size image.Point
	for at := range s {
		size = image.Pt(max(size.X, at.X), max(size.Y, at.Y))
	}
	var offsets []int
	var colours []uint16
	for at, colour := range s {
		offsets, colours = append(offsets, at.Y*p.picture.Width+at.X), append(colours, colour)
	}
	for y := range p.picture.Height - size.Y {
		for x := range p.picture.Width - size.X {
			spare := len(s) * (100 - percent) / 100
			for i := 0; i < len(offsets) && spare >= 0; i++ {
				if p.picture.RGB565[y*p.picture.Width+x+offsets[i]] != colours[i] {
					spare--
				}
			}
			if spare >= 0 {
				return image.Pt(x, y), true
			}
		}
	}
	return image.Point{}, false
}

// sprites lays frames of one of Skylark's sprites in a row, as its lettering does. -1 is a gap.
func (p *phone) sprites(name string, frames ...int) shape {
	p.t.Helper()
	member, _, _ := pack.Find(pack.Members(packages["demo"]), []byte(name+".spr"))
	data, err := pack.Inflate(member.Stored, 1<<20)
	if err != nil || len(data) == 0 {
		p.t.Fatalf("no sprite %s: %v", name, err)
	}
	word := func(i int) uint16 { return binary.LittleEndian.Uint16(data[2*i:]) }
	const header, transparent = 3, 0xf81f
	width, height := int(word(0)), int(word(1))
	s := shape{}
	for n, frame := range frames {
		for i := 0; i < width*height && frame >= 0; i++ {
			if colour := word(header + frame*width*height + i); colour != transparent {
				s[image.Pt(n*(width-1)+i%width, i/width)] = colour
			}
		}
	}
	return s
}

// shows looks for text in any of Skylark's own fonts.
func (p *phone) shows(text string) bool {
	var frames []int
	for _, r := range text {
		frames = append(frames, strings.IndexRune("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", r))
	}
	for _, name := range []string{"font-white", "font-gold", "font-large"} {
		if _, ok := p.find(p.sprites(name, frames...), 100); ok {
			return true
		}
	}
	return false
}

func (p *phone) wantText(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if !p.shows(text) {
			p.t.Fatalf("at %v the screen does not show %q", p.now, text)
		}
	}
}

// wantName looks for text in the phone's font, on a flat ground.
func (p *phone) wantName(name string, ink, ground uint16) {
	p.t.Helper()
	s, left := shape{}, 0
	for _, r := range name {
		glyph := font.Glyph16(r)
		for y, row := range glyph.Rows {
			for x := range glyph.Width {
				s[image.Pt(left+x, y)] = [...]uint16{ground, ink}[row>>x&1]
			}
		}
		left += glyph.Width
	}
	if _, ok := p.find(s, 100); !ok {
		p.t.Fatalf("the screen does not show the name %q", name)
	}
}

func (p *phone) ship() image.Point {
	p.t.Helper()
	at, ok := p.find(p.sprites("ship", 0), 80) // Its own shots may cover a part.
	if !ok {
		p.t.Fatalf("at %v the ship is not in view", p.now)
	}
	return at
}
