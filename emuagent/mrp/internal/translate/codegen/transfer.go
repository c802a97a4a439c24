package codegen

import (
	"slices"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// fixedOffset reports whether a transfer has an offset that is known, and a multiple of its width.
func fixedOffset(in *isa.Instruction) bool {
	return !in.Operand.Value.IsRegister && (in.List != 0 || in.Operand.Value.Number%in.Width == 0)
}

// onStack reports whether a transfer is one that Layout.StackIsSafe vouches for.
func onStack(in *isa.Instruction) bool { return in.Rn == isa.SP && fixedOffset(in) }

// vetStack declines an instruction that would move the stack to where it is not safe.
func (g *generator) vetStack(sp wasm.Value) {
	// The rotation makes any misaligned offset a large one.
	words := sp.Sub(wasm.Const(g.layout.lowestStack())).RotateRight(wasm.Const(2))
	g.declineIf(words.NotBelow(wasm.Const(g.layout.stackRoom() / 4)))
}

// place is an address in two parts, of which the second is known.
type place struct {
	base   wasm.Value
	offset uint32
	// safe says that it is aligned, and in memory or in the zeros after it.
	safe bool
}

// placeAt returns the place at an offset from the base register of the instruction in hand.
func (g *generator) placeAt(offset wasm.Value) place {
	n, known := offset.Constant()
	switch in := g.in; {
	case onStack(in):
		sp := g.get(isa.SP)
		if g.checkedStack != sp {
			g.checkedStack = sp
			g.checkBounds(sp, g.layout.WatchAt()+Reach)
		}
		return place{sp, n, true}
	case in.Rn == isa.PC && in.Kind == isa.Load && fixedOffset(in):
		return place{localBase.Get(), in.PC - g.region.Base + n, true}
	case known:
		return place{base: g.get(in.Rn), offset: n}
	}
	return place{base: g.get(g.in.Rn).Add(offset)}
}

// confine aligns an address, and replaces one that is too high by the limit.
func (g *generator) confine(address wasm.Value, width, limit uint32) wasm.Value {
	if width > 1 {
		address = address.And(wasm.Const(-width))
	}
	address = g.let(address)
	return g.let(wasm.Select(address.Below(wasm.Const(limit)), address, wasm.Const(limit)))
}

func (g *generator) load(from place, width uint32) wasm.Value {
	load := wasm.Load
	if g.in.Signed {
		load = wasm.LoadSigned
	}
	if from.safe {
		return g.let(load(width, from.base, GuestAt+from.offset))
	}
	address := g.let(from.base.Add(wasm.Const(from.offset)))
	value := load(width, g.confine(address, width, g.layout.Size), GuestAt)
	if g.in.Kind == isa.Load && width == 4 { // LDR turns the addressed byte to the bottom of the word.
		value = value.RotateRight(address.ShiftLeft(wasm.Const(3)))
	}
	return g.let(value)
}

// store writes registers one after another. It declines if any would land outside writable memory
// or on translated code. A list that starts inside memory ends in the zeros at the latest.
func (g *generator) store(to place, width uint32, registers ...isa.Register) {
	if from := g.layout.WritableFrom; !to.safe {
		to = place{base: g.confine(to.base.Add(wasm.Const(to.offset-from)), width, g.layout.Size-from), offset: from}
	}
	var watched wasm.Value
	for i := range slices.Backward(registers) { // the highest first, so that one bounds check does for all
		mark := wasm.Load(1, to.base, g.layout.WatchAt()+to.offset+uint32(i)*width)
		if i < len(registers)-1 {
			mark = watched.Or(mark)
		}
		watched = mark
	}
	g.declineIf(watched)
	for i, r := range registers {
		g.Store(width, to.base, GuestAt+to.offset+uint32(i)*width, g.get(r))
	}
}

// movedBase returns the base register plus an offset, if the instruction writes that back.
func (g *generator) movedBase(offset wasm.Value) (moved wasm.Value) {
	if g.in.WritesBack {
		moved = g.let(g.get(g.in.Rn).Add(offset))
		if g.in.Rn == isa.SP {
			g.vetStack(moved)
		}
	}
	return moved
}

func (g *generator) writeBack(moved wasm.Value) {
	if g.in.WritesBack {
		g.set(g.in.Rn, moved)
	}
}

// finishLoad comes after writeBack, since a register that is both loaded and the base keeps
// what was loaded.
func (g *generator) finishLoad(r isa.Register, value wasm.Value) {
	if r == isa.PC {
		g.jumpIndirect(value)
	} else {
		g.set(r, value)
	}
}

func (g *generator) transfer() {
	in := g.in
	offset := g.operand(in.Operand)
	if in.Descends {
		offset = zero.Sub(offset)
	}
	moved := g.movedBase(offset)
	if !in.OffsetsFirst {
		offset = zero
	}
	if in.Kind == isa.Store {
		g.store(g.placeAt(offset), in.Width, in.Rd)
		g.writeBack(moved)
		return
	}
	value := g.load(g.placeAt(offset), in.Width)
	g.writeBack(moved)
	g.finishLoad(in.Rd, value)
}

func (g *generator) transferList() {
	in := g.in
	registers := in.Listed()
	step, lowest := 4*uint32(len(registers)), uint32(0)
	if in.Descends {
		step, lowest = -step, -step
	}
	if in.OffsetsFirst != in.Descends { // "Increment before" and "decrement after" lie one word higher.
		lowest += 4
	}
	moved, word := g.movedBase(wasm.Const(step)), g.placeAt(wasm.Const(lowest))
	if in.Kind == isa.StoreList {
		g.store(word, 4, registers...)
		g.writeBack(moved)
		return
	}
	g.writeBack(moved)
	for _, r := range registers {
		g.finishLoad(r, g.load(word, 4))
		word.offset += 4
	}
}
