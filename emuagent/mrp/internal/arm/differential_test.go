package arm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A class is a set of instructions whose effect the architecture defines. In its pattern x is any
// bit, and a run of other letters is one field:
//
//	o        bits that choose the operation; each value is tested as a class of its own
//	c        a condition
//	a b d n  registers that are not PC and that differ from one another
//	l        a list of registers that is not empty and leaves out those
type class struct{ name, pattern string }

var thumbClasses = []class{
	{"shift left", "00000 xxxxx xxx xxx"},
	{"shift right", "00001 xxxxx xxx xxx"},
	{"shift right signed", "00010 oxoxo xxx xxx"},
	{"add and subtract", "00011 oo xxx xxx xxx"},
	{"immediate", "001 oo xxx xxxxxxxx"},
	{"AND to MVN", "010000 oooo xxx xxx"},
	{"ADD and MOV high", "010001 o0 x xxxx xxx"},
	{"CMP high", "010001 01 x xxxx xxx"},
	{"BX", "010001 11 0 xxxx 000"},
	{"BLX", "010001 11 1 aaaa 000"},
	{"literal", "01001 xxx xxxxxxxx"},
	{"register offset", "0101 ooo xxx xxx xxx"},
	{"immediate offset", "011 oo xxxxx xxx xxx"},
	{"halfword", "1000 o xxxxx xxx xxx"},
	{"stack", "1001 o xxx xxxxxxxx"},
	{"address", "1010 o xxx xxxxxxxx"},
	{"adjust SP", "1011 0000 o xxxxxxx"},
	{"PUSH and POP", "1011 o10 o llllllll"},
	{"STM and LDM", "1100 o xxx llllllll"},
	{"conditional branch", "1101 0ooo xxxxxxxx"},
	{"conditional branch, unsigned and signed", "1101 10oo xxxxxxxx"},
	{"conditional branch, GT and LE", "1101 110o xxxxxxxx"},
	{"branch", "11100 xxxxxxxxxxx"},
	{"BL", "11111 xxxxxxxxxxx 11110 xxxxxxxxxxx"},
	{"BLX immediate", "11101 xxxxxxxxxx0 11110 xxxxxxxxxxx"},
	{"BL suffix alone", "11111 xxxxxxxxxxx"},
	{"BLX suffix alone", "11101 xxxxxxxxxx0"},
	{"undefined condition", "1101 1110 xxxxxxxx"},
	{"undefined, of ARMv6", "1011 x010 oxoxoxxx"},
}

