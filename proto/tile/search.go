package tile

import (
	"math/bits"
	"slices"
)

// The search weighs references by a rough cost: 1 for each pixel missed, and more for a busy one.
// None of this is part of the format.
const (
	inexactCost   = 30 // of coding pixels at all
	placePrice    = 2  // of naming a candidate, for each before it
	maxPlacePrice = 24
	spellingPrice = 36
	secondPrice   = 6
	cacheAbove    = 40 // the cost above which to look in the player's cache
	patchesAbove  = 62 // the cost above which to look in the patch table
	maxTried      = 12 // candidates
	// A tile is fresh if its references leave this much of its cost. What they do match is then
	// mostly chance, which misleads the pixel model.
	freshPercent = 85
)

// chooseTile decides how to code the tile at the site.
func (e *frameEncoder[P]) chooseTile() tileRecord {
	x, y := e.site.x, e.site.y
	fresh := &e.fresh[1+x/tileSize]
	amidFresh := *fresh && e.fresh[x/tileSize]
	*fresh = false
	if e.matches(e.site.expected, x, y) {
		return tileRecord{kind: kindExpected}
	}
	for _, r := range e.candidates()[1:] {
		if e.matches(r, x, y) {
			return tileRecord{kind: kindCopy, a: r}
		}
	}
	if e.blocks[e.site.block] != 0 {
		return tileRecord{kind: kindCached}
	}

	t := &e.trial
	tried, lookups := maxTried, 2
	if amidFresh {
		tried, lookups = 1, x/tileSize%2 // Little is likely to be found.
	}
	e.startTrial()
	for place, r := range e.candidates()[:min(len(e.candidates()), tried)] {
		e.try(r, min(placePrice*place, maxPlacePrice))
	}
	if t.bestCost > cacheAbove && e.playerHasBlock() {
		return tileRecord{kind: kindCached}
	}
	for i := 0; i < lookups && t.bestCost > patchesAbove; i++ {
		if r, exact := e.tryPatches(i * patchSize); exact {
			return tileRecord{kind: kindCopy, a: r}
		}
	}

	a, b, cost := t.bestPair()
	*fresh = cost*100 > (t.cost(^uint64(0))-inexactCost)*freshPercent
	if *fresh {
		// The global reference at least has the right shapes when the colours fade.
		a, b = e.global, e.global
	}
	return tileRecord{kind: kindPixels, a: a, b: b}
}

// matches reports whether r predicts the tile at x, y exactly.
func (e *frameEncoder[P]) matches(r reference, x, y int) bool {
	plane, from := e.source(r, x, y)
	at := e.offset(x, y)
	for range tileSize {
		if *line(plane, from) != *line(e.current, at) {
			return false
		}
		from += e.stride
		at += e.stride
	}
	return true
}

// tryPatches tries the references that the patch table suggests, from so far inside the tile.
func (e *frameEncoder[P]) tryPatches(inset int) (r reference, exact bool) {
	x, y, t := e.site.x, e.site.y, &e.trial
	var room [alignments]reference
	for _, r := range e.recall(room[:0], x+inset, y+inset) {
		if slices.ContainsFunc(t.options, func(o option) bool { return o.ref == r }) {
			continue
		}
		if e.matches(r, x, y) {
			return r, true
		}
		// The pixel model already knows what this frame has shown.
		if r.age() != ageCurrent {
			e.try(r, spellingPrice)
		}
	}
	return 0, false
}

// trial weighs references for one tile. Its masks have a bit for each pixel.
type trial struct {
	pixels   [tileSize][2]uint64
	busy     uint64 // the pixels unlike those to their left and above, which are dear to miss
	options  []option
	best     option
	bestCost int
	room     [maxTried + 2*alignments]option
}

type option struct {
	ref   reference
	wrong uint64 // the pixels that it misses
	price int    // of naming it
}

// oddLines masks every other line of a tile.
const oddLines = 0x00ff00ff00ff00ff

// quad packs four pixels for comparing at once. Of a 24-bit colour it keeps only green and
// blue, which is enough to guide a search.
func quad[P pixel](p []P) uint64 {
	_ = p[3]
	return uint64(uint16(p[0])) | uint64(uint16(p[1]))<<16 | uint64(uint16(p[2]))<<32 | uint64(uint16(p[3]))<<48
}

// unequal masks the pixels that differ from those of a plane, in the even lines or the odd.
// A pixel's neighbour in the line is 16 bits away.
func unequal[P pixel](t *trial, plane []P, at, stride, odd int) (mask uint64) {
	const low, top = 0x7fff7fff7fff7fff, 0x8000800080008000
	for y := odd & 1; y < tileSize; y += 2 {
		l := line(plane, at+y*stride)
		p, q := t.pixels[y][0]^quad(l[:4]), t.pixels[y][1]^quad(l[4:])
		mask = mask>>2 | (p&low+low|p)&top | (q&low+low|q)&top>>1
	}
	return mask >> (odd & 1 * 8)
}

func (e *frameEncoder[P]) startTrial() {
	t, at := &e.trial, e.offset(e.site.x, e.site.y)
	t.options, t.busy = t.room[:0], 0
	for y := range t.pixels {
		l := line(e.current, at+y*e.stride)
		t.pixels[y] = [2]uint64{quad(l[:4]), quad(l[4:])}
	}
	for odd := range 2 {
		t.busy |= unequal(t, e.current, at-1, e.stride, odd) & unequal(t, e.current, at-e.stride, e.stride, odd)
	}
}

// cost also charges for a busy pixel that is right beside a wrong one: scattered hits save little.
func (t *trial) cost(wrong uint64) int {
	smeared := wrong | bits.RotateLeft64(wrong, 16)
	return bits.OnesCount64(wrong) + 2*bits.OnesCount64(wrong&t.busy) + 3*bits.OnesCount64(smeared&t.busy)
}

// try weighs a reference. It stops halfway if that promises neither a best nor a second one.
func (e *frameEncoder[P]) try(r reference, price int) {
	t := &e.trial
	plane, from := e.source(r, e.site.x, e.site.y)
	o := option{r, unequal(t, plane, from, e.stride, 0), price}
	first := len(t.options) == 0
	if first || 2*t.cost(o.wrong)+price+inexactCost <= t.bestCost || 2*t.cost(t.best.wrong&^o.wrong&^oddLines) >= price {
		o.wrong |= unequal(t, plane, from, e.stride, 1)
		if cost := t.cost(o.wrong) + price + inexactCost; first || cost < t.bestCost {
			t.best, t.bestCost = o, cost
		}
	} else {
		o.wrong |= oddLines
	}
	t.options = append(t.options, o)
}

// bestPair returns the best reference, the one that best covers its misses, and their cost.
func (t *trial) bestPair() (a, b reference, cost int) {
	a, b, cost = t.best.ref, t.best.ref, t.cost(t.best.wrong)
	for _, o := range t.options {
		if both := t.cost(t.best.wrong&o.wrong) + o.price + secondPrice; both < cost {
			b, cost = o.ref, both
		}
	}
	return a, b, cost + t.best.price
}
