package codegen

import (
	"slices"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
)

// liveFlags returns the flags that matter at each entry of a region. A flag does not matter only
// if every way on sets it before it is read, before the region is left, and without going round a
// loop. That last rule, which follows from starting with all flags live, is what Reserve needs.
func liveFlags(r *Region) []flagSet {
	live := slices.Repeat([]flagSet{allFlags}, len(r.paths))
	liveAt := func(at isa.Location) flagSet {
		if number, inside := r.entry(at); inside {
			return live[number]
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
			}
			changed = changed || needed != live[number]
			live[number] = needed
		}
	}
	return live
}

// conditionReads holds the flags that each pair of conditions tests.
var conditionReads = [...]flagSet{setZ, setC, setN, setV, setC | setZ, setN | setV, setN | setZ | setV, 0}

// reads returns the flags that must be right before an instruction. One that can be declined
// needs them all, since it may be a store that changes the code after it.
func reads(in *isa.Instruction) flagSet {
	if in.Jumps() && in.Kind != isa.Branch || mayBeDeclined(in) {
		return allFlags
	}
	read := conditionReads[in.Condition/2]
	if in.Operand.Shift == isa.RRX || in.Operation >= isa.ADC && in.Operation <= isa.RSC {
		read |= setC
	}
	return read
}

func mayBeDeclined(in *isa.Instruction) bool {
	stores := in.Kind == isa.Store || in.Kind == isa.StoreList
	return stores || in.WritesBack && in.Rn == isa.SP || in.Kind == isa.Data && in.Rd == isa.SP
}

// overwrites returns the flags that an instruction is sure to set.
func overwrites(in *isa.Instruction) flagSet {
	switch {
	case !in.SetsFlags || in.Condition != isa.Always:
		return 0
	case in.Operation.Arithmetic():
		return allFlags
	case in.Operand.Amount.Number != 0:
		return setN | setZ | setC
	}
	return setN | setZ
}
