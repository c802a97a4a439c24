package tile

import (
	"fmt"
	"math/bits"
)

// stream is the state that both ends keep in step. A frame is coded by these calls:
//
//	beginFrame
//	for each row of tiles: codeStill, and unless it is still,
//		for each tile: visit, codeTile, and for a cached one codeBlock
//		codePixels
//	endFrame, then advance
type stream[P pixel] struct {
	history[P]
	*model
	coder    coder
	format   pixelFormat
	checksum uint32
	fault    error // the first value decoded that no encoder would send

	global, lastGlobal reference
	stillRows          []uint32     // for each row, with a spare at each end: a bit for each frame, the latest lowest
	tiles, lastTiles   []tileRecord // with a border of zero records
	recent             []reference  // most recently used first
	site               site
	surprises          uint32 // tiles of this frame that were not as expected

	listed    int     // the length of the cache list
	blocks    []int32 // for each block of this frame, 1 + its place in the cache list, or 0
	costs     []int32 // for each block of this frame, the bytes decoded for its pixels
	usedCache bool

	pixelTiles      int // of this frame so far
	waiting         []pixelTile[P]
	hits, hitsAbove []guessSet // which guesses were right, in this line of pixels and the one above
}

func newStream[P pixel](h header, m *model, listed int) *stream[P] {
	m.reset()
	s := &stream[P]{history: newHistory[P](h), model: m, format: h.format, listed: listed}
	s.tiles = make([]tileRecord, (s.cols+2)*(s.rows+2))
	s.lastTiles = make([]tileRecord, len(s.tiles))
	s.recent = make([]reference, 0, maxRecent)
	s.blocks = make([]int32, s.blockAt(s.cols-1, s.rows-1)+1)
	s.costs = make([]int32, len(s.blocks))
	s.hits = make([]guessSet, s.cols*tileSize+2*reach)
	s.waiting = make([]pixelTile[P], 0, s.cols)
	s.stillRows = make([]uint32, s.rows+2)
	s.hitsAbove = make([]guessSet, len(s.hits))
	for _, b := range h.appendTo(make([]byte, 0, headerSize)) {
		s.checksum = stir(s.checksum, uint32(b))
	}
	return s
}

// model is everything that is learnt from the pictures.
type model struct {
	mixer
	pixelModel
	expectations [8192]counter
	escapeModel
}

func (m *model) reset() {
	m.mixer.reset()
	clear(m.expectations[:])
	m.pixelModel = pixelModel{}
	m.escapeModel = escapeModel{clock: longAgo}
}

func (s *stream[P]) tileAt(col, row int) int  { return (row+1)*(s.cols+2) + col + 1 }
func (s *stream[P]) blockAt(col, row int) int { return row/2*((s.cols+1)/2) + col/2 }

func (s *stream[P]) failf(format string, args ...any) {
	if s.fault == nil {
		s.fault = fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
	}
}

func (s *stream[P]) flag(bit bool, clues ...clue) bool { return s.coder.mixed(&s.mixer, bit, clues...) }

// beginFrame codes the reference that most of the frame is expected to follow.
func (s *stream[P]) beginFrame(global reference) {
	s.tiles, s.lastTiles = s.lastTiles, s.tiles
	s.surprises, s.pixelTiles, s.usedCache = 0, 0, false
	clear(s.blocks)
	clear(s.costs)
	clear(s.hits)

	before := s.lastGlobal
	s.lastGlobal = s.global
	history := one(s.global == 0) | one(before == 0)<<1 | one(before == s.global)<<2
	switch {
	case s.flag(global == s.global, pageGlobal+history):
	case before != s.global && s.flag(global == before, pageGlobal+8+history):
		s.global = before
	default:
		s.global = s.codeReference(roleGlobal, global)
	}
}

// codeStill codes whether a row of tiles is the same as in the last frame. If so, it is done.
func (s *stream[P]) codeStill(row int, still bool) bool {
	above, this, below := s.stillRows[row], s.stillRows[row+1], s.stillRows[row+2]
	moving := one(s.global != 0)
	still = s.flag(still,
		pageStillNear+above&3+this&15<<2+below&1<<6+moving<<7+one(s.surprises == 0)<<8,
		pageStillRow+uint32(row)+above&1<<7+moving<<8,
	)
	s.stillRows[row+1] = this<<1 | one(still)
	if still {
		clear(s.tiles[s.tileAt(0, row):][:s.cols])
		clear(s.hits)
	}
	return still
}

// endFrame codes which frame to forget and the checksum, and reports whether that matched.
func (s *stream[P]) endFrame(forget int) (forgotten int, matched bool) {
	if s.full() {
		forget = s.codeNumber(numberForget, 0, forget)
		if forget >= s.depth {
			s.failf("forgetting age %d of %d", forget, s.depth)
		}
	}
	// A wrong block from the cache is the one fault that a sound link can bring.
	width := 16
	if s.usedCache {
		width = 32
	}
	want := s.checksum * 0x9e3779b1 >> (32 - width)
	return forget, s.coder.codeBits(width, want) == want
}

// sumRow adds the tiles of a row that did not stay in place to the checksum. That runs on from
// frame to frame, so it vouches for the whole picture at the cost of the part that changed.
func (s *stream[P]) sumRow(row int) {
	sum := s.checksum
	for col, t := range s.tiles[s.tileAt(0, row):][:s.cols] {
		if t.unchanged() {
			continue
		}
		at := s.offset(col*tileSize, row*tileSize)
		for range tileSize {
			sum = stir(sum, sumLine(line(s.current, at)))
			at += s.stride
		}
		sum = stir(sum, uint32(row<<8|col))
	}
	s.checksum = sum
}

// sumLine is cheap for JavaScript with no JIT: its sums stay small integers for RGB565.
func sumLine[P pixel](p *[tileSize]P) uint32 {
	return uint32(p[0]) + uint32(p[1])*3 + uint32(p[2])*11 + uint32(p[3])*37 +
		uint32(p[4])*127 + uint32(p[5])*433 + uint32(p[6])*1481 + uint32(p[7])*5059
}

// stir adds a value to a hash.
func stir(hash, v uint32) uint32 { return bits.RotateLeft32((hash+v+1)*0x2c1b3c6d, 15) }
