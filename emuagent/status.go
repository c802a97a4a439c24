package emuagent

import (
	"context"
	"maps"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Status is how an agent stands.
type Status struct {
	Seats, InUse int
	// Linked says that the server knows of the agent.
	Linked bool
	Phase  ctlpb.Phase
	// Unsent counts the saves that the agent holds and the store lacks. With DiskFailing, some are in memory only.
	Unsent      int
	DiskFailing bool
	// Packages has the digest of each version that a seat uses.
	Packages []string
	// CPU is the share of the cores that games have taken lately, from 0 to 1.
	CPU         float64
	MemoryBytes uint64
}

// Status may be called at any time.
func (a *Agent) Status() Status {
	status := Status{Seats: len(a.seats), Phase: a.phase(), CPU: a.reading.Load().used, MemoryBytes: memoryInUse()}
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

// Responsive reports whether every seat answers before ctx ends. A sound one may take 20 seconds,
// while it waits for the store.
func (a *Agent) Responsive(ctx context.Context) bool {
	for _, seat := range a.seats {
		select {
		case seat.probes <- struct{}{}:
		case <-ctx.Done():
			return false
		}
	}
	return true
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

// reporter tells the server of changes, and remembers them for the next link's Hello.
type reporter struct {
	mu        sync.Mutex
	conn      *controlconn.Conn
	welcomed  bool
	inventory *ctlpb.Inventory
	backlog   *ctlpb.Backlog
	// statuses and packages go by seat.
	statuses []*ctlpb.SeatStatus
	packages [][]string
	// unsent holds the statuses that wait for sendFigures, by seat.
	unsent map[uint32]*ctlpb.SeatStatus
}

// sendHello and sendLoad read the load under the lock, so that an older one never follows a newer.
func (r *reporter) sendHello(conn *controlconn.Conn, hello *ctlpb.Hello, load func() *ctlpb.Load) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conn = conn
	hello.Seats, hello.Inventory, hello.Backlog, hello.Load = slices.Clone(r.statuses), r.inventory, r.backlog, load()
	r.send(&ctlpb.Up{Kind: &ctlpb.Up_Hello{Hello: hello}})
}

func (r *reporter) sendLoad(load func() *ctlpb.Load) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.send(&ctlpb.Up{Kind: &ctlpb.Up_Load{Load: load()}})
}

func (r *reporter) sendBacklog(backlog *ctlpb.Backlog) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backlog = backlog
	r.send(&ctlpb.Up{Kind: &ctlpb.Up_Backlog{Backlog: backlog}})
}

func (r *reporter) welcome() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.welcomed = true
}

// disconnect reports whether the link had been welcomed.
func (r *reporter) disconnect() (welcomed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	welcomed, r.welcomed, r.conn = r.welcomed, false, nil
	return welcomed
}

func (r *reporter) report(status *ctlpb.SeatStatus, packages []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statuses[status.GetSeat()], r.packages[status.GetSeat()] = status, packages
	delete(r.unsent, status.GetSeat())
	r.send(&ctlpb.Up{Kind: &ctlpb.Up_Status{Status: status}})
}

// note is report for a seat whose figures alone have changed.
func (r *reporter) note(status *ctlpb.SeatStatus, packages []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statuses[status.GetSeat()], r.packages[status.GetSeat()] = status, packages
	r.unsent[status.GetSeat()] = status
}

func (r *reporter) sendFigures() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.unsent) > 0 {
		r.send(&ctlpb.Up{Kind: &ctlpb.Up_Figures{Figures: &ctlpb.Figures{Seats: slices.Collect(maps.Values(r.unsent))}}})
		clear(r.unsent)
	}
}

func (r *reporter) tell(message *ctlpb.Up) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.send(message)
}

// send needs the lock.
func (r *reporter) send(message *ctlpb.Up) {
	if r.conn != nil {
		r.conn.Send(message)
	}
}
