package codegen

import (
	"slices"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// WebAssembly has no goto. So the paths of a region stand in the order of their addresses, each
// behind the end of a block, and a jump forward leaves that block. A jump backward sets localEntry
// and goes round a loop that starts with a switch on it. Each innermost loop of the guest gets
// such a loop of its own, which tests for its first path before it resorts to the switch.

// group is the paths from first to last: one innermost loop, or one path that is in none.
type group struct {
	first, last int
	loops       bool
	// label leads to the group from before it, and again from inside it.
	label, again wasm.Label
}

type labels struct {
	// groups and paths hold each path's group, and the label that leads to it from inside that.
	groups []*group
	paths  []wasm.Label
	// top leads to the switch over all entries.
	top wasm.Label
	// These return localExit: as it is, relative to the base, or so and with the fuel refunded.
	exit, exitRelative, decline wasm.Label
}

// groupPaths returns the group of each path.
func groupPaths(r *Region) []*group {
	groups := make([]*group, len(r.paths))
	for last, path := range r.paths {
		groups[last] = &group{first: last, last: last}
		for _, in := range path {
			first, inside := r.Entry(in.Target)
			if in.Kind != isa.Branch || in.Links || !inside || first > last {
				continue
			}
			// A loop takes in another only if that has the same start.
			other := func(g *group) bool { return g.loops && g.first != first }
			if !slices.ContainsFunc(groups[first:last+1], other) {
				loop := &group{first: first, last: last, loops: true}
				for i := first; i <= last; i++ {
					groups[i] = loop
				}
			}
		}
	}
	return groups
}

func (g *generator) writeRegion() {
	l := &g.labels
	l.groups, l.paths = groupPaths(g.region), make([]wasm.Label, len(g.region.paths))
	groups := slices.Compact(slices.Clone(l.groups))

	l.exit, l.exitRelative, l.decline = g.Block(), g.Block(), g.Block()
	l.top = g.Loop()
	for _, group := range slices.Backward(groups) {
		group.label = g.Block()
	}
	var cases []wasm.Label
	for _, group := range l.groups {
		cases = append(cases, group.label)
	}
	g.Switch(localEntry.Get(), cases)
	for _, group := range groups {
		g.End()
		g.writeGroup(group)
	}
	g.End()

	g.End() // decline
	g.SetGlobal(globalRefund, localFuel.Get())
	g.Set(localFuel, zero)
	g.End() // exitRelative
	g.Set(localExit, localExit.Get().Add(localBase.Get()))
	g.End() // exit
	g.Return(localExit.Get(), localFuel.Get())
}

func (g *generator) writeGroup(group *group) {
	if !group.loops {
		g.writePath(group.first)
		return
	}
	group.again = g.Loop()
	cases := g.labels.paths[group.first : group.last+1]
	for i := range slices.Backward(cases) {
		cases[i] = g.Block()
	}
	first := wasm.Const(uint32(group.first))
	if len(cases) > 1 {
		g.BranchIf(localEntry.Get().Equal(first), cases[0])
		g.Switch(localEntry.Get().Sub(first), cases)
	}
	for path := group.first; path <= group.last; path++ {
		g.End()
		g.writePath(path)
	}
	g.End()
}

// jump goes to a fixed location, after count instructions of the path.
func (g *generator) jump(target isa.Location, count uint32) {
	g.spend(count)
	to, inside := g.region.Entry(target)
	if !inside {
		g.save(allRegisters | allFlags)
		g.exitTo(target, g.labels.exitRelative)
		return
	}
	g.save(allRegisters | g.live[to][0])
	group := g.labels.groups[to]
	local := group == g.labels.groups[g.path] && group.loops
	switch {
	case to > g.path && local:
		g.Branch(g.labels.paths[to])
	case to > g.path:
		if group.loops {
			g.Set(localEntry, wasm.Const(uint32(to)))
		}
		g.Branch(group.label)
	default:
		back := g.labels.top
		if local {
			back = group.again
		}
		g.Set(localEntry, wasm.Const(uint32(to)))
		g.BranchIf(localFuel.Get().Greater(zero), back)
		g.exitTo(target, g.labels.exitRelative)
	}
}

// jumpIndirect ends the instruction in hand with a jump to a location that it has computed.
func (g *generator) jumpIndirect(target wasm.Value) {
	g.spend(g.done + g.in.Count())
	g.save(allRegisters | allFlags)
	g.Set(localExit, target)
	g.Branch(g.labels.exit)
}

// decline leaves the instruction in hand to the interpreter.
func (g *generator) decline() {
	g.spend(g.done)
	g.save(allRegisters | g.live[g.path][g.step])
	g.exitTo(g.in.At, g.labels.decline)
}

func (g *generator) declineUnless(condition wasm.Value) {
	// Flags that are saved here serve all later exits too, which makes for less code. Only in a
	// loop is it worth having each exit work them out for itself.
	g.save(allRegisters)
	if !g.labels.groups[g.path].loops {
		g.save(g.live[g.path][g.step])
	}
	before := g.known
	g.Unless(condition, g.decline)
	g.known = before
}

func (g *generator) exitTo(target isa.Location, exit wasm.Label) {
	g.Set(localExit, wasm.Const(target-g.region.Base))
	g.Branch(exit)
}

func (g *generator) spend(count uint32) { g.Set(localFuel, localFuel.Get().Sub(wasm.Const(count))) }
