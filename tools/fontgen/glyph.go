package main

import (
	"image"
	"math/bits"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
)

// glyph is a bitmap with the leftmost pixel of each row in bit 0.
type glyph struct {
	width int
	rows  []uint16
}

// render draws r in a cell of the given size, whose first ascent rows lie above the baseline.
func render(face font.Face, r rune, size, ascent int) glyph {
	cell := image.NewAlpha(image.Rect(0, 0, size, size))
	drawer := font.Drawer{Dst: cell, Src: image.Opaque, Face: face, Dot: fixed.P(0, ascent)}
	drawer.DrawString(string(r))
	g := glyph{width: min(max(drawer.Dot.X.Round(), size/2), size), rows: make([]uint16, size)}
	for y := range size {
		for x := range g.width {
			if cell.AlphaAt(x, y).A >= 0x80 {
				g.rows[y] |= 1 << x
			}
		}
	}
	return g
}

func (g glyph) blank() bool { return slices.Max(g.rows) == 0 }

func (g glyph) centred(width int) glyph {
	rows := slices.Clone(g.rows)
	for y := range rows {
		rows[y] <<= (width - g.width) / 2
	}
	return glyph{width, rows}
}

// shrunk turns a 16x16 glyph into a 12x12 one that, like its neighbours, leaves its last
// column and row blank.
func (g glyph) shrunk() glyph {
	rows := squeeze(transpose(squeeze(transpose(g.rows))))
	return glyph{12, append(rows, 0)}
}

// squeeze takes 16 lines to 11. In each of five bands it merges the two neighbours whose
// union closes the fewest gaps, so that strokes stay one pixel thick and stay apart.
func squeeze(lines []uint16) []uint16 {
	lines = slices.Clone(lines)
	for band := 12; band >= 0; band -= 3 {
		best := band
		for i := band + 1; i < band+3; i++ {
			if mergeCost(lines, i) < mergeCost(lines, best) {
				best = i
			}
		}
		lines = slices.Replace(lines, best, best+2, lines[best]|lines[best+1])
	}
	return lines
}

// mergeCost counts the one-pixel gaps that vanish when lines i and i+1 become one.
func mergeCost(lines []uint16, i int) int {
	cost := 0
	for gap := max(i, 1); gap <= min(i+1, len(lines)-2); gap++ {
		cost += bits.OnesCount16(lines[gap-1] &^ lines[gap] & lines[gap+1])
	}
	return cost
}

func transpose(rows []uint16) []uint16 {
	columns := make([]uint16, 16)
	for y, row := range rows {
		for x := range columns {
			columns[x] |= row >> x & 1 << y
		}
	}
	return columns
}
