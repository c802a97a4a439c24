package draw

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestKeyedRowsEqualThePlainOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		got := make([]byte, 2048)
		for i := range got {
			got[i] = byte(r.IntN(2) * 0xF8)
		}
		want := bytes.Clone(got)
		size, rows, key := 2*(1+r.IntN(40)), 1+r.IntN(5), uint16(r.IntN(2)*0xF800+r.IntN(2)*0xF8)
		to, toStep, from, fromStep := r.IntN(1024), size+2*r.IntN(20), r.IntN(1024), 2*r.IntN(60)
		copyKeyedRows(strip{got[to:], toStep}, strip{got[from:], fromStep}, size, rows, key)
		copyKeyedRowsPlain(strip{want[to:], toStep}, strip{want[from:], fromStep}, size, rows, key)
		if !bytes.Equal(got, want) {
			t.Fatalf("%d rows of %d bytes differ, from %d by %d to %d by %d", rows, size, from, fromStep, to, toStep)
		}
	}
}
