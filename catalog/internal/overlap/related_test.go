package overlap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBuildsOfOneProgramAreRelated(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	noise := func(size int) []byte {
		data := make([]byte, size)
		_, _ = random.Read(data)
		return data
	}
	art, padding := noise(8<<10), make([]byte, 64<<10)
	first := slices.Concat(noise(32<<10), art, padding)
	if rebuilt := slices.Concat(noise(32<<10+5), art, padding); !AreRelated(first, rebuilt) || !AreRelated(rebuilt, first) {
		t.Error("other code with the same art, at another offset, is not related")
	}
	if other := slices.Concat(noise(40<<10), art[:512], padding); AreRelated(first, other) {
		t.Error("padding and a font make two programs related")
	}
}
