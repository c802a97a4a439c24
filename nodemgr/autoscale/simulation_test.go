package autoscale

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

var seeds = flag.Uint64("seeds", 2, "how many seeds each simulation tries")

func simulate(t *testing.T, test func(t *testing.T, w *world, random *rand.Rand)) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newWorld(t, seed), rand.New(rand.NewPCG(seed, 2))) })
		})
	}
}

func once(t *testing.T, test func(t *testing.T, w *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t, 1)) })
}

// evening is three hours in which the load rises to its peak and falls to nothing, with a tenth of noise.
func evening(w *world, random *rand.Rand, peak int) {
	const steps = 360
	for step := range steps {
		players := float64(peak) * math.Sin(math.Pi*float64(step)/steps) * (0.9 + 0.2*random.Float64())
		w.play(int(players), 28*time.Second)
	}
	w.play(0, 30*time.Minute)
}

func TestAnEveningGrowsTheFleetOnceAndShrinksItOnce(t *testing.T) {
	simulate(t, func(t *testing.T, w *world, random *rand.Rand) {
		peak := 30 + random.IntN(170)
		w.bootTime = time.Duration(5+random.IntN(200)) * time.Second
		w.start()
		evening(w, random, peak)

		most, enough := slices.Max(w.sizes), divideUp(testPolicy.seatsToGrowTo(peak*11/10), seatsOfANode)
		if most*seatsOfANode < peak || most > enough || w.made != most {
			t.Errorf("%d players had at most %d nodes, of %d made; %d are enough", peak, most, w.made, enough)
		}
		if w.turns() != 1 || w.size() != 1 {
			t.Errorf("the fleet turned %d times and ended with %d nodes: %v", w.turns(), w.size(), w.sizes)
		}
	})
}

func TestALoadThatHoversAtAThresholdMovesNothing(t *testing.T) {
	simulate(t, func(t *testing.T, w *world, random *rand.Rand) {
		around := seatsOfANode * (1 + random.IntN(12)) * testPolicy.High / 100
		w.start()
		for range 240 {
			w.play(around-2+random.IntN(5), 28*time.Second)
		}
		if w.turns() != 0 {
			t.Errorf("around %d players, the sizes were %v", around, w.sizes)
		}
	})
}

func TestLeadersThatChangeInMidStepLoseNothing(t *testing.T) {
	simulate(t, func(t *testing.T, w *world, random *rand.Rand) {
		cuts := 0
		w.interrupt = func() bool {
			cut := w.random.IntN(4) == 0
			if cut {
				cuts++
			}
			return cut
		}
		w.machines = []*machine{{name: "theirs", fullAt: seatsOfANode}}
		w.start()
		evening(w, random, 120)
		w.play(0, time.Hour)

		w.with(func() {
			if enough := divideUp(testPolicy.seatsToGrowTo(132), seatsOfANode) - 1; w.made > enough || cuts < 5 {
				t.Errorf("%d nodes were made where %d are enough, with %d leaders cut short", w.made, enough, cuts)
			}
			if len(w.machines) != 2 || slices.ContainsFunc(w.machines, func(m *machine) bool { return m.draining }) {
				t.Errorf("%d nodes are left, or one still drains", len(w.machines))
			}
		})
		if w.turns() != 1 {
			t.Errorf("the fleet turned %d times: %v", w.turns(), w.sizes)
		}
	})
}

func TestNodesThatRunOutOfCPUAreReplacedWithoutFlapping(t *testing.T) {
	simulate(t, func(t *testing.T, w *world, random *rand.Rand) {
		w.fullAt = 3 + random.IntN(4)
		players := 20 + random.IntN(20)
		w.start()
		w.play(players, 30*time.Minute)
		settled := len(w.decisions(actGrow, actDrain, actCallOff))
		w.play(players, 2*time.Hour)
		if later := w.decisions(actGrow, actDrain, actCallOff)[settled:]; w.Waiting() != 0 || len(later) > 0 {
			t.Errorf("%d of %d wait, with nodes full at %d, and it went on deciding: %+v", w.Waiting(), players, w.fullAt, later)
		}
	})
}

func TestALoadThatHoversAtTheMaximumIsLoggedOnce(t *testing.T) {
	once(t, func(t *testing.T, w *world) {
		w.policy.Max = 1
		w.start()
		for range 30 {
			w.play(9, time.Minute)
			w.play(7, time.Minute)
		}
		if capped := w.decisions(actCapped); len(capped) != 1 {
			t.Errorf("%+v", capped)
		}
	})
}

func TestASurgeIsOrderedOnceHoweverLongNodesBoot(t *testing.T) {
	once(t, func(t *testing.T, w *world) {
		w.bootTime = 4 * time.Minute
		w.start()
		w.play(0, 5*time.Minute)
		w.play(80, time.Minute)
		w.with(w.depose)
		w.play(80, 20*time.Minute)
		if want := []int{1, 10}; !slices.Equal(w.sizes, want) {
			t.Errorf("the sizes were %v, not %v", w.sizes, want)
		}
	})
}

func TestANodeThatNeverComesUpIsReplaced(t *testing.T) {
	once(t, func(t *testing.T, w *world) {
		w.bootTime = 1000 * time.Hour
		w.start()
		w.play(3, time.Minute)
		w.with(func() { w.bootTime = time.Minute })
		w.play(3, 10*time.Minute)
		gaveUp := w.decisions(actGiveUp)
		if len(gaveUp) != 1 || !slices.Equal(gaveUp[0].Nodes, []string{"n1"}) || w.size() != 1 || w.Waiting() != 0 {
			t.Errorf("gave up %+v; %d nodes, %d waiting", gaveUp, w.size(), w.Waiting())
		}
	})
}

func TestAFleetCutOffFromControlKeepsItsGames(t *testing.T) {
	once(t, func(t *testing.T, w *world) {
		w.start()
		w.play(40, 10*time.Minute)
		w.with(func() {
			for _, m := range w.machines {
				m.linkedFrom = time.Now().Add(time.Hour)
			}
			w.bootTime = time.Hour
		})
		w.play(40, 55*time.Minute) // The world fails the test if a node with games goes.
		if most := slices.Max(w.sizes); most > 7 {
			t.Errorf("the fleet of 5 grew to %d", most)
		}
	})
}

func TestThePublishedSizeFollowsAnEvening(t *testing.T) {
	simulate(t, func(t *testing.T, w *world, random *rand.Rand) {
		w.publish = true
		w.start()
		// This is KEDA, which takes no error for a size, and whose victims drain on SIGTERM.
		go func() {
			for t.Context().Err() == nil {
				var wanted *int
				w.with(func() {
					if w.scaler != nil {
						wanted = w.scaler.outcome().wanted
					}
					for wanted != nil && len(w.machines) > *wanted {
						w.machines = w.machines[:len(w.machines)-1]
					}
					if w.random.IntN(200) == 0 && w.depose != nil {
						w.depose()
					}
				})
				if wanted != nil && *wanted > w.size() {
					_ = w.Add(t.Context(), *wanted-w.size())
				}
				select {
				case <-t.Context().Done():
				case <-time.After(15 * time.Second):
				}
			}
		}()
		evening(w, random, 150)
		w.with(func() {
			if most := slices.Max(w.sizes); most < 19 || most > 21 || w.made != most || len(w.machines) != 1 {
				t.Errorf("150 players had at most %d nodes, of %d made, and %d are left", most, w.made, len(w.machines))
			}
		})
		if w.turns() != 1 {
			t.Errorf("the size turned %d times", w.turns())
		}
	})
}
