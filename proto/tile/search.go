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

	// All are compared before any is judged, so that their cache misses overlap.
	candidates := e.candidates()[:min(len(e.candidates()), maxTried)]
	var wrong [maxTried]uint64
	for place, r := range candidates {
		wrong[place] = e.misses(r, x, y)
	}
	if place := slices.Index(wrong[:len(candidates)], 0); place >= 0 {
		return tileRecord{kind: kindCopy, a: candidates[place]}
	}
	if e.blocks[e.site.block] != 0 {
		return tileRecord{kind: kindCached}
	}

	t, lookups := &e.trial, 2
	if amidFresh {
		candidates, lookups = candidates[:1], x/tileSize%2 // Little is likely to be found.
	}
	e.startTrial()
	for place, r := range candidates {
		t.add(option{r, wrong[place], placePrice * place})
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
func (e *frameEncoder[P]) matches(r reference, x, y int) bool { return e.misses(r, x, y) == 0 }

// misses masks the pixels of the tile at x, y that r does not predict.
func (e *frameEncoder[P]) misses(r reference, x, y int) uint64 {
	plane, from := e.source(r, x, y)
	return unlike(plane[from:], e.current[e.offset(x, y):], e.stride)
}

// tryPatches tries the references that the patch table suggests, from so far inside the tile.
func (e *frameEncoder[P]) tryPatches(inset int) (r reference, exact bool) {
	x, y, t := e.site.x, e.site.y, &e.trial
	if e.lookups++; e.lookups == warmAfterLookups {
		warm(e.patches[:])
	}
	var room [alignments]reference
	found := slices.DeleteFunc(e.recall(room[:0], x+inset, y+inset), func(r reference) bool {
		return slices.ContainsFunc(t.options, func(o option) bool { return o.ref == r })
	})
	var wrong [alignments]uint64
	for i, r := range found {
		wrong[i] = e.misses(r, x, y)
	}
	for i, r := range found {
		if wrong[i] == 0 {
			return r, true
		}
		// The pixel model already knows what this frame has shown.
		if r.age() != ageCurrent {
			t.add(option{r, wrong[i], spellingPrice})
		}
	}
	return 0, false
}

// trial weighs references for one tile. Its masks have a bit for each pixel.
type trial struct {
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

// quad packs four pixels for comparing at once. Of a 24-bit colour it keeps only green and
// blue, which is enough to guide a search.
func quad[P pixel](p []P) uint64 {
	_ = p[3]
	return uint64(uint16(p[0])) | uint64(uint16(p[1]))<<16 | uint64(uint16(p[2]))<<32 | uint64(uint16(p[3]))<<48
}

func (e *frameEncoder[P]) startTrial() {
	t, at := &e.trial, e.offset(e.site.x, e.site.y)
	own := e.current[at:]
	t.options, t.busy = t.room[:0], unlike(own, e.current[at-1:], e.stride)&unlike(own, e.current[at-e.stride:], e.stride)
}

// cost also charges for a busy pixel that is right beside a wrong one: scattered hits save little.
func (t *trial) cost(wrong uint64) int {
	smeared := wrong | wrong<<1
	return bits.OnesCount64(wrong) + 2*bits.OnesCount64(wrong&t.busy) + 3*bits.OnesCount64(smeared&t.busy)
}

func (t *trial) add(o option) {
	if cost := t.cost(o.wrong) + o.price + inexactCost; len(t.options) == 0 || cost < t.bestCost {
		t.best, t.bestCost = o, cost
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
