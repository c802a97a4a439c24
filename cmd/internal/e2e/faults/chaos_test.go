package faults

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

var (
	chaosTime = flag.Duration("chaos", 25*time.Second, "how long TestNoFaultCostsAPlayerTheirProgress breaks things")
	chaosSeed = flag.Uint64("chaos-seed", 1, "which faults it chooses, and what its players do")
)

// mishap is a kind of fault that can excuse a player's going back.
type mishap int

const (
	harmless mishap = iota
	// memoryLost is a node that was killed, and diskLost one that was destroyed too.
	memoryLost
	diskLost
	// cutOff is a node that seemed gone, so that its players went on elsewhere.
	cutOff
)

// fault breaks a part of the fleet, and returns how to mend it.
type fault struct {
	name   string
	part   any
	mishap mishap
	begin  func() (end func())
}

func (f *realFleet) faults() []fault {
	faults := []fault{
		{"the database dies", &f.database, harmless, f.stopDatabase},
		{"the database hangs", &f.database, harmless, f.databaseCable.Unplug},
		{"the proxy dies", &f.nginx, harmless, func() func() { f.killNginx(); return f.startNginx }},
		{"the package store fails", &f.store, harmless, func() func() {
			testenv.Must(f.t, os.Rename(f.store, f.store+".away"))
			testenv.Must(f.t, os.WriteFile(f.store, nil, 0o600))
			return func() { testenv.Must(f.t, os.Remove(f.store)); testenv.Must(f.t, os.Rename(f.store+".away", f.store)) }
		}},
	}
	stays := func() {}
	for _, replica := range f.replicas {
		faults = append(faults,
			fault{"a replica dies", replica, harmless, func() func() { replica.Kill(); return stays }},
			fault{"a replica stops", replica, harmless, func() func() { replica.Signal(syscall.SIGTERM); return stays }})
	}
	for _, node := range f.nodes {
		faults = append(faults,
			fault{"a node's disk fills", node.disk, harmless, node.disk.Fill},
			fault{"a node is cut off", node.cable, cutOff, node.cable.Unplug},
			fault{"a node stops", node.Process, harmless, func() func() { node.Signal(syscall.SIGTERM); return stays }},
			fault{"a node dies", node.Process, memoryLost, func() func() { node.Kill(); return stays }},
			fault{"a node is destroyed", node.Process, diskLost, func() func() { node.Kill(); testenv.Must(f.t, os.RemoveAll(node.data())); return stays }})
	}
	return faults
}

// episode is a fault that has begun.
type episode struct {
	fault
	from, until time.Time
	end         func()
}

const longestFault = 8 * time.Second

// chaos begins a fault every two seconds or so, so that several overlap.
type chaos struct {
	fleet  *realFleet
	random *rand.Rand
	past   []*episode
	broken map[any]*episode
	// logs holds what each process wrote in its earlier lives.
	logs map[*e2e.Process]string
}

func (c *chaos) run(duration time.Duration) {
	// Each kind of fault is as likely as any other, however many parts it can befall.
	byName := map[string][]fault{}
	for _, f := range c.fleet.faults() {
		byName[f.name] = append(byName[f.name], f)
	}
	var names []string
	for end := time.Now().Add(duration); time.Now().Before(end) && !c.fleet.t.Failed(); {
		if len(names) == 0 {
			names = slices.Sorted(maps.Keys(byName))
			c.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		}
		choices := byName[names[0]]
		next, lasts := choices[c.random.IntN(len(choices))], c.between(time.Second, longestFault)
		names = names[1:]
		if c.broken[next.part] == nil {
			c.fleet.t.Logf("%s, for %v", next.name, lasts.Round(time.Millisecond))
			e := &episode{fault: next, from: time.Now(), until: time.Now().Add(lasts)}
			e.end, c.broken[next.part], c.past = next.begin(), e, append(c.past, e)
		}
		for calm := time.Now().Add(c.between(time.Second/2, 4*time.Second)); time.Now().Before(calm); time.Sleep(50 * time.Millisecond) {
			c.mend(time.Now())
		}
	}
}

func (c *chaos) between(least, most time.Duration) time.Duration {
	return least + time.Duration(c.random.Int64N(int64(most-least)))
}

// mend ends the faults that are due, and starts each process that has ended, as systemd would.
func (c *chaos) mend(now time.Time) {
	for part, e := range c.broken {
		if now.After(e.until) {
			e.end()
			e.until = time.Now()
			delete(c.broken, part)
		}
	}
	processes := slices.Clone(c.fleet.replicas)
	for _, node := range c.fleet.nodes {
		processes = append(processes, node.Process)
	}
	for _, p := range processes {
		if p.Exited() && c.broken[p] == nil {
			c.logs[p] += p.Log.String()
			p.Start()
		}
	}
}

// nodeOf returns the node that a player had joined last at the given time.
func (c *chaos) nodeOf(player string, at time.Time) (found *fleetNode) {
	joins := regexp.MustCompile(`time=(\S+) level=INFO msg="a player joined" .* player=` + player)
	var latest time.Time
	for _, node := range c.fleet.nodes {
		for _, match := range joins.FindAllStringSubmatch(c.logs[node.Process]+node.Log.String(), -1) {
			joined, err := time.Parse(time.RFC3339, match[1])
			testenv.Must(c.fleet.t, err)
			if joined.After(latest) && joined.Before(at) {
				found, latest = node, joined
			}
		}
	}
	return found
}

// happened reports whether a mishap of the kind befell the node between two times.
func (c *chaos) happened(kind mishap, node *fleetNode, from, to time.Time) bool {
	return slices.ContainsFunc(c.past, func(e *episode) bool {
		// A kill is over in a moment, however long the node then stays away.
		until := e.from.Add(time.Second)
		if kind == cutOff {
			until = e.until
		}
		return e.mishap == kind && (e.part == node.Process || e.part == node.cable) && e.from.Before(to) && until.After(from)
	})
}

func TestNoFaultCostsAPlayerTheirProgress(t *testing.T) {
	t.Parallel()
	fleet := startRealFleet(t, 3)
	if fleet == nil {
		return
	}
	ctx, stopPlaying := context.WithCancel(t.Context())
	var playing sync.WaitGroup
	defer playing.Wait()
	defer stopPlaying()
	var players []*chaosPlayer
	for i := range 6 {
		p := newChaosPlayer(fleet, fmt.Sprint("player ", i), rand.New(rand.NewPCG(*chaosSeed, uint64(i))))
		p.playOnce(t.Context(), true)
		players = append(players, p)
		playing.Go(func() { p.playUntil(ctx) })
	}

	c := &chaos{fleet: fleet, random: rand.New(rand.NewPCG(*chaosSeed, 100)), broken: map[any]*episode{}, logs: map[*e2e.Process]string{}}
	c.run(*chaosTime)
	stopPlaying()
	c.mend(time.Now().Add(time.Hour))
	playing.Wait()

	tally := map[string]int{"faults": len(c.past)}
	for _, p := range players {
		testenv.Await(t, p.name+" plays a last time", func() bool { c.mend(time.Now()); return p.playOnce(t.Context(), false) })
	}
	testenv.Await(t, "no node has an unsent save", func() bool {
		c.mend(time.Now())
		return !slices.ContainsFunc(fleet.nodes, func(n *fleetNode) bool { return len(n.spooled()) > 0 })
	})
	for _, p := range players {
		p.verify(c, tally)
	}
	t.Log(tally)
}
