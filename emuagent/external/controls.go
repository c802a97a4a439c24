package external

import (
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// maxBacklog is how many inputs may be overdue before they all go at once.
const maxBacklog = 64

// controls queues a player's inputs, and lets through those that make sense.
type controls struct {
	queue            []timedInput
	keys             emupb.Keys
	touching, paused bool
	// ports is how many pads the program has said that it has. 0 means 1.
	ports int
	// taken is the number of the last input that has left the queue.
	taken uint32
}

type timedInput struct {
	at    time.Duration
	input *emupb.Input
}

func (c *controls) add(at time.Duration, from *playpb.Input) {
	input := &emupb.Input{Number: from.GetNumber()}
	var point *playpb.Point
	switch kind := from.GetKind().(type) {
	case *playpb.Input_KeyDown:
		input.Act, input.Key, input.Port = emupb.Act_ACT_KEY_DOWN, emupb.Key(kind.KeyDown), from.GetPort()
	case *playpb.Input_KeyUp:
		input.Act, input.Key, input.Port = emupb.Act_ACT_KEY_UP, emupb.Key(kind.KeyUp), from.GetPort()
	case *playpb.Input_TouchDown:
		input.Act, point = emupb.Act_ACT_TOUCH_DOWN, kind.TouchDown
	case *playpb.Input_TouchMove:
		input.Act, point = emupb.Act_ACT_TOUCH_MOVE, kind.TouchMove
	case *playpb.Input_TouchUp:
		input.Act, point = emupb.Act_ACT_TOUCH_UP, kind.TouchUp
	case *playpb.Input_Paused:
		input.Act = emupb.Act_ACT_RESUME
		if kind.Paused {
			input.Act = emupb.Act_ACT_PAUSE
		}
	}
	input.X, input.Y = point.GetX(), point.GetY()
	c.queue = append(c.queue, timedInput{at, input})
}

// due is the time of the next input.
func (c *controls) due() time.Duration {
	if len(c.queue) == 0 {
		return emu.Never
	}
	return c.queue[0].at
}

// take gives send the inputs that are due by now. With oneChange it stops short of a key's second
// change, so that a game which looks at the keys once a frame cannot miss a quick tap.
func (c *controls) take(now time.Duration, oneChange bool, screen tile.Picture, send func(*emupb.Input)) {
	oneChange = oneChange && (len(c.queue) <= maxBacklog || c.queue[maxBacklog].at > now)
	for before := c.keys; c.due() <= now; c.queue = c.queue[1:] {
		input := c.queue[0].input
		if changed, changing := before^c.keys, c.keys^c.keys.After(input); oneChange && changed&changing != 0 {
			return
		}
		c.taken = max(c.taken, input.GetNumber())
		if c.accept(input) {
			input.Number = c.taken
			input.X, input.Y = min(input.X, uint32(max(screen.Width-1, 0))), min(input.Y, uint32(max(screen.Height-1, 0)))
			send(input)
		}
	}
}

// accept follows an input, and reports whether it changed anything.
func (c *controls) accept(input *emupb.Input) bool {
	switch act, key := input.GetAct(), input.GetKey(); act {
	case emupb.Act_ACT_KEY_DOWN, emupb.Act_ACT_KEY_UP:
		_, known := emupb.Key_name[int32(key)]
		noSuchPad := act == emupb.Act_ACT_KEY_DOWN && input.GetPort() >= uint32(max(c.ports, 1))
		if !known || key == emupb.Key_KEY_UNSPECIFIED || noSuchPad || c.keys.After(input) == c.keys {
			return false
		}
		c.keys = c.keys.After(input)
		return true
	case emupb.Act_ACT_TOUCH_DOWN, emupb.Act_ACT_TOUCH_UP:
		return change(&c.touching, act == emupb.Act_ACT_TOUCH_DOWN)
	case emupb.Act_ACT_TOUCH_MOVE:
		return c.touching
	case emupb.Act_ACT_PAUSE, emupb.Act_ACT_RESUME:
		return change(&c.paused, act == emupb.Act_ACT_PAUSE)
	default:
		return false
	}
}

func change(flag *bool, to bool) (changed bool) {
	changed, *flag = *flag != to, to
	return changed
}

func inputMessage(input *emupb.Input) *emupb.FromAgent {
	return &emupb.FromAgent{Kind: &emupb.FromAgent_Input{Input: input}}
}
