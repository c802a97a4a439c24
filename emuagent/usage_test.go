package emuagent_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/signaling/alloc"
)

// usageLog keeps the last report of each session, in the order in which they began.
type usageLog struct {
	mu      sync.Mutex
	leases  []uint64
	reports []*ctlpb.Usage
	count   int
}

func (l *usageLog) note(grant *ctlpb.Grant, usage *ctlpb.Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	if i := slices.Index(l.leases, grant.GetLease()); i >= 0 {
		l.reports[i] = usage
	} else {
		l.leases, l.reports = append(l.leases, grant.GetLease()), append(l.reports, usage)
	}
}

func (l *usageLog) read() (reports []*ctlpb.Usage, count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.reports), l.count
}

func TestUsageCountsTimePlayedOverConnections(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.connect("ann", "probe", transport.Direct)
		first.hello(first.seat.Ticket)
		time.Sleep(20 * time.Second)
		first.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
		time.Sleep(time.Minute)
		first.vanish()
		time.Sleep(time.Minute)
		_, before := b.usage.read()
		time.Sleep(time.Minute)
		if _, after := b.usage.read(); after == before {
			t.Error("a held session would be taken for lost")
		}
		second := b.connect("ann", "probe", transport.WebSocket)
		second.hello(second.seat.Ticket)
		time.Sleep(10 * time.Second)
		second.quit()
		b.join("bob", "probe").quit()

		reports, _ := b.usage.read()
		if len(reports) != 2 {
			t.Fatalf("the sessions are %v", reports)
		}
		ann, bob := reports[0], reports[1]
		if ann.GetPlayedMs()/1000 < 30 || ann.GetPlayedMs()/1000 > 32 || ann.GetPath() != "websocket" || ann.GetEnding() != "quit" {
			t.Errorf("30 seconds of play were reported as %v", ann)
		}
		if sent := b.signaling.Agents()[0].Seats[0].Status.GetBytesSent(); bob.GetBytesSent() == 0 || ann.GetBytesSent()+bob.GetBytesSent() != sent {
			t.Errorf("the seat sent %d bytes, and its sessions %d and %d", sent, ann.GetBytesSent(), bob.GetBytesSent())
		}
	})
}

func TestUsageSaysWhyASessionEnded(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.connect("ann", "probe", transport.WebSocket)
		time.Sleep(time.Minute)
		b.join("bob", "probe").vanish()
		time.Sleep(time.Minute)
		b.join("cat", "probe")
		b.join("cat", "demo")
		b.signaling.Release(t.Context(), alloc.ReleaseOrder{Player: "cat"})
		time.Sleep(time.Second)
		b.join("dan", "probe")
		time.Sleep(10 * time.Minute)
		b.join("eve", "probe")
		b.signaling.Drain("here", true)
		time.Sleep(10 * time.Second)

		var endings []string
		reports, _ := b.usage.read()
		for _, report := range reports {
			endings = append(endings, report.GetEnding())
		}
		if got, want := fmt.Sprint(endings), "[not_connected disconnected taken_over operator idle moved]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}, func(c *emuagent.Config) { c.Name, c.Seats, c.IdleAfter = "here", 1, time.Minute })
}
