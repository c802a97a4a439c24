package mrp

import (
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
)

// The platform's types of event.
const (
	eventKeyDown    = 0
	eventKeyUp      = 1
	eventTouchDown  = 2
	eventTouchUp    = 3
	eventMenuChoice = 4
	eventMenuBack   = 5
	eventDialog     = 6
	eventClose      = 8
	eventSMSResult  = 9
	eventTouchMove  = 12
)

// The platform's key codes. Digits are themselves.
const (
	keyStar, keyPound                    = 10, 11
	keyUp, keyDown, keyLeft, keyRight    = 12, 13, 14, 15
	keySoftLeft, keySoftRight, keySelect = 17, 18, 20
	// finger is the touch screen's place among the held keys.
	finger = 31
)

var keyCodes = map[playpb.Key]uint32{
	playpb.Key_KEY_0: 0, playpb.Key_KEY_1: 1, playpb.Key_KEY_2: 2, playpb.Key_KEY_3: 3, playpb.Key_KEY_4: 4,
	playpb.Key_KEY_5: 5, playpb.Key_KEY_6: 6, playpb.Key_KEY_7: 7, playpb.Key_KEY_8: 8, playpb.Key_KEY_9: 9,
	playpb.Key_KEY_STAR: keyStar, playpb.Key_KEY_POUND: keyPound,
	playpb.Key_KEY_UP: keyUp, playpb.Key_KEY_DOWN: keyDown, playpb.Key_KEY_LEFT: keyLeft, playpb.Key_KEY_RIGHT: keyRight,
	playpb.Key_KEY_SOFT_LEFT: keySoftLeft, playpb.Key_KEY_SOFT_RIGHT: keySoftRight, playpb.Key_KEY_SELECT: keySelect,
}

// maxQueuedInputs is enough for a script of several minutes that is queued at once.
const maxQueuedInputs = 4096

// shortestPress is how long a release waits for the game's timer. After a stall whole taps arrive
// at once, which no keypad can do: a game that reads its keys on a tick would miss them, and one
// that counts on a tick between two taps can crash.
const shortestPress = 100 * time.Millisecond

// inputs is what the player has done that the game has not yet seen, and what it has seen.
type inputs struct {
	Queue []input `json:"queue"`
	// Taken is the number of the last input that left the queue.
	Taken uint32 `json:"taken"`
	// Held has a bit for each key that the game believes to be down.
	Held uint32 `json:"held"`
	// Fresh has a bit for each held key that went down since the timer last fired.
	// FreshUntil is when they stop waiting for it.
	Fresh      uint32        `json:"fresh,omitempty"`
	FreshUntil time.Duration `json:"fresh_until,omitempty"`
	// X and Y are where the finger last was.
	X uint32 `json:"x"`
	Y uint32 `json:"y"`
}

type action uint8

const (
	press action = iota
	release
	drag
	answer
	leave
	comeBack
)

type input struct {
	At     time.Duration `json:"at"`
	Number uint32        `json:"number"`
	Action action        `json:"action"`
	// Key is a key code or finger.
	Key   uint32 `json:"key,omitempty"`
	X     uint32 `json:"x,omitempty"`
	Y     uint32 `json:"y,omitempty"`
	Reply reply  `json:"reply,omitzero"`
}

// inputDue returns when the first queued input may be taken.
func (m *machine) inputDue() time.Duration {
	if len(m.Inputs.Queue) == 0 {
		return emu.Never
	}
	in := &m.Inputs.Queue[0]
	if in.Action == release && m.Inputs.Fresh>>in.Key&1 != 0 && m.timerDue() != emu.Never {
		return max(in.At, m.Inputs.FreshUntil)
	}
	return in.At
}

func (m *machine) Input(at time.Duration, given *playpb.Input) {
	in, makesSense := m.translate(given)
	if !makesSense || m.err != nil {
		return
	}
	in.At, in.Number = min(at, maxClock), given.GetNumber()
	if queue := m.Inputs.Queue; len(queue) >= maxQueuedInputs {
		// A full queue takes only what lets go, each once: no key stays held and no pause stays on.
		same := func(other input) bool { return other.Action == in.Action && other.Key == in.Key }
		if in.Action != release && in.Action != comeBack || slices.ContainsFunc(queue[maxQueuedInputs:], same) {
			return
		}
	}
	m.Inputs.Queue = append(m.Inputs.Queue, in)
}

