package codegen

import "github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"

const (
	// MaxRegions is the size of the table of functions, whose first is the dispatcher.
	MaxRegions = 2048
	// Dispatch names the dispatcher's function, and its module to those that import from it.
	Dispatch = "dispatch"

	// Reserve is how many instructions of a budget must be kept back from the fuel, and then be
	// interpreted. Fuel is checked only in loops and between regions, so it can be overdrawn by
	// the length of a region. Flags that nothing will read may then be stale for as long again.
	Reserve = 2 * maxRegionLength
)

// A region takes an entry, the fuel and its base. It returns a location and the fuel that is left.
// The dispatcher has the same type, but takes a location, the fuel and zero.
const parameters, results = 3, 2

// Module returns the code of regions, which takes its place in the table from an index on.
func Module(layout Layout, regions []*Region, index int) []byte {
	module := layout.module()
	module.Owner, module.TableIndex = Dispatch, index
	for _, region := range regions {
		module.Functions = append(module.Functions, generate(layout, region))
	}
	return module.Encode()
}

// The locals of the dispatcher.
const (
	dispatchAt wasm.Local = iota
	dispatchFuel
	dispatchHeader // wazero would check the bounds of a constant address each time
	dispatchSlot
	dispatchLastSlot
	dispatchFound
	dispatchWidth
	dispatchHeight
)

// Dispatcher returns the module that owns the table and the globals. Its function runs one region
// after another, until the fuel is gone or the guest comes to code that has no translation.
func Dispatcher(layout Layout) []byte {
	var f wasm.Function
	header := dispatchHeader.Get()
	checkBounds(&f, header, slotsAt)
	for g := range globals {
		f.SetGlobal(g, wasm.Load(4, header, 4*uint32(g)))
	}

	done, next := f.Block(), f.Loop()
	runRegion(&f, done)
	f.Unless(dispatchAt.Get().NotBelow(wasm.Const(layout.CodeFrom)), func() { callHost(shortcut{&f, layout, done}, next) })
	f.BranchIf(dispatchFuel.Get().Greater(zero), next)
	f.End()
	f.End()

	checkBounds(&f, header, slotsAt)
	for g := range globals {
		f.Store(4, header, 4*uint32(g), g.Get())
	}
	f.Return(dispatchAt.Get(), dispatchFuel.Get())

	module := layout.module()
	module.Functions, module.Main = []*wasm.Function{&f}, Dispatch
	return module.Encode()
}

// runRegion calls the entry for dispatchAt, or goes to a label if there is none.
func runRegion(f *wasm.Function, missing wasm.Label) {
	at, slot, found := dispatchAt.Get(), dispatchSlot.Get(), dispatchFound.Get()
	field := func(width wasm.Width, offset uint32) wasm.Value { return wasm.Load(width, slot, slotsAt+offset) }
	f.Set(dispatchSlot, home(at))
	f.Set(dispatchLastSlot, slot.Add(wasm.Const((maxProbes-1)*slotSize)))
	probe := f.Loop()
	checkBounds(f, slot, slotsAt+slotBase)
	f.Set(dispatchFound, field(4, slotLocation))
	f.Unless(found.Equal(at), func() {
		f.BranchIf(found.Equal(zero), missing)
		f.BranchIf(slot.Equal(dispatchLastSlot.Get()), missing)
		f.Set(dispatchSlot, slot.Add(wasm.Const(slotSize)))
		f.Branch(probe)
	})
	f.Call(field(2, slotRegion), []wasm.Value{field(2, slotEntry), dispatchFuel.Get(), field(4, slotBase)}, dispatchAt, dispatchFuel)
	f.End()
}

// checkBounds has wazero check an offset from an address, which spares it the checks of all lower
// offsets. Those would make up most of the machine code.
func checkBounds(f *wasm.Function, address wasm.Value, offset uint32) {
	f.Drop(wasm.Load(4, address, offset))
}

func (l Layout) module() wasm.Module {
	return wasm.Module{Parameters: parameters, Results: results, Pages: l.Pages(), Globals: int(globals), TableSize: MaxRegions}
}
