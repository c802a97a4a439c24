package draw

import (
	"encoding/binary"
	"image"
)

// Op says how a source pixel S combines with a destination pixel D.
type Op uint16

// The raster operations, by the platform's numbers.
const (
	Or           Op = iota // S or D
	Xor                    // S xor D
	Copy                   // S
	Not                    // not S
	MergeNot               // (not S) or D
	AndNot                 // (not S) and D
	Keyed                  // S, unless S is the key
	And                    // S and D
	KeyedGrey              // the grey of S, unless S is the key
	KeyedInverse           // not S, unless S is the key
)

// An Op above spriteFlag is a whole sprite: its low bits are Copy or Keyed, and its high bits
// turn and flip a Copy.
const (
	spriteFlag = 0x400
	turnShift  = 11
	flipFlag   = 0x2000
)

// Bitmap is a source of pixels. Games read past the end of their bitmaps, so it is all of memory
// and a place in it. Pixels outside memory are black.
type Bitmap struct {
	Memory  []byte
	Address uint32
	// Stride is the length of a row in pixels.
	Stride int
}

func (b Bitmap) offset(x, y int) int64 {
	return int64(b.Address) + 2*(int64(y)*int64(b.Stride)+int64(x))
}

func (b Bitmap) at(x, y int) uint16 {
	if at := b.offset(x, y); at >= 0 && at+2 <= int64(len(b.Memory)) {
		return binary.LittleEndian.Uint16(b.Memory[at:])
	}
	return 0
}

// run returns the bytes of n pixels from (x, y) on, or nil unless all are inside memory.
func (b Bitmap) run(x, y, n int) []byte {
	if from, to := b.offset(x, y), b.offset(x+n, y); from >= 0 && to <= int64(len(b.Memory)) {
		return b.Memory[from:to]
	}
	return nil
}

// Blit combines area with the part of source whose top left is from.
func (c *Canvas) Blit(area image.Rectangle, source Bitmap, from image.Point, op Op, key uint16) int {
	if op > spriteFlag {
		return c.sprite(area, source, op, key)
	}
	if op > KeyedInverse {
		return 0
	}
	shift := from.Sub(area.Min)
	area = area.Intersect(c.Bounds())
	if (op == Copy || op == Keyed) && c.blitRows(area, source, area.Min.Add(shift), op, key) {
		return count(area)
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		switch run := source.run(area.Min.X+shift.X, y+shift.Y, area.Dx()); {
		case run != nil && op == Copy:
			copy(c.row(area, y), run)
		case run != nil && op == Keyed:
			copyKeyed(c.row(area, y), run, key)
		default:
			for x := area.Min.X; x < area.Max.X; x++ {
				c.set(x, y, op.combine(source.at(x+shift.X, y+shift.Y), c.at(x, y), key))
			}
		}
	}
	return count(area)
}

// blitRows is what nearly every blit comes to: a source that is wholly inside memory.
func (c *Canvas) blitRows(area image.Rectangle, source Bitmap, from image.Point, op Op, key uint16) (done bool) {
	rows, size := area.Dy(), 2*area.Dx()
	if area.Empty() || source.Stride < 0 || source.run(from.X, from.Y, size/2) == nil || source.run(from.X, from.Y+rows-1, size/2) == nil {
		return false
	}
	to := strip{c.pixels[2*(area.Min.Y*c.width+area.Min.X):], 2 * c.width}
	at := strip{source.Memory[source.offset(from.X, from.Y):], 2 * source.Stride}
	if op == Keyed {
		copyKeyedRows(to, at, size, rows, key)
		return true
	}
	for y := range rows {
		copy(to.pixels[y*to.step:][:size], at.pixels[y*at.step:][:size])
	}
	return true
}

func (op Op) combine(s, d, key uint16) uint16 {
	switch op {
	case Or:
		return s | d
	case Xor:
		return s ^ d
	case Copy:
		return s
	case Not:
		return ^s
	case MergeNot:
		return ^s | d
	case AndNot:
		return ^s & d
	case And:
		return s & d
	}
	switch {
	case s == key:
		return d
	case op == KeyedGrey:
		level := uint8((60*(s>>11) + 118*(s>>6&31) + 22*(s&31)) / 25)
		return RGB(level, level, level)
	case op == KeyedInverse:
		return ^s
	default:
		return s
	}
}

func (c *Canvas) sprite(area image.Rectangle, source Bitmap, op Op, key uint16) int {
	w, h := area.Dx(), area.Dy()
	source.Stride = w
	if plain := op % spriteFlag; plain == Keyed {
		return c.Blit(area, source, image.Point{}, Keyed, key)
	} else if plain != Copy {
		return 0
	}
	visible := area.Intersect(c.Bounds())
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		for x := visible.Min.X; x < visible.Max.X; x++ {
			column, row := x-area.Min.X, y-area.Min.Y
			switch op >> turnShift & 3 {
			case 1:
				column, row = w-1-row, column
			case 2:
				column, row = w-1-column, h-1-row
			case 3:
				column, row = row, h-1-column
			}
			if op&flipFlag != 0 {
				row = h - 1 - row
			}
			c.set(x, y, source.at(column, row))
		}
	}
	return count(visible)
}

// Matrix is a linear map in which 256 stands for 1.
type Matrix struct{ A, B, C, D int16 }

// BlitAffine draws the part of source that has area's size and its top left at from, mapped
// about the centre of area. The op is Copy or Keyed.
func (c *Canvas) BlitAffine(area image.Rectangle, source Bitmap, from image.Point, m Matrix, op Op, key uint16) int {
	ma, mb, mc, md := int64(m.A), int64(m.B), int64(m.C), int64(m.D)
	determinant := ma*md - mb*mc
	if determinant == 0 || op != Copy && op != Keyed {
		return 0
	}
	w, h := int64(area.Dx()), int64(area.Dy())
	centre := area.Min.Add(area.Size().Div(2))
	reach := image.Pt(int((abs(ma)*w+abs(mb)*h)/512), int((abs(mc)*w+abs(md)*h)/512))
	visible := image.Rectangle{Min: centre.Sub(reach), Max: centre.Add(reach)}.Intersect(c.Bounds())
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		for x := visible.Min.X; x < visible.Max.X; x++ {
			u, v := int64(x-centre.X), int64(y-centre.Y)
			column := (md*u-mb*v)*256/determinant + w/2
			row := (ma*v-mc*u)*256/determinant + h/2
			if column < 0 || column >= w || row < 0 || row >= h {
				continue
			}
			if s := source.at(from.X+int(column), from.Y+int(row)); op == Copy || s != key {
				c.set(x, y, s)
			}
		}
	}
	return count(visible)
}

func abs(n int64) int64 { return max(n, -n) }

// Collide counts the places in area where source is not key and the canvas is not background.
func (c *Canvas) Collide(area image.Rectangle, source Bitmap, key, background uint16) (hits, visited int) {
	visible := area.Intersect(c.Bounds())
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		for x := visible.Min.X; x < visible.Max.X; x++ {
			if source.at(x-area.Min.X, y-area.Min.Y) != key && c.at(x, y) != background {
				hits++
			}
		}
	}
	return hits, count(visible)
}
