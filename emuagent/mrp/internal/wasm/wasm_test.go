package wasm

import (
	"math/bits"
	"testing"

	"github.com/tetratelabs/wazero"
)

// evaluate runs a function of two parameters and one result.
func evaluate(t *testing.T, f *Function) func(a, b uint32) uint32 {
	t.Helper()
	runtime := wazero.NewRuntime(t.Context())
	module := Module{Parameters: 2, Results: 1, Functions: []*Function{f}, Main: "main", Pages: 1, Globals: 1, TableSize: 1}
	instance, err := runtime.Instantiate(t.Context(), module.Encode())
	if err != nil {
		t.Fatal(err)
	}
	main := instance.ExportedFunction("main")
	return func(a, b uint32) uint32 {
		results, err := main.Call(t.Context(), uint64(a), uint64(b))
		if err != nil {
			t.Fatal(err)
		}
		return uint32(results[0])
	}
}

// These include the numbers at which the encoding of a constant grows.
var edges = []uint32{0, 1, 31, 32, 33, 63, 64, 0x2000, 1<<31 - 1, 1 << 31, 1<<32 - 65, 1<<32 - 64, 1<<32 - 1}

func TestConstantsFoldAsTheyWouldRun(t *testing.T) {
	for i, operation := range []func(a, b Value) Value{
		Value.Add, Value.Sub, Value.Mul, Value.And, Value.Or, Value.Xor,
		Value.ShiftLeft, Value.ShiftRight, Value.ShiftRightSigned, Value.RotateRight,
		Value.Equal, Value.NotEqual, Value.Below, Value.NotBelow, Value.Above, Value.NotAbove,
		Value.Less, Value.NotLess, Value.Greater, Value.NotGreater,
		func(a, b Value) Value { return Select(a, b, b.Not()) },
	} {
		var f Function
		f.Return(operation(Local(0).Get(), Local(1).Get()))
		run := evaluate(t, &f)
		for _, a := range edges {
			for _, b := range edges {
				if folded, known := operation(Const(a), Const(b)).Constant(); !known || folded != run(a, b) {
					t.Errorf("operation %d of %#x and %#x folds to %#x, and runs to %#x", i, a, b, folded, run(a, b))
				}
			}
		}
	}
}

func TestSwitchReturnsEachConstant(t *testing.T) {
	var f Function
	cases := make([]Label, len(edges))
	for i := range cases {
		cases[len(cases)-1-i] = f.Block()
	}
	f.Switch(Local(0).Get(), cases)
	for _, n := range edges {
		f.End()
		f.Return(Const(n))
	}
	run := evaluate(t, &f)
	for i, want := range append(edges, edges[len(edges)-1]) {
		if got := run(uint32(i), 0); got != want {
			t.Errorf("case %d gave %#x, want %#x", i, got, want)
		}
	}
}

func TestLoopCountsBits(t *testing.T) {
	const word, count = Local(0), Global(0)
	var f Function
	f.SetGlobal(count, Const(0))
	again := f.Loop()
	f.Unless(word.Get().Equal(Const(0)), func() {
		f.SetGlobal(count, count.Get().Add(word.Get().And(Const(1))))
		f.Set(word, word.Get().ShiftRight(Const(1)))
		f.Branch(again)
	})
	f.End()
	f.Return(count.Get())
	run := evaluate(t, &f)
	for _, n := range edges {
		if got := run(n, 0); int(got) != bits.OnesCount32(n) {
			t.Errorf("%#x has %d bits set", n, got)
		}
	}
}
