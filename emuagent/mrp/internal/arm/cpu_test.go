package arm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// The layout of the memory in these tests.
const (
	writableAt = 0x100
	trapAt     = 0x200
	codeAt     = 0x400
	dataAt     = 0x800 // holds the bytes 0x80, 0x81 ... 0x8F
	memoryEnd  = 0x1000
)

type (
	thumbCode []uint16
	armCode   []uint32
	registers map[int]uint32
)

// newCPU returns a processor about to run thumbCode or armCode.
func newCPU(tb testing.TB, code any, set registers) *CPU {
	tb.Helper()
	c := &CPU{Memory: make([]byte, memoryEnd), WritableFrom: writableAt, CodeFrom: codeAt}
	if _, err := binary.Encode(c.Memory[codeAt:], binary.LittleEndian, code); err != nil {
		tb.Fatal(err)
	}
	for i := range 16 {
		c.Memory[dataAt+i] = byte(0x80 + i)
	}
	_, c.Thumb = code.(thumbCode)
	c.R[PC] = codeAt
	set.apply(&c.State)
	return c
}

func (r registers) apply(s *State) {
	for i, value := range r {
		s.R[i] = value
	}
}

// letters returns the flags that are set, and T for Thumb state.
func letters(s State) (set string) {
	for i, on := range []bool{s.N, s.Z, s.C, s.V, s.Q, s.Thumb} {
		if on {
			set += "NZCVQT"[i : i+1]
		}
	}
	return set
}

func describe(s State) string {
	return fmt.Sprintf("%x %s", s.R, letters(s))
}

func TestFaults(t *testing.T) {
	tests := []struct {
		code     any
		before   registers
		executed int
		fault    error
		message  string
	}{
		{thumbCode{0x46C0, 0xDE01}, nil, 1, ErrUndefined, "undefined instruction 0xde01 (Thumb) at 0x402"},
		{thumbCode{0xBE00}, nil, 0, ErrUndefined, "undefined instruction 0xbe00 (Thumb) at 0x400"},
		{thumbCode{0xB100}, nil, 0, ErrUndefined, "undefined instruction 0xb100 (Thumb) at 0x400"},
		{thumbCode{0xE801}, nil, 0, ErrUndefined, "undefined instruction 0xe801 (Thumb) at 0x400"},
		{armCode{0xE7F000F0}, nil, 0, ErrUndefined, "undefined instruction 0xe7f000f0 (ARM) at 0x400"},
		{armCode{0xE1B0F00E}, nil, 0, ErrUndefined, "undefined instruction 0xe1b0f00e (ARM) at 0x400"},
		{armCode{0xE8D00001}, nil, 0, ErrUndefined, "undefined instruction 0xe8d00001 (ARM) at 0x400"},
		{armCode{0xE1200070}, nil, 0, ErrUndefined, "undefined instruction 0xe1200070 (ARM) at 0x400"},
		{armCode{0xF1010200}, nil, 0, ErrUndefined, "undefined instruction 0xf1010200 (ARM) at 0x400"},
		{
			thumbCode{0x4780}, registers{0: memoryEnd + 1}, 1,
			ErrFetch, "jump outside memory, to 0x1000 (the last call returns to 0x403)",
		},
		{
			armCode{0xE12FFF30}, registers{0: 0xFFFFFFFC}, 1,
			ErrFetch, "jump outside memory, to 0xfffffffc (the last call returns to 0x404)",
		},
	}
	for _, test := range tests {
		executed, err := newCPU(t, test.code, test.before).Run(10)
		if executed != test.executed || !errors.Is(err, test.fault) || err.Error() != test.message {
			t.Errorf("%x ran %d and gave %v; want %d and %s", test.code, executed, err, test.executed, test.message)
		}
	}
}

func TestEveryStorePastMemoryFaultsAndChangesNoRegister(t *testing.T) {
	for name, code := range map[string]any{
		"str r0, [r1, r2]":  thumbCode{0x5088},
		"strh r0, [r1, r2]": thumbCode{0x5288},
		"strb r0, [r1, r2]": thumbCode{0x5488},
		"str r0, [r1]":      thumbCode{0x6008},
		"strh r0, [r1]":     thumbCode{0x8008},
		"strb r0, [r1]":     thumbCode{0x7008},
		"str r0, [sp]":      thumbCode{0x9000},
		"push {r0}":         thumbCode{0xB401},
		"stm r1!, {r0}":     thumbCode{0xC101},
		"str r0, [r1], #4":  armCode{0xE4810004},
		"strb r0, [r1], #4": armCode{0xE4C10004},
		"strh r0, [r1], #4": armCode{0xE0C100B4},
		"strd r2, [r1], #4": armCode{0xE0C120F4},
		"stm r1!, {r0, r2}": armCode{0xE8A10005},
		"swp r0, r2, [r1]":  armCode{0xE1010092},
		"swpb r0, r2, [r1]": armCode{0xE1410092},
	} {
		c := newCPU(t, code, registers{0: 7, 1: memoryEnd, SP: memoryEnd + 4})
		want := "store outside memory, to 0x1000, by the instruction at 0x400"
		if name == "str r0, [sp]" {
			c.R[SP] = memoryEnd
		}
		before := c.State
		if executed, err := c.Run(1); executed != 0 || !errors.Is(err, ErrStore) || err.Error() != want {
			t.Errorf("%s ran %d and gave %v", name, executed, err)
		}
		if c.State != before {
			t.Errorf("%s left %s", name, describe(c.State))
		}
	}
}

