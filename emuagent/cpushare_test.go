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
			if used := a.take(time.Since(began)).used; math.Abs(used-mostShare) > 0.07 {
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

func TestNodeIsFullOnlyWhenItsGamesBeginToWait(t *testing.T) {
	games := func(count int, share float64, late time.Duration) []usage {
		return slices.Repeat([]usage{{used: share, wanted: share, late: late}}, count)
	}
	for name, c := range map[string]struct {
		games []usage
		full  bool
	}{
		"busy, and on time":        {games(60, 0.025, time.Millisecond), false},
		"busy, and a few are late": {slices.Concat(games(50, 0.025, 0), games(10, 0.025, maxLag)), false},
		"busy, and most are late":  {games(60, 0.025, lateFrom), true},
		"late after a stall":       {games(60, 0.005, maxLag), false},
		"a few heavy games":        {games(4, 0.5, maxLag), false},
	} {
		var now reading
		for range 10 {
			now = now.after(c.games, 2)
		}
		if now.full != c.full {
			t.Errorf("%s: %+v", name, now)
		}
	}
}
