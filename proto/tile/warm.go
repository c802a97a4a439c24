package tile

import "runtime"

// A node has many players, so each frame finds its stream's tables outside the processor's cache.
// Read in order, a table arrives in the time that a fiftieth of it takes a look-up at a time.
// So a frame warms a table as soon as a few tiles need it.
const (
	warmAfterSurprises  = 3
	warmAfterPixelTiles = 2
	warmAfterLookups    = 3
)

// warm reads a table from end to end.
func warm[T word](table []T) {
	const cacheLine = 64
	var sum byte
	for i, bytes := 0, bytesOf(table); i < len(bytes); i += cacheLine {
		sum += bytes[i]
	}
	runtime.KeepAlive(sum)
}

func (m *model) warmTileTables() {
	warm(m.weights[:])
	warm(m.expectations[:])
}

func (m *model) warmPixelTables() {
	for _, memories := range [][]memory{m.wide[:], m.near[:], m.mapped[:]} {
		warm(memories)
	}
	for _, counters := range [][]counter{m.wholeLines[:], m.followingA[:], m.followingB[:], m.repeating[:], m.offers[:], m.escapes[:]} {
		warm(counters)
	}
}
