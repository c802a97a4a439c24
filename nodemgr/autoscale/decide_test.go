package autoscale

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// nodeOf is a node with one agent, as the fleet shows it.
func nodeOf(name string, seats, games int, load api.AgentLoad) api.Node {
	states := append(slices.Repeat([]api.SeatState{api.SeatBusy}, games), slices.Repeat([]api.SeatState{api.SeatIdle}, seats-games)...)
	n := api.Node{Name: name}
	n.Seats, n.InUse, n.Links = seats, games, []api.AgentLink{{Seats: states, Load: load}}
	return n
}

func serving(name string, games int) api.Node { return nodeOf(name, 10, games, api.AgentLoad{}) }
func full(name string, games int) api.Node    { return nodeOf(name, 10, games, api.AgentLoad{Full: true}) }
func down(name string) api.Node               { return api.Node{Name: name} }

var (
	byOperator = api.Drain{By: api.ByOperator, Since: noon}
	ours       = api.Drain{By: api.ByAutoscaler, Since: noon}
	removed    = api.Drain{By: api.ByAutoscaler, Since: noon, RemovedAt: noon}
)

func withDrain(n api.Node, drain api.Drain) api.Node {
	n.Drain, n.Draining = &drain, true
	if len(n.Links) > 0 && n.InUse+n.Unsent == 0 {
		n.State = api.NodeDrained
	}
	return n
}

func withUnsent(n api.Node) api.Node {
	n.Unsent = 1
	return n
}

func nodes(all ...api.Node) []api.Node { return all }

// situation is a fleet that stands still from the moment that a leader is elected.
type situation struct {
	pool      string
	unsettled bool
	nodes     []api.Node
	waiting   int
	policy    func(*Policy)
	// lasts is how long to wait for a decision, by default a little over ShrinkCooldown.
	lasts time.Duration
}

// firstSteps describes the first plan that does anything, after the leader has settled.
func (s situation) firstSteps() string {
	policy := testPolicy
	policy.BootTimeout = time.Hour
	if s.policy != nil {
		s.policy(&policy)
	}
	if s.lasts == 0 {
		s.lasts = 6 * time.Minute
	}
	m := memory{termBegan: noon, nodeSeats: 10}
	for passed := policy.Settle; passed <= s.lasts; passed += 5 * time.Second {
		var p plan
		p, m = decide(policy, view{noon.Add(passed), s.nodes, s.waiting, Pool{strings.Fields(s.pool), s.unsettled}}, m)
		var steps []string
		for _, d := range p.decisions {
			steps = append(steps, fmt.Sprint(d.Action, " ", d.Nodes, " to ", d.To))
		}
		for _, name := range slices.Sorted(maps.Keys(p.drains)) {
			steps = append(steps, fmt.Sprint(name, " drains ", p.drains[name] != nil))
		}
		if len(steps) > 0 {
			return strings.Join(steps, ", ")
		}
	}
	return ""
}

func TestWantedSizeStaysWhileANodeHasUnsentSaves(t *testing.T) {
	for want, b := range map[int]api.Node{1: serving("b", 0), 2: withUnsent(serving("b", 0))} {
		m := recall(nil, noon)
		for hour := range time.Duration(3) {
			_, m = advise(testPolicy, view{now: noon.Add(hour * time.Hour), nodes: nodes(serving("a", 0), b)}, m)
		}
		if *m.wanted != want {
			t.Errorf("with %d unsent, it wants %d nodes", b.Unsent, *m.wanted)
		}
	}
}

