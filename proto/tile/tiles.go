package tile

import "math/bits"

// tileKind is how a tile is coded.
type tileKind uint8

const (
	kindExpected tileKind = iota // a copy from the expected reference
	kindCopy                     // a copy from another
	kindPixels                   // pixel by pixel, with the help of one or two references
	kindCached                   // from a block in the player's cache
)

type tileRecord struct {
	a, b reference // b equals a unless the tile has a second reference
	kind tileKind
}

// second is 1 if the tile has a second reference.
func (t tileRecord) second() uint32 { return one(t.a != t.b) }

func (t tileRecord) unchanged() bool { return t.kind <= kindCopy && t.a == 0 }

const (
	maxRecent     = 24
	maxCandidates = maxRecent + 10
)

// expectedHaste is the chance below which the flag that every tile has needs no mixer.
const expectedHaste = certain / 32

// site is the tile being coded, and what its neighbours suggest for it.
type site struct {
	x, y           int // of its corner
	index, block   int
	left, up, last reference
	expected       reference
	candidates     []reference // empty until listed
	room           [maxCandidates]reference
}

// visit moves on to a tile.
func (s *stream[P]) visit(col, row int) {
	t := &s.site
	t.x, t.y, t.index, t.block = col*tileSize, row*tileSize, s.tileAt(col, row), s.blockAt(col, row)
	t.candidates = t.room[:0]
	t.left, t.up, t.last = s.global, s.global, s.lastTiles[t.index].a
	if col > 0 {
		t.left = s.tiles[t.index-1].a
	}
	if row > 0 {
		t.up = s.tiles[t.index-s.cols-2].a
	}
	if t.last == s.lastGlobal {
		t.last = s.global
	}
	switch {
	case t.left == t.up || t.left == t.last:
		t.expected = t.left
	case t.up == t.last:
		t.expected = t.up
	default:
		t.expected = s.global
	}
}

// seam tells how well a reference predicts the line above the tile: 0 if wholly and that line
// is flat, 1 if wholly, 2 if at one end, 3 if at neither.
func (s *stream[P]) seam(r reference) uint32 {
	plane, at := s.source(r, s.site.x, s.site.y)
	theirs, ours := line(plane, at-s.stride), line(s.current, s.offset(s.site.x, s.site.y-1))
	if *theirs == *ours {
		return one(ours[0] != ours[3] || ours[0] != ours[7])
	}
	return 2 + one(theirs[0] != ours[0] && theirs[7] != ours[7])
}

// glimpse hashes a few pixels of a reference's source, and is 0 if they are alike.
func (s *stream[P]) glimpse(r reference) uint32 {
	plane, at := s.source(r, s.site.x, s.site.y)
	first, middle, last := uint32(plane[at]), uint32(plane[at+4*s.stride+3]), uint32(plane[at+7*s.stride+7])
	return (first-middle)*0x9e3779b1 + (last-middle)*0x85ebca6b
}

// neighbours is the context that the flags of a tile share.
type neighbours struct {
	near    uint32 // the kinds of the tiles to the left and above, and of this one in the last frame
	wide    uint32 // the kinds of four more
	dissent uint32 // which of the site's three references are not the expected one
	edge    uint32 // 1 if the expected source crosses the edge
}