var armClasses = []class{
	{"AND to RSC, immediate", "cccc 001 0ooo o xxxx dddd xxxx xxxxxxxx"},
	{"AND to RSC, shifted", "cccc 000 0ooo o xxxx dddd xxxxx xx0 xxxx"},
	{"AND to RSC, shifted by register", "cccc 000 0xxx x nnnn dddd aaaa 0xx1 bbbb"},
	{"comparison, immediate", "cccc 001 10oo 1 xxxx 0000 xxxx xxxxxxxx"},
	{"comparison, shifted", "cccc 000 10oo 1 xxxx 0000 xxxxx xx0 xxxx"},
	{"comparison, shifted by register", "cccc 000 10oo 1 nnnn 0000 aaaa 0xx1 bbbb"},
	{"ORR and BIC, immediate", "cccc 001 11o0 o xxxx dddd xxxx xxxxxxxx"},
	{"ORR and BIC, shifted", "cccc 000 11o0 o xxxx dddd xxxxx xx0 xxxx"},
	{"MOV and MVN, immediate", "cccc 001 11o1 o 0000 dddd xxxx xxxxxxxx"},
	{"MOV and MVN, shifted", "cccc 000 11o1 o 0000 dddd xxxxx xx0 xxxx"},
	{"MOV and MVN, shifted by zero", "cccc 000 11x1 1 0000 dddd 00000 oo0 xxxx"},
	{"MOV and MVN, shifted by register", "cccc 000 11x1 o 0000 dddd aaaa 0oo1 bbbb"},
	{"arithmetic into PC", "cccc 000 0xxx 0 xxxx 1111 xxxxx xx0 xxxx"},
	{"MUL", "cccc 0000 000o dddd 0000 aaaa 1001 bbbb"},
	{"MLA", "cccc 0000 001o dddd nnnn aaaa 1001 bbbb"},
	{"long multiply", "cccc 0000 1ooo dddd nnnn aaaa 1001 bbbb"},
	{"SMLAxy and SMLALxy", "cccc 0001 0o00 dddd nnnn aaaa 1oo0 bbbb"},
	{"SMLAWy", "cccc 0001 0010 dddd nnnn aaaa 1x00 bbbb"},
	{"SMULWy", "cccc 0001 0010 dddd 0000 aaaa 1x10 bbbb"},
	{"SMULxy", "cccc 0001 0110 dddd 0000 aaaa 1oo0 bbbb"},
	{"saturating", "cccc 0001 0oo0 nnnn dddd 0000 0101 aaaa"},
	{"CLZ", "cccc 0001 0110 1111 dddd 1111 0001 aaaa"},
	{"MRS", "cccc 0001 0000 1111 dddd 0000 0000 0000"},
	{"MSR register", "cccc 0001 0010 xx0x 1111 0000 0000 aaaa"},
	{"MSR immediate", "cccc 0011 0010 100x 1111 0xxx xxxxxxxx"},
	{"SWP", "cccc 0001 0o00 nnnn dddd 0000 1001 aaaa"},
	{"word and byte, immediate", "cccc 010 oxoxo nnnn dddd xxxxxxxxxx00"},
	{"byte, immediate", "cccc 010 xx1xx nnnn dddd xxxxxxxxxxxx"},
	{"word and byte, register", "cccc 011 xxxxx nnnn dddd 000xx 000 aaaa"},
	{"byte, any shift", "cccc 011 xx1xx nnnn dddd xxxxx xx0 aaaa"},
	{"load over the base", "cccc 010 1xx01 0101 0101 xxxxxxxxxx00"},
	{"literal", "cccc 010 1xx01 1111 dddd 00xxxxxxxx00"},
	{"LDR and STR of PC", "cccc 010 xx00x nnnn 1111 xxxxxxxxxx00"},
	{"halfword, immediate", "cccc 000 1x1xo nnnn dddd xxxx 1011 xxx0"},
	{"halfword, post-indexed", "cccc 000 0x10x nnnn dddd xxxx 1011 xxxx"},
	{"halfword, register", "cccc 000 1x0xo nnnn dddd 0000 1011 aaaa"},
	{"signed, immediate", "cccc 000 xx101 nnnn dddd xxxx 11o1 xxxx"},
	{"signed, register", "cccc 000 1x0x1 nnnn dddd 0000 11x1 aaaa"},
	{"LDRD and STRD, immediate", "cccc 000 1x1x0 10xx 0xx0 xxxx 11o1 xx00"},
	{"LDRD and STRD, register", "cccc 000 xx000 0xxx 10x0 0000 11x1 110x"},
	{"LDM and STM", "cccc 100 oo0oo nnnn llllllllllllllll"},
	{"LDM and STM with the base listed", "cccc 100 xx00x 0010 oxoxoxxxxxxxx1xx"},
	{"B and BL", "cccc 101o xxxxxxxxxxxxxxxxxxxxxxxx"},
	{"BX", "cccc 0001 0010 1111 1111 1111 0001 xxxx"},
	{"BLX", "cccc 0001 0010 1111 1111 1111 0011 aaaa"},
	{"BLX immediate", "1111 101x xxxxxxxxxxxxxxxxxxxxxxxx"},
	{"PLD", "1111 0101 x101 xxxx 1111 xxxxxxxxxxxx"},
	{"undefined, of ARMv6 media", "cccc 011 xxxxx xxxx xxxx xxxx xxx1 xxxx"},
	{"undefined, MOVW and MOVT", "cccc 0011 0x00 xxxx xxxx xxxxxxxxxxxx"},
	{"undefined, exclusive", "cccc 0001 1xxx xxxx xxxx xxxx 1001 xxxx"},
	{"undefined, odd pair", "cccc 000 1x100 nnnn xxx1 xxxx 11x1 xxxx"},
	{"undefined, coprocessor", "cccc 1110 xxxx xxxx xxxx 01xx xxxx xxxx"},
}

// variants returns the classes that each value of the o bits gives.
func variants(classes ...class) (all []class) {
	for _, c := range classes {
		if before, after, found := strings.Cut(c.pattern, "o"); found {
			all = append(all, variants(class{c.name, before + "0" + after}, class{c.name, before + "1" + after})...)
		} else {
			all = append(all, c)
		}
	}
	return all
}

func (c class) instruction(random *rand.Rand) (op uint32) {
	registers := random.Perm(15)
	var named uint32
	for rest := strings.ReplaceAll(c.pattern, " ", ""); rest != ""; {
		symbol := rest[0]
		width := len(rest) - len(strings.TrimLeft(rest, rest[:1]))
		rest = rest[width:]
		ones := uint32(1)<<width - 1
		var field uint32
		switch symbol {
		case '0':
		case '1':
			field = ones
		case 'x':
			field = random.Uint32() & ones
		case 'c':
			field = min(random.Uint32N(30), always)
		case 'l':
			for field == 0 {
				field = random.Uint32() & ones &^ named
			}
		default:
			field, registers = uint32(registers[0]), registers[1:]
			named |= 1 << field
		}
		op = op<<width | field
	}
	return op
}