func TestDecide(t *testing.T) {
	for name, test := range map[string]struct {
		situation
		want string
	}{
		"at the high threshold":   {situation{pool: "a", nodes: nodes(serving("a", 8))}, ""},
		"over the high threshold": {situation{pool: "a", nodes: nodes(serving("a", 9))}, "grow [] to 2"},
		"a full agent":            {situation{pool: "a", nodes: nodes(full("a", 3))}, "grow [] to 2"},
		"a queue":                 {situation{pool: "a", nodes: nodes(serving("a", 10)), waiting: 22}, "grow [] to 4"},
		"a queue that booting nodes will seat": {
			situation{pool: "a b c d", nodes: nodes(serving("a", 10)), waiting: 22}, ""},
		"a queue below its threshold": {
			situation{pool: "a", nodes: nodes(serving("a", 10)), waiting: 4, policy: func(p *Policy) { p.High, p.QueueHigh = 100, 5 }}, ""},
		"a queue at its threshold": {
			situation{pool: "a", nodes: nodes(serving("a", 10)), waiting: 5, policy: func(p *Policy) { p.High, p.QueueHigh = 100, 5 }}, "grow [] to 2"},
		"a queue that other nodes' seats do not suit": {
			situation{pool: "a", nodes: nodes(serving("a", 10), serving("x", 0)), waiting: 1}, "grow [] to 2"},
		"a queue that our nodes' seats do not suit": {
			situation{pool: "a b", nodes: nodes(serving("a", 0), serving("b", 0)), waiting: 50}, ""},
		"a queue at its low threshold": {
			situation{pool: "a b", nodes: nodes(serving("a", 1), serving("b", 0)), waiting: 2, policy: func(p *Policy) { p.QueueLow, p.QueueHigh = 2, 5 }},
			"drain [b] to 1, b drains true"},
		"near the maximum": {
			situation{pool: "a", nodes: nodes(serving("a", 10)), waiting: 99, policy: func(p *Policy) { p.Max = 3 }}, "grow [] to 3"},
		"at the maximum": {
			situation{pool: "a", nodes: nodes(serving("a", 10)), policy: func(p *Policy) { p.Max = 1 }}, "capped [] to 1"},
		"over the maximum": {
			situation{pool: "a b c", nodes: nodes(serving("a", 8), serving("b", 8), serving("c", 3)), policy: func(p *Policy) { p.Max = 2 }},
			"drain [c] to 2, c drains true"},
		"below the minimum":              {situation{pool: "a", nodes: nodes(serving("a", 0)), policy: func(p *Policy) { p.Min = 3 }}, "grow [] to 3"},
		"no minimum, and no node at all": {situation{policy: func(p *Policy) { p.Min = 0 }}, "grow [] to 1"},
		"no minimum, and the last node":  {situation{pool: "a", nodes: nodes(serving("a", 0)), policy: func(p *Policy) { p.Min = 0 }}, ""},
		"no minimum, and another's node": {
			situation{pool: "a", nodes: nodes(serving("a", 2), serving("x", 0)), policy: func(p *Policy) { p.Min = 0 }}, "drain [a] to 0, a drains true"},

		"an empty node with an unsent save": {
			situation{pool: "a b", nodes: nodes(serving("a", 2), withUnsent(serving("b", 0)))}, "drain [a] to 1, a drains true"},
		"drained but for an unsent save": {
			situation{pool: "a b", nodes: nodes(serving("a", 2), withDrain(withUnsent(serving("b", 0)), ours))}, ""},
		"at the low threshold": {situation{pool: "a b", nodes: nodes(serving("a", 10), serving("b", 0))}, ""},
		"low":                  {situation{pool: "a b", nodes: nodes(serving("a", 4), serving("b", 2))}, "drain [b] to 1, b drains true"},
		"low, but not for long": {
			situation{pool: "a b", nodes: nodes(serving("a", 4), serving("b", 2)), lasts: 5 * time.Minute}, ""},
		"low, but the rest would be nearly high": {situation{pool: "a b", nodes: nodes(serving("a", 5), serving("b", 2))}, ""},
		"low, but the rest are full":             {situation{pool: "a b", nodes: nodes(full("a", 3), serving("b", 1))}, ""},
		"low, but the rest have little CPU left": {
			situation{pool: "a b", nodes: nodes(nodeOf("a", 50, 19, api.AgentLoad{CPU: 0.6}), nodeOf("b", 50, 9, api.AgentLoad{CPU: 0.3}))}, ""},
		"low, but a node is absent": {situation{pool: "a b c", nodes: nodes(serving("a", 1), serving("b", 0))}, ""},
		"low, during a rollout":     {situation{pool: "a b", unsettled: true, nodes: nodes(serving("a", 1), serving("b", 0))}, ""},
		"empty nodes go together, and others one by one": {
			situation{pool: "a b c d e", nodes: nodes(serving("a", 2), serving("b", 1), serving("c", 2), serving("d", 0), serving("e", 0))},
			"drain [d e b] to 2, b drains true, d drains true, e drains true"},
		"nodes that are not ours": {situation{pool: "a", nodes: nodes(serving("a", 0), serving("x", 0), withDrain(serving("y", 0), byOperator))}, ""},
		"an operator's drain":     {situation{pool: "a b", nodes: nodes(serving("a", 9), withDrain(serving("b", 0), byOperator))}, "grow [] to 2"},
		"an empty view":           {situation{pool: "a b c"}, ""},

		"a drain with a game left":           {situation{pool: "a b", nodes: nodes(serving("a", 1), withDrain(serving("b", 1), ours))}, ""},
		"a drained node":                     {situation{pool: "a b", nodes: nodes(serving("a", 1), withDrain(serving("b", 0), ours))}, "remove [b] to 1, b drains true"},
		"a draining node that is not linked": {situation{pool: "a b", nodes: nodes(serving("a", 1), withDrain(down("b"), ours))}, ""},
		"the load returns": {
			situation{pool: "a b", nodes: nodes(serving("a", 8), withDrain(serving("b", 1), ours))}, "call_off [b] to 2, b drains false"},
		"more load returns": {
			situation{pool: "a b", nodes: nodes(serving("a", 10), withDrain(serving("b", 10), ours))},
			"call_off [b] to 2, grow [] to 3, b drains false"},
		"a removal that was never sent": {
			situation{pool: "a b", nodes: nodes(serving("a", 1), withDrain(serving("b", 0), removed))}, "remove [b] to 1, b drains true"},
		"a removed node is not called back": {
			situation{pool: "a b", nodes: nodes(serving("a", 9), withDrain(serving("b", 0), removed))}, "grow [] to 2"},
		"the only node that there may be never comes": {
			situation{pool: "a", lasts: 2 * time.Hour, policy: func(p *Policy) { p.Max = 1 }}, "capped [] to 0, give_up [a] to 0, a drains true"},
		"a node that lost its link with unsent saves": {
			situation{pool: "a b c", nodes: nodes(serving("a", 1), withUnsent(down("c"))), lasts: 2 * time.Hour}, "give_up [b] to 1, b drains true"},
		"a removed node that is gone":                {situation{pool: "a", nodes: nodes(serving("a", 1), withDrain(down("b"), removed))}, "b drains false"},
		"an operator's drain of a node that is gone": {situation{pool: "a", nodes: nodes(serving("a", 1), withDrain(down("b"), byOperator))}, ""},
		"a node that never comes":                    {situation{pool: "a b", nodes: nodes(serving("a", 1)), lasts: 2 * time.Hour}, "give_up [b] to 1, b drains true"},
	} {
		if got := test.firstSteps(); got != test.want {
			t.Errorf("%s: %q, not %q", name, got, test.want)
		}
	}
}

