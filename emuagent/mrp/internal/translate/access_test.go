package translate

import (
	"math/rand/v2"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

// One check of a base serves for later accesses, which random code seldom shows. So this tries
// each access after each other, at every alignment and at the edges of memory.
func TestEveryPairOfAccessesToOneBase(t *testing.T) {
	accesses := []uint32{ // to [r0, #0], of r1
		0xE5D01000, 0xE1D010B0, 0xE1D010F0, 0xE5901000, // ldrb, ldrh, ldrsh, ldr
		0xE5C01000, 0xE1C010B0, 0xE5801000, // strb, strh, str
	}
	lists := []uint32{0xE8900006, 0xE9800006, 0xE9100006} // ldmia, stmib and ldmdb r0, {r1, r2}
	seconds := lists
	for _, access := range accesses {
		seconds = append(seconds, access, access|1, access|2, access|4)
	}
	layout := Layout{WritableFrom: 0x1000, CodeFrom: 0x2000, Size: 0x4008}
	w := newTwinsIn(t, newTranslator(t, true, policy{hot: 2, warm: 1, patience: 20, afterDecline: 1, afterReset: 1}), layout)
	noise := make([]byte, layout.Size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	w.write(0, noise)
	var routines []uint32
	for _, first := range accesses {
		for _, second := range seconds {
			at := layout.CodeFrom + 16*uint32(len(routines))
			w.write(at, []uint32{first, 0xE2813001, second, 0xE12FFF1E}) // add r3, r1, #1; bx lr
			routines = append(routines, at)
		}
	}
	try := func(base uint32) {
		for _, at := range routines {
			w.set(arm.State{R: [16]uint32{base, at * 0x01020304, base ^ at, arm.LR: trapAt, arm.PC: at}})
			w.run(1 << 12)
		}
	}
	for range 20 {
		try(0x1800)
	}
	w.wantTranslated(60, func() { try(0x1800) })
	for _, edge := range []uint32{0, layout.WritableFrom, layout.Size, layout.Size + codegen.Reach} {
		for base := edge - 9; base != edge+9; base++ {
			try(base)
		}
	}
}