func (m *machine) translate(given *playpb.Input) (in input, makesSense bool) {
	key := func(a action, key playpb.Key) (input, bool) {
		code, known := keyCodes[key]
		return input{Action: a, Key: code}, known
	}
	touch := func(a action, p *playpb.Point) (input, bool) {
		return input{Action: a, Key: finger, X: p.GetX(), Y: p.GetY()}, true
	}
	switch kind := given.GetKind().(type) {
	case *playpb.Input_KeyDown:
		return key(press, kind.KeyDown)
	case *playpb.Input_KeyUp:
		return key(release, kind.KeyUp)
	case *playpb.Input_TouchDown:
		return touch(press, kind.TouchDown)
	case *playpb.Input_TouchMove:
		return touch(drag, kind.TouchMove)
	case *playpb.Input_TouchUp:
		return touch(release, kind.TouchUp)
	case *playpb.Input_Answer:
		return input{Action: answer, Reply: newReply(kind.Answer)}, true
	case *playpb.Input_Paused:
		if kind.Paused {
			return input{Action: leave}, true
		}
		return input{Action: comeBack}, true
	}
	return input{}, false
}

// takeInput turns the first queued input into the calls that it stands for, often one or none.
func (m *machine) takeInput() {
	in := m.Inputs.Queue[0]
	m.Inputs.Queue = m.Inputs.Queue[1:]
	m.Inputs.Taken = in.Number
	if in.Action == press && m.quiet() {
		return
	}
	if m.App.ForeignPlugin != 0 {
		in = onlyBack(in)
	}
	m.beforeInput(in)
	held := m.Inputs.Held>>in.Key&1 != 0

	switch {
	case in.Action == comeBack && m.App.Paused:
		m.resume()
	case in.Action == answer:
		// Also in a pause: a player who leaves to copy a text may answer before the resume arrives.
		m.answerControl(in.Reply)
	case m.App.Paused:
	case in.Action == leave:
		m.releaseAll()
		m.pause()
	case in.Action == press && m.Controls.top() != nil:
		m.pressInControl(in.Key)
	case in.Action == press && !held, in.Action == release && held, in.Action == drag && held:
		m.deliver(in)
	}
	if len(m.App.Pending) > 0 {
		m.beginNextCallback()
	}
}

func (m *machine) deliver(in input) {
	m.App.Played = true
	switch in.Action {
	case release:
		m.Inputs.Held &^= 1 << in.Key
		m.Inputs.Fresh &^= 1 << in.Key
	case press:
		m.Inputs.Held |= 1 << in.Key
		m.Inputs.Fresh |= 1 << in.Key
		m.Inputs.FreshUntil = m.Clock + shortestPress
	}
	if in.Key != finger {
		m.post(keyEvents[in.Action], in.Key, 0)
		return
	}
	// The screen may have turned since the input was queued.
	size := m.screen()
	m.Inputs.X, m.Inputs.Y = min(in.X, uint32(size.X-1)), min(in.Y, uint32(size.Y-1))
	m.post(touchEvents[in.Action], m.Inputs.X, m.Inputs.Y)
}

var (
	keyEvents   = [drag + 1]uint32{press: eventKeyDown, release: eventKeyUp}
	touchEvents = [drag + 1]uint32{press: eventTouchDown, release: eventTouchUp, drag: eventTouchMove}
)

func (m *machine) releaseAll() {
	for key := range uint32(finger + 1) {
		if m.Inputs.Held>>key&1 != 0 {
			m.deliver(input{Action: release, Key: key, X: m.Inputs.X, Y: m.Inputs.Y})
		}
	}
}

// maxPending leaves room to release every key at once.
const maxPending = 64

// post queues an event for the game.
func (m *machine) post(kind, first, second uint32) {
	if len(m.App.Pending) < maxPending {
		m.App.Pending = append(m.App.Pending, eventCall(kind, first, second))
	}
}
