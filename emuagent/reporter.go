package emuagent

import (
	"maps"
	"slices"
	"sync"

	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// reporter tells the server of changes, and remembers them for the next connection's Hello.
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

// sendHello begins a connection. Like sendLoad, it reads the load under the lock, so that an older one never follows a newer.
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

// disconnect forgets the connection, and reports whether the server had welcomed it.
func (r *reporter) disconnect() (welcomed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	welcomed, r.welcomed, r.conn = r.welcomed, false, nil
	return welcomed
}

// report sends a seat's status at once.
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

func (r *reporter) sendMessage(message *ctlpb.Up) {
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
