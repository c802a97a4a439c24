package arm

import (
	"encoding/binary"
	"strings"
	"testing"
)

// An example is one instruction and all that it changes. Flags are given as by letters.
type example struct {
	assembly    string
	code        any
	before      registers
	flagsBefore string
	after       registers // without PC, the next instruction
	flagsAfter  string
	stored      map[uint32]uint32 // words by address
}

const top = 1 << 31

var examples = []example{
	// Flags and shifts.
	{"adds r0, r1, r2", thumbCode{0x1888}, registers{1: top - 1, 2: 1}, "", registers{0: top}, "NVT", nil},
	{"subs r0, #1", thumbCode{0x3801}, registers{0: 1}, "", registers{0: 0}, "ZCT", nil},
	{"adcs r0, r1", thumbCode{0x4148}, registers{0: 5, 1: 1<<32 - 1}, "C", nil, "CT", nil},
	{"sbcs r0, r1", thumbCode{0x4188}, nil, "", registers{0: 1<<32 - 1}, "NT", nil},
	{"rsbs r0, r1, #0", thumbCode{0x4248}, registers{1: top}, "", registers{0: top}, "NVT", nil},
	{"muls r0, r1, r0", thumbCode{0x4348}, registers{0: 1 << 16, 1: 1 << 16}, "CV", registers{0: 0}, "ZCVT", nil},
	{"movs r0, r1", thumbCode{0x0008}, registers{1: 2}, "C", registers{0: 2}, "CT", nil},
	{"lsrs r0, r1, #32", thumbCode{0x0808}, registers{1: top}, "", nil, "ZCT", nil},
	{"lsls r0, r1", thumbCode{0x4088}, registers{0: 1, 1: 32}, "", registers{0: 0}, "ZCT", nil},
	{"lsls r0, r1", thumbCode{0x4088}, registers{0: 1, 1: 33}, "C", registers{0: 0}, "ZT", nil},
	{"asrs r0, r1", thumbCode{0x4108}, registers{0: top, 1: 200}, "", registers{0: 1<<32 - 1}, "NCT", nil},
	{"rors r0, r1", thumbCode{0x41C8}, registers{0: top, 1: 256}, "", nil, "NT", nil},
	{"rrxs r0, r1", armCode{0xE1B00061}, registers{1: 2}, "C", registers{0: top | 1}, "N", nil},
	{"movs r0, #0x80000000", armCode{0xE3B00102}, nil, "", registers{0: top}, "NC", nil},
	{"addeq r0, r0, #1", armCode{0x02800001}, nil, "", nil, "", nil},
	{"addle r0, r0, #1", armCode{0xD2800001}, nil, "V", registers{0: 1}, "V", nil},

	// The additions of ARMv5TE, and the status register.
	{"clz r0, r1", armCode{0xE16F0F11}, nil, "", registers{0: 32}, "", nil},
	{"smulls r0, r1, r2, r3", armCode{0xE0D10392}, registers{2: top, 3: 2}, "", registers{1: 1<<32 - 1}, "N", nil},
	{"smultb r0, r1, r2", armCode{0xE16002A1}, registers{1: 0xFFFE0000, 2: 3}, "", registers{0: 1<<32 - 6}, "", nil},
	{"smlabb r0, r1, r1, r2", armCode{0xE1002181}, registers{1: 1, 2: top - 1}, "", registers{0: top}, "Q", nil},
	{"qadd r0, r1, r1", armCode{0xE1010051}, registers{1: top - 1}, "", registers{0: top - 1}, "Q", nil},
	{"qdsub r0, r1, r2", armCode{0xE1620051}, registers{2: 1 << 30}, "", registers{0: top + 1}, "Q", nil},
	{"mrs r0, apsr", armCode{0xE10F0000}, nil, "ZVQ", registers{0: 0x58000010}, "ZVQ", nil},
	{"msr cpsr_fc, r0", armCode{0xE129F000}, registers{0: 0xC00000FF}, "CQ", nil, "NZ", nil},

	// What does nothing here.
	{"svc #171", thumbCode{0xDFAB}, nil, "", nil, "T", nil},
	{"svc #0x123456", armCode{0xEF123456}, nil, "", nil, "", nil},
	{"pld [r0]", armCode{0xF5D0F000}, nil, "", nil, "", nil},
	{"mcr p15, #0, r0, c7, c5, #0", armCode{0xEE070F15}, nil, "", nil, "", nil},
	{"mrc p15, #0, r0, c1, c0, #0", armCode{0xEE110F10}, registers{0: 9}, "", nil, "", nil},

	// Unaligned addresses.
	{"ldr r0, [r1]", thumbCode{0x6808}, registers{1: dataAt + 1}, "", registers{0: 0x80838281}, "T", nil},
	{"ldr r0, [r1]", armCode{0xE5910000}, registers{1: dataAt + 3}, "", registers{0: 0x82818083}, "", nil},
	{"ldrh r0, [r1]", thumbCode{0x8808}, registers{1: dataAt + 3}, "", registers{0: 0x8382}, "T", nil},
	{"ldrsh r0, [r1]", armCode{0xE1D100F0}, registers{1: dataAt + 1}, "", registers{0: 0xFFFF8180}, "", nil},
	{"ldm r1!, {r0}", thumbCode{0xC901}, registers{1: dataAt + 2}, "", registers{0: 0x83828180, 1: dataAt + 6}, "T", nil},
	{"str r0, [r1]", thumbCode{0x6008}, registers{0: 7, 1: dataAt + 3}, "", nil, "T", map[uint32]uint32{dataAt: 7}},
	{"strh r0, [r1]", armCode{0xE1C100B0}, registers{0: 7, 1: dataAt + 3}, "", nil, "", map[uint32]uint32{dataAt: 0x78180}},
	{
		"swp r0, r0, [r1]", armCode{0xE1010090}, registers{0: 7, 1: dataAt + 2}, "",
		registers{0: 0x81808382}, "", map[uint32]uint32{dataAt: 7},
	},

	// The ends of memory.
	{"ldr r0, [r1]", thumbCode{0x6808}, registers{0: 7, 1: memoryEnd}, "", registers{0: 0}, "T", nil},
	{"ldrh r0, [r1]", thumbCode{0x8808}, registers{0: 7, 1: 1<<32 - 2}, "", registers{0: 0}, "T", nil},
	{"ldrb r0, [r1]", thumbCode{0x7808}, registers{0: 7, 1: memoryEnd}, "", registers{0: 0}, "T", nil},
	{"strb r0, [r1]", thumbCode{0x7008}, registers{0: 7, 1: writableAt - 1}, "", nil, "T", nil},
	{"strh r0, [r1]", thumbCode{0x8008}, registers{0: 7, 1: writableAt - 2}, "", nil, "T", nil},
	{"str r0, [r1]", thumbCode{0x6008}, registers{0: 7, 1: memoryEnd - 4}, "", nil, "T", map[uint32]uint32{memoryEnd - 4: 7}},
	{
		"push {r0, lr}", thumbCode{0xB501}, registers{0: 7, LR: 8, SP: writableAt + 4}, "",
		registers{SP: writableAt - 4}, "T", map[uint32]uint32{writableAt: 8},
	},

	// Several registers at once.
	{"ldm r0, {r0, r1}", thumbCode{0xC803}, registers{0: dataAt}, "", registers{0: 0x83828180, 1: 0x87868584}, "T", nil},
	{
		"ldrd r2, r3, [r0, #4]!", armCode{0xE1E020D4}, registers{0: dataAt}, "",
		registers{0: dataAt + 4, 2: 0x87868584, 3: 0x8B8A8988}, "", nil,
	},
	{
		"stmda r0!, {r0, r1}", armCode{0xE8200003}, registers{0: dataAt + 4, 1: 7}, "",
		registers{0: dataAt - 4}, "", map[uint32]uint32{dataAt: dataAt + 4, dataAt + 4: 7},
	},

	// Jumps, and which of them change state.
	{"bx pc", thumbCode{0x4778}, nil, "", registers{PC: codeAt + 4}, "", nil},
	{"blx lr", thumbCode{0x47F0}, registers{LR: 0x500}, "", registers{LR: codeAt + 3, PC: 0x500}, "", nil},
	{"mov pc, r0", thumbCode{0x4687}, registers{0: 0x500}, "", registers{PC: 0x500}, "T", nil},
	{"pop {pc}", thumbCode{0xBD00}, registers{SP: dataAt}, "", registers{SP: dataAt + 4, PC: 0x83828180}, "", nil},
	{"bl #-8", thumbCode{0xF7FF, 0xFFFC}, nil, "", registers{LR: codeAt + 5, PC: codeAt - 4}, "T", nil},
	{"blx #8", thumbCode{0xF000, 0xE804}, nil, "", registers{LR: codeAt + 5, PC: codeAt + 12}, "", nil},
	{"blx #2", armCode{0xFB000000}, nil, "", registers{LR: codeAt + 4, PC: codeAt + 10}, "T", nil},
	{"mov pc, r0", armCode{0xE1A0F000}, registers{0: 0x501}, "", registers{PC: 0x500}, "", nil},
	{"ldr pc, [r0]", armCode{0xE590F000}, registers{0: dataAt + 1}, "", registers{PC: 0x80838280}, "T", nil},
}

