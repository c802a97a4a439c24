package scale

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func serving(name string, games int) ctlpb.LinkedAgent { return agentOf(name, 10, games, nil) }
func full(name string, games int) ctlpb.LinkedAgent {
	return agentOf(name, 10, games, &ctlpb.Load{Full: true})
}

func leaving(name string, games int) ctlpb.LinkedAgent {
	return agentOf(name, 10, games, &ctlpb.Load{Phase: ctlpb.Phase_PHASE_DRAINING})
}

func withUnsent(agent ctlpb.LinkedAgent) ctlpb.LinkedAgent {
	agent.Unsent = 1
	return agent
}

func agents(all ...ctlpb.LinkedAgent) []ctlpb.LinkedAgent { return all }

// situation is a fleet that stands still from the moment that a leader is elected.
type situation struct {
	pool      string
	unsettled bool
	agents    []ctlpb.LinkedAgent
	waiting   int
	stages    map[string]stage
	policy    func(*Policy)
	// lasts is how long to wait for a decision, by default a little over ShrinkCooldown.
	lasts time.Duration
}

// firstSteps describes the first plan that does anything, after the leader has settled.
func (s situation) firstSteps() string {
	policy, stored := testPolicy, ledger{NodeSeats: 10, Departures: map[string]departure{}}
	policy.BootLimit = time.Hour
	if s.policy != nil {
		s.policy(&policy)
	}
	for name, stage := range s.stages {
		stored.Departures[name] = departure{stage, noon}
	}
	if s.lasts == 0 {
		s.lasts = 6 * time.Minute
	}
	m := recall(stored, noon)
	for passed := policy.Settle; passed <= s.lasts; passed += 5 * time.Second {
		var p plan
		p, m = decide(policy, view{noon.Add(passed), nodesOf(s.agents), s.waiting, Pool{strings.Fields(s.pool), s.unsettled}}, m)
		var steps []string
		for _, d := range p.decisions {
			steps = append(steps, fmt.Sprint(d.Action, " ", d.Nodes, " to ", d.To))
		}
		for _, name := range slices.Sorted(maps.Keys(p.drains)) {
			steps = append(steps, fmt.Sprint(name, " drains ", p.drains[name]))
		}
		if len(steps) > 0 {
			return strings.Join(steps, ", ")
		}
	}
	return ""
}

func TestNodeThatLostItsLinkWithUnsentSavesIsKept(t *testing.T) {
	_, m := decide(testPolicy, view{noon, nodesOf(agents(serving("a", 0), withUnsent(serving("b", 0)), serving("c", 0))), 0, Pool{Names: []string{"a", "b", "c"}}}, recall(ledger{}, noon))
	var removed []string
	for hour := range time.Duration(3) {
		var p plan
		p, m = decide(testPolicy, view{noon.Add((hour + 1) * time.Hour), nodesOf(agents(serving("a", 0))), 0, Pool{Names: []string{"a", "b", "c"}}}, m)
		for _, d := range p.decisions {
			removed = append(removed, d.Nodes...)
		}
	}
	if !slices.Equal(slices.Compact(removed), []string{"c"}) {
		t.Errorf("it removed %v", removed)
	}
}

func TestWantedSizeStaysWhileANodeHasUnsentSaves(t *testing.T) {
	for want, b := range map[int]ctlpb.LinkedAgent{1: serving("b", 0), 2: withUnsent(serving("b", 0))} {
		m := recall(ledger{}, noon)
		for hour := range time.Duration(3) {
			_, m = advise(testPolicy, view{now: noon.Add(hour * time.Hour), linked: nodesOf(agents(serving("a", 0), b))}, m)
		}
		if *m.Wanted != want {
			t.Errorf("with %d unsent, it wants %d nodes", b.Unsent, *m.Wanted)
		}
	}
}

