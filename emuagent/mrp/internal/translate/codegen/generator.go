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
	localHeader // zero, as a local so that wazero sees one address and checks its bounds once
	localExit   // where the guest goes on
	firstTemporary
)

var zero, one = wasm.Const(0), wasm.Const(1)

// generator writes the function of a region.
type generator struct {
	wasm.Function
	layout Layout
	region *Region
	labels labels
	// live holds the flags that matter at each entry.
	live []flagSet

	// The rest is about the path in hand, which is straight code with exits.
	path int
	in   *isa.Instruction
	// done counts its instructions before in, for which no fuel has been taken yet.
	done          uint32
	nextTemporary wasm.Local
	known
}

// known is what a path has at hand. It is made of constants and of temporaries, which are
// assigned once, so it stays true whatever the guest does next.
type known struct {
	// registers are copies: the header is always up to date.
	registers [16]wasm.Value
	flags     flags
	// checkedStack is a value of SP near which wazero has checked the bounds.
	checkedStack wasm.Value
}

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
		g.in = &path[i]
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
	condition := g.condition(g.in.Condition)
	if g.in.SetsFlags {
		g.saveFlags(allFlags)
	}
	before := g.known
	g.If(condition, func() {
		g.writeInstruction()
		if g.in.SetsFlags {
			g.saveFlags(allFlags)
			before.flags = flags{}
		}
	})
	if !g.in.Jumps() {
		for r, value := range g.registers {
			if value != before.registers[r] {
				before.registers[r] = wasm.Value{}
			}
		}
	}
	g.known = before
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
	if g.registers[r] == (wasm.Value{}) {
		g.registers[r] = g.let(wasm.Load(4, localHeader.Get(), 4*uint32(r)))
	}
	return g.registers[r]
}

// set writes a register other than PC. From then on the instruction can no longer be declined.
func (g *generator) set(r isa.Register, v wasm.Value) {
	g.registers[r] = g.let(v)
	g.Store(4, localHeader.Get(), 4*uint32(r), g.registers[r])
}
