package font

import (
	"sync"
	"unicode/utf8"
)

const (
	gb12Records    = 65535
	gb12RecordSize = 18
)

// GB12 returns the contents of system/gb12.uc2, the font file that some games read for
// themselves. All callers share the result, and must not change it.
func GB12() []byte { return gb12() }

var gb12 = sync.OnceValue(func() []byte {
	file := make([]byte, gb12Records*gb12RecordSize)
	for r := range rune(gb12Records) {
		if face12().has(r) {
			writeRecord(file[r*gb12RecordSize:], r)
		}
	}
	return file
})

// writeRecord packs rows end to end, with the leftmost pixel in the most significant bit.
func writeRecord(record []byte, r rune) {
	stride := 12
	if r < utf8.RuneSelf {
		stride = 8
	}
	g := Glyph12(r)
	for y := range g.Height {
		for x := range g.Width {
			bit := y*stride + x
			record[bit/8] |= byte(g.Rows[y]>>x&1) << (7 - bit%8)
		}
	}
}
