package emuagent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

// What participants send. A key press goes from connection.receive through handleMessage and play to the game.

// handleMessage acts on what a participant sent.
func (s *seat) handleMessage(ctx context.Context, in incoming) {
	from := s.session.find(func(p *participant) bool { return p.connection == in.from })
	if from == nil {
		return
	}
	if in.err == nil {
		in.err = from.checkRate(in.message)
	}
	if in.err != nil {
		var end *playpb.End
		if errors.Is(in.err, transport.ErrProtocol) || errors.Is(in.err, errTooMany) {
			end = refusal(in.err)
		}
		s.drop(from, end, in.err)
		return
	}

	switch kind := in.message.GetKind().(type) {
	case *playpb.Up_Input:
		s.session.play(from, kind.Input)
	case *playpb.Up_Report:
		s.session.clock.advance()
		from.stream.Acknowledge(kind.Report, s.session.clock.now)
	case *playpb.Up_PictureReset:
		s.log().Warn("a player's decoder asked for a reset")
		from.stream.ResetPicture(kind.PictureReset.GetCacheList())
	case *playpb.Up_DataSaver:
		from.stream.SetBudget(kind.DataSaver.GetBytesPerSecond())
	case *playpb.Up_Pace:
		from.evenPace = kind.Pace.GetEven()
	case *playpb.Up_Listen:
		from.stream.Listen(kind.Listen.GetPath())
	case *playpb.Up_TrackOffer:
		if err := from.answerTrack(kind.TrackOffer.GetSdp()); err != nil {
			s.log().Info("leaving sound to the channel", "error", err)
		}
	case *playpb.Up_Quit:
		quit := &playpb.End{Reason: playpb.EndReason_END_REASON_QUIT}
		if from == s.session.host {
			s.finish(ctx, quit)
		} else {
			s.dropJoiner(from, quit, errors.New("they quit"))
		}
	default:
		if from == s.session.host {
			s.session.handleHost(in.message)
		}
	}
}

// handleHost acts on what only the host may ask for.
func (s *session) handleHost(message *playpb.Up) {
	switch kind := message.GetKind().(type) {
	case *playpb.Up_Active:
		s.noteActive()
	case *playpb.Up_HandOver:
		s.handOver(kind.HandOver.GetParticipant())
	case *playpb.Up_Speed:
		s.setSpeed(kind.Speed.GetTimes())
	case *playpb.Up_Seek:
		s.seekInTurn(kind.Seek.GetNumber())
	case *playpb.Up_Rewind:
		s.requests.add(func() { s.rewind(kind.Rewind.GetNumber()) })
	case *playpb.Up_Restart:
		s.requests.add(s.restart)
	case *playpb.Up_SaveSlot:
		s.requests.add(func() { s.saveSlot(kind.SaveSlot.GetNumber()) })
	case *playpb.Up_LoadSlot:
		s.requests.add(func() { s.loadSlot(kind.LoadSlot.GetNumber()) })
	case *playpb.Up_CheckoutAnswered:
		s.hurryInquiry()
	case *playpb.Up_CheckoutDeclined:
		s.decline(kind.CheckoutDeclined.GetNumber())
	case *playpb.Up_RefuseCharges:
		s.refusing = kind.RefuseCharges.GetOn()
	}
}

var errTooMany = errors.New("too many")

// checkRate bounds messages too, since one piece can hold hundreds, and each input stays in the journal.
func (c *connection) checkRate(message *playpb.Up) error {
	switch {
	case !c.messages.Allow():
		return fmt.Errorf("%w messages", errTooMany)
	case isCostly(message) && !c.costly.Allow():
		return fmt.Errorf("%w resets, restarts, rewinds, hand-overs, declines or slot requests", errTooMany)
	}
	return nil
}

func isCostly(message *playpb.Up) bool {
	switch message.GetKind().(type) {
	case *playpb.Up_PictureReset, *playpb.Up_Restart, *playpb.Up_SaveSlot, *playpb.Up_LoadSlot, *playpb.Up_TrackOffer,
		*playpb.Up_CheckoutDeclined, *playpb.Up_HandOver, *playpb.Up_Rewind:
		return true
	default:
		return false
	}
}

