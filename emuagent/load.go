package emuagent

import (
	"context"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	loadEvery = time.Second
	// A node with fewer games to a core is never full, so that a few greedy ones cannot keep all others out.
	leastGamesPerCore = 4
)

// reading is how much of the machine the games take.
type reading struct {
	// used is the share of all cores that they have taken lately.
	used float64
	// fair is the share of one core that each may take.
	fair float64
	full bool
}

func (a *Agent) measure(elapsed time.Duration) {
	cores := float64(runtime.GOMAXPROCS(0))
	var total float64
	var wants []float64
	for _, seat := range a.seats {
		if used, wanted := seat.allowance.take(elapsed); wanted > 0 {
			total, wants = total+used, append(wants, wanted)
		}
	}
	used := (a.reading.Load().used + min(total/cores, 1)) / 2
	full := used >= nodeapi.FullAt && float64(len(wants)) >= leastGamesPerCore*cores
	a.reading.Store(&reading{used: used, fair: fairShare(wants, gamesMayTake*cores), full: full})
}

func (a *Agent) watchLoad(ctx context.Context) {
	for {
		began := time.Now()
		select {
		case <-ctx.Done():
			return
		case <-time.After(loadEvery):
		}
		a.measure(time.Since(began))
		a.reporter.tellFigures()
		a.reporter.tellLoad(a.load)
		if a.Status().InUse == 0 {
			// An empty node needs no connection but its link, however many nodes a server has.
			a.config.HTTP.CloseIdleConnections()
		}
	}
}

func (a *Agent) load() *ctlpb.Load {
	now := a.reading.Load()
	return &ctlpb.Load{Cpu: float32(now.used), MemoryBytes: memoryInUse(), Full: now.full, Draining: a.draining(), Seats: a.limit.Load()}
}

// Limit has the server fill no more than so many of the seats, until it is called again.
func (a *Agent) Limit(seats int) {
	limit := uint32(min(max(seats, 0), len(a.seats)))
	if old := a.limit.Swap(&limit); old == nil || *old != limit {
		a.reporter.tellLoad(a.load)
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
