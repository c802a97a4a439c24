package mrp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/draw"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/heap"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pages"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
)

// Work is counted in instructions, that of the host too, and it is what moves the game's clock.
const (
	instructionTime = 10 * time.Nanosecond
	sliceBudget     = 300_000
	// callbackBudget is about four times what the slowest known game needs to load a level.
	callbackBudget = 1_000_000_000
	closeBudget    = 20_000_000
	// maxCallbackTime ends a game that sleeps for ever, and so takes no input.
	maxCallbackTime = 2 * time.Minute
	// lookahead is how far a busy callback may run ahead of the caller's time. So an ordinary
	// frame is finished as fast as the host can, but a delay loop still delays.
	lookahead = 50 * time.Millisecond
)

var errClosed = errors.New("the game has been closed")

// state is what a snapshot holds besides the CPU, memory, the display and the files.
// The JSON names in it and below it are a stored format.
type state struct {
	Settings settings      `json:"settings"`
	Clock    time.Duration `json:"clock"`
	App      app           `json:"app"`
	Inputs   inputs        `json:"inputs"`
	Speaker  speaker       `json:"speaker"`
	Controls controls      `json:"controls"`
	Billing  billing       `json:"billing"`
	Account  account       `json:"account"`
	Screen   screenState   `json:"screen,omitzero"`
	// Drawn says that the display holds a picture.
	Drawn  bool   `json:"drawn"`
	Random uint64 `json:"random"`
	// NoticeAfter holds, by kind, when the player may be told the same again.
	NoticeAfter [noticeKinds]time.Duration `json:"notice_after"`
}

// machine implements emu.Machine.
type machine struct {
	state
	cpu     *translate.CPU
	memory  guest.Memory
	heap    heap.Heap
	files   *vfs.FS
	display []uint16

	// ownName is the name of the game's package among its files.
	ownName []byte

	sink   func(emu.Event)
	digest func() [sha256.Size]byte
	// holdsSMSCode says whether the game needs checkpoints, which are the moments that a refusal can go back to.
	holdsSMSCode func() bool
	checkpoints  []checkpoint

	// budget is what is left of the slice.
	budget int
	// restored says that the next step must present the game again.
	restored bool
	// flushed says that the game has shown a picture since its timer last ticked.
	flushed bool
	// These save host calls from allocating.
	picture draw.Canvas
	scratch []byte
	varargs varargs
	err     error
}

func (r *Runtime) newMachine(game emu.Game, s settings, saves emu.Files, emit func(emu.Event)) *machine {
	layout := translate.Layout{Size: uint32(s.memorySize()), WritableFrom: guest.WritableFrom, CodeFrom: codeFrom, Shortcuts: shortcuts}
	cpu := r.translator.NewCPU(game.Package, layout)
	m := &machine{
		state:   state{Settings: s, Speaker: speaker{Volume: fullVolume}},
		cpu:     cpu,
		memory:  guest.Memory{Bytes: cpu.Memory, Writing: cpu.Writing},
		files:   vfs.New(saves, r.saveQuota, r.layers(game)...),
		display: make([]uint16, s.Width*s.Height),
		ownName: gbk.Encode(packageName(game.Package)),
		sink:    emit,
		digest:  digestOf(game.Package),

		holdsSMSCode: sync.OnceValue(func() bool { return holdsSMSCode(game.Package) }),
	}
	m.files.Pin(pluginPath, plugin)
	m.heap = heap.Heap{Memory: &m.memory, Variables: varHeap, Backup: heapBackup}
	return m
}

func (m *machine) Now() time.Duration { return m.Clock }

func (m *machine) Saves() emu.Files { return m.files.Saves() }

// ReplaceSaves implements emu.SavesReplacer.
func (m *machine) ReplaceSaves(saves emu.Files) {
	m.files.Replace(saves)
	m.checkpoints = nil // To go back would bring the old files back.
}

// Step runs at most one slice of one callback. Where slices end depends on the game alone,
// and now only decides whether the next may start. That makes events independent of the caller.
func (m *machine) Step(now time.Duration) (time.Duration, error) {
	if m.err != nil {
		return emu.Never, m.err
	}
	if m.restored {
		m.restored = false
		m.presentAgain()
	}
	if due := m.due(); due <= now && due != emu.Never {
		m.Clock = max(m.Clock, due)
		m.runSlice()
		if m.err != nil {
			return emu.Never, m.err
		}
	}
	next := m.due()
	m.Clock = max(m.Clock, min(now, next, maxClock))
	return next, nil
}

// maxClock keeps sums of times from overflowing.
const maxClock = emu.Never / 2

