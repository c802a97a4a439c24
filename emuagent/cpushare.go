package emuagent

import (
	"math"
	"slices"
	"sync/atomic"
	"time"
)

// Shares of one core.
const (
	// mostShare is for a game that wants all it can get, on a node with time to spare.
	mostShare = 0.5
	// leastShare is more than any sound MRP game takes, so none of those is ever held back.
	leastShare = 0.1
)

const (
	// gamesMayTake is the share of all cores past which the greediest games are slowed.
	gamesMayTake = 0.75
	// burst lets a game load a level at full speed.
	burst = time.Second
	// forgiveEvery is how often a game's debt for one very long step is written off.
	forgiveEvery = time.Minute
)

// fairShare returns the most that each game may take, so that all together take no more than total.
// Games that want less get what they want, and the others divide the rest.
func fairShare(wants []float64, total float64) float64 {
	slices.Sort(wants)
	for i, want := range wants {
		even := total / float64(len(wants)-i)
		if min(want, mostShare) > even {
			return max(even, leastShare)
		}
		total -= min(want, mostShare)
	}
	return mostShare
}

// allowance holds one seat to its share. It goes by the clock and not by CPU time, so that it also
// sees emulators in other processes, and cores that other programs compete for.
type allowance struct {
	// The seat owns these.
	credit     time.Duration
	readAt     time.Time
	forgivenAt time.Time

	// The meter takes these.
	spent    atomic.Int64
	heldBack atomic.Bool
	// late sums how overdue the steps were.
	late, steps atomic.Int64
}

// wait returns how long the game must rest before its next step.
func (a *allowance) wait(share float64) time.Duration {
	now := time.Now()
	earned := float64(min(now.Sub(a.readAt), time.Minute)) * share
	a.credit, a.readAt = min(a.credit+time.Duration(earned), burst), now
	if a.credit >= 0 {
		return 0
	}
	a.heldBack.Store(true)
	return time.Duration(float64(-a.credit)/share) + time.Millisecond
}

func (a *allowance) spendSince(began time.Time) {
	spent := time.Since(began)
	a.credit -= spent
	a.spent.Add(int64(spent))
	// An emulator that hung for a moment must not be frozen afterwards. One whose every step is long must rest.
	if a.credit < -burst/10 && time.Since(a.forgivenAt) >= forgiveEvery {
		a.credit, a.forgivenAt = -burst/10, time.Now()
	}
}

// noteSince counts work towards the node's load that is not the game's, and so must not slow it.
func (a *allowance) noteSince(began time.Time) {
	a.spent.Add(int64(time.Since(began)))
}

func (a *allowance) noteStep(overdue time.Duration) {
	a.late.Add(int64(overdue))
	a.steps.Add(1)
}

// usage is how a seat has fared over a stretch of time.
type usage struct {
	// used and wanted are shares of one core.
	used, wanted float64
	// late is the mean for a step.
	late time.Duration
}

// take returns the usage since the last take.
func (a *allowance) take(elapsed time.Duration) usage {
	used := float64(a.spent.Swap(0)) / float64(elapsed)
	u := usage{used: used, wanted: used, late: time.Duration(a.late.Swap(0) / max(a.steps.Swap(0), 1))}
	if a.heldBack.Swap(false) {
		u.wanted = math.Inf(1)
	}
	return u
}
