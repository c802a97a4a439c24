package overlap

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(size int) []byte {
		data := make([]byte, size)
		_, _ = random.Read(data)
		return data
	}
	art, zeros := noise(5000), make([]byte, 5000)
	changed := slices.Clone(art)
	changed[2000]++
	found := Find(map[string][]byte{
		"changed": changed, "a piece": art[1001:1100], "the end": art[len(art)-blockBytes:],
		"after a header": slices.Concat(noise(7), art), "padded": slices.Concat(art[:100], zeros),
		"a save": noise(5000), "a save with a name from the game": slices.Concat(art[:64], noise(1000)), "zeros": zeros, "empty": nil,
	}, slices.Values([][]byte{zeros, nil, art}))
	if got, want := slices.Sorted(maps.Keys(found)), []string{"a piece", "after a header", "changed", "padded", "the end"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}
