package translate

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
)

const (
	trapAt  = 0x100
	stackAt = 0x4800
	dataAt  = 0x9000
	codeAt  = 0xC000
)

var testLayout = Layout{WritableFrom: 0x1000, CodeFrom: 0x3000, Size: 0x20008}

// eager translates all that has run twice, and never rests for long.
var eager = policy{hot: 2, warm: 1, patience: 500, afterDecline: 1, afterReset: 1}

func newTranslator(t testing.TB, inRun bool, p policy) *Translator {
	translator := New(inRun, func(err error) { t.Error(err) })
	if translator != nil {
		translator.policy = p
		return translator
	}
	t.Skip("wazero has no compiler for this platform")
	return nil
}

// twins are a translating CPU and the interpreter, which must always agree.
type twins struct {
	*CPU
	t         testing.TB
	reference arm.CPU
}

func newTwins(t testing.TB, translator *Translator) *twins {
	return newTwinsIn(t, translator, testLayout)
}

func newTwinsIn(t testing.TB, translator *Translator, layout Layout) *twins {
	c := translator.NewCPU([]byte("a game"), layout)
	t.Cleanup(c.Close)
	reference := c.CPU
	reference.Memory = bytes.Clone(c.Memory)
	return &twins{c, t, reference}
}

// write puts bytes, halfwords or words in memory, as the host would.
func (w *twins) write(address uint32, data any) {
	b, err := binary.Append(nil, binary.LittleEndian, data)
	if err != nil {
		w.t.Fatal(err)
	}
	w.Writing(address, uint32(len(b)))
	copy(w.Memory[address:], b)
	copy(w.reference.Memory[address:], b)
}

// run reports whether both could go on.
func (w *twins) run(budget int) (more bool) {
	w.t.Helper()
	before := w.reference.State
	want, wantErr := w.reference.Run(budget)
	got, err := w.Run(budget)
	if err != nil {
		w.N, w.Z, w.C, w.V = w.reference.N, w.reference.Z, w.reference.C, w.reference.V
	}
	sameMemory := bytes.Equal(w.Memory, w.reference.Memory)
	if got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) || w.State != w.reference.State || !sameMemory {
		code := w.reference.Memory[min(before.R[arm.PC], w.layout.Size-64):][:64]
		w.t.Fatalf("from %+v, at % x\n got %+v after %d, %v\nwant %+v after %d, %v\nsame memory: %t",
			before, code, w.State, got, err, w.reference.State, want, wantErr, sameMemory)
	}
	return err == nil && w.R[arm.PC] >= w.CodeFrom
}

func (w *twins) set(state arm.State) { w.State, w.reference.State = state, state }

// call runs a function to its end in slices, and returns its result.
func (w *twins) call(function uint32, slice int, arguments ...uint32) uint32 {
	w.t.Helper()
	state := arm.State{Thumb: function&1 != 0}
	copy(state.R[:], arguments)
	state.R[arm.SP], state.R[arm.LR], state.R[arm.PC] = stackAt, trapAt, function&^1
	for w.set(state); w.run(slice); {
	}
	return w.R[0]
}

// wantTranslated checks the percentage of what work runs that is translated.
func (w *twins) wantTranslated(least int, work func()) {
	w.t.Helper()
	w.Stats = Stats{}
	work()
	if s := w.Stats; 100*s.Translated < least*(s.Translated+s.Interpreted) {
		w.t.Errorf("less than %d%% was translated: %+v", least, s)
	}
}
