package emuagent

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

// What a player sends. A key press goes from connection.receive through handleMessage and input to the game.

// handleMessage acts on what the seat's player sent.
func (s *seat) handleMessage(ctx context.Context, in incoming) {
	if in.err == nil && isCostly(in.message) && !s.player.costly.Allow() {
		in.err = errTooManyRequests
	}
	if errors.Is(in.err, transport.ErrProtocol) || errors.Is(in.err, errTooManyRequests) {
		s.drop(refusal(in.err), in.err)
		return
	}
	if in.err != nil {
		s.drop(nil, in.err)
		return
	}

	player := s.player
	switch kind := in.message.GetKind().(type) {
	case *playpb.Up_Input:
		player.lastInputAt, player.warnedIdle = time.Now(), false
		s.session.input(kind.Input)
	case *playpb.Up_Report:
		s.session.clock.advance()
		player.stream.Acknowledge(kind.Report, s.session.clock.now)
	case *playpb.Up_PictureReset:
		s.log().Warn("a player's decoder asked for a reset")
		player.stream.ResetPicture(kind.PictureReset.GetCacheList())
	case *playpb.Up_DataSaver:
		player.stream.SetBudget(kind.DataSaver.GetBytesPerSecond())
	case *playpb.Up_Listen:
		player.stream.Listen(kind.Listen.GetPath())
	case *playpb.Up_TrackOffer:
		if err := player.answerTrack(kind.TrackOffer.GetSdp()); err != nil {
			s.log().Info("leaving sound to the channel", "error", err)
		}
	case *playpb.Up_Restart:
		s.restart(ctx)
	case *playpb.Up_SaveSlot:
		s.notifySlot(playpb.NoticeKind_NOTICE_KIND_SLOT_SAVED, s.session.saveSlot(ctx, kind.SaveSlot.GetNumber()))
	case *playpb.Up_LoadSlot:
		s.notifySlot(playpb.NoticeKind_NOTICE_KIND_SLOT_LOADED, s.session.loadSlot(ctx, kind.LoadSlot.GetNumber()))
	case *playpb.Up_CheckoutAnswered:
		s.session.hurryInquiry()
	case *playpb.Up_CheckoutDeclined:
		s.session.decline(kind.CheckoutDeclined.GetNumber())
	case *playpb.Up_RefuseCharges:
		s.session.refusing = kind.RefuseCharges.GetOn()
	case *playpb.Up_Quit:
		s.finish(ctx, &playpb.End{Reason: playpb.EndReason_END_REASON_QUIT})
	}
	// Taken last, so that the seat's own wait for the store never counts as the player's silence.
	player.lastMessageAt = time.Now()
}

var errTooManyRequests = errors.New("too many resets, restarts, declines or slot requests")

func isCostly(message *playpb.Up) bool {
	switch message.GetKind().(type) {
	case *playpb.Up_PictureReset, *playpb.Up_Restart, *playpb.Up_SaveSlot, *playpb.Up_LoadSlot, *playpb.Up_TrackOffer, *playpb.Up_CheckoutDeclined:
		return true
	default:
		return false
	}
}

// input gives the game a key, a touch or a pause, at the current game time. Every input comes through here.
func (s *session) input(input *playpb.Input) {
	switch kind := input.GetKind().(type) {
	case *playpb.Input_KeyDown:
		if _, known := playpb.Key_name[int32(kind.KeyDown)]; known {
			s.heldKeys[kind.KeyDown] = true
		}
	case *playpb.Input_KeyUp:
		delete(s.heldKeys, kind.KeyUp)
	case *playpb.Input_TouchDown:
		s.finger = kind.TouchDown
	case *playpb.Input_TouchMove:
		s.finger = kind.TouchMove
	case *playpb.Input_TouchUp:
		s.finger = nil
	}
	s.lastInput = max(s.lastInput, s.inputBase+input.GetNumber())
	input.Number = s.lastInput
	s.clock.advance()
	if s.inputErr == nil {
		_, s.inputErr = contain.Call(func() (any, error) { s.machine.Input(s.clock.now, input); return nil, nil })
	}
	s.stage.Refresh()
	s.notePlay()
}

// releaseKeys lifts the keys and the finger that a lost connection left down, and ends its pause.
func (s *session) releaseKeys() {
	s.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: false}})
	for _, key := range slices.Sorted(maps.Keys(s.heldKeys)) {
		s.input(&playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}})
	}
	if s.finger != nil {
		s.input(&playpb.Input{Kind: &playpb.Input_TouchUp{TouchUp: s.finger}})
	}
}
