package emuagent

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Status may be called at any time.
func (a *Agent) Status() nodeapi.AgentStatus {
	status := nodeapi.AgentStatus{Seats: len(a.seats), Phase: a.phase(), CPU: a.reading.Load().used, MemoryBytes: memoryInUse()}
	if limit := a.limit.Load(); limit != nil {
		status.Seats = int(*limit)
	}
	a.reporter.mu.Lock()
	defer a.reporter.mu.Unlock()
	status.Linked = a.reporter.welcomed
	backlog := a.reporter.backlog
	status.Unsent, status.DiskFailing = len(backlog.GetWaiting())+len(backlog.GetRefused()), backlog.GetDiskFailing()
	for number, seat := range a.reporter.statuses {
		if seat.GetState() != idle {
			status.InUse++
			status.Packages = append(status.Packages, a.reporter.packages[number]...)
		}
	}
	slices.Sort(status.Packages)
	status.Packages = slices.Compact(status.Packages)
	return status
}

// Responsive reports whether every seat answers before ctx ends. A healthy one may take nearly 30 seconds,
// while it waits for the store and replays a game.
func (a *Agent) Responsive(ctx context.Context) bool {
	var waits sync.WaitGroup
	var stuck atomic.Bool
	for _, seat := range a.seats {
		// All at once, or the waits for seats that are slow one after another would add up.
		waits.Go(func() {
			select {
			case seat.probes <- struct{}{}:
			case <-ctx.Done():
				stuck.Store(true)
			}
		})
	}
	waits.Wait()
	return !stuck.Load()
}

// OfferAllBut has the server send players for every game of the node, except these.
func (a *Agent) OfferAllBut(lacks []string) { a.offer(&ctlpb.Inventory{Lacks: slices.Clone(lacks)}) }

// OfferOnly has the server send players for these games alone. Players of those in full wait in the queue.
func (a *Agent) OfferOnly(games, full []string) {
	a.offer(&ctlpb.Inventory{Restricted: true, Only: slices.Clone(games), Full: slices.Clone(full)})
}

func (a *Agent) offer(inventory *ctlpb.Inventory) {
	a.reporter.mu.Lock()
	defer a.reporter.mu.Unlock()
	if !proto.Equal(inventory, a.reporter.inventory) {
		a.reporter.inventory = inventory
		a.reporter.send(&ctlpb.Up{Kind: &ctlpb.Up_Inventory{Inventory: inventory}})
	}
}
