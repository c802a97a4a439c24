package translate

import (
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
)

// adder adds a number and a literal to r0, r1 times, and the address of that literal once.
func adder(number, literal uint16) []uint16 {
	return []uint16{
		0x3000 | number, // loop: adds r0, #number
		0x4A02,          //       ldr  r2, literal
		0x1880,          //       adds r0, r0, r2
		0x3901,          //       subs r1, #1
		0xD1FA,          //       bne  loop
		0xE001,          //       b    done
		literal, 0,
		0x4478, //          done: add  r0, pc
		0x4770, //                bx   lr
	}
}

func (w *twins) wantSum(at, each uint32) {
	w.t.Helper()
	const turns = 20_000
	if got, want := w.call(at|1, 30_011, 0, turns), turns*each+at+20; got != want {
		w.t.Errorf("the code at %#x gave %d, want %d", at, got, want)
	}
}

func TestCodeIsAdoptedWhereverItIsLoaded(t *testing.T) {
	translator := newTranslator(t, true, eager)
	first := newTwins(t, translator)
	first.write(codeAt, adder(3, 100))
	first.wantSum(codeAt, 103)
	first.game.busy.Store(true) // Nothing more is compiled.

	second := newTwins(t, translator)
	for i, at := range []uint32{codeAt + 64, dataAt + 4, testLayout.Size - 40} {
		second.write(at, adder(3, uint16(i)))
		second.wantTranslated(95, func() { second.wantSum(at, 3+uint32(i)) })
	}
	// Two bytes on, the same instructions read another literal.
	second.write(codeAt+0x202, adder(3, 100))
	second.call(codeAt+0x203, 30_011, 0, 1000)
	second.wantTranslated(95, func() { second.wantSum(codeAt+64, 3) })
}

func TestHostReplacesCode(t *testing.T) {
	w := newTwins(t, newTranslator(t, true, eager))
	for _, number := range []uint16{1, 2, 1, 2} {
		w.write(codeAt, adder(number, 0))
		w.wantTranslated(90, func() { w.wantSum(codeAt, uint32(number)) })
	}
	if batches := w.game.batches.Load(); batches != 2 {
		t.Errorf("two versions of the code took %d batches", batches)
	}

	w.write(codeAt-4, uint32(1))
	w.write(codeAt+12, uint32(7))
	w.wantSum(codeAt, 9)
	if w.Stats.Resets != 0 {
		t.Error("writing next to code, or to a literal, cost the translation")
	}
}

func TestGuestOverwritesCode(t *testing.T) {
	// Each stores r3 at r2. That is data until the last turns, and then the instruction after it.
	for name, store := range map[string]uint32{
		"STR": 0xE5823000, "STRH": 0xE1C230B0, "STRB": 0xE5C23000, "STM": 0xE8820088, "SWP": 0xE1024093,
	} {
		t.Run(name, func(t *testing.T) {
			w := newTwins(t, newTranslator(t, true, eager))
			w.write(codeAt, []uint32{
				0xE3510005, // loop: cmp   r1, #5
				0x01A02005, //       moveq r2, r5
				store,
				0xE2800001, //       add   r0, r0, #1
				0xE2511001, //       subs  r1, r1, #1
				0x1AFFFFF9, //       bne   loop
				0xE12FFF1E, //       bx    lr
			})
			const turns, addsTen, counts = 5000, 0xE280000A, 0xE2511001
			got := w.call(codeAt, 1<<20, 0, turns, dataAt, addsTen, 0, codeAt+12, 0, counts)
			if got != turns+5*9 || w.Stats.Resets == 0 {
				t.Errorf("the sum is %d, after %+v", got, w.Stats)
			}
		})
	}
}

func TestPushOverwritesCode(t *testing.T) {
	w := newTwins(t, newTranslator(t, true, eager))
	w.write(codeAt, []uint16{
		0xB408, // loop: push {r3}
		0x46C0, //       nop
		0x3001, //       adds r0, #1
		0xE7FB, //       b    loop
	})
	state := arm.State{Thumb: true}
	state.R[3], state.R[arm.SP], state.R[arm.LR], state.R[arm.PC] = 0x47703064, codeAt+8+4*3000, trapAt, codeAt // adds r0, #100; bx lr
	for w.set(state); w.run(1 << 20); {
	}
	if w.R[0] != 3100 || w.Stats.Translated == 0 {
		t.Errorf("the sum is %d, after %+v", w.R[0], w.Stats)
	}
}

// The flags of the comparison are dead in the code as it was translated, and not once it has changed.
func TestOverwrittenCodeSeesTheFlags(t *testing.T) {
	w := newTwins(t, newTranslator(t, true, eager))
	w.write(codeAt, []uint16{
		0x1C2A, // loop: adds r2, r5, #0
		0x42A2, //       cmp  r2, r4
		0xE7FF, //       b    next
		0x8013, // next: strh r3, [r2]
		0x3001, //       adds r0, #1
		0xE7F9, //       b    loop
		0x4770, //       bx   lr
	})
	// r5 points at data, and later at the addition.
	state := arm.State{Thumb: true}
	state.R[3], state.R[4], state.R[5], state.R[arm.LR], state.R[arm.PC] = 0xD000, codeAt+8, dataAt, trapAt, codeAt // beq to the end
	w.set(state)
	w.run(6 * 2000)
	state = w.State
	state.R[5] = codeAt + 8
	w.set(state)
	if w.run(1<<16) || w.R[0] != 2000 || w.Stats.Translated == 0 {
		t.Errorf("the sum is %d, after %+v", w.R[0], w.Stats)
	}
}
