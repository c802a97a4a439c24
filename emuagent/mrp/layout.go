package mrp

import (
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/heap"
)

// The guest's address space. Snapshots hold these addresses, so none may ever move.
const (
	functionTable = guest.WritableFrom // functionSlots words
	internalTable = 0x10400            // internalSlots words
	variables     = 0x10800

	// Jumping to the trap of a slot, at traps + 4*slot, makes that host call.
	traps         = 0x20000
	internalTraps = traps + 4*functionSlots
	// returnTrap is where the host has callbacks return to.
	returnTrap = 0x20FFC
	codeFrom   = 0x21000

	// pluginCopy is for replaceForeignPlugin.
	pluginCopy = codeFrom
	heapBackup = 0x22000 // heap.BackupSize
	stackTop   = 0x70000
	// screenBuffer has room to spare on both sides, because games draw past its edges.
	screenBuffer = 0x80000
	// unusedMemory lies between the largest screen and the heap, where a stray write does no harm.
	unusedMemory = 0xE0000
	heapBase     = 0x100000
	// heapSlack follows the heap, for games that write a little past a block at its end.
	heapSlack = 0x1000
)

const (
	functionSlots = 150
	internalSlots = 78
	nameSize      = 128
	resultSize    = 0x1000
)

// Variables that the game reads and may write. The host never keeps a copy of one.
const (
	varCanvas = variables + 4*iota // then its width, height and bit depth
	varCanvasWidth
	varCanvasHeight
	varCanvasDepth
	varRAMPackage
	varRAMPackageLength
	varSoundOn
	varVibrationOn
	varSMSFlag
	varSMSValue
	varExitCallback
	varExitArgument

	// The internal table points at these, in this order.
	varScriptVM
	varAppState
	varFlags
	varTimerFunction
	varTimerState
	varTimerRunsInPause
	varInflateInput
	varInflateOutput
	varInflatePosition
	varInflateCount
	varSMSChanged
)

// Larger variables, and buffers in which the host passes things to the game.
const (
	varHeap        = variables + 0x100 // heap.VariablesSize
	varPortTable   = variables + 0x120 // 4 words
	bufferEvent    = variables + 0x130 // 3 words
	bufferOutput   = variables + 0x140 // 2 words
	bufferIdentity = variables + 0x150 // 3 words and a short string
	bufferGlyph    = variables + 0x180 // 32 bytes

	varPackageName     = variables + 0x200 // each of nameSize
	varStartFile       = varPackageName + nameSize
	varReturnPackage   = varStartFile + nameSize
	varReturnStartFile = varReturnPackage + nameSize
	varLaunchParameter = varReturnStartFile + nameSize
	varEntryName       = varLaunchParameter + nameSize

	varROMPackages = variables + 0x500 // romPackages words
	varBitmaps     = variables + 0x600 // 31 records of 16 bytes
	varTileLayers  = variables + 0x800
	varMaps        = variables + 0x840
	varSounds      = variables + 0x880
	varSprites     = variables + 0x8C0
	bufferDir      = variables + 0x900 // the working directory
	varSMSConfig   = 0x12000           // 4,320 bytes
	bufferResult   = 0x14000           // resultSize
	bufferEditText = bufferResult + resultSize
)

// The values of varAppState and varTimerState.
const (
	appRunning, appPaused, appRestarting, appStopped = 1, 2, 3, 4
	timerIdle, timerRunning, timerSuspended          = 0, 1, 2
)

// dataSlots are the slots of the function table that hold the address of a variable.
var dataSlots = map[uint32]uint32{
	23: internalTable, 24: varPortTable,
	91: varCanvas, 92: varCanvasWidth, 93: varCanvasHeight, 94: varCanvasDepth,
	95: varBitmaps, 96: varTileLayers, 97: varMaps, 98: varSounds, 99: varSprites,
	100: varPackageName, 101: varStartFile, 102: varReturnPackage, 103: varReturnStartFile,
	104: varRAMPackage, 105: varRAMPackageLength, 106: varSoundOn, 107: varVibrationOn,
	108: varHeap + heap.Base, 109: varHeap + heap.Length, 110: varHeap + heap.End, 111: varHeap + heap.FreeBytes,
	112: varSMSConfig, 135: varHeap + heap.LeastFree, 136: varHeap + heap.Top,
	138: varLaunchParameter, 139: varSMSFlag, 140: varSMSValue, 142: varExitCallback, 143: varExitArgument,
	144: varEntryName, 146: varHeap + heap.Head,
}

// memorySize is the length of the guest's address space.
func (s settings) memorySize() int { return heapBase + s.HeapBytes&^7 + heapSlack }

// layOut fills zeroed memory with what a game expects to find.
func (m *machine) layOut() {
	mem := &m.memory
	for slot := range uint32(functionSlots) {
		address, isData := dataSlots[slot]
		if !isData {
			address = traps + 4*slot
		}
		mem.SetWords(functionTable+4*slot, address)
	}
	for slot := range uint32(internalSlots) {
		address := varScriptVM + 4*(slot-1)
		if slot == 0 {
			address = varROMPackages
		} else if address > varSMSChanged {
			address = internalTraps + 4*slot
		}
		mem.SetWords(internalTable+4*slot, address)
	}

	mem.SetWords(varCanvas, screenBuffer)
	m.describeScreen()
	mem.SetWords(varSoundOn, 1, 1)
	mem.SetWords(varAppState, appRunning)
	mem.SetWords(varFlags, 1)
	mem.SetString(varStartFile, []byte("start.mr"))
	mem.SetString(varEntryName, []byte("_dsm"))
	m.heap.Reset(heapBase, uint32(m.Settings.HeapBytes&^7))
}
