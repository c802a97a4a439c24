package main

import (
	"fmt"
	"strings"
)

type dot struct {
	letter byte
	shaded bool
}

var nothing = dot{letter: '.'}

func (d dot) empty() bool { return d.letter == nothing.letter }

// picture is rows of equal length.
type picture [][]dot

func paint(width, height int, at func(x, y int) dot) picture {
	p := make(picture, height)
	for y := range p {
		p[y] = make([]dot, width)
		for x := range width {
			p[y][x] = at(x, y)
		}
	}
	return p
}

func (p picture) width() int { return len(p[0]) }

func (p picture) at(x, y int) dot {
	if y < 0 || y >= len(p) || x < 0 || x >= p.width() {
		return nothing
	}
	return p[y][x]
}

// filtered applies filters, each NAME or NAME=LETTERS, from left to right.
func (p picture) filtered(filters []string) (picture, error) {
	for _, filter := range filters {
		name, letters, _ := strings.Cut(filter, "=")
		switch {
		case filter == "mirror":
			p = p.mirrored()
		case filter == "double":
			p = p.doubled()
		case filter == "slant":
			p = p.slanted()
		case name == "fade" && letters != "":
			p = p.faded(letters)
		case name == "swap" && len(letters)%2 == 0:
			p = p.swapped(letters[:len(letters)/2], letters[len(letters)/2:])
		case name == "extrude" && letters != "":
			p = p.extruded(letters)
		case name == "outline" && len(letters) == 1:
			p = p.outlined(letters[0])
		default:
			return nil, fmt.Errorf("unknown filter %q", filter)
		}
	}
	return p, nil
}

// mirrored reflects about the last column, and puts the reflection in the shade.
func (p picture) mirrored() picture {
	axis := p.width() - 1
	return paint(2*axis+1, len(p), func(x, y int) dot {
		if x <= axis {
			return p[y][x]
		}
		return dot{p[y][2*axis-x].letter, true}
	})
}

// doubled enlarges by the Scale2x rule, which rounds off stairs.
func (p picture) doubled() picture {
	return paint(2*p.width(), 2*len(p), func(x, y int) dot {
		dx, dy := x%2*2-1, y%2*2-1
		x, y = x/2, y/2
		beside, over := p.at(x+dx, y), p.at(x, y+dy)
		if beside == over && beside != p.at(x, y-dy) && over != p.at(x-dx, y) {
			return beside
		}
		return p[y][x]
	})
}

func (p picture) slanted() picture {
	const rise = 4
	bottom := len(p) - 1
	return paint(p.width()+bottom/rise, len(p), func(x, y int) dot { return p.at(x-(bottom-y)/rise, y) })
}

// faded colours each '@' by its row, spreading the letters from top to bottom.
func (p picture) faded(letters string) picture {
	return paint(p.width(), len(p), func(x, y int) dot {
		if p[y][x].letter == '@' {
			return dot{letter: letters[y*len(letters)/len(p)]}
		}
		return p[y][x]
	})
}

func (p picture) swapped(from, to string) picture {
	return paint(p.width(), len(p), func(x, y int) dot {
		d := p[y][x]
		if i := strings.IndexByte(from, d.letter); i >= 0 {
			d.letter = to[i]
		}
		return d
	})
}

// extruded adds depth below the shape, a row for each letter.
func (p picture) extruded(letters string) picture {
	return paint(p.width(), len(p)+len(letters), func(x, y int) dot {
		for depth := 1; depth <= len(letters) && p.at(x, y).empty(); depth++ {
			if !p.at(x, y-depth).empty() {
				return dot{letter: letters[depth-1]}
			}
		}
		return p.at(x, y)
	})
}

func (p picture) outlined(letter byte) picture {
	return paint(p.width()+2, len(p)+2, func(x, y int) dot {
		x, y = x-1, y-1
		alone := p.at(x-1, y).empty() && p.at(x+1, y).empty() && p.at(x, y-1).empty() && p.at(x, y+1).empty()
		if p.at(x, y).empty() && !alone {
			return dot{letter: letter}
		}
		return p.at(x, y)
	})
}
