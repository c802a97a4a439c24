package font

import (
	"math/bits"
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
	for y, row := range g.Rows[:g.Height] {
		at := y * stride
		pixels := bits.Reverse16(row) >> (at % 8)
		record[at/8] |= byte(pixels >> 8)
		record[at/8+1] |= byte(pixels)
	}
}
