package autoscale

import (
	"cmp"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

const (
	// movingShare means that at most one node in so many sends its games away at once, since each goes through the database.
	movingShare = 10
	// removeAgain is how long a removed node may stay listed before the provider is asked again.
	removeAgain = 2 * time.Minute
)

func emptiestFirst(nodes []node) []node {
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b node) int { return cmp.Compare(a.InUse, b.InUse) })
}

// shrink begins drains, once the load has been low for long enough.
func (d *decider) shrink() {
	before := d.lowLoad
	d.lowLoad = lowLoad{}
	over := len(d.serving) > d.Max
	switch {
	case len(d.absent) > 0:
		// Their players, if they have any, are not in the count.
		d.note = say("awaiting_links", len(d.absent))
	case d.pool.Unsettled:
		d.note = say("awaiting_change")
	case len(d.serving) <= d.Min:
		d.note = say("at_minimum")
	case d.waiting > d.QueueLow:
		d.note = say("queue", d.waiting)
	case !over && !d.isLow(d.inUse, d.seats):
		d.note = say("load_between")
	case len(d.spare(max(before.peak, d.inUse))) == 0:
		d.note = say("little_room")
	default:
		d.lowLoad = before.extended(d.now, d.inUse)
		if left := d.ShrinkCooldown - d.now.Sub(d.lowLoad.since); left > 0 {
			d.note = say("shrinking_in", left.Round(time.Second))
			return
		}
		reason := d.lowReason(d.seats)
		if over {
			reason = say("maximum", d.Max)
		}
		d.drain(d.spare(d.lowLoad.peak), reason)
		d.lowLoad = lowLoad{}
	}
}

func (d *decider) lowReason(seats int) string {
	lasted := d.now.Sub(d.lowLoad.since).Round(time.Second)
	return say("load_low", d.lowLoad.peak, seats, lasted, d.Low)
}

// spare picks the nodes without which the rest have room for so many players.
// The games of a full node would only fill another.
func (d *decider) spare(players int) (nodes []node) {
	room, size, moving := d.room, len(d.serving), divideUp(len(d.serving), movingShare)
	for _, n := range emptiestFirst(d.serving) {
		needed := d.seatsToShrinkTo(players)
		if size > d.Max {
			needed = max(1, players)
		}
		if size <= d.Min || n.Unsent > 0 || room-n.room < needed || (n.InUse > 0 && (moving == 0 || n.shortOfCPU)) {
			continue
		}
		if n.InUse > 0 {
			moving--
		}
		nodes, room, size = append(nodes, n), room-n.room, size-1
	}
	return nodes
}

func (d *decider) drain(nodes []node, reason string) {
	from := d.size()
	var names []string
	for _, n := range nodes {
		names = append(names, n.Name)
		d.setDrain(n.Name, &api.Drain{By: api.ByAutoscaler, Since: d.now})
		d.seats -= n.usable
	}
	d.serving = slices.DeleteFunc(d.serving, func(n node) bool { return d.byName[n.Name].Draining })
	d.record(actDrain, names, from, reason)
}

// callOffDrains takes back as many nodes as are needed, those with the most games first.
func (d *decider) callOffDrains(reason string) {
	from := d.size()
	var names []string
	for _, n := range slices.Backward(emptiestFirst(d.draining)) {
		if lack, _ := d.lack(); lack == 0 || d.size() >= d.Max {
			break
		}
		names = append(names, n.Name)
		d.setDrain(n.Name, nil)
		d.serve(n)
	}
	if len(names) > 0 {
		d.record(actCallOff, names, from, reason)
	}
}

// removeDrained waits while any node is absent, since Kubernetes would delete that one instead.
func (d *decider) removeDrained() {
	if d.pool.Unsettled {
		return
	}
	var empty, still []string
	for _, name := range d.pool.Names {
		n := d.byName[name]
		drained := n.State == api.NodeDrained
		switch {
		case n.shedding() && n.linked() && !drained:
			d.note = say("awaiting_drain", name, n.InUse, n.Unsent)
		case n.shedding() && drained && len(d.absent) == 0:
			empty = append(empty, name)
		// The last leader's clock may have been ahead of ours.
		case n.removed() && (drained || !n.linked() && n.Unsent == 0) && d.now.Sub(n.Drain.RemovedAt).Abs() >= removeAgain:
			still = append(still, name)
		}
	}
	d.remove(actRemove, empty, say("drained"))
	d.remove(actRemove, still, say("still_listed"))
}

// giveUp removes the nodes that have had no link for too long.
func (d *decider) giveUp() {
	if d.pool.Unsettled || len(d.absent) == 0 {
		return
	}
	var suspects []string
	for _, name := range d.absent {
		if d.byName[name].Unsent > 0 {
			d.note = say("keeping", name)
		} else {
			suspects = append(suspects, name)
		}
	}
	if len(d.linked) == 0 {
		// Games go on without a link, so older nodes stay until a new one shows that it can get through.
		fresh := slices.DeleteFunc(slices.Clone(suspects), func(name string) bool { return !d.absences[name].isNew })
		if noRoomForOne := len(d.absent) >= d.Max; noRoomForOne && len(fresh) == 0 {
			suspects = suspects[:min(len(suspects), 1)]
		} else {
			suspects = fresh
		}
	}
	overdue := slices.DeleteFunc(suspects, func(name string) bool { return d.now.Sub(d.absences[name].since) < d.BootTimeout })
	d.remove(actGiveUp, overdue, say("no_link", d.BootTimeout))
}

func (d *decider) remove(action string, names []string, reason string) {
	for _, name := range names {
		drain := api.Drain{By: api.ByAutoscaler, Since: d.now, RemovedAt: d.now}
		if before := d.byName[name].Drain; before != nil {
			drain.Since = before.Since
		}
		d.setDrain(name, &drain)
	}
	if len(names) > 0 {
		d.record(action, names, d.size(), reason)
	}
}
