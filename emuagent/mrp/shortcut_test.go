package mrp

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
	"github.com/tilecast/tilecast/proto/playpb"
)

// listedCall is three arguments, a trap, the canvas to set first, and the return address.
type listedCall [8]uint32

const (
	callerAt, callListAt = heapBase + 0x8000, heapBase + 0x40000
	backAt, addsAt       = callerAt + 16, callerAt + 20
)

// caller makes the r5 calls that are listed at r4, and adds up their results in r10.
var caller = []uint32{
	0xE1A0B00E, //       mov   r11, lr
	0xE8B441CF, // loop: ldmia r4!, {r0-r3, r6-r8, lr}
	0xE88901C0, //       stmia r9, {r6-r8}
	0xE12FFF13, //       bx    r3
	0xE08AA000, // back: add   r10, r10, r0
	0xE28AA001, // adds: add   r10, r10, #1
	0xE2555001, //       subs  r5, r5, #1
	0x1AFFFFF8, //       bne   loop
	0xE12FFF1B, //       bx    r11
}

// makeCalls also returns the clock and the registers after each slice.
func makeCalls(t *testing.T, translation Translation, calls []listedCall) (r *rig, slicesRun string) {
	game := buildGame(program{codeEvent: slices.Concat(
		setRegister(4, callListAt), setRegister(5, uint32(len(calls))), setRegister(9, varCanvas), setRegister(12, callerAt),
		[]uint32{0xE12FFF3C}, // blx ip
	)})
	r = newRig(t, Config{Translation: translation}, emu.Game{Package: game}, nil)
	t.Cleanup(r.Close)
	r.mustRun(time.Second)
	noise := rand.NewChaCha8([32]byte{})
	_, _ = noise.Read(r.memory.Bytes[screenBuffer:][:0x1000])
	_, _ = noise.Read(r.memory.Bytes[len(r.memory.Bytes)-0x100:])
	r.memory.SetWords(screenBuffer, 0xE28AA007) // add r10, r10, #7
	r.memory.SetWords(callerAt, caller...)
	for i, call := range calls {
		r.memory.SetWords(callListAt+uint32(4*len(call)*i), call[:]...)
	}
	r.Input(r.Now(), down(playpb.Key_KEY_1))
	for next := r.Now(); next != emu.Never; {
		next, _ = r.Step(next)
		slicesRun += fmt.Sprintln(r.Clock, r.cpu.State, r.err)
	}
	return r, slicesRun
}

func TestShortcutsDoWhatTheHostDoes(t *testing.T) {
	needCompiler(t)
	const below, above, minusOne = screenBuffer, callerAt + 0x1000, 1<<32 - 1
	end := uint32(settings{HeapBytes: defaultHeapBytes}.memorySize())
	move := func(to, from, n uint32) listedCall {
		return listedCall{to, from, n, traps + 4*slotOf("memcpy"), 7: backAt}
	}
	point := func(canvas, width, height, x, y uint32) listedCall {
		return listedCall{x, y, 0x1234A007, traps + 4*slotOf("point"), canvas, width, height, backAt}
	}
	for name, call := range map[string]listedCall{
		"return to zero":           {below, below, 4, shortcuts.Move},
		"move nothing":             move(below, 0, 0),
		"move up":                  move(below+3, below, 1001),
		"move down":                move(below, below+3, 31),
		"move past the slice":      move(heapBase+0x100000, below, 0xF0000),
		"move from the end":        move(below, end-8, 9),
		"move from outside":        move(below, minusOne, 9),
		"move to the end":          move(end-8, below, 8),
		"move past the end":        move(end-8, below, 9),
		"move outside":             move(end+4, below, 1),
		"move too much":            move(below, below, minusOne),
		"move to near zero":        move(guest.WritableFrom-1, below, 8),
		"move over code":           move(addsAt, below, 4),
		"point with high halves":   point(below+1, 9, 5, 0xABCD0008, 0xFFFF0004),
		"point to the left":        point(below, 9, 5, 0xFFFF, 1),
		"point to the right":       point(below, 9, 5, 9, 1),
		"point above":              point(below+64, 9, 5, 1, 0xFFFF),
		"point below":              point(below, 9, 5, 1, 5),
		"point in a cut row":       point(end-20, 9, 2, 0, 1),
		"point near zero":          point(guest.WritableFrom-2, 9, 5, 3, 0),
		"point in a huge canvas":   point(below, 1<<16, 1<<15, 3, 1),
		"point in negative canvas": point(below, minusOne, minusOne, 3, 0),
		"point over code":          point(addsAt-0x4000, 0x2001, 1, 0x2000, 0),
	} {
		// Shortcuts write only near where the host last did.
		for _, usual := range []uint32{below + 0x800, above} {
			t.Run(fmt.Sprintf("%s after %#x", name, usual), func(t *testing.T) {
				plain := []listedCall{move(usual, below, 70), point(usual, 8, 8, 7, 7)}
				// The call comes shortly before the first slice ends.
				calls := slices.Concat(slices.Repeat(plain, 7600), []listedCall{call}, slices.Repeat(plain, 400))
				got, gotSlices := makeCalls(t, TranslateInStep, calls)
				want, wantSlices := makeCalls(t, TranslateNever, calls)
				wantEqual(t, "the slices", gotSlices, wantSlices)
				wantEqual(t, "the same memory", bytes.Equal(got.memory.Bytes, want.memory.Bytes), true)
				if stats := got.cpu.Stats; stats.Translated < 10_000 || stats.Entries > 20 {
					t.Errorf("no shortcuts were taken: %+v", stats)
				}
			})
		}
	}
}
