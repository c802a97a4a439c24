package codegen

import (
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// Most Thumb instructions set flags, and few are ever read. So setting a flag only notes an
// expression for it, which is evaluated if a condition needs it, or a jump to where it matters.

// flag is the index of one in the header, whose form its values have.
type flag uint32

const (
	flagN flag = iota
	flagZ
	flagC
	flagV
)

type flagSet uint8

const (
	setN flagSet = 1 << iota
	setZ
	setC
	setV
	allFlags = setN | setZ | setC | setV
)

type flags struct {
	values  [4]wasm.Value
	unsaved flagSet
	// compared says that all four come from left-right, so that a condition can compare those.
	compared    bool
	left, right wasm.Value
}

func (g *generator) flag(f flag) wasm.Value {
	if g.flags.values[f] == (wasm.Value{}) {
		g.flags.values[f] = g.let(wasm.Load(4, localHeader.Get(), flagsAt+4*uint32(f)))
	}
	return g.flags.values[f]
}

func (g *generator) setFlag(f flag, v wasm.Value) {
	g.flags.values[f] = v
	g.flags.unsaved |= 1 << f
	g.flags.compared = false
}

// setSignAndZero sets N and Z from a result.
func (g *generator) setSignAndZero(result wasm.Value) {
	g.setFlag(flagN, result)
	g.setFlag(flagZ, result)
}

// saveFlags brings some flags in the header up to date.
func (g *generator) saveFlags(which flagSet) {
	for f, value := range g.flags.values {
		if which&g.flags.unsaved&(1<<f) != 0 {
			g.Store(4, localHeader.Get(), flagsAt+4*uint32(f), value)
		}
	}
	g.flags.unsaved &^= which
}

// comparisons are the conditions as they read after a subtraction.
var comparisons = [isa.Always]func(left, right wasm.Value) wasm.Value{
	isa.EQ: wasm.Value.Equal, isa.NE: wasm.Value.NotEqual,
	isa.CS: wasm.Value.NotBelow, isa.CC: wasm.Value.Below,
	isa.HI: wasm.Value.Above, isa.LS: wasm.Value.NotAbove,
	isa.GE: wasm.Value.NotLess, isa.LT: wasm.Value.Less,
	isa.GT: wasm.Value.Greater, isa.LE: wasm.Value.NotGreater,
}

// condition is 1 if a condition holds, and otherwise 0.
func (g *generator) condition(c isa.Condition) wasm.Value {
	if compare := comparisons[c]; compare != nil && g.flags.compared {
		return compare(g.flags.left, g.flags.right)
	}
	switch c {
	case isa.EQ:
		return g.flag(flagZ).Equal(zero)
	case isa.NE:
		return g.flag(flagZ).NotEqual(zero)
	case isa.CS:
		return g.flag(flagC)
	case isa.MI:
		return g.flag(flagN).Less(zero)
	case isa.PL:
		return g.flag(flagN).NotLess(zero)
	case isa.VS:
		return g.flag(flagV).Less(zero)
	case isa.HI:
		return g.condition(isa.CS).And(g.condition(isa.NE))
	case isa.GE:
		return g.flag(flagN).Xor(g.flag(flagV)).NotLess(zero)
	case isa.GT:
		return g.condition(isa.GE).And(g.condition(isa.NE))
	}
	return g.condition(c - 1).Equal(zero) // Each odd condition is the opposite of the one before.
}
