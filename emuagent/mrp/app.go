package mrp

import (
	"bytes"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
)

// What the host asks of a game's helper function.
const (
	codeInit     = 0
	codeEvent    = 1
	codeTimer    = 2
	codeStop     = 3 // Only a hook is told this, never the helper.
	codePause    = 4
	codeResume   = 5
	codeVersion  = 6
	codeIdentity = 8
	// codeLoad is not the platform's. It stands for the call of the entry point.
	codeLoad = 15
)

const platformVersion = 1968

// app is the state of the package that is running. It starts afresh when one launches another.
type app struct {
	// Image is where the code was loaded. Helper and Context are what it registered.
	Image   uint32 `json:"image"`
	Helper  uint32 `json:"helper"`
	Context uint32 `json:"context"`
	// Hooks are functions that the game wants called ahead of its helper, by code.
	Hooks [codeResume + 1]uint32 `json:"hooks"`

	Running *callback `json:"running"`
	// Pending calls come before any timer or input.
	Pending []call `json:"pending"`

	TimerSet bool          `json:"timer_set"`
	TimerDue time.Duration `json:"timer_due"`
	Paused   bool          `json:"paused"`
	// Played says that the game has had an event from the player.
	Played bool   `json:"played"`
	CRC    uint32 `json:"crc"`
	// ExtraRAM is the address and size of the block that the game has borrowed.
	ExtraRAM [2]uint32 `json:"extra_ram"`
	// Bill is the open charge, if there is one.
	Bill *bill `json:"bill"`
	// ForeignPlugin is the descriptor of a billing module that is still to be replaced, or 0.
	ForeignPlugin uint32 `json:"foreign_plugin"`
	// SmallGlyphs says that the last glyph asked for was small, and so is the next that is drawn by itself.
	SmallGlyphs bool `json:"small_glyphs,omitempty"`
}

// call is one request to the game.
type call struct {
	Code uint32 `json:"code"`
	// Event is the type and two parameters, for codeEvent.
	Event [3]uint32 `json:"event"`
}

func eventCall(kind, first, second uint32) call {
	return call{Code: codeEvent, Event: [3]uint32{kind, first, second}}
}

func (c call) isBoot() bool {
	return c.Code == codeLoad || c.Code == codeVersion || c.Code == codeIdentity || c.Code == codeInit
}

// callback is a call that has not yet returned. Its registers are in the CPU.
type callback struct {
	Call   call          `json:"call"`
	InHook bool          `json:"in_hook"`
	Began  time.Duration `json:"began"`
	Work   int64         `json:"work"`
	// Wake is the end of a sleep, or zero.
	Wake time.Duration `json:"wake"`
	// Polls counts reads of the clock in quick succession. The last was at the work PolledAt.
	Polls    int   `json:"polls"`
	PolledAt int64 `json:"polled_at"`
}

// boot loads a package into zeroed memory, and queues the calls that start it.
// They stand in for the package's start script, which is the same in nearly all.
func (m *machine) boot(name, data []byte) error {
	code, err := loadCode(data, m.Settings.HeapBytes&^7)
	if err != nil {
		return err
	}
	m.layOut()
	m.memory.SetString(varPackageName, name)

	const signature = bufferIdentity + 12
	header := pack.ReadHeader(data)
	m.memory.SetWords(bufferIdentity, header.AppID, header.AppVersion, signature)
	m.memory.SetString(signature, []byte("unknow"))

	m.App = app{
		Image:   m.allocCopy(code),
		Pending: []call{{Code: codeLoad}, {Code: codeVersion}, {Code: codeIdentity}, {Code: codeInit}},
	}
	m.memory.SetWords(m.App.Image, functionTable)
	m.heap.Visited = 0 // A snapshot would lose work that is still to be charged.
	return nil
}

// register is how the code, while it loads, names its helper and gets its context block.
func (m *machine) register() uint32 {
	helper, size := m.arg(0), m.arg(1)
	context := m.heap.Alloc(size)
	if context == 0 {
		return failed
	}
	clear(m.writable(context, size))
	m.App.Helper, m.App.Context = helper, context
	m.memory.SetWords(m.App.Image+4, context)
	return ok
}