func (e example) check(t *testing.T) {
	c, want := newCPU(t, e.code, e.before), newCPU(t, e.code, e.before)
	for i, flag := range []*bool{&c.N, &c.Z, &c.C, &c.V, &c.Q} {
		*flag = strings.Contains(e.flagsBefore, "NZCVQ"[i:i+1])
	}
	want.R[PC] += uint32(binary.Size(e.code))
	e.after.apply(&want.State)
	for address, value := range e.stored {
		binary.LittleEndian.PutUint32(want.Memory[address:], value)
	}

	budget := 1
	if code, ok := e.code.(thumbCode); ok {
		budget = len(code)
	}
	if executed, err := c.Run(budget); executed != budget || err != nil {
		t.Fatalf("ran %d of %d: %v", executed, budget, err)
	}
	if c.R != want.R || letters(c.State) != e.flagsAfter {
		t.Errorf("\n got %s\nwant %x %s", describe(c.State), want.R, e.flagsAfter)
	}
	for address, got := range c.Memory {
		if got != want.Memory[address] {
			t.Errorf("the byte at %#x is %#x, want %#x", address, got, want.Memory[address])
		}
	}
}

func TestInstructions(t *testing.T) {
	for _, e := range examples {
		t.Run(e.assembly, e.check)
	}
}

