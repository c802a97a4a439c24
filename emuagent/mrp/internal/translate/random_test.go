package translate

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

var seeds = flag.Int("seeds", 16, "how many sets of random routines to try")

// author writes random routines.
type author struct{ *rand.Rand }

func (a author) oneIn(n int) bool { return a.IntN(n) == 0 }

// hop is the number of instructions that a branch skips, mostly forward, with so many on each side.
func (a author) hop(before, after int) uint32 {
	if a.oneIn(5) {
		return uint32(-1 - a.IntN(before+1))
	}
	return uint32(a.IntN(after + 1))
}

// wanted keeps down the share of instructions that would end a routine early.
func (a author) wanted(word uint32, at isa.Location) bool {
	in := isa.Decode(binary.LittleEndian.AppendUint32(nil, word), at)
	switch {
	case in.Kind == isa.Branch:
		return false
	case in.Jumps():
		return a.oneIn(30)
	case in.Kind == isa.Store || in.Kind == isa.StoreList || in.Rd == isa.SP:
		return a.oneIn(3)
	}
	return true
}

// armForms are bits to keep, and bits to set, which make the rare encodings common.
var armForms = [][2]uint32{
	{0x0FFFFFFF, 0}, {0x0FFFFFFF, 0}, {0x03FFFFFF, 0}, {0x03F33F63, 0x00100000}, {0x01FFF06F, 0},
	{0x00FFFF0F, 0x00000090}, {0x01FFFF6F, 0x00000090}, {0x000FFF6F, 0x01600080}, {0x0000F00F, 0x016F0F10},
	{0x01F0F03F, 0x040D0000}, {0x01D0F03F, 0x040F0000}, {0x01B05FFF, 0x080D0000}, {0x0000002F, 0x012FFF10},
}

func (a author) armRoutine(length int) (code []uint32) {
	for len(code) < length {
		form := armForms[a.IntN(len(armForms))]
		word, condition := a.Uint32()&form[0]|form[1], min(a.Uint32N(30), 14)<<28
		if a.oneIn(7) {
			code = append(code, condition|0x0A000000|a.Uint32N(2)<<24|(a.hop(len(code), length-1-len(code))-1)&0xFFFFFF)
		} else if a.wanted(condition|word, 0) {
			code = append(code, condition|word)
		}
	}
	return append(code, 0xE51FF004, trapAt) // ldr pc, =trapAt
}

func (a author) thumbRoutine(length int) (code []uint16) {
	for len(code) < length {
		word, offset := a.Uint32N(1<<16), a.hop(len(code), length-1-len(code))-1
		switch a.IntN(30) {
		case 0, 1, 2, 3, 4:
			word = 0xD000 | a.Uint32N(14)<<8 | offset&0xFF
		case 5:
			word = 0xE000 | offset&0x7FF
		case 6:
			if len(code)+1 < length { // bl
				code, word = append(code, uint16(0xF000|offset>>11&0x7FF)), 0xF800|offset&0x7FF
			}
		case 7, 8, 9, 10, 11, 12:
			word = 0x4000 | word&0x7FF // the operations on two registers
			fallthrough
		default:
			if !a.wanted(word, 1) {
				continue
			}
		}
		code = append(code, uint16(word))
	}
	return append(code, 0xF000, 0xE800, 0xF004, 0xE51F, trapAt, 0) // blx to ARM code that is ldr pc, =trapAt
}

// state favours addresses, small numbers and the values at which arithmetic goes wrong.
func (a author) state(routines []isa.Location, at isa.Location, pointsAtCode bool) arm.State {
	size := testLayout.Size
	edges := []uint32{0, 1, 31, 32, 33, 255, 256, 0xFFF, 0x1000, 0x2010, size - 4, size - 1, size, 1<<31 - 1, 1 << 31, 1<<32 - 1}
	s := arm.State{N: a.oneIn(2), Z: a.oneIn(2), C: a.oneIn(2), V: a.oneIn(2), Thumb: at&1 != 0}
	for r := range s.R {
		switch a.IntN(10) {
		case 0, 1, 2:
			s.R[r] = dataAt + a.Uint32N(0x400)
		case 3, 4:
			s.R[r] = a.Uint32N(40)
		case 5, 6:
			s.R[r] = edges[a.IntN(len(edges))]
		case 7:
			if pointsAtCode {
				s.R[r] = at + a.Uint32N(48) - 24
			} else if a.oneIn(8) {
				s.R[r] = stackAt
			}
		default:
			s.R[r] = a.Uint32()
		}
	}
	if !a.oneIn(30) {
		s.R[arm.SP] = stackAt
	} else if a.oneIn(2) {
		s.R[arm.SP] = size - 4*a.Uint32N(20)
	}
	if pointsAtCode && a.oneIn(10) {
		s.R[arm.SP] = at&^3 + 4*a.Uint32N(40) - 80
	}
	if pointsAtCode {
		s.R[arm.LR] = routines[a.IntN(len(routines))]
	}
	s.R[arm.PC] = at &^ 1
	return s
}

func tryRandomRoutines(t *testing.T, seed uint64, overwriting bool) (total Stats) {
	const routineCount, rounds = 120, 30
	source := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)})
	a := author{rand.New(source)}
	w := newTwins(t, newTranslator(t, true, eager))
	noise := make([]byte, testLayout.Size)
	_, _ = source.Read(noise)
	w.write(0, noise)

	var routines []isa.Location
	for i := range uint32(routineCount) {
		at, length := codeAt+i*0x90, 2+2*a.IntN(14)
		if a.oneIn(2) {
			w.write(at, a.armRoutine(length))
		} else {
			w.write(at, a.thumbRoutine(length))
			at++
		}
		routines = append(routines, at)
	}
	pristine := append([]byte(nil), w.Memory[codeAt:][:routineCount*0x90]...)

	for round := range rounds {
		for _, at := range routines {
			w.set(a.state(routines, at, overwriting && round > rounds/3))
			// A stop soon after the fuel is gone shows any flags that are stale for too long.
			if w.run(codegen.Reserve + 1 + a.IntN(200)) {
				w.run(1 + a.IntN(2*codegen.Reserve))
			}
			if string(w.Memory[codeAt:][:len(pristine)]) != string(pristine) {
				w.write(codeAt, pristine)
			}
		}
	}
	return w.Stats
}

func TestAgreesWithTheInterpreterOnRandomCode(t *testing.T) {
	for seed := range uint64(*seeds) {
		overwriting := seed%2 == 1
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			stats := tryRandomRoutines(t, seed, overwriting)
			t.Logf("%+v", stats)
			if stats.Entries < 1500 || overwriting && stats.Resets < 30 {
				t.Errorf("too little was tried: %+v", stats)
			}
		})
	}
}
