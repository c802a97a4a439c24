package codegen

import (
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// Most Thumb instructions set flags, and few are ever read. So setting a flag only notes an
// expression for it, which is evaluated if a condition needs it, or a jump to where it matters.

const (
	setResult   = globalSet(1) << globalResult
	setCarry    = globalSet(1) << globalCarry
	setOverflow = globalSet(1) << globalOverflow
	allFlags    = setResult | setCarry | setOverflow
)

func (g *generator) setFlag(flag wasm.Global, v wasm.Value) {
	g.assign(flag, v)
	g.compared = false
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
	if compare := comparisons[c]; compare != nil && g.compared {
		return compare(g.left, g.right)
	}
	switch c {
	case isa.EQ:
		return g.global(globalResult).Equal(zero)
	case isa.NE:
		return g.global(globalResult).NotEqual(zero)
	case isa.CS:
		return g.global(globalCarry)
	case isa.MI:
		return g.global(globalResult).Less(zero)
	case isa.PL:
		return g.global(globalResult).NotLess(zero)
	case isa.VS:
		return g.global(globalOverflow).Less(zero)
	case isa.HI:
		return g.condition(isa.CS).And(g.condition(isa.NE))
	case isa.GE:
		return g.global(globalResult).Xor(g.global(globalOverflow)).NotLess(zero)
	case isa.GT:
		return g.condition(isa.GE).And(g.condition(isa.NE))
	}
	return g.condition(c.Opposite()).Equal(zero)
}
