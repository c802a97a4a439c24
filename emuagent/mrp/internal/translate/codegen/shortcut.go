package codegen

import (
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// Shortcuts names the host calls that the dispatcher may make by itself, since they take less
// time than the way to Go and back. It leaves all but their plain cases to the host.
// The zero Shortcuts names none.
type Shortcuts struct {
	// Move is the address to which the guest jumps for memmove(to, from, n), which returns to.
	Move uint32
	// Point is that for point(x, y, colour), which returns 0. It sets a pixel of 16 bits, unless
	// the low halves of x and y lie outside the canvas.
	Point uint32
	// Canvas is where three words are: the canvas's address, its width and its height.
	Canvas uint32
	// A call counts as CallCost instructions, and as one more for each 1<<ByteShift bytes it moves.
	CallCost, ByteShift uint32
}

// shortcut writes a host call into the dispatcher.
type shortcut struct {
	*wasm.Function
	Layout
	// toHost leaves the call, which must have had no effect yet, to the host.
	toHost wasm.Label
}

// callHost makes the call at dispatchAt and goes on at a label, if it can.
func callHost(s shortcut, returned wasm.Label) {
	if s.Shortcuts != (Shortcuts{}) {
		back := wasm.Global(isa.LR).Get()
		s.require(back.NotBelow(wasm.Const(s.CodeFrom)))
		call := func(address uint32, write func()) {
			s.If(dispatchAt.Get().Equal(wasm.Const(address)), func() {
				write()
				s.Set(dispatchAt, back)
				s.Branch(returned)
			})
		}
		call(s.Shortcuts.Move, s.move)
		call(s.Shortcuts.Point, s.point)
	}
	s.Branch(s.toHost)
}

func (s shortcut) require(condition wasm.Value) { s.Unless(condition, func() { s.Branch(s.toHost) }) }

// requireWithin is for n bytes at an address.
func (s shortcut) requireWithin(address, n, from, to wasm.Value) {
	s.require(address.NotBelow(from))
	s.require(address.NotAbove(to))
	s.require(n.NotAbove(to.Sub(address)))
}

func (s shortcut) requireWritable(address, n wasm.Value) {
	s.requireWithin(address, n, wasm.Load(4, dispatchHeader.Get(), writableAt), wasm.Load(4, dispatchHeader.Get(), writableAt+4))
}

// spend comes after all other requirements. It leaves some fuel, so that the guest can go on.
func (s shortcut) spend(cost wasm.Value) {
	s.require(dispatchFuel.Get().Greater(cost))
	s.Set(dispatchFuel, dispatchFuel.Get().Sub(cost))
}

func argument(i int) wasm.Value { return wasm.Global(i).Get() }

func (s shortcut) move() {
	to, from, n := argument(0), argument(1), argument(2)
	s.requireWritable(to, n)
	s.requireWithin(from, n, zero, wasm.Const(s.Size))
	s.spend(n.ShiftRight(wasm.Const(s.Shortcuts.ByteShift)).Add(wasm.Const(s.Shortcuts.CallCost)))
	s.Move(to.Add(wasm.Const(GuestAt)), from.Add(wasm.Const(GuestAt)), n)
}

func (s shortcut) point() {
	for i, local := range []wasm.Local{dispatchWidth, dispatchHeight} {
		s.Set(local, wasm.Load(4, dispatchHeader.Get(), GuestAt+s.Shortcuts.Canvas+4+4*uint32(i)))
	}
	pixels := wasm.Load(4, dispatchHeader.Get(), GuestAt+s.Shortcuts.Canvas)
	width, height := dispatchWidth.Get(), dispatchHeight.Get()
	s.require(width.Or(height).Below(wasm.Const(1 << 15))) // so that the size cannot overflow
	s.requireWritable(pixels, width.Mul(height).ShiftLeft(one))
	s.spend(wasm.Const(s.Shortcuts.CallCost))
	x, y := half(argument(0), false), half(argument(1), false)
	s.If(x.Below(width).And(y.Below(height)), func() {
		s.Store(2, y.Mul(width).Add(x).ShiftLeft(one).Add(pixels), GuestAt, argument(2))
	})
	s.SetGlobal(0, zero)
}
