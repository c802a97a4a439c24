package autoscale

import (
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

// cappedQuiet keeps a load that hovers at the maximum from filling the log.
const cappedQuiet = 10 * time.Minute

// The values of api.ScalingDecision.Action.
const (
	actGrow    = "grow"
	actDrain   = "drain"
	actCallOff = "call_off"
	actRemove  = "remove"
	actGiveUp  = "give_up"
	actCapped  = "capped"
	actPublish = "publish"
)

// plan is what to do about a view.
type plan struct {
	decisions []api.ScalingDecision
	// drains holds the changes to the nodes' drains, where nil ends one.
	drains map[string]*api.Drain
	// note says why no more is done.
	note  string
	fleet api.ScalingFleet
}

// decider holds the inputs and results of one round.
type decider struct {
	Policy
	view
	memory
	inventory
	plan
}

// decide is pure: it changes neither its arguments nor the fleet.
func decide(p Policy, v view, m memory) (plan, memory) {
	d := &decider{Policy: p, view: v, memory: m}
	d.drains = map[string]*api.Drain{}
	d.count()
	switch {
	case d.settling():
		d.note = say("settling")
		if lack := d.Min - len(d.pool.Names); lack > 0 {
			// The provider's word is enough for this.
			d.order(lack, d.belowMinimum())
		}
	case d.grow():
		d.lowLoad = lowLoad{}
	default:
		d.shrink()
	}
	if !d.settling() {
		d.giveUp()
		d.removeDrained()
		d.wanted = new(d.size())
	}
	d.fleet = d.status()
	return d.plan, d.memory
}

func (d *decider) settling() bool { return d.now.Sub(d.termBegan) < d.Settle }

// record notes a decision that has changed the size from what it was.
func (d *decider) record(action string, nodes []string, from int, reason string) {
	d.decisions = append(d.decisions, api.ScalingDecision{
		Time: d.now, Action: action, Nodes: nodes, From: from, To: d.size(), Reason: reason,
	})
}

// shortage is how many seats are lacking, once those that are coming have come.
func (d *decider) shortage() (seats int, reason string) {
	coming := d.booting * d.nodeSeats
	if d.booting > 0 && d.nodeSeats == 0 {
		return 0, "" // Nothing is known of a node's size until the first has come.
	}
	if d.seats+coming == 0 && d.inUse+d.waiting == 0 && len(d.serving) == 0 {
		return 1, say("no_node")
	}
	// Players who wait beside a free seat want something that another such node would not have either.
	queue := d.waiting
	if queue < d.QueueHigh || anyFreeSeat(d.serving) {
		queue = 0
	}
	reason = say("load_high", d.inUse, d.seats, d.High)
	seats = d.seatsToGrowTo(d.inUse+queue) - d.seats - coming
	if queue > 0 {
		reason = say("queue_long", queue, d.inUse, d.seats)
		seats = max(seats, queue-coming)
	}
	if coming > 0 {
		reason += say("seats_coming", coming)
	}
	return seats, reason
}

// lack is the shortage in nodes, or what the minimum asks for.
func (d *decider) lack() (nodes int, reason string) {
	seats, reason := d.shortage()
	switch {
	case seats > 0 && d.nodeSeats == 0:
		nodes = 1
	case seats > 0:
		nodes = divideUp(seats, d.nodeSeats)
	}
	if d.Min-d.size() > nodes {
		return d.Min - d.size(), d.belowMinimum()
	}
	return nodes, reason
}

func (d *decider) belowMinimum() string { return say("minimum", d.Min) }

// grow reports whether more nodes were needed, whether or not they could be had.
func (d *decider) grow() bool {
	nodes, reason := d.lack()
	if nodes == 0 {
		return false
	}
	d.callOffDrains(reason)
	nodes, reason = d.lack()
	if nodes > 0 {
		d.order(nodes, reason)
	}
	return true
}

// order asks for new nodes, as far as the maximum and the cool-down allow.
func (d *decider) order(nodes int, reason string) {
	from := d.size()
	nodes = min(nodes, d.Max-len(d.pool.Names))
	switch {
	case nodes <= 0:
		d.note = reason + say("but_maximum", d.Max)
		if d.now.Sub(d.cappedAt) >= cappedQuiet {
			d.record(actCapped, nil, from, d.note)
		}
		d.cappedAt = d.now
	case d.now.Sub(d.grownAt) < d.GrowCooldown:
		d.note = reason + say("but_cooling")
	default:
		d.booting += nodes
		d.grownAt = d.now
		d.record(actGrow, nil, from, reason)
	}
}

// setDrain plans a node's drain, or with nil the end of it.
func (d *decider) setDrain(name string, drain *api.Drain) {
	n := d.byName[name]
	n.Drain, n.Draining = drain, drain != nil
	d.byName[name], d.drains[name] = n, drain
}

func (d *decider) status() api.ScalingFleet {
	status := api.ScalingFleet{
		Wanted: d.size(), Serving: len(d.serving), Booting: d.booting, Unmanaged: d.unmanaged,
		Seats: d.seats, InUse: d.inUse, Waiting: d.waiting,
	}
	for _, name := range d.pool.Names {
		n, a := d.byName[name], d.absences[name]
		switch {
		case n.ownDrain(), n.linked() && n.Draining:
			status.Leaving++
		case !a.since.IsZero() && d.now.Sub(a.since) >= d.absenceTimeout(a):
			status.Missing++
		}
	}
	return status
}
