package emuagent

import (
	"context"
	"math"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	loadEvery = time.Second
	// fullAt leaves room for the network, the garbage collector, and games that get busier.
	fullAt = 0.7
)

// meter measures how much of the machine the games take. It goes by the clock and not by CPU time,
// so that it also sees emulators in other processes, and cores that other programs compete for.
type meter struct {
	spent atomic.Int64
	// share holds the bits of a float64.
	share atomic.Uint64
}

func (m *meter) countSince(began time.Time) {
	m.spent.Add(int64(time.Since(began)))
}

func (m *meter) read() float64 {
	return math.Float64frombits(m.share.Load())
}

func (m *meter) sample(elapsed time.Duration) {
	latest := float64(m.spent.Swap(0)) / float64(elapsed) / float64(runtime.GOMAXPROCS(0))
	m.share.Store(math.Float64bits((m.read() + min(latest, 1)) / 2))
}

func (a *Agent) watchLoad(ctx context.Context) {
	for {
		began := time.Now()
		select {
		case <-ctx.Done():
			return
		case <-time.After(loadEvery):
		}
		a.meter.sample(time.Since(began))
		a.reporter.tellFigures()
		a.reporter.tellLoad(a.load)
	}
}

func (a *Agent) load() *ctlpb.Load {
	share := a.meter.read()
	return &ctlpb.Load{Cpu: float32(share), MemoryBytes: memoryInUse(), Full: share >= fullAt, Draining: a.draining(), Seats: a.limit.Load()}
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
