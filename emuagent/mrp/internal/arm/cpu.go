// Package arm interprets ARMv5TE user-mode code, in ARM and Thumb state, over one flat byte slice.
//
// Every instruction is fetched from memory as it runs, so a guest or its host may overwrite code
// freely. Where the architecture calls an instruction unpredictable, it is either undefined or
// has one fixed effect; no guest can make the interpreter panic.
package arm

import (
	"errors"
	"fmt"
)

// The registers that have a fixed role.
const (
	SP = 13
	LR = 14
	PC = 15
)

// The faults that end a run. Run wraps them with the address.
var (
	ErrUndefined = errors.New("undefined instruction")
	ErrFetch     = errors.New("jump outside memory")
	ErrStore     = errors.New("store outside memory")
)

// State is all that the processor remembers between instructions.
type State struct {
	// R[PC] is the address of the next instruction, with bit 0 clear.
	R             [16]uint32
	N, Z, C, V, Q bool
	Thumb         bool
}

// CPU is a processor and the memory that it sees. Its exported fields may change between runs.
type CPU struct {
	State
	// Memory starts at address zero. A load past its end gives zero, and a store there is a fault.
	Memory []byte
	// WritableFrom is the lowest address that keeps what is stored; stores below it are dropped.
	WritableFrom uint32
	// CodeFrom is the lowest address that is executed; a jump below it ends the run.
	CodeFrom uint32
	// Watched may have a byte for each of Memory. A store ORs that of its address into Touched.
	Watched []byte
	Touched byte

	// The rest means something only during Run.
	flags             // stands in for N, Z, C and V
	next       uint32 // where the ARM instruction in progress leads
	badAddress uint32 // the target of the store that failed
}

// Run executes at most budget instructions and returns how many. It stops early, with a nil error,
// as soon as R[PC] is below CodeFrom. How a run is cut into budgets never changes its result.
//
// After an error R[PC] is the address of the instruction at fault, which is not counted.
func (c *CPU) Run(budget int) (executed int, err error) {
	c.flags = packFlags(c.N, c.Z, c.C, c.V)
	c.R[PC] = align(c.R[PC], c.Thumb)
	left := budget
	for left > 0 && c.R[PC] >= c.CodeFrom && err == nil {
		if c.Thumb {
			left, err = c.runThumb(left)
		} else {
			left, err = c.runARM(left)
		}
	}
	c.N, c.Z, c.C, c.V = c.negative(), c.zero(), c.carried(), c.overflowed()
	if err != nil {
		err = c.explain(err)
	}
	return budget - left, err
}

// Jump continues at an address: in Thumb state if its bit 0 is set, and otherwise in ARM state.
func (c *CPU) Jump(address uint32) {
	c.R[PC] = c.interwork(address)
}

// interwork enters the state that bit 0 of a jump's target names, and returns the address to fetch.
func (c *CPU) interwork(target uint32) uint32 {
	c.Thumb = target&1 != 0
	return align(target, c.Thumb)
}

func align(address uint32, thumb bool) uint32 {
	if thumb {
		return address &^ 1
	}
	return address &^ 3
}

// stop leaves an interpreter loop, which keeps the program counter to itself until then.
func (c *CPU) stop(pc uint32, left int, fault error) (int, error) {
	c.R[PC] = pc
	return left, fault
}

// explain adds the addresses to a fault.
func (c *CPU) explain(fault error) error {
	pc := c.R[PC]
	switch {
	case errors.Is(fault, ErrFetch):
		return fmt.Errorf("%w, to %#x (the last call returns to %#x)", fault, pc, c.R[LR])
	case errors.Is(fault, ErrStore):
		return fmt.Errorf("%w, to %#x, by the instruction at %#x", fault, c.badAddress, pc)
	case c.Thumb:
		return fmt.Errorf("%w 0x%04x (Thumb) at %#x", fault, c.load16(pc), pc)
	default:
		return fmt.Errorf("%w 0x%08x (ARM) at %#x", fault, c.load32(pc), pc)
	}
}