func TestRunStopsAtATrap(t *testing.T) {
	for name, code := range map[string]any{
		"Thumb blx r0":     thumbCode{0x4780},
		"Thumb mov pc, r0": thumbCode{0x4687},
		"Thumb b":          thumbCode{0xE6FE},
		"ARM bx r0":        armCode{0xE12FFF10},
		"ARM mov pc, r0":   armCode{0xE1A0F000},
	} {
		c := newCPU(t, code, registers{0: trapAt})
		for _, want := range []int{1, 0} {
			if executed, err := c.Run(10); executed != want || err != nil || c.R[PC] != trapAt {
				t.Errorf("%s ran %d to %#x, error %v; want %d to the trap", name, executed, c.R[PC], err, want)
			}
		}
	}
}

func TestRunWithoutBudgetDoesNothing(t *testing.T) {
	for _, budget := range []int{0, -1} {
		c := newCPU(t, thumbCode{0x2001}, nil)
		c.N, c.Z = true, true // no arithmetic sets both, but MSR can
		before := c.State
		if executed, err := c.Run(budget); executed != 0 || err != nil || c.State != before {
			t.Errorf("Run(%d) = %d, %v, leaving %s", budget, executed, err, describe(c.State))
		}
	}
}

func TestJump(t *testing.T) {
	var c CPU
	for target, want := range map[uint32]State{
		0x401: {R: [16]uint32{PC: 0x400}, Thumb: true},
		0x403: {R: [16]uint32{PC: 0x402}, Thumb: true},
		0x404: {R: [16]uint32{PC: 0x404}},
		0x406: {R: [16]uint32{PC: 0x404}},
	} {
		c.Jump(target)
		if c.State != want {
			t.Errorf("Jump(%#x) left %s", target, describe(c.State))
		}
	}
}

// checkSlicing runs a memory image as code, once whole and once in slices that pass on only the
// State, and wants the same end. It steps over faults, so that random code gets somewhere.
func checkSlicing(t *testing.T, image []byte, seed uint64, slice int) (executed int) {
	t.Helper()
	const budget = 2000
	run := func(slice int) (end State, memory []byte, total int, faults []string) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := &CPU{Memory: bytes.Clone(image), WritableFrom: 8, CodeFrom: 4}
		for restarts := 0; total < budget && restarts < 200; restarts++ {
			for i := range c.R {
				c.R[i] = random.Uint32N(uint32(len(image)) + 8)
			}
			c.Jump(c.R[PC])
			var err error
			for ran := 1; ran > 0 && err == nil; total += ran {
				c = &CPU{State: c.State, Memory: c.Memory, WritableFrom: c.WritableFrom, CodeFrom: c.CodeFrom}
				ran, err = c.Run(min(slice, budget-total))
			}
			faults = append(faults, fmt.Sprint(describe(c.State), err))
		}
		return c.State, c.Memory, total, faults
	}
	wantState, wantMemory, wantTotal, wantFaults := run(budget)
	state, memory, total, faults := run(slice)
	if state != wantState || total != wantTotal || !bytes.Equal(memory, wantMemory) || !slices.Equal(faults, wantFaults) {
		t.Fatalf("seed %d: slices of %d ran %d to %s, the whole ran %d to %s",
			seed, slice, total, describe(state), wantTotal, describe(wantState))
	}
	return total
}

func TestBudgetsDoNotChangeTheResult(t *testing.T) {
	source := rand.NewChaCha8([32]byte{2})
	executed := 0
	for seed := range 100 {
		image := make([]byte, 4096+seed%4)
		_, _ = source.Read(image)
		executed += checkSlicing(t, image, uint64(seed), 1+seed%3)
	}
	if executed < 100_000 {
		t.Errorf("only %d instructions ran", executed)
	}
}

func FuzzRun(f *testing.F) {
	f.Add([]byte{}, uint64(0), uint8(0))
	f.Add(newCPU(f, thumbSprite, nil).Memory[codeAt:codeAt+63], uint64(1), uint8(1))
	f.Add(newCPU(f, armChecksum, nil).Memory[codeAt:codeAt+63], uint64(2), uint8(6))
	f.Fuzz(func(t *testing.T, image []byte, seed uint64, slice uint8) {
		checkSlicing(t, image, seed, 1+int(slice))
	})
}
