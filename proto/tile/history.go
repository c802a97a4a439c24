package tile

import "slices"

// margin is the black border around a plane. It lets a tile be copied from beyond the edge,
// and its neighbours be read, with no special case. One row's right margin is the next one's left.
const margin = 16

// reference names where a tile is predicted from: an age, 0 for the last frame, and a vector.
// The zero value is the same place in the last frame.
type reference uint32

const (
	// ageCurrent names the finished rows of the picture being coded.
	ageCurrent = -1
	maxVector  = 1023
)

func newReference(age, dx, dy int) reference {
	return reference(age<<22 | dx&0x7ff<<11 | dy&0x7ff)
}

func (r reference) age() int { return int(int32(r) >> 22) }
func (r reference) dx() int  { return int(int32(r) << 10 >> 21) }
func (r reference) dy() int  { return int(int32(r) << 21 >> 21) }

// history holds the picture being coded and those that it may copy from.
type history[P pixel] struct {
	cols, rows int // in tiles
	stride     int
	depth      int
	current    []P
	past       [][]P // newest first
}

func newHistory[P pixel](h header) history[P] {
	cols, rows := h.tiles()
	hist := history[P]{cols: cols, rows: rows, stride: cols*tileSize + margin, depth: h.history}
	hist.past = append(make([][]P, 0, h.history), hist.newPlane())
	hist.current = hist.newPlane()
	return hist
}

func (h *history[P]) newPlane() []P {
	return make([]P, h.offset(0, h.rows*tileSize+tileSize+2))
}

// offset returns the index of a pixel in a plane.
func (h *history[P]) offset(x, y int) int { return (y+tileSize+3)*h.stride + x }

// source returns the plane and the index from which r predicts the tile whose corner is x, y.
func (h *history[P]) source(r reference, x, y int) ([]P, int) {
	x = min(max(x+r.dx(), -tileSize), h.cols*tileSize)
	plane, lowest := h.current, y-tileSize
	if r.age() != ageCurrent {
		plane, lowest = h.past[r.age()], h.rows*tileSize
	}
	return plane, h.offset(x, min(max(y+r.dy(), -tileSize), lowest))
}

// crossesEdge reports whether the source of a tile is not wholly inside the picture.
func (h *history[P]) crossesEdge(r reference, x, y int) bool {
	return uint(x+r.dx()) > uint((h.cols-1)*tileSize) || uint(y+r.dy()) > uint((h.rows-1)*tileSize)
}

func (h *history[P]) full() bool { return len(h.past) == h.depth }

// advance makes the current picture the last. If the history is full, it forgets the given age.
func (h *history[P]) advance(forget int) {
	var spare []P
	if h.full() {
		spare = h.past[forget]
		h.past = slices.Delete(h.past, forget, forget+1)
	} else {
		spare = h.newPlane()
	}
	h.past = slices.Insert(h.past, 0, h.current)
	h.current = spare
}

// band returns a row of tiles, with its margin.
func (h *history[P]) band(plane []P, row int) []P {
	return plane[h.offset(0, row*tileSize):][:tileSize*h.stride]
}

// line returns one tile's width of pixels.
func line[P pixel](plane []P, at int) *[tileSize]P { return (*[tileSize]P)(plane[at : at+tileSize]) }

// unpad appends the last picture to out, without its margins.
func (h *history[P]) unpad(out []P, s shape) []P {
	for y := range s.height {
		out = append(out, h.past[0][h.offset(0, y):][:s.width]...)
	}
	return out
}
