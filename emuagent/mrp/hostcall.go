package mrp

import (
	"slices"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate"
)

// The platform's status values.
const (
	ok      = 0
	failed  = 0xFFFFFFFF
	ignored = 1
)

// What the host's work costs, in instructions that take about as long.
const (
	costOfCall   = 10
	costOfEvent  = 2000
	costOfPath   = 100
	costOfEntry  = 20 // of a directory or a package
	costOfLaunch = 10_000_000
	// Copying and searching take many bytes, and rows of pixels many pixels, for one instruction.
	byteShift            = 5
	bytesPerInstruction  = 1 << byteShift
	pixelsPerInstruction = 8
)

// hostCall is a function slot of the table.
type hostCall struct {
	name string
	run  func(*machine) uint32
}

// shortcuts are two thirds of all host calls. Translated code has its own memcpy and point,
// which must do and cost exactly what ours do.
var shortcuts = translate.Shortcuts{Move: traps + 4*3, Point: traps + 4*119, Canvas: varCanvas, CallCost: costOfCall, ByteShift: byteShift}

// callHost makes the call whose trap the game jumped to, and returns to the game.
// Games copy and patch the table, so only the address says which call is meant.
func (m *machine) callHost(trap uint32) {
	from, slot := m.cpu.R[arm.LR], (trap-traps)/4
	switch {
	case trap < traps || trap%4 != 0 || slot >= functionSlots+internalSlots:
		m.fail("it jumped to %#x, with the return address %#x", trap, from)
		return
	case slot >= functionSlots:
		m.fail("it called slot %d of the script engine, which is not supported, from %#x", slot-functionSlots, from)
		return
	case hostCalls[slot].run == nil:
		m.fail("it called slot %d, which is not supported, from %#x", slot, from)
		return
	}

	m.cpu.R[0] = hostCalls[slot].run(m)
	m.cpu.Jump(from)

	m.charge(costOfCall + m.heap.Visited + costOfEntry*m.files.Visited + m.files.Copied/bytesPerInstruction)
	m.heap.Visited, m.files.Visited, m.files.Copied = 0, 0, 0
	if m.memory.Fault != nil {
		m.fail("in the call %s from %#x, %w", hostCalls[slot].name, from, m.memory.Fault)
	}
}

// arg returns an argument of the current host call, counted from 0.
func (m *machine) arg(i int) uint32 {
	if i < 4 {
		return m.cpu.R[i]
	}
	return m.memory.Word(m.cpu.R[arm.SP] + 4*uint32(i-4))
}

// shortArg returns a signed 16-bit argument. The rest of its word is garbage.
func (m *machine) shortArg(i int) int { return int(int16(m.arg(i))) }

// stringArg returns the C string that an argument points to.
func (m *machine) stringArg(i int) []byte { return m.charged(m.memory.String(m.arg(i))) }

// wideArg returns the UCS-2 string that an argument points to.
func (m *machine) wideArg(i int) []byte {
	text := m.memory.WideString(m.arg(i))
	m.charge(len(text) / 4)
	return text
}

// readable and writable are those of guest.Memory, and charge for one pass over the bytes.
func (m *machine) readable(address, n uint32) []byte { return m.charged(m.memory.Readable(address, n)) }
func (m *machine) writable(address, n uint32) []byte { return m.charged(m.memory.Writable(address, n)) }

func (m *machine) charged(b []byte) []byte {
	m.charge(len(b) / bytesPerInstruction)
	return b
}

// allocCopy puts data in a new block of the heap, and returns its address or 0.
func (m *machine) allocCopy(data []byte) uint32 {
	address := m.heap.Alloc(uint32(len(data)))
	if address != 0 {
		m.memory.Write(address, data)
	}
	return address
}

func status(err error) uint32 {
	if err != nil {
		return failed
	}
	return ok
}

// always is a host call that does nothing but return a value.
func always(result uint32) func(*machine) uint32 {
	return func(*machine) uint32 { return result }
}

// usingStack is a host call that leaves a used frame below the stack pointer, as a phone's file system does.
// A game that then reads a variable which it never set finds a large number, and not one of its own from
// before. One game passes such a variable as the size of the buffer that it unpacks into.
func usingStack(run func(*machine) uint32) func(*machine) uint32 {
	frame := slices.Repeat([]uint32{unusedMemory}, 8)
	return func(m *machine) uint32 {
		result := run(m)
		m.memory.SetWords(m.cpu.R[arm.SP]-4*uint32(len(frame)), frame...)
		return result
	}
}