func TestConditions(t *testing.T) {
	for nzcv := range uint32(16) {
		n, z, c, v := nzcv&8 != 0, nzcv&4 != 0, nzcv&2 != 0, nzcv&1 != 0
		for condition, want := range []bool{
			z, !z, c, !c, n, !n, v, !v, c && !z, !c || z, n == v, n != v, !z && n == v, z || n != v,
		} {
			for _, branch := range []any{thumbCode{0xD002 | uint16(condition)<<8}, armCode{0x0A000000 | uint32(condition)<<28}} {
				cpu := newCPU(t, branch, nil)
				cpu.N, cpu.Z, cpu.C, cpu.V = n, z, c, v
				if _, err := cpu.Run(1); err != nil || (cpu.R[PC] == codeAt+8) != want {
					t.Errorf("%x with NZCV %04b went to %#x, error %v", branch, nzcv, cpu.R[PC], err)
				}
			}
		}
	}
}

func TestCodeThatOverwritesItself(t *testing.T) {
	const storeHalf, setOne, setTwo = 0x8011, 0x2001, 0x2002 // strh r1, [r2]; movs r0, #1; movs r0, #2
	c := newCPU(t, thumbCode{storeHalf, setOne}, registers{1: setTwo, 2: codeAt + 2})
	if _, err := c.Run(2); err != nil || c.R[0] != 2 {
		t.Errorf("r0 is %d, error %v; want 2 from the new instruction", c.R[0], err)
	}
}
