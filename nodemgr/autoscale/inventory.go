package autoscale

import (
	"slices"
	"time"
)

// inventory sorts the nodes of a view by what they are good for.
type inventory struct {
	byName map[string]node
	linked []node

	// serving, draining and absent are managed nodes. Those that an operator drains are in none.
	serving  []node
	draining []node
	// absent nodes have no link. Booting counts those among them whose seats can be expected.
	absent  []string
	booting int

	unmanaged int
	// seats are the usable ones of all nodes that take players, and room is theirs too.
	seats, room int
	// inUse includes the games on draining nodes, which need seats elsewhere.
	inUse int
}

// index fills in what holds whoever manages the nodes.
func (d *decider) index() {
	d.byName = make(map[string]node, len(d.nodes))
	for _, of := range d.nodes {
		n := estimate(of)
		d.byName[n.Name] = n
		if n.linked() {
			d.linked, d.inUse = append(d.linked, n), d.inUse+n.InUse
		}
	}
}

// count takes the inventory, and brings what is remembered of each node up to date.
func (d *decider) count() {
	d.index()
	managed := make(map[string]bool, len(d.pool.Names))
	for _, name := range d.pool.Names {
		managed[name] = true
	}
	for _, n := range d.linked {
		switch {
		case !managed[n.Name]:
			d.unmanaged++
			if !n.Draining {
				d.seats, d.room = d.seats+n.usable, d.room+n.room
			}
		case n.shedding():
			d.draining = append(d.draining, n)
		case !n.Draining:
			d.serve(n)
		}
	}
	for name, n := range d.byName {
		// A node is gone only once it has no link either, since one list may leave it out by mistake.
		if n.ownDrain() && !n.linked() && !managed[name] {
			d.setDrain(name, nil)
		}
	}
	if len(d.serving) > 0 {
		d.nodeSeats = usualSeats(d.serving)
	}
	d.countAbsent()
}

func (d *decider) countAbsent() {
	before := d.absences
	d.absences = make(map[string]absence, len(d.pool.Names))
	for _, name := range d.pool.Names {
		n := d.byName[name]
		if n.linked() {
			d.absences[name] = absence{wasLinked: true}
			continue
		}
		a, known := before[name]
		if !known {
			a.isNew = before != nil
		}
		if a.since.IsZero() {
			a.since = d.now
		}
		d.absences[name] = a
		if !n.removed() {
			d.absent = append(d.absent, name)
			if !n.shedding() && d.now.Sub(a.since) < d.absenceTimeout(a) {
				d.booting++
			}
		}
	}
}

// absenceTimeout is how long an absent node's seats are counted on. One that has died is soon
// replaced, but when every link is gone at once, the fault is more likely here than there.
func (d *decider) absenceTimeout(a absence) time.Duration {
	if a.wasLinked && len(d.linked) > 0 {
		return d.Settle
	}
	return d.BootTimeout
}

// usualSeats is the upper median, so that a node whose agents are still linking does not sway it.
func usualSeats(nodes []node) int {
	seats := make([]int, len(nodes))
	for i, n := range nodes {
		seats[i] = n.Seats
	}
	slices.Sort(seats)
	return seats[len(seats)/2]
}

func (c *inventory) serve(n node) {
	c.serving, c.seats, c.room = append(c.serving, n), c.seats+n.usable, c.room+n.room
}

// size is the number of managed nodes that serve, or soon will.
func (c inventory) size() int { return len(c.serving) + c.booting }

func anyFreeSeat(nodes []node) bool {
	return slices.ContainsFunc(nodes, func(n node) bool { return n.usable > n.InUse })
}
