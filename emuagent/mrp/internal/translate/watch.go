package translate

import (
	"math"
	"slices"
	"sort"
)

// watch knows which words of memory hold the code of adopted regions.
type watch struct {
	// marks has a byte for each of memory. The guest's stores test it.
	marks []byte
	// spans says the same for the host, whose writes can be long. They are in order, and apart.
	spans []span
	// gap is the room between spans that the host last wrote to, and is likely to again.
	gap span
}

type span struct{ from, to uint32 }

// add widens a range to whole words, so that a store of any width need test only one mark.
func (w *watch) add(from, to uint32) {
	from, to = from&^3, (to+3)&^3
	w.mark(from, to)
	w.gap = span{}
	first := w.endingAfter(from - 1)
	last := first
	for ; last < len(w.spans) && w.spans[last].from <= to; last++ {
		from, to = min(from, w.spans[last].from), max(to, w.spans[last].to)
	}
	w.spans = slices.Replace(w.spans, first, last, span{from, to})
}

func (w *watch) mark(from, to uint32) {
	for i := from; i < to; i++ {
		w.marks[i] = 1
	}
}

func (w *watch) overlaps(from, to uint32) bool {
	return (from < w.gap.from || to > w.gap.to) && w.search(from, to)
}

func (w *watch) search(from, to uint32) (overlaps bool) {
	next := w.endingAfter(from)
	w.gap = span{0, math.MaxUint32}
	if next > 0 {
		w.gap.from = w.spans[next-1].to
	}
	if next < len(w.spans) {
		w.gap.to = w.spans[next].from
	}
	return from < to && to > w.gap.to
}

// endingAfter returns the index of the first span that ends after an address.
func (w *watch) endingAfter(address uint32) int {
	return sort.Search(len(w.spans), func(i int) bool { return w.spans[i].to > address })
}

func (w *watch) clear() {
	for _, s := range w.spans {
		clear(w.marks[s.from:s.to])
	}
	w.spans = w.spans[:0]
}