// inputs is what the game has been given.
type inputs struct {
	// lastInput numbers the inputs of all connections in one sequence.
	lastInput uint32
	held      [maxPads]heldControls
	// hostPaused says that the host has looked away.
	hostPaused bool
	// activeAt is when somebody last played.
	activeAt   time.Time
	warnedIdle bool
}

// heldControls is what is down on one pad.
type heldControls struct {
	keys   map[playpb.Key]bool
	finger *playpb.Point
}

func (s *session) noteActive() {
	s.activeAt, s.warnedIdle = time.Now(), false
}

// play takes a participant's input, if it is theirs to give.
func (s *session) play(from *participant, input *playpb.Input) {
	input.Port = 0
	// A drag or a repeated key comes many times a tick, and gains nothing from an early one.
	urgent := true
	switch kind := input.GetKind().(type) {
	case *playpb.Input_Paused:
		if from != s.host {
			return
		}
		urgent = false
	case *playpb.Input_Answer:
		prompt := s.stage.Prompt()
		if from != s.host && (from.pad != 1 || stream.IsEntry(prompt) || kind.Answer.GetPrompt() != prompt.GetId()) {
			return
		}
	default:
		if from.pad == 0 {
			return
		}
		input.Port = from.pad - 1
		urgent = input.GetTouchMove() == nil && !s.held[input.GetPort()].keys[input.GetKeyDown()]
	}
	if s.phase == loading || s.phase == away {
		return
	}
	s.noteActive()
	s.lastInput++
	from.stream.Echo(s.lastInput, input.GetNumber())
	s.input(input)
	if urgent && !from.evenPace {
		s.hurry()
	}
}

// hurry has the game answer the last input at once.
func (s *session) hurry() {
	switch {
	case s.speed > 1, s.pack.runtime.Capabilities().RunsFreely:
	case s.streamsSound:
		s.clock.hurry(maxSoundLead)
	default:
		s.clock.hurry(maxLead)
	}
}

// input gives the game a key, a touch or a pause, at the current game time. Every input comes through here.
func (s *session) input(input *playpb.Input) {
	held := &s.held[input.GetPort()]
	switch kind := input.GetKind().(type) {
	case *playpb.Input_KeyDown:
		held.press(kind.KeyDown)
	case *playpb.Input_KeyUp:
		delete(held.keys, kind.KeyUp)
	case *playpb.Input_TouchDown:
		held.finger = kind.TouchDown
	case *playpb.Input_TouchMove:
		held.finger = kind.TouchMove
	case *playpb.Input_TouchUp:
		held.finger = nil
	case *playpb.Input_Paused:
		s.hostPaused = kind.Paused
	}
	input.Number = s.lastInput
	s.clock.advance()
	s.clock.due = min(s.clock.due, s.clock.now)
	if s.phase != ended {
		if _, err := contain.Call(func() (any, error) { s.recorder.Input(s.clock.now, input); return nil, nil }); err != nil {
			s.fail(err)
		}
	}
	s.stage.Refresh()
	s.notePlay()
}

func (h *heldControls) press(key playpb.Key) {
	if _, known := playpb.Key_name[int32(key)]; !known || key == playpb.Key_KEY_UNSPECIFIED {
		return
	}
	if h.keys == nil {
		h.keys = map[playpb.Key]bool{}
	}
	h.keys[key] = true
}

// releasePad lifts the keys and the finger that a pad's last holder left down. Pad 0 is none.
func (s *session) releasePad(pad uint32) {
	if pad == 0 {
		return
	}
	port := pad - 1
	for _, key := range slices.Sorted(maps.Keys(s.held[port].keys)) {
		s.input(&playpb.Input{Port: port, Kind: &playpb.Input_KeyUp{KeyUp: key}})
	}
	if finger := s.held[port].finger; finger != nil {
		s.input(&playpb.Input{Port: port, Kind: &playpb.Input_TouchUp{TouchUp: finger}})
	}
}

// releaseEveryKey is for a pad whose keys a snapshot may have caught down. A game ignores the release of one that is not.
func (s *session) releaseEveryKey(pad uint32) {
	for key := range playpb.Key_name {
		s.held[pad-1].press(playpb.Key(key))
	}
	s.held[pad-1].finger = &playpb.Point{}
	s.releasePad(pad)
}

func (s *session) setPaused(paused bool) {
	s.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: paused}})
}
