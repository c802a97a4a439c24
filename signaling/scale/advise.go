package scale

import (
	"fmt"
	"slices"
	"time"
)

// advise is decide for a fleet that something else resizes: it only moves the wanted size.
// Every node is taken for one of that fleet, and those that are wanted but not linked for booting.
func advise(p Policy, v view, m memory) (plan, memory) {
	d := &decider{Policy: p, view: v, memory: m.clone()}
	for _, n := range d.linked {
		d.inUse += n.inUse
		if n.draining == 0 {
			d.serve(n)
		}
	}
	if d.settling() || len(d.serving) == 0 {
		d.note, d.lull = "waiting for nodes to link to this leader", lull{}
		if !d.settling() {
			d.publish(d.wanted(), "no node takes players")
		}
	} else {
		d.NodeSeats = usualSeats(d.serving)
		d.publish(d.advice())
	}
	d.fleet = fleetStatus{
		Wanted: d.wanted(), Serving: len(d.serving), Booting: max(0, d.wanted()-len(d.serving)),
		Leaving: len(d.linked) - len(d.serving), Seats: d.seats, InUse: d.inUse, Waiting: d.waiting,
	}
	return d.plan, d.memory
}

func (d *decider) wanted() int {
	if d.Wanted == nil {
		return len(d.serving)
	}
	return *d.Wanted
}

func (d *decider) advice() (size int, reason string) {
	size, before := d.wanted(), d.lull
	d.lull = lull{}
	// This is negative while nodes that are not wanted have yet to go.
	d.booting = size - len(d.serving)
	if nodes, reason := d.lack(); nodes > 0 {
		switch {
		case size >= d.Max:
			d.note = reason + ", but the maximum is " + nodeCount(d.Max)
		case d.now.Sub(d.GrownAt) < d.GrowCooldown:
			d.note = reason + ", but nodes were ordered just now"
		default:
			d.GrownAt, size = d.now, size+nodes
		}
		return size, reason
	}

	seats, room := d.seats+d.booting*d.NodeSeats, d.room+d.booting*d.NodeSeats
	spare := min(size-max(1, d.Min), (room-d.seatsToShrinkTo(max(before.peak, d.inUse)))/max(1, d.NodeSeats))
	if spare <= 0 || d.waiting > d.LineLow || !d.isLow(d.inUse, seats) {
		d.note = "the size suits the load"
		return size, d.note
	}
	// The other scaler chooses which nodes go.
	if slices.ContainsFunc(d.linked, func(n node) bool { return n.unsent > 0 }) {
		d.note = "a node has unsent saves"
		return size, "the fleet has this size"
	}
	d.lull = before.extended(d.now, d.inUse)
	if left := d.ShrinkCooldown - d.now.Sub(d.lull.since); left > 0 {
		d.note = fmt.Sprintf("shrinking in %v, if the load stays low", left.Round(time.Second))
		return size, "the fleet has this size"
	}
	reason, d.lull = d.lowReason(seats), lull{}
	return size - spare, reason
}

func (d *decider) publish(size int, reason string) {
	least := max(1, d.Min)
	if size == d.wanted() && (size < least || size > d.Max) {
		reason = fmt.Sprintf("the bounds are %d and %s", least, nodeCount(d.Max))
	}
	if size = min(max(size, least), d.Max); d.Wanted == nil || size != *d.Wanted {
		d.decisions = append(d.decisions, decision{Time: d.now, Action: actPublish, From: d.wanted(), To: size, Reason: reason})
		d.Wanted = &size
	}
}
