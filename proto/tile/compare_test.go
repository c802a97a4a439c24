package tile

import (
	"math/rand/v2"
	"testing"
)

func TestUnlikeMasksThePixelsThatDiffer(t *testing.T) {
	t.Run("16 bits", func(t *testing.T) { testUnlike[uint16](t, 16) })
	t.Run("32 bits", func(t *testing.T) { testUnlike[uint32](t, 32) })
}

func testUnlike[P pixel](t *testing.T, depth int) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		stride, shift := tileSize+r.IntN(9), r.IntN(8)
		p := make([]P, (tileSize-1)*stride+tileSize)
		q := make([]P, shift+len(p))[shift:]
		for i := range p {
			p[i], q[i] = P(r.Uint32()), P(r.Uint32())
		}
		want := r.Uint64() & r.Uint64() >> r.IntN(65)
		for i := range tileSize * tileSize {
			at := i/tileSize*stride + i%tileSize
			q[at] = p[at] ^ P(want>>i&1)<<r.IntN(depth)
		}
		if quick, plain := unlike(p, q, stride), unlikePlain(p, q, stride); quick != want || plain != want {
			t.Fatalf("the masks are %016x and, in plain Go, %016x; want %016x", quick, plain, want)
		}
	}
}
