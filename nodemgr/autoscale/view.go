package autoscale

import (
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

// leastTellingCPU is the least load from which a game's cost is estimated. Below it, an agent's own overhead would sway that.
const leastTellingCPU = 0.25

// view is the fleet at one moment.
type view struct {
	now time.Time
	// nodes is in the order of names.
	nodes   []api.Node
	waiting int
	pool    Pool
}

// node is an api.Node with an estimate of the players that it has room for.
type node struct {
	api.Node
	// usable counts its seats, without the idle ones of agents that are short of CPU.
	usable int
	// room also leaves out those for which, by the games so far, the CPU would not do.
	room       int
	shortOfCPU bool
}

func estimate(of api.Node) node {
	n := node{Node: of}
	for _, link := range n.Links {
		usable, inUse := len(link.Seats), link.InUse()
		if link.Load.Full {
			usable, n.shortOfCPU = inUse, true
		}
		n.usable += usable
		if cpu := float64(link.Load.CPU); cpu >= leastTellingCPU {
			usable = min(usable, max(inUse, int(float64(inUse)*nodeapi.FullAt/cpu)))
		}
		n.room += usable
	}
	return n
}

func (n node) linked() bool { return len(n.Links) > 0 }

// shedding reports whether the autoscaler drains the node, and may still call that off.
func (n node) shedding() bool { return n.ownDrain() && n.Drain.RemovedAt.IsZero() }

// removed reports whether the provider has been asked to end the node. There is no way back from that.
func (n node) removed() bool { return n.ownDrain() && !n.Drain.RemovedAt.IsZero() }

func (n node) ownDrain() bool { return n.Drain != nil && n.Drain.By == api.ByAutoscaler }

// memory is what one decision hands to the next. A new leader has only what recall gives it,
// so each of its waits begins anew, which errs on the side of keeping nodes.
type memory struct {
	termBegan time.Time
	// wanted is the wanted size. It is nil until the fleet has been seen.
	wanted *int
	// nodeSeats is what a new node is expected to bring, or 0 if none has been seen.
	nodeSeats int
	// grownAt is when nodes were last ordered, and cappedAt when Policy.Max was last in the way.
	grownAt, cappedAt time.Time
	// absences has an entry for each managed node.
	absences map[string]absence
	lowLoad  lowLoad
}

// absence is the time for which a managed node has had no link.
type absence struct {
	// since is zero while it is linked.
	since     time.Time
	wasLinked bool
	// isNew is set for a node that came in this term and has never linked, so has no games.
	isNew bool
}

// lowLoad is an unbroken time in which the fleet could have shrunk.
type lowLoad struct {
	since time.Time
	// peak is the most seats that were in use.
	peak int
}

func (l lowLoad) extended(now time.Time, inUse int) lowLoad {
	if l.since.IsZero() {
		l.since = now
	}
	return lowLoad{l.since, max(l.peak, inUse)}
}

// recall begins a term from the latest decisions, which are newest first.
func recall(latest []api.ScalingDecision, now time.Time) memory {
	m := memory{termBegan: now}
	for _, d := range latest {
		if m.wanted == nil {
			m.wanted = new(d.To)
		}
		if d.Action == actGrow || d.Action == actPublish && d.To > d.From {
			// The last leader's clock may have been ahead of ours.
			m.grownAt = now.Add(min(0, d.Time.Sub(now)))
			break
		}
	}
	return m
}
