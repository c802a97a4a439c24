package emuagent

import (
	"math"
	"slices"
	"testing"
)

func TestFairShare(t *testing.T) {
	greedy := math.Inf(1)
	light := slices.Repeat([]float64{0.025}, 20)
	for name, c := range map[string]struct {
		wants []float64
		want  float64
	}{
		"nobody":                      {nil, mostShare},
		"one greedy game":             {append(slices.Clone(light), greedy), mostShare},
		"the greedy divide the rest":  {append(slices.Clone(light), greedy, 0.9, greedy, greedy), 0.25},
		"a heavy game is not greedy":  {append(slices.Clone(light), 0.1, greedy, greedy, greedy), 0.3},
		"too many to keep them sound": {slices.Repeat([]float64{greedy}, 100), leastShare},
	} {
		if got := fairShare(c.wants, 1.5); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