// due returns when the next slice may start.
func (m *machine) due() time.Duration {
	switch running := m.App.Running; {
	case m.frozen():
		return max(m.Clock, m.nextSettlement().At)
	case running != nil && running.Wake > 0:
		return running.Wake
	case running != nil:
		return max(0, m.Clock-lookahead)
	case len(m.App.Pending) > 0 || m.App.Bill != nil:
		return m.Clock
	default:
		return max(m.Clock, min(m.timerDue(), m.inputDue()))
	}
}

func (m *machine) runSlice() {
	if m.frozen() {
		m.settle(m.nextSettlement())
	} else if m.App.Running == nil {
		m.beginNextCallback()
	}
	m.budget = sliceBudget
	if running := m.App.Running; running != nil {
		running.Wake = 0
		m.execute(running)
	}
	m.showTopControl()
	if m.files.Changed {
		m.files.Changed = false
		m.sink(emu.SavesChanged{})
	}
}

// warm fetches what a tick of the timer is about to use all over, if the last one drew.
func (m *machine) warm() {
	if m.flushed {
		m.flushed = false
		m.cpu.Warm()
		pages.Warm(m.memory.Bytes[screenBuffer:][:2*len(m.display)])
	}
}

// execute runs a callback until it returns, sleeps, fails or has used up the slice.
func (m *machine) execute(running *callback) {
	for m.budget > 0 && m.App.Running == running && running.Wake == 0 && !m.frozen() && m.err == nil {
		switch pc := m.cpu.R[arm.PC]; {
		case pc >= codeFrom:
			executed, err := m.cpu.Run(m.budget)
			m.charge(executed)
			if err != nil {
				m.fail("%w", err)
			}
		case pc == returnTrap:
			m.endCallback()
		default:
			m.callHost(pc)
		}
	}
	switch {
	case running.Work > callbackBudget:
		m.fail("it ran for %d million instructions without returning, near %#x", running.Work/1e6, m.cpu.R[arm.PC])
	case m.Clock-running.Began > maxCallbackTime:
		m.fail("it waited for %v without returning, near %#x", maxCallbackTime, m.cpu.R[arm.PC])
	}
}

// charge accounts for work, in instructions.
func (m *machine) charge(work int) {
	m.budget -= work
	m.Clock += time.Duration(work) * instructionTime
	if m.App.Running != nil {
		m.App.Running.Work += int64(work)
	}
}

// emit hands an event over, at a price that limits how many a slice can hold.
func (m *machine) emit(event emu.Event) {
	m.charge(costOfEvent)
	m.sink(event)
}

// fail ends the game, unless it has ended already.
func (m *machine) fail(format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf("the game crashed: "+format, args...)
	}
}

// presentAgain emits what a player who has just arrived should see and hear.
func (m *machine) presentAgain() {
	if m.Drawn {
		m.sink(m.frame())
	}
	m.sink(emu.Volume{Percent: m.Speaker.Volume})
	for number, channel := range m.Speaker.Channels {
		if channel.Playing && channel.Loop && !m.Speaker.Muted {
			m.sink(channel.sound(number))
		}
	}
	if top := m.Controls.top(); top != nil {
		m.sink(emu.Prompt{Control: top.prompt()})
	}
	// A charge whose settlement is queued is no longer open.
	if m.frozen() && m.nextSettlement().At == emu.Never {
		m.sink(m.openCharge())
	}
}

func (m *machine) Close() {
	if m.err == nil {
		m.sink = func(emu.Event) {}
		m.sayGoodbye()
		m.err = errClosed
	}
	// Only the files are still of use.
	m.cpu.Close()
	m.checkpoints = nil
	m.memory.Bytes, m.picture, m.display, m.state = nil, draw.Canvas{}, nil, state{Clock: m.Clock}
}

// sayGoodbye lets the game finish its callback and tells it that it is being closed.
// Sleeps take no time here.
func (m *machine) sayGoodbye() {
	if len(m.App.Pending) > 0 && m.App.Pending[0].isBoot() {
		return // The game has not started, so it has nothing to save.
	}
	if m.frozen() {
		m.settle(m.nextSettlement())
		if m.App.Running != nil && m.cpu.R[0] != ok {
			return // The game might save goods that it was refused.
		}
	}
	m.App.Pending = append(m.App.Pending, eventCall(eventClose, 0, 0), call{Code: codeStop})
	for left := closeBudget; left > 0 && m.err == nil; left -= sliceBudget - m.budget + 1 {
		if m.frozen() || m.App.Running == nil && (len(m.App.Pending) == 0 || m.App.Pending[0].isBoot()) {
			return
		}
		if m.App.Running != nil {
			m.Clock = max(m.Clock, m.App.Running.Wake)
		}
		m.runSlice()
	}
}