func TestDecide(t *testing.T) {
	bDrains := map[string]stage{"b": draining}
	for name, test := range map[string]struct {
		situation
		want string
	}{
		"at the high threshold":   {situation{pool: "a", agents: agents(serving("a", 8))}, ""},
		"over the high threshold": {situation{pool: "a", agents: agents(serving("a", 9))}, "grow [] to 2"},
		"a full agent":            {situation{pool: "a", agents: agents(full("a", 3))}, "grow [] to 2"},
		"a node of two agents":    {situation{pool: "a", agents: agents(serving("a", 10), serving("a", 6))}, ""},
		"a line":                  {situation{pool: "a", agents: agents(serving("a", 10)), waiting: 22}, "grow [] to 4"},
		"a line that booting nodes will seat": {
			situation{pool: "a b c d", agents: agents(serving("a", 10)), waiting: 22}, ""},
		"a line below its threshold": {
			situation{pool: "a", agents: agents(serving("a", 10)), waiting: 4, policy: func(p *Policy) { p.High, p.LineHigh = 100, 5 }}, ""},
		"a line at its threshold": {
			situation{pool: "a", agents: agents(serving("a", 10)), waiting: 5, policy: func(p *Policy) { p.High, p.LineHigh = 100, 5 }}, "grow [] to 2"},
		"a line that other nodes' seats do not suit": {
			situation{pool: "a", agents: agents(serving("a", 10), serving("x", 0)), waiting: 1}, "grow [] to 2"},
		"a line that our nodes' seats do not suit": {
			situation{pool: "a b", agents: agents(serving("a", 0), serving("b", 0)), waiting: 50}, ""},
		"a line at its low threshold": {
			situation{pool: "a b", agents: agents(serving("a", 1), serving("b", 0)), waiting: 2, policy: func(p *Policy) { p.LineLow, p.LineHigh = 2, 5 }},
			"drain [b] to 1, b drains true"},
		"near the maximum": {
			situation{pool: "a", agents: agents(serving("a", 10)), waiting: 99, policy: func(p *Policy) { p.Max = 3 }}, "grow [] to 3"},
		"at the maximum": {
			situation{pool: "a", agents: agents(serving("a", 10)), policy: func(p *Policy) { p.Max = 1 }}, "capped [] to 1"},
		"over the maximum": {
			situation{pool: "a b c", agents: agents(serving("a", 8), serving("b", 8), serving("c", 3)), policy: func(p *Policy) { p.Max = 2 }},
			"drain [c] to 2, c drains true"},
		"below the minimum":              {situation{pool: "a", agents: agents(serving("a", 0)), policy: func(p *Policy) { p.Min = 3 }}, "grow [] to 3"},
		"no minimum, and no node at all": {situation{policy: func(p *Policy) { p.Min = 0 }}, "grow [] to 1"},
		"no minimum, and the last node":  {situation{pool: "a", agents: agents(serving("a", 0)), policy: func(p *Policy) { p.Min = 0 }}, ""},
		"no minimum, and another's node": {
			situation{pool: "a", agents: agents(serving("a", 2), serving("x", 0)), policy: func(p *Policy) { p.Min = 0 }}, "drain [a] to 0, a drains true"},

		"an empty node with an unsent save": {
			situation{pool: "a b", agents: agents(serving("a", 2), withUnsent(serving("b", 0)))}, "drain [a] to 1, a drains true"},
		"drained but for an unsent save": {
			situation{pool: "a b", agents: agents(serving("a", 2), withUnsent(leaving("b", 0))), stages: bDrains}, ""},
		"at the low threshold": {situation{pool: "a b", agents: agents(serving("a", 10), serving("b", 0))}, ""},
		"low":                  {situation{pool: "a b", agents: agents(serving("a", 4), serving("b", 2))}, "drain [b] to 1, b drains true"},
		"low, but not for long": {
			situation{pool: "a b", agents: agents(serving("a", 4), serving("b", 2)), lasts: 5 * time.Minute}, ""},
		"low, but the rest would be nearly high": {situation{pool: "a b", agents: agents(serving("a", 5), serving("b", 2))}, ""},
		"low, but the rest are full":             {situation{pool: "a b", agents: agents(full("a", 3), serving("b", 1))}, ""},
		"low, but the rest have little CPU left": {
			situation{pool: "a b", agents: agents(agentOf("a", 50, 19, &ctlpb.Load{Cpu: 0.6}), agentOf("b", 50, 9, &ctlpb.Load{Cpu: 0.3}))}, ""},
		"low, but a node is absent": {situation{pool: "a b c", agents: agents(serving("a", 1), serving("b", 0))}, ""},
		"low, during a rollout":     {situation{pool: "a b", unsettled: true, agents: agents(serving("a", 1), serving("b", 0))}, ""},
		"empty nodes go together, and others one by one": {
			situation{pool: "a b c d e", agents: agents(serving("a", 2), serving("b", 1), serving("c", 2), serving("d", 0), serving("e", 0))},
			"drain [d e b] to 2, b drains true, d drains true, e drains true"},
		"nodes that are not ours": {situation{pool: "a", agents: agents(serving("a", 0), serving("x", 0), leaving("y", 0))}, ""},
		"an operator's drain":     {situation{pool: "a b", agents: agents(serving("a", 9), leaving("b", 0))}, "grow [] to 2"},
		"an empty view":           {situation{pool: "a b c"}, ""},

		"a drain that was never sent": {situation{pool: "a b", agents: agents(serving("a", 1), serving("b", 0)), stages: bDrains}, "b drains true"},
		"a drain with a game left":    {situation{pool: "a b", agents: agents(serving("a", 1), leaving("b", 1)), stages: bDrains}, ""},
		"a drain that one agent missed": {
			situation{pool: "a b", agents: agents(serving("a", 1), leaving("b", 0), serving("b", 0)), stages: bDrains}, "b drains true"},
		"a drained node":                     {situation{pool: "a b", agents: agents(serving("a", 1), leaving("b", 0)), stages: bDrains}, "remove [b] to 1"},
		"a draining node that is not linked": {situation{pool: "a b", agents: agents(serving("a", 1)), stages: bDrains}, ""},
		"the load returns": {
			situation{pool: "a b", agents: agents(serving("a", 8), leaving("b", 1)), stages: bDrains}, "call_off [b] to 2, b drains false"},
		"more load returns": {
			situation{pool: "a b", agents: agents(serving("a", 10), leaving("b", 10)), stages: bDrains},
			"call_off [b] to 2, grow [] to 3, b drains false"},
		"a calling off that was never sent": {
			situation{pool: "a b", agents: agents(serving("a", 8), leaving("b", 1)), stages: map[string]stage{"b": calledOff}}, "b drains false"},
		"a removal that was never sent": {
			situation{pool: "a b", agents: agents(serving("a", 1), leaving("b", 0)), stages: map[string]stage{"b": removed}}, "remove [b] to 1"},
		"a removed node is not called back": {
			situation{pool: "a b", agents: agents(serving("a", 9), leaving("b", 0)), stages: map[string]stage{"b": removed}}, "grow [] to 2"},
		"the only node that there may be never comes": {
			situation{pool: "a", lasts: 2 * time.Hour, policy: func(p *Policy) { p.Max = 1 }}, "capped [] to 0, give_up [a] to 0"},
		"a node that never comes": {situation{pool: "a b", agents: agents(serving("a", 1)), lasts: 2 * time.Hour}, "give_up [b] to 1"},
	} {
		if got := test.firstSteps(); got != test.want {
			t.Errorf("%s: %q, not %q", name, got, test.want)
		}
	}
}