// beginNextCallback starts what is due first. The timer wins a tie with an input, since the
// caller may queue an input for a time that it has already stepped to.
func (m *machine) beginNextCallback() {
	m.updateAccount()
	m.expireCheckpoints()
	m.replaceForeignPlugin()
	switch {
	case len(m.App.Pending) > 0:
		next := m.App.Pending[0]
		m.App.Pending = m.App.Pending[1:]
		m.begin(next)
	case m.App.Bill != nil:
		m.prepareCheckout()
	case m.timerDue() <= m.inputDue():
		m.stopTimer()
		m.Inputs.Fresh = 0
		m.warm()
		m.begin(call{Code: codeTimer})
	default:
		m.takeInput()
	}
}

func (m *machine) begin(c call) {
	m.App.Running = &callback{Call: c, Began: m.Clock}
	if int(c.Code) < len(m.App.Hooks) && m.App.Hooks[c.Code] != 0 {
		m.App.Running.InHook = true
		m.enter(m.App.Hooks[c.Code], c.Event[0], c.Event[1], c.Event[2], 0)
		return
	}
	m.enterHelper(c)
}

func (m *machine) enterHelper(c call) {
	var input, length uint32
	switch c.Code {
	case codeLoad:
		m.enter(m.App.Image+codeEntry, 0, 0, 0, 0)
		return
	case codeStop:
		m.App.Running = nil
		return
	case codeVersion:
		input, length = 1, platformVersion
	case codeIdentity:
		input, length = bufferIdentity, 12
	case codeEvent:
		input, length = bufferEvent, 12
		m.memory.SetWords(bufferEvent, c.Event[:]...)
	}
	m.enter(m.App.Helper, m.App.Context, c.Code, input, length)
}

// enter calls a function of the game. Two more arguments, on the stack, are for a helper's output.
func (m *machine) enter(function, r0, r1, r2, r3 uint32) {
	const stack = stackTop - 8
	m.memory.SetWords(bufferOutput, 0, 0)
	m.memory.SetWords(stack, bufferOutput, bufferOutput+4)
	r := &m.cpu.R
	r[0], r[1], r[2], r[3], r[arm.SP], r[arm.LR] = r0, r1, r2, r3, stack, returnTrap
	m.cpu.Jump(function)
}

func (m *machine) endCallback() {
	running := m.App.Running
	if running.InHook && m.cpu.R[0] == ignored {
		running.InHook = false
		m.enterHelper(running.Call)
		return
	}
	m.App.Running = nil
	switch state := m.memory.Word(varAppState); {
	case running.Call.Code == codeLoad && m.App.Helper == 0:
		m.fail("its entry point returned %d without registering a helper", int32(m.cpu.R[0]))
	case state == appRestarting:
		m.launch(m.name(varPackageName))
	case state == appStopped:
		m.exit()
	case m.Screen.Detection.Found != 0:
		m.restartOnFoundScreen()
	}
}

// name returns one of the variables of nameSize.
func (m *machine) name(address uint32) []byte {
	return guest.UntilNUL(m.memory.Readable(address, nameSize-1))
}

// exit ends the game, or goes back to the package that launched it.
func (m *machine) exit() uint32 {
	name := bytes.Clone(m.name(varReturnPackage))
	if _, found := m.files.Contents(gbk.Decode(name)); !found {
		m.err = emu.ErrExited
		return ok
	}
	m.memory.SetString(varReturnPackage, nil)
	m.launch(name)
	return ok
}

// launch replaces the running package with another. Files and the launch parameters stay.
func (m *machine) launch(name []byte) {
	name = bytes.Clone(name)
	m.files.CloseAll()
	m.files.Dir = vfs.Home
	data, found := m.files.Contents(gbk.Decode(name))
	if !found {
		m.fail("it launched %q, which is not among its files", gbk.Decode(name))
		return
	}
	for number := range m.Speaker.Channels {
		m.releaseChannel(number)
	}
	m.Controls.Open = nil
	m.Inputs.Held, m.Inputs.Fresh = 0, 0
	m.turn(false)
	m.Screen.Detection = detection{}
	paused := m.App.Paused

	kept := bytes.Clone(m.memory.Bytes[varReturnPackage:varEntryName])
	m.memory.Clear()
	m.memory.Write(varReturnPackage, kept)
	if err := m.boot(name, data); err != nil {
		m.fail("it launched %q: %w", gbk.Decode(name), err)
	}
	m.App.Paused = paused
	m.charge(costOfLaunch)
}
