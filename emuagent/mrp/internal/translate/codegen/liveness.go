package codegen

import (
	"slices"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
)

// liveFlags returns the flags that matter before each instruction of each path. A flag does not
// matter only if every way on sets it before it is read, before the region is left, and without
// going round a loop. That last rule, which follows from starting with all live, is for Reserve.
func liveFlags(r *Region) [][]globalSet {
	live := make([][]globalSet, len(r.paths))
	for number, path := range r.paths {
		live[number] = slices.Repeat([]globalSet{allFlags}, len(path))
	}
	liveAt := func(at isa.Location) globalSet {
		if number, inside := r.Entry(at); inside {
			return live[number][0]
		}
		return allFlags
	}
	for changed := true; changed; {
		changed = false
		for number, path := range slices.Backward(r.paths) {
			needed := liveAt(path[len(path)-1].Next)
			for i := range slices.Backward(path) {
				in := &path[i]
				if !in.FallsThrough() {
					needed = 0
				}
				if in.Kind == isa.Branch {
					needed |= liveAt(in.Target)
				}
				needed = needed&^overwrites(in) | reads(in)
				changed = changed || needed != live[number][i]
				live[number][i] = needed
			}
		}
	}
	return live
}

// conditionReads holds the flags that each pair of conditions tests.
var conditionReads = [...]globalSet{
	isa.EQ / 2: setResult, isa.CS / 2: setCarry, isa.MI / 2: setResult, isa.VS / 2: setOverflow,
	isa.HI / 2: setResult | setCarry, isa.GE / 2: setResult | setOverflow, isa.GT / 2: setResult | setOverflow,
	isa.Always / 2: 0,
}

// reads returns the flags that must be right before an instruction. A store needs them all, since
// it may change the code after it.
func reads(in *isa.Instruction) globalSet {
	if in.Jumps() && in.Kind != isa.Branch || in.Kind == isa.Store || in.Kind == isa.StoreList {
		return allFlags
	}
	read := conditionReads[in.Condition/2]
	if in.Operand.Shift == isa.RRX || in.Operation.TakesCarry() {
		read |= setCarry
	}
	return read
}

// overwrites returns the flags that an instruction is sure to set.
func overwrites(in *isa.Instruction) globalSet {
	switch {
	case !in.SetsFlags || in.Condition != isa.Always:
		return 0
	case in.Operation.Arithmetic():
		return allFlags
	case in.Operand.Amount.Number != 0:
		return setResult | setCarry
	}
	return setResult
}
