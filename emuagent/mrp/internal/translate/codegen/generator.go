package codegen

import (
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// The locals of a region's function.
const (
	localEntry wasm.Local = iota
	localFuel
	localBase
	localExit // where the guest goes on
	firstTemporary
)

var zero, one = wasm.Const(0), wasm.Const(1)

// generator writes the function of a region.
type generator struct {
	wasm.Function
	layout Layout
	region *Region
	labels labels
	// live holds the flags that matter before each instruction of each path.
	live [][]globalSet

	// The rest is about the path in hand, which is straight code with exits.
	path, step int
	in         *isa.Instruction
	// done counts its instructions before in, for which no fuel has been taken yet.
	done          uint32
	nextTemporary wasm.Local
	known
}

// known is what a path has at hand. It is made of constants and of temporaries, which are
// assigned once, so it stays true whatever the guest does next.
type known struct {
	// values holds what the globals should, and unsaved those that do not yet.
	values  [globals]wasm.Value
	unsaved globalSet
	// compared says that the flags come from left-right, so that a condition can compare those.
	compared    bool
	left, right wasm.Value
	// vetted holds the addresses that are known to be inside memory.
	vetted []vetted
}

type globalSet uint32

const allRegisters = globalSet(1)<<isa.PC - 1

func generate(layout Layout, region *Region) *wasm.Function {
	g := &generator{layout: layout, region: region, live: liveFlags(region)}
	g.writeRegion()
	region.paths = nil // The rest of a region is kept for as long as its game is played.
	return &g.Function
}

func (g *generator) writePath(number int) {
	g.path, g.done, g.nextTemporary, g.known = number, 0, firstTemporary, known{}
	path := g.region.paths[number]
	for i := range path {
		g.step, g.in = i, &path[i]
		if g.in.Condition == isa.Always {
			g.writeInstruction()
		} else {
			g.writeConditional()
		}
		g.done += g.in.Count()
	}
	if g.in.FallsThrough() {
		g.jump(g.in.Next, g.done)
	}
}

func (g *generator) writeConditional() {
	in := g.in
	g.save(allRegisters)
	if in.SetsFlags {
		g.save(allFlags)
	}
	// A branch is mostly taken if it goes backward. Otherwise it is better out of the way.
	enclose, condition := g.If, in.Condition
	if in.Jumps() && (in.Kind != isa.Branch || in.Target > in.At) {
		enclose, condition = g.Unless, condition.Opposite()
	}
	test := g.condition(condition)
	before := g.known
	enclose(test, func() {
		g.writeInstruction()
		if in.Jumps() {
			return
		}
		changed := g.unsaved &^ before.unsaved
		g.save(changed)
		before.forget(changed)
	})
	g.known = before
}

func (k *known) forget(which globalSet) {
	for global := range globals {
		if which>>global&1 != 0 {
			k.values[global] = wasm.Value{}
		}
	}
	k.compared = k.compared && which&allFlags == 0
}

func (g *generator) writeInstruction() {
	switch in := g.in; in.Kind {
	case isa.Data:
		g.data()
	case isa.Multiply:
		g.multiply()
	case isa.MultiplyLong:
		g.multiplyLong()
	case isa.MultiplyHalves:
		g.set(in.Rd, half(g.get(in.Rm), in.TopOfRm).Mul(half(g.get(in.Rs), in.TopOfRs)))
	case isa.CountZeros:
		g.set(in.Rd, g.get(in.Rm).LeadingZeros())
	case isa.Load, isa.Store:
		g.transfer()
	case isa.LoadList, isa.StoreList:
		g.transferList()
	case isa.Branch:
		g.link()
		g.jump(in.Target, g.done+in.Count())
	case isa.BranchExchange:
		target := g.let(g.get(in.Rm))
		g.link()
		g.jumpIndirect(target)
	case isa.Unsupported:
		g.decline()
	}
}

func (g *generator) link() {
	if g.in.Links {
		g.set(isa.LR, g.relocated(g.in.Next))
	}
}

// let evaluates an expression now, and returns its value.
func (g *generator) let(v wasm.Value) wasm.Value {
	if v.Simple() {
		return v
	}
	temporary := g.nextTemporary
	g.nextTemporary++
	g.Set(temporary, v)
	return temporary.Get()
}

// relocated is what an address in or near the region has become, where the code lies now.
func (g *generator) relocated(address uint32) wasm.Value {
	return localBase.Get().Add(wasm.Const(address - g.region.Base))
}

func (g *generator) get(r isa.Register) wasm.Value {
	if r == isa.PC {
		return g.relocated(g.in.PC)
	}
	return g.global(wasm.Global(r))
}

// set writes a register other than PC. From then on the instruction can no longer be declined.
func (g *generator) set(r isa.Register, v wasm.Value) { g.assign(wasm.Global(r), g.let(v)) }

func (g *generator) global(global wasm.Global) wasm.Value {
	if g.values[global] == (wasm.Value{}) {
		g.values[global] = g.let(global.Get())
	}
	return g.values[global]
}

// assign only takes a note. Nothing is written unless it is saved before the next assignment.
func (g *generator) assign(global wasm.Global, v wasm.Value) {
	g.values[global] = v
	g.unsaved |= 1 << global
}

// save brings some globals up to date.
func (g *generator) save(which globalSet) {
	for global := range globals {
		if (which&g.unsaved)>>global&1 != 0 {
			g.SetGlobal(global, g.values[global])
		}
	}
	g.unsaved &^= which
}
