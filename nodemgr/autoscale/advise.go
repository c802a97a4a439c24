package autoscale

import (
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

// advise is decide for a fleet that something else resizes: it only moves the wanted size.
// Every node is taken for one of that fleet, and those that are wanted but not linked for booting.
func advise(p Policy, v view, m memory) (plan, memory) {
	d := &decider{Policy: p, view: v, memory: m}
	d.index()
	for _, n := range d.linked {
		if !n.Draining {
			d.serve(n)
		}
	}
	if d.settling() || len(d.serving) == 0 {
		d.note, d.lowLoad = say("settling"), lowLoad{}
		if !d.settling() {
			d.publish(d.wantedSize(), say("no_node"))
		}
	} else {
		d.nodeSeats = usualSeats(d.serving)
		d.publish(d.advice())
	}
	d.fleet = api.ScalingFleet{
		Wanted: d.wantedSize(), Serving: len(d.serving), Booting: max(0, d.wantedSize()-len(d.serving)),
		Leaving: len(d.linked) - len(d.serving), Seats: d.seats, InUse: d.inUse, Waiting: d.waiting,
	}
	return d.plan, d.memory
}

func (d *decider) wantedSize() int {
	if d.wanted == nil {
		return len(d.serving)
	}
	return *d.wanted
}

func (d *decider) advice() (size int, reason string) {
	size, before := d.wantedSize(), d.lowLoad
	d.lowLoad = lowLoad{}
	// This is negative while nodes that are not wanted have yet to go.
	d.booting = size - len(d.serving)
	if nodes, reason := d.lack(); nodes > 0 {
		switch {
		case size >= d.Max:
			d.note = reason + say("but_maximum", d.Max)
		case d.now.Sub(d.grownAt) < d.GrowCooldown:
			d.note = reason + say("but_cooling")
		default:
			d.grownAt, size = d.now, size+nodes
		}
		return size, reason
	}

	seats, room := d.seats+d.booting*d.nodeSeats, d.room+d.booting*d.nodeSeats
	spare := min(size-max(1, d.Min), (room-d.seatsToShrinkTo(max(before.peak, d.inUse)))/max(1, d.nodeSeats))
	if spare <= 0 || d.waiting > d.QueueLow || !d.isLow(d.inUse, seats) {
		d.note = say("size_suits")
		return size, d.note
	}
	// The other scaler chooses which nodes go.
	if slices.ContainsFunc(d.linked, func(n node) bool { return n.Unsent > 0 }) {
		d.note = say("unsent")
		return size, say("has_size")
	}
	d.lowLoad = before.extended(d.now, d.inUse)
	if left := d.ShrinkCooldown - d.now.Sub(d.lowLoad.since); left > 0 {
		d.note = say("shrinking_in", left.Round(time.Second))
		return size, say("has_size")
	}
	reason, d.lowLoad = d.lowReason(seats), lowLoad{}
	return size - spare, reason
}

func (d *decider) publish(size int, reason string) {
	least := max(1, d.Min)
	if size == d.wantedSize() && (size < least || size > d.Max) {
		reason = say("bounds", least, d.Max)
	}
	size = min(max(size, least), d.Max)
	if d.wanted == nil || size != *d.wanted {
		d.decisions = append(d.decisions, api.ScalingDecision{Time: d.now, Action: actPublish, From: d.wantedSize(), To: size, Reason: reason})
		d.wanted = &size
	}
}