func TestANewLeaderOnlyKeepsTheMinimum(t *testing.T) {
	m := recall(ledger{NodeSeats: 10}, noon)
	crowded := view{now: noon.Add(time.Second), linked: nodesOf(agents(serving("a", 10))), waiting: 30, pool: Pool{Names: []string{"a"}}}
	if p, _ := decide(testPolicy, crowded, m); len(p.decisions) > 0 {
		t.Errorf("before others could link: %+v", p.decisions)
	}
	if p, _ := decide(testPolicy, view{now: noon}, m); len(p.decisions) != 1 || p.decisions[0].To != 1 {
		t.Errorf("with no node at all: %+v", p.decisions)
	}
}

func TestADeadNodeIsMadeUpForBeforeItIsGivenUpOn(t *testing.T) {
	v := view{now: noon.Add(time.Minute), linked: nodesOf(agents(serving("a", 9), serving("b", 5))), pool: Pool{Names: []string{"a", "b"}}}
	_, m := decide(testPolicy, v, recall(ledger{}, noon))
	v.linked = v.linked[:1]
	p, m := decide(testPolicy, v, m)
	if len(p.decisions) > 0 {
		t.Errorf("at once: %+v", p.decisions)
	}
	v.now = v.now.Add(testPolicy.Settle)
	if p, _ = decide(testPolicy, v, m); len(p.decisions) != 1 || p.decisions[0].Action != actGrow || p.fleet.Missing != 1 {
		t.Errorf("after a while: %+v", p)
	}
}

func TestADrainOutlastsAListThatLeftItsNodeOut(t *testing.T) {
	m := recall(ledger{Departures: map[string]departure{"b": {draining, noon}}}, noon)
	v := view{now: noon.Add(time.Minute), linked: nodesOf(agents(serving("a", 1), leaving("b", 0))), pool: Pool{Names: []string{"a"}}}
	p, m := decide(testPolicy, v, m)
	if len(p.decisions) > 0 {
		t.Errorf("while it was not listed: %+v", p.decisions)
	}
	v.pool.Names = []string{"a", "b"}
	if p, _ = decide(testPolicy, v, m); len(p.decisions) != 1 || p.decisions[0].Action != actRemove {
		t.Errorf("once it was again: %+v", p.decisions)
	}
}

func TestAClockThatWasAheadBlocksNothing(t *testing.T) {
	m := recall(ledger{GrownAt: noon.Add(time.Hour)}, noon)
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
		"are 1 and 1":     func(p *Policy) { p.LineLow = 1 },
		"negative":        func(p *Policy) { p.ShrinkCooldown = -1 },
		"boot limit":      func(p *Policy) { p.BootLimit = p.Settle },
	} {
		policy := testPolicy
		spoil(&policy)
		if err := policy.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not say %q", err, want)
		}
	}
}

// BenchmarkLook is the leader's work for each look at 100,000 players, apart from copying its seats.
func BenchmarkLook(b *testing.B) {
	var linked []ctlpb.LinkedAgent
	var pool Pool
	for i := range 2500 {
		name := fmt.Sprint("n", i)
		linked, pool.Names = append(linked, agentOf(name, 50, 40, nil)), append(pool.Names, name)
	}
	policy, m := testPolicy, recall(ledger{}, noon)
	policy.Max = maxNodes
	for b.Loop() {
		_, m = decide(policy, view{now: noon.Add(time.Hour), linked: nodesOf(linked), pool: pool}, m)
	}
}
