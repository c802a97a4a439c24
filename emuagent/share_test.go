package emuagent

import (
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"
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

func (a *allowance) step(length time.Duration) {
	began := time.Now()
	time.Sleep(length)
	a.spendSince(began)
}

func TestLongStepsDoNotEscapeTheShare(t *testing.T) {
	for _, length := range []time.Duration{5 * time.Millisecond, 300 * time.Millisecond, 4 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			var a allowance
			began := time.Now()
			for time.Since(began) < 10*time.Minute {
				time.Sleep(a.wait(mostShare))
				a.step(length)
			}
			if used, _ := a.take(time.Since(began)); math.Abs(used-mostShare) > 0.07 {
				t.Errorf("steps of %v take %.2f of a core", length, used)
			}
		})
	}
}

func TestOneLongStepIsForgiven(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a allowance
		a.wait(leastShare)
		a.step(4 * time.Second)
		if rest := a.wait(leastShare); rest != 0 {
			t.Errorf("the game must rest for %v", rest)
		}
	})
}
