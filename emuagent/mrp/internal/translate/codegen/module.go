package codegen

import "github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"

const (
	// MaxRegions is the size of the table of functions, whose first is the dispatcher.
	MaxRegions = 2048
	// Dispatch names the dispatcher's function, and its module to those that import the table.
	Dispatch = "dispatch"

	// Reserve is how many instructions of a budget must be kept back from the fuel, and then be
	// interpreted. Fuel is checked only in loops and between regions, so it can be overdrawn by
	// the length of a region. Flags that nothing will read may then be stale for as long again.
	Reserve = 2 * maxRegionLength
)

// A region takes an entry, the fuel and its base. It returns a location and the fuel that is left.
// The dispatcher has the same type, but takes a location, and ignores the base.
const parameters, results = 3, 2

// Module returns the code of regions, which takes its place in the table from an index on.
func Module(layout Layout, regions []*Region, index int) []byte {
	module := layout.module()
	module.TableOwner, module.TableIndex = Dispatch, index
	for _, region := range regions {
		module.Functions = append(module.Functions, generate(layout, region))
	}
	return module.Encode()
}

// Dispatcher returns the module that owns the table. Its function runs one region after another,
// until the fuel is gone or the guest comes to code that has no translation.
func Dispatcher(layout Layout) []byte {
	const (
		at wasm.Local = iota
		fuel
		_
		slot
		lastSlot
		base
		found
	)
	var f wasm.Function
	done, next := f.Block(), f.Loop()
	f.BranchIf(at.Get().Below(wasm.Const(layout.CodeFrom)), done)
	f.Set(slot, at.Get().Mul(wasm.Const(hashFactor)).ShiftRight(wasm.Const(32-slotBits)).Mul(wasm.Const(slotSize)))
	f.Set(lastSlot, slot.Get().Add(wasm.Const((MaxProbes-1)*slotSize)))

	probe := f.Loop()
	f.Set(base, wasm.Load(4, slot.Get(), slotBaseAt)) // the last field first, so that one bounds check does for all
	f.Set(found, wasm.Load(4, slot.Get(), slotsAt))
	f.If(found.Get().NotEqual(at.Get()), func() {
		f.BranchIf(found.Get().Equal(zero), done)
		f.BranchIf(slot.Get().Equal(lastSlot.Get()), done)
		f.Set(slot, slot.Get().Add(wasm.Const(slotSize)))
		f.Branch(probe)
	})
	f.Set(found, wasm.Load(2, slot.Get(), slotRegionAt))
	f.BranchIf(found.Get().Equal(zero), done)
	f.Call(found.Get(), []wasm.Value{wasm.Load(2, slot.Get(), slotEntryAt), fuel.Get(), base.Get()}, at, fuel)
	f.BranchIf(fuel.Get().Greater(zero), next)
	f.End()

	f.End()
	f.End()
	f.Return(at.Get(), fuel.Get())

	module := layout.module()
	module.Functions, module.Main = []*wasm.Function{&f}, Dispatch
	return module.Encode()
}

func (l Layout) module() wasm.Module {
	return wasm.Module{Parameters: parameters, Results: results, Pages: l.Pages(), TableSize: MaxRegions}
}