// randomRegisters favours addresses, small offsets and the values at which arithmetic goes wrong.
func randomRegisters(random *rand.Rand, thumb bool) oracleRegisters {
	edges := []uint32{0, 1, 31, 32, 33, 255, 256, 0x7FFF, 0x8000, 0x80008000, 1<<31 - 1, 1 << 31, 1<<32 - 1}
	o := oracleRegisters{CPSR: random.Uint32()&0xF8000000 | userMode | cpsrThumb*bit(thumb)}
	// One step in four has no addresses, whose top halves are all zero.
	first := 6 * int(bit(random.IntN(4) == 0))
	for i := range o.R {
		switch first + random.IntN(9-first) {
		case 0, 1, 2, 3:
			o.R[i] = 0x2000 + 4*random.Uint32N(0x400)
		case 4, 5:
			o.R[i] = random.Uint32N(16) * random.Uint32N(5)
		case 6:
			o.R[i] = edges[random.IntN(len(edges))]
		default:
			o.R[i] = random.Uint32()
		}
	}
	o.R[LR] &^= 1 // as a call's prefix leaves it; Unicorn's BL suffix goes wrong otherwise
	o.R[PC] = 0x800 + 2*random.Uint32N(2)*bit(thumb)
	return o
}

func TestAgreesWithUnicorn(t *testing.T) {
	const stepsPerClass = 300
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	image := make([]byte, oracleMemorySize)
	_, _ = source.Read(image)

	thumb := variants(thumbClasses...)
	classes := slices.Concat(thumb, variants(armClasses...))
	var steps []oracleStep
	for i, c := range classes {
		for range stepsPerClass {
			steps = append(steps, oracleStep{randomRegisters(random, i < len(thumb)), c.instruction(random)})
		}
	}
	outcomes := askOracle(t, image, steps)

	total := 0
	for i, c := range classes {
		exercised := 0
		for j := i * stepsPerClass; j < (i+1)*stepsPerClass; j++ {
			step, outcome := steps[j], outcomes[j]
			if err := compare(image, step, outcome); err != nil {
				t.Errorf("%s, %#x, from %+x: %v", c.name, step.Instruction, step.Before, err)
				break
			}
			if c.exercisedBy(step, outcome) {
				exercised++
			}
		}
		if exercised < stepsPerClass/25 {
			t.Errorf("%s (%s): only %d steps showed its effect", c.name, c.pattern, exercised)
		}
		total += exercised
	}
	t.Logf("%d classes; %d of %d steps showed an effect to compare", len(classes), total, len(steps))
}

// exercisedBy reports whether the oracle did what the class is there to show, as against failing
// its condition or straying from memory.
func (c class) exercisedBy(step oracleStep, outcome oracleOutcome) bool {
	if strings.HasPrefix(c.name, "undefined") {
		return outcome.Status == oracleUndefined
	}
	before, after := step.Before.state(), outcome.After.state()
	before.R[PC] += 4 - 2*bit(before.Thumb)
	changed := before != after || outcome.Changes[0].Address != 0
	return outcome.Status == oracleExecuted && (changed || c.name == "PLD")
}

func compare(image []byte, step oracleStep, outcome oracleOutcome) error {
	if outcome.Status == oracleIncomparable {
		return nil
	}
	cpu := CPU{State: step.Before.state(), Memory: bytes.Clone(image), WritableFrom: oracleCodeSize}
	binary.LittleEndian.PutUint32(cpu.Memory[cpu.R[PC]:], step.Instruction)
	wantMemory := bytes.Clone(cpu.Memory)
	budget := 1
	if cpu.Thumb && step.Instruction > 0xFFFF {
		budget = 2 // Unicorn takes both halves of a call as one instruction
	}
	_, err := cpu.Run(budget)

	wantErr := map[uint32]error{oracleUndefined: ErrUndefined, oracleStrayStore: ErrStore}[outcome.Status]
	if !errors.Is(err, wantErr) {
		return fmt.Errorf("got the error %q, want %q", fmt.Sprint(err), fmt.Sprint(wantErr))
	}
	if outcome.Status != oracleExecuted {
		return nil
	}
	if want := outcome.After.state(); cpu.State != want {
		return fmt.Errorf("\n got %s\nwant %s", describe(cpu.State), describe(want))
	}
	for _, change := range outcome.Changes {
		if change.Address != 0 {
			binary.LittleEndian.PutUint32(wantMemory[change.Address:], change.Value)
		}
	}
	if !bytes.Equal(cpu.Memory, wantMemory) {
		return fmt.Errorf("memory lacks the changes %x, or has others", outcome.Changes)
	}
	return nil
}