func TestANewLeaderOnlyKeepsTheMinimum(t *testing.T) {
	m := memory{termBegan: noon, nodeSeats: 10}
	crowded := view{now: noon.Add(time.Second), nodes: nodes(serving("a", 10)), waiting: 30, pool: Pool{Names: []string{"a"}}}
	if p, _ := decide(testPolicy, crowded, m); len(p.decisions) > 0 {
		t.Errorf("before others could link: %+v", p.decisions)
	}
	if p, _ := decide(testPolicy, view{now: noon}, m); len(p.decisions) != 1 || p.decisions[0].To != 1 {
		t.Errorf("with no node at all: %+v", p.decisions)
	}
}

func TestADeadNodeIsReplacedBeforeItIsGivenUpOn(t *testing.T) {
	v := view{now: noon.Add(time.Minute), nodes: nodes(serving("a", 9), serving("b", 5)), pool: Pool{Names: []string{"a", "b"}}}
	_, m := decide(testPolicy, v, recall(nil, noon))
	v.nodes = v.nodes[:1]
	p, m := decide(testPolicy, v, m)
	if len(p.decisions) > 0 {
		t.Errorf("at once: %+v", p.decisions)
	}
	v.now = v.now.Add(testPolicy.Settle)
	p, _ = decide(testPolicy, v, m)
	if len(p.decisions) != 1 || p.decisions[0].Action != actGrow || p.fleet.Missing != 1 {
		t.Errorf("after a while: %+v", p)
	}
}

func TestADrainOutlastsAListThatLeftItsNodeOut(t *testing.T) {
	m := recall(nil, noon)
	v := view{now: noon.Add(time.Minute), nodes: nodes(serving("a", 1), withDrain(serving("b", 0), ours)), pool: Pool{Names: []string{"a"}}}
	p, m := decide(testPolicy, v, m)
	if len(p.decisions)+len(p.drains) > 0 {
		t.Errorf("while it was not listed: %+v", p.decisions)
	}
	v.pool.Names = []string{"a", "b"}
	p, _ = decide(testPolicy, v, m)
	if len(p.decisions) != 1 || p.decisions[0].Action != actRemove {
		t.Errorf("once it was again: %+v", p.decisions)
	}
}

func TestAClockThatWasAheadBlocksNothing(t *testing.T) {
	m := recall([]api.ScalingDecision{{Time: noon.Add(time.Hour), Action: actGrow}}, noon)
	if p, _ := decide(testPolicy, view{now: noon.Add(time.Minute)}, m); len(p.decisions) != 1 {
		t.Errorf("%+v", p)
	}
}

func TestBadPoliciesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Policy){
		"maximum is 0":    func(p *Policy) { p.Max = 0 },
		"minimum is 31":   func(p *Policy) { p.Min = 31 },
		"are 80% and 80%": func(p *Policy) { p.Low = 80 },
		"50% and 101%":    func(p *Policy) { p.High = 101 },
		"are 1 and 1":     func(p *Policy) { p.QueueLow = 1 },
		"negative":        func(p *Policy) { p.ShrinkCooldown = -1 },
		"boot limit":      func(p *Policy) { p.BootTimeout = p.Settle },
	} {
		policy := testPolicy
		spoil(&policy)
		testenv.WantError(t, policy.Validate(), want)
	}
}

// BenchmarkDecide is the leader's work for each round at 100,000 players, apart from joining the nodes.
func BenchmarkDecide(b *testing.B) {
	var linked []api.Node
	var pool Pool
	for i := range 2500 {
		name := fmt.Sprint("n", i)
		linked, pool.Names = append(linked, nodeOf(name, 50, 40, api.AgentLoad{})), append(pool.Names, name)
	}
	policy, m := testPolicy, recall(nil, noon)
	policy.Max = maxNodes
	for b.Loop() {
		_, m = decide(policy, view{now: noon.Add(time.Hour), nodes: linked, pool: pool}, m)
	}
}
