package codegen

import (
	"math/bits"
	"slices"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// vetted is an address that is inside memory, and a multiple of width.
type vetted struct {
	address wasm.Value
	width   uint32
}

// place is an aligned address in memory or in the zeros after it.
type place struct {
	base   wasm.Value
	offset uint32
}

// locate returns the place at an offset from an address. It declines one that is misaligned or
// outside memory. Where it can it vets the base, which then serves for a whole struct or frame.
func (g *generator) locate(base, offset wasm.Value, width uint32) place {
	n, fixed := offset.Constant()
	if !fixed || n >= Reach || n%width != 0 {
		base, n = base.Add(offset), 0
	}
	base = g.let(base)
	if !slices.ContainsFunc(g.vetted, func(v vetted) bool { return v.address == base && v.width >= width }) {
		// The rotation makes any misaligned address a large one.
		index := base.RotateRight(wasm.Const(uint32(bits.TrailingZeros32(width))))
		g.declineUnless(index.Below(wasm.Const(g.layout.Size / width)))
		checkBounds(&g.Function, base, g.layout.WatchAt()+Reach)
		g.vetted = append(g.vetted, vetted{base, width})
	}
	return place{base, n}
}

func (g *generator) load(from place, width uint32) wasm.Value {
	if g.in.Signed {
		return g.let(wasm.LoadSigned(width, from.base, GuestAt+from.offset))
	}
	return g.let(wasm.Load(width, from.base, GuestAt+from.offset))
}

// store writes registers one after another, or declines if the watch map forbids any.
func (g *generator) store(to place, width uint32, registers ...isa.Register) {
	marks := zero
	for i := range uint32(len(registers)) {
		marks = wasm.Load(1, to.base, g.layout.WatchAt()+to.offset+i*width).Or(marks)
	}
	g.declineUnless(marks.Equal(zero))
	for i, r := range registers {
		g.Store(width, to.base, GuestAt+to.offset+uint32(i)*width, g.get(r))
	}
}

// writeBack comes before finishLoad, since a register that is both the base and loaded keeps
// what was loaded.
func (g *generator) writeBack(moved wasm.Value) {
	if g.in.WritesBack {
		g.set(g.in.Rn, moved)
	}
}

func (g *generator) finishLoad(r isa.Register, value wasm.Value) {
	if r == isa.PC {
		g.jumpIndirect(value)
	} else {
		g.set(r, value)
	}
}

func (g *generator) transfer() {
	in := g.in
	base, offset := g.get(in.Rn), g.operand(in.Operand)
	if in.Descends {
		offset = zero.Sub(offset)
	}
	var at place
	switch n, fixed := offset.Constant(); {
	case !in.OffsetsFirst:
		at = g.locate(base, zero, in.Width)
	case in.Rn == isa.PC && fixed && n%in.Width == 0: // A literal is within reach of the code.
		at = place{localBase.Get(), in.PC - g.region.Base + n}
	default:
		at = g.locate(base, offset, in.Width)
	}
	if in.Kind == isa.Store {
		g.store(at, in.Width, in.Rd)
		g.writeBack(base.Add(offset))
		return
	}
	value := g.load(at, in.Width)
	g.writeBack(base.Add(offset))
	g.finishLoad(in.Rd, value)
}

func (g *generator) transferList() {
	in := g.in
	registers := in.Listed()
	lowest, size := g.get(in.Rn), wasm.Const(4*uint32(len(registers)))
	moved := lowest.Add(size)
	if in.Descends {
		lowest = g.let(lowest.Sub(size))
		moved = lowest
	}
	offset := zero
	if in.OffsetsFirst != in.Descends { // "Increment before" and "decrement after" lie one word higher.
		offset = wasm.Const(4)
	}
	word := g.locate(lowest, offset, 4)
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
