package emuagent

import (
	"context"
	"math"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	loadEvery = time.Second
	// A node with fewer games to a core is never full, so that a few greedy ones cannot keep all others out.
	leastGamesPerCore = 4
	// lateFrom is well short of maxLag, up to which a game loses no time.
	lateFrom = maxLag / 5
)

// reading is how much of the machine the games take.
type reading struct {
	// used is the share of all cores that they have taken lately.
	used float64
	// fair is the share of one core that each may take.
	fair float64
	full bool
}

// after returns the next reading, from the usage of each game that runs.
func (r reading) after(games []usage, cores float64) reading {
	var total float64
	var wants []float64
	late := 0
	for _, game := range games {
		total, wants = total+game.used, append(wants, game.wanted)
		if game.late >= lateFrom {
			late++
		}
	}
	next := reading{used: (r.used + min(total/cores, 1)) / 2, fair: fairShare(wants, gamesMayTake*cores)}
	slowed := next.fair < mostShare && slices.Contains(wants, math.Inf(1))
	strained := slowed || 2*late > len(games)
	next.full = strained && next.used >= nodeapi.FullAt && float64(len(games)) >= leastGamesPerCore*cores
	return next
}

func (a *Agent) measure(elapsed time.Duration) {
	var games []usage
	for _, seat := range a.seats {
		if game := seat.allowance.take(elapsed); game.wanted > 0 {
			games = append(games, game)
		}
	}
	a.reading.Store(new(a.reading.Load().after(games, float64(runtime.GOMAXPROCS(0)))))
}

func (a *Agent) watchLoad(ctx context.Context) {
	for began := time.Now(); pause.For(ctx, loadEvery); began = time.Now() {
		a.measure(time.Since(began))
		a.reporter.sendFigures()
		a.reporter.sendLoad(a.load)
		if a.Status().InUse == 0 {
			// An empty node needs no connection but its control connection, however many nodes a server has.
			a.client.HTTP.CloseIdleConnections()
		}
	}
}

func (a *Agent) load() *ctlpb.Load {
	now := a.reading.Load()
	return &ctlpb.Load{Cpu: float32(now.used), MemoryBytes: memoryInUse(), Full: now.full, Phase: a.phase(), Seats: a.limit.Load()}
}

// Limit has the server fill no more than so many of the seats, until it is called again.
func (a *Agent) Limit(seats int) {
	limit := uint32(min(max(seats, 0), len(a.seats)))
	if old := a.limit.Swap(&limit); old == nil || *old != limit {
		a.reporter.sendLoad(a.load)
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
