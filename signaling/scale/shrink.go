package scale

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// At most one node in so many sends its games away at once, since each goes through the database.
	movingShare = 10
	// removeAgain is how long a removed node may stay listed before the provider is asked again.
	removeAgain = 2 * time.Minute
)

func emptiestFirst(nodes []node) []node {
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b node) int { return cmp.Compare(a.inUse, b.inUse) })
}

// shrink begins drains, once the load has been low for long enough.
func (d *decider) shrink() {
	before := d.lull
	d.lull = lull{}
	over := len(d.serving) > d.Max
	switch {
	case len(d.absent) > 0:
		// Their players, if they have any, are not in the count.
		d.note = "waiting for " + nodeCount(len(d.absent)) + " to link"
	case d.pool.Unsettled:
		d.note = "waiting for the provider to finish a change"
	case len(d.serving) <= d.Min:
		d.note = "the fleet is at its minimum"
	case d.waiting > d.LineLow:
		d.note = fmt.Sprintf("%d in line", d.waiting)
	case !over && !d.isLow(d.inUse, d.seats):
		d.note = "the load is between the thresholds"
	case len(d.spare(max(before.peak, d.inUse))) == 0:
		d.note = "the other nodes would have too little room"
	default:
		d.lull = before.extended(d.now, d.inUse)
		if left := d.ShrinkCooldown - d.now.Sub(d.lull.since); left > 0 {
			d.note = fmt.Sprintf("shrinking in %v, if the load stays low", left.Round(time.Second))
			return
		}
		reason := d.lowReason(d.seats)
		if over {
			reason = "the maximum is " + nodeCount(d.Max)
		}
		d.drain(d.spare(d.lull.peak), reason)
		d.lull = lull{}
	}
}

func (d *decider) lowReason(seats int) string {
	return fmt.Sprintf("at most %d of %d seats were in use for %v, under %d%%", d.lull.peak, seats, d.now.Sub(d.lull.since).Round(time.Second), d.Low)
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
		if size <= d.Min || n.unsent > 0 || room-n.room < needed || (n.inUse > 0 && (moving == 0 || n.full)) {
			continue
		}
		if n.inUse > 0 {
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
		names = append(names, n.name)
		d.Departures[n.name] = departure{draining, d.now}
		d.seats -= n.usable
	}
	d.serving = slices.DeleteFunc(d.serving, func(n node) bool { return d.Departures[n.name].Stage == draining })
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
		names = append(names, n.name)
		d.Departures[n.name] = departure{calledOff, d.now}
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
		n, linked := d.byName[name]
		switch departure := d.Departures[name]; {
		case departure.Stage == draining && linked && !n.drained():
			d.note = fmt.Sprintf("waiting for %s to drain, with %d in use and %d unsent saves", name, n.inUse, n.unsent)
		case departure.Stage == draining && linked && len(d.absent) == 0:
			empty = append(empty, name)
		case departure.Stage == removed && (!linked || n.drained()) && !d.absences[name].hadUnsent && d.now.Sub(departure.Since) >= removeAgain:
			still = append(still, name)
		}
	}
	d.remove(actRemove, empty, "drained, with no game left")
	d.remove(actRemove, still, "still listed after being removed")
}

// giveUp removes the nodes that have had no link for too long.
func (d *decider) giveUp() {
	if d.pool.Unsettled || len(d.absent) == 0 {
		return
	}
	var suspects []string
	for _, name := range d.absent {
		if d.absences[name].hadUnsent {
			d.note = fmt.Sprintf("keeping %s, which had unsent saves when it lost its link", name)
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
	overdue := slices.DeleteFunc(suspects, func(name string) bool { return d.now.Sub(d.absences[name].since) < d.BootLimit })
	d.remove(actGiveUp, overdue, fmt.Sprintf("no link for %v", d.BootLimit))
}

func (d *decider) remove(what action, names []string, reason string) {
	for _, name := range names {
		d.Departures[name] = departure{removed, d.now}
	}
	if len(names) > 0 {
		d.record(what, names, d.size(), reason)
	}
}
