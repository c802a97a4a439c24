package emuagent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// What the host can ask for: to save to a slot, to load from one, and to restart. Each is a request (requests.go),
// and the game goes on while the store answers.

var (
	// errAtCheckout refuses all three, since the player may be paying for this very moment of the game.
	errAtCheckout = errors.New("the game stands at a checkout")
	errOver       = errors.New("the game is over here")
)

// notify lets the host know how a request went.
func (s *session) notify(success, failure playpb.NoticeKind, err error) {
	if err != nil {
		s.log.Info("a player's request failed", "error", err)
		success = failure
	}
	s.stage.Show(emu.Notice{Kind: success})
}

func (s *session) checkRequest() error {
	switch {
	case s.phase == ended, s.phase == moved:
		return errOver
	case s.chargeKey != "":
		return errAtCheckout
	}
	return nil
}

// keep stores the game as it stands, so that what replaces it can be undone. Unless then gets an error, it may replace it.
func (s *session) keep(before string, then func(error)) {
	if err := s.checkRequest(); err != nil || s.slots() == 0 {
		then(err)
		return
	}
	save, err := s.capture(true)
	if err != nil {
		then(err)
		return
	}
	checkouts := s.checkouts
	s.requests.inBackground(func(ctx context.Context) error { return s.lease.Keep(ctx, before, save) }, func(err error) {
		if s.checkouts != checkouts {
			// What was kept lacks any goods.
			err = errAtCheckout
		}
		then(errors.Join(err, s.checkRequest()))
	})
}

// restart boots the game again. It does nothing unless it can be undone.
func (s *session) restart() {
	s.keep("restart", func(err error) {
		if err == nil {
			s.closeMachine()
			// This replaces the autosave, so that the next session does not go back to before the restart.
			s.saveAt = time.Now()
			if err := s.boot(s.machine.Saves()); err != nil {
				s.fail(err)
				return
			}
		}
		s.notify(playpb.NoticeKind_NOTICE_KIND_RESTARTED, playpb.NoticeKind_NOTICE_KIND_RESTART_FAILED, err)
	})
}

// slots is how many the game has, which is none unless it can be snapshotted.
func (s *session) slots() uint32 {
	if s.phase == loading || !s.pack.runtime.Capabilities().Snapshots {
		return 0
	}
	return ctlpb.Slots
}

func (s *session) checkSlot(slot uint32) error {
	if slot < 1 || slot > s.slots() {
		return fmt.Errorf("there is no slot %d", slot)
	}
	return s.checkRequest()
}

func (s *session) saveSlot(slot uint32) {
	done := func(err error) {
		s.notify(playpb.NoticeKind_NOTICE_KIND_SLOT_SAVED, playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED, err)
	}
	if err := s.checkSlot(slot); err != nil {
		done(err)
		return
	}
	save, err := s.capture(true)
	if err != nil {
		done(err)
		return
	}
	if s.isDelivering() {
		save.Delivered = nil
	}
	s.requests.inBackground(func(ctx context.Context) error { return s.lease.SaveSlot(ctx, slot, save) }, done)
}

func (s *session) loadSlot(slot uint32) {
	done := func(err error) {
		s.notify(playpb.NoticeKind_NOTICE_KIND_SLOT_LOADED, playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED, err)
	}
	if err := s.checkSlot(slot); err != nil {
		done(err)
		return
	}
	var stored *ctlpb.Progress
	s.requests.inBackground(func(ctx context.Context) (err error) {
		if stored, err = s.lease.LoadSlot(ctx, slot); err != nil {
			return err
		}
		return s.packs.open(ctx, stored.GetSnapshot().GetPackage())
	}, func(err error) {
		var loaded restored
		if err == nil {
			loaded, err = s.restore(stored)
		}
		if err != nil {
			done(err)
			return
		}
		s.goBackTo(loaded, "load", done)
	})
}

// goBackTo replaces the game with an earlier state of it, once the present one is kept.
func (s *session) goBackTo(earlier restored, reason string, done func(error)) {
	s.keep(reason, func(err error) {
		if err != nil {
			s.closeQuietly(earlier.machine)
		} else {
			s.resume(earlier)
			// The game's files went back with it.
			s.saveAt = time.Now()
		}
		done(err)
	})
}
