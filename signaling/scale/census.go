package scale

import (
	"slices"
	"time"
)

// census sorts the nodes of a view by what they are good for.
type census struct {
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

// count takes the census, and brings what is remembered of each node up to date.
func (d *decider) count() {
	managed := make(map[string]bool, len(d.pool.Names))
	for _, name := range d.pool.Names {
		managed[name] = true
	}
	d.byName = make(map[string]node, len(d.linked))
	for _, n := range d.linked {
		d.byName[n.name] = n
		d.inUse += n.inUse
		stage := d.Departures[n.name].Stage
		if stage == calledOff && n.draining == 0 {
			delete(d.Departures, n.name)
		}
		switch {
		case !managed[n.name]:
			d.unmanaged++
			if n.draining == 0 {
				d.seats, d.room = d.seats+n.usable, d.room+n.room
			}
		case stage == draining:
			d.draining = append(d.draining, n)
		case stage == calledOff, stage == "" && n.draining == 0:
			d.serve(n)
		}
	}
	for name := range d.Departures {
		// One list that leaves a node out must not make our drain of it pass for an operator's.
		if _, linked := d.byName[name]; !linked && !managed[name] {
			delete(d.Departures, name)
		}
	}
	if len(d.serving) > 0 {
		d.NodeSeats = usualSeats(d.serving)
	}
	d.countAbsent()
}

func (d *decider) countAbsent() {
	before := d.absences
	d.absences = make(map[string]absence, len(d.pool.Names))
	for _, name := range d.pool.Names {
		if n, linked := d.byName[name]; linked {
			d.absences[name] = absence{wasLinked: true, hadUnsent: n.unsent > 0}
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
		if stage := d.Departures[name].Stage; stage != removed {
			d.absent = append(d.absent, name)
			if stage != draining && d.now.Sub(a.since) < d.patienceWith(a) {
				d.booting++
			}
		}
	}
}

// patienceWith is how long an absent node's seats are counted on. One that has died is soon made
// up for, but when every link is gone at once, the fault is more likely here than there.
func (d *decider) patienceWith(a absence) time.Duration {
	if a.wasLinked && len(d.linked) > 0 {
		return d.Settle
	}
	return d.BootLimit
}

// usualSeats is the upper median, so that a node whose agents are still linking does not sway it.
func usualSeats(nodes []node) int {
	seats := make([]int, len(nodes))
	for i, n := range nodes {
		seats[i] = n.seats
	}
	slices.Sort(seats)
	return seats[len(seats)/2]
}

func (c *census) serve(n node) {
	c.serving, c.seats, c.room = append(c.serving, n), c.seats+n.usable, c.room+n.room
}

// size is the number of managed nodes that serve, or soon will.
func (c census) size() int { return len(c.serving) + c.booting }

func anyFreeSeat(nodes []node) bool {
	return slices.ContainsFunc(nodes, func(n node) bool { return n.usable > n.inUse })
}