// codeTile codes how the tile at the site is made.
func (s *stream[P]) codeTile(want tileRecord) tileRecord {
	t := &s.site
	above, below := t.index-s.cols-2, t.index+s.cols+2
	n := neighbours{
		near: uint32(s.tiles[t.index-1].kind | s.tiles[above].kind<<2 | s.lastTiles[t.index].kind<<4),
		wide: uint32(s.tiles[above+1].kind | s.tiles[above-1].kind<<2 |
			s.lastTiles[t.index+1].kind<<4 | s.lastTiles[below].kind<<6),
		dissent: one(t.left != t.expected) | one(t.up != t.expected)<<1 | one(t.last != t.expected)<<2,
		edge:    one(s.crossesEdge(t.expected, t.x, t.y)),
	}
	context := n.near | n.dissent<<6 | n.edge<<9 | one(n.wide&15 != 0)<<10 | one(n.wide>>4 != 0)<<11 | one(t.expected == 0)<<12
	k, asExpected := &s.expectations[context%8192], want.kind == kindExpected
	if k.settled(expectedHaste) {
		asExpected = s.coder.code(k.chance(), asExpected)
	} else {
		seam, glimpse, source := s.describeExpected(n)
		asExpected = s.flag(asExpected,
			pageExpectedNear+n.near+n.dissent<<6+seam<<9+n.edge<<11,
			pageExpectedWide+n.wide+n.near&3<<8+one(seam > 1)<<10+one(n.near>>4 != 0)<<11,
			pageExpectedSource+source+seam<<4+n.near&3<<6+uint32(bits.Len32(s.surprises))<<8,
			hashed(hashExpectedPlace, uint32(t.index), one(s.global == 0)),
			hashed(hashExpectedSource, one(t.expected == 0), glimpse),
		)
	}
	k.learn(asExpected)
	got := tileRecord{a: t.expected, b: t.expected}
	if !asExpected {
		got = s.codeSurprise(n, want)
	}
	s.tiles[t.index] = got
	return got
}

func (s *stream[P]) describeExpected(n neighbours) (seam, glimpse, source uint32) {
	r := s.site.expected
	glimpse = s.glimpse(r)
	return s.seam(r), glimpse, n.edge | one(r == 0)<<1 | one(r.age() != 0)<<2 | one(glimpse == 0)<<3
}

// codeSurprise codes a tile that is no copy from the expected reference.
func (s *stream[P]) codeSurprise(n neighbours, want tileRecord) tileRecord {
	t := &s.site
	if s.surprises++; s.surprises == warmAfterSurprises {
		s.warmTileTables()
	}
	named := one(s.blocks[t.block] != 0)
	if s.listed > 0 && s.flag(want.kind == kindCached, pageCachedNear+n.near+named<<6, pageCachedFrame+named+one(s.usedCache)<<1) {
		s.usedCache = true
		return tileRecord{t.expected, t.expected, kindCached}
	}

	seam, glimpse, source := s.describeExpected(n)
	if !s.flag(want.kind == kindPixels,
		pageKindNear+n.near+n.dissent<<6+seam<<9+n.edge<<11,
		pageKindWide+n.wide+source<<8,
		hashed(hashKindPlace, uint32(t.index), 0),
		hashed(hashKindSource, 0, glimpse),
	) {
		a := s.codeChoice(roleCopy, want.a, t.expected)
		s.remember(a)
		return tileRecord{a, a, kindCopy}
	}

	a := s.codeChoice(roleFirst, want.a, noReference)
	b := a
	seconds := s.tiles[t.index-1].second() | s.tiles[t.index-s.cols-2].second()<<1 | s.lastTiles[t.index].second()<<2
	fit := s.seam(a) | one(a == s.global)<<2 | one(a.age() != 0)<<3 | one(a == t.left)<<4 | one(a == t.up)<<5
	if s.flag(want.b != want.a, pageSecondFit+seconds+fit<<3+n.edge<<9, pageSecondNear+n.near+seconds<<6+n.dissent<<9) {
		b = s.codeChoice(roleSecond, want.b, a)
		s.remember(b)
	}
	s.remember(a)
	return tileRecord{a, b, kindPixels}
}

// codeBlock follows a cached tile. It codes the block's place in the cache list, unless another
// of the block's tiles has done so.
func (s *stream[P]) codeBlock(place int) int {
	block := &s.blocks[s.site.block]
	if *block == 0 {
		// The first few places take a bit less, so that every value names a block.
		width := bits.Len(uint(s.listed)) - 1
		short := 2<<width - s.listed
		code := place << 1
		if place >= short {
			code = place + short
		}
		place = int(s.coder.codeBits(width, uint32(code>>1)))
		if place >= short {
			place = place<<1 + int(s.coder.codeBits(1, uint32(code))) - short
		}
		*block = 1 + int32(place)
	}
	return int(*block - 1)
}
