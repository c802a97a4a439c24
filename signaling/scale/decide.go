package scale

import (
	"fmt"
	"time"
)

// cappedQuiet keeps a load that hovers at the maximum from filling the log.
const cappedQuiet = 10 * time.Minute

type action string

const (
	actGrow    action = "grow"
	actDrain   action = "drain"
	actCallOff action = "call_off"
	actRemove  action = "remove"
	actGiveUp  action = "give_up"
	actCapped  action = "capped"
	actPublish action = "publish"
)

// decision is a step, and its entry in the log.
type decision struct {
	ID     int64     `json:"id"`
	Time   time.Time `json:"time"`
	Action action    `json:"action"`
	Nodes  []string  `json:"nodes"`
	// From and To are the wanted size.
	From    int    `json:"from"`
	To      int    `json:"to"`
	Reason  string `json:"reason"`
	Failure string `json:"error,omitempty"`
}

// plan is what to do about a view.
type plan struct {
	decisions []decision
	// drains says whether each node is to drain, for those that do not say so yet.
	drains map[string]bool
	// note says why no more is done.
	note  string
	fleet fleetStatus
}

// decider holds one decision's inputs and results.
type decider struct {
	Policy
	view
	memory
	census
	plan
	byName map[string]node
}

// decide is pure: it changes neither its arguments nor the fleet.
func decide(p Policy, v view, m memory) (plan, memory) {
	d := &decider{Policy: p, view: v, memory: m.clone()}
	d.count()
	switch {
	case d.settling():
		d.note = "waiting for nodes to link to this leader"
		if lack := d.Min - len(d.pool.Names); lack > 0 {
			// The provider's word is enough for this.
			d.order(lack, d.belowMinimum())
		}
	case d.grow():
		d.lull = lull{}
	default:
		d.shrink()
	}
	if !d.settling() {
		d.giveUp()
		d.removeDrained()
		d.Wanted = new(d.size())
	}
	d.remind()
	d.fleet = d.status()
	return d.plan, d.memory
}

func (d *decider) settling() bool { return d.now.Sub(d.termBegan) < d.Settle }

// record notes a decision that has changed the size from what it was.
func (d *decider) record(what action, nodes []string, from int, reason string) {
	d.decisions = append(d.decisions, decision{Time: d.now, Action: what, Nodes: nodes, From: from, To: d.size(), Reason: reason})
}

// shortage is how many seats are lacking, once those that are coming have come.
func (d *decider) shortage() (seats int, reason string) {
	coming := d.booting * d.NodeSeats
	if d.booting > 0 && d.NodeSeats == 0 {
		return 0, "" // Nothing is known of a node's size until the first has come.
	}
	if d.seats+coming == 0 && d.inUse+d.waiting == 0 && len(d.serving) == 0 {
		return 1, "no node takes players"
	}
	// Those who wait while a managed node has room wait for something that another like it would not have.
	line := d.waiting
	if line < d.LineHigh || anyFreeSeat(d.serving) {
		line = 0
	}
	reason = fmt.Sprintf("%d of %d seats are in use, over %d%%", d.inUse, d.seats, d.High)
	seats = d.seatsToGrowTo(d.inUse+line) - d.seats - coming
	if line > 0 {
		reason = fmt.Sprintf("%d in line, with %d of %d seats in use", line, d.inUse, d.seats)
		seats = max(seats, line-coming)
	}
	if coming > 0 {
		reason += fmt.Sprintf(", and %d more seats are coming", coming)
	}
	return seats, reason
}

// lack is the shortage in nodes, or what the minimum asks for.
func (d *decider) lack() (nodes int, reason string) {
	seats, reason := d.shortage()
	switch {
	case seats > 0 && d.NodeSeats == 0:
		nodes = 1
	case seats > 0:
		nodes = divideUp(seats, d.NodeSeats)
	}
	if d.Min-d.size() > nodes {
		return d.Min - d.size(), d.belowMinimum()
	}
	return nodes, reason
}

func (d *decider) belowMinimum() string { return "the minimum is " + nodeCount(d.Min) }

// grow reports whether more nodes were needed, whether or not they could be had.
func (d *decider) grow() bool {
	nodes, reason := d.lack()
	if nodes == 0 {
		return false
	}
	d.callOffDrains(reason)
	if nodes, reason = d.lack(); nodes > 0 {
		d.order(nodes, reason)
	}
	return true
}

// order asks for new nodes, as far as the maximum and the cool-down allow.
func (d *decider) order(nodes int, reason string) {
	from := d.size()
	switch nodes = min(nodes, d.Max-len(d.pool.Names)); {
	case nodes <= 0:
		d.note = reason + ", but the maximum is " + nodeCount(d.Max)
		if d.now.Sub(d.cappedAt) >= cappedQuiet {
			d.record(actCapped, nil, from, d.note)
		}
		d.cappedAt = d.now
	case d.now.Sub(d.GrownAt) < d.GrowCooldown:
		d.note = reason + ", but nodes were ordered just now"
	default:
		d.booting += nodes
		d.GrownAt = d.now
		d.record(actGrow, nil, from, reason)
	}
}

// remind repeats what a node has missed: its agent may be new, or the last leader cut short.
func (d *decider) remind() {
	d.drains = map[string]bool{}
	for name, departure := range d.Departures {
		n, linked := d.byName[name]
		if on := departure.Stage != calledOff; linked && (!on || n.draining < n.agents) {
			d.drains[name] = on
		}
	}
}

func (d *decider) status() fleetStatus {
	status := fleetStatus{
		Wanted: d.size(), Serving: len(d.serving), Booting: d.booting, Unmanaged: d.unmanaged,
		Seats: d.seats, InUse: d.inUse, Waiting: d.waiting,
	}
	for _, name := range d.pool.Names {
		a, stage := d.absences[name], d.Departures[name].Stage
		switch {
		case stage == draining, stage == removed, stage == "" && d.byName[name].draining > 0:
			status.Leaving++
		case !a.since.IsZero() && d.now.Sub(a.since) >= d.patienceWith(a):
			status.Missing++
		}
	}
	return status
}

func nodeCount(n int) string {
	if n == 1 {
		return "1 node"
	}
	return fmt.Sprint(n, " nodes")
}
