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

// What a player can ask for: to save to a slot, to load from one, and to restart.

// errAtCheckout refuses all three, since the player may be paying for this very moment of the game.
var errAtCheckout = errors.New("the game stands at a checkout")

// restart boots the game again. It does nothing unless it can be undone.
func (s *seat) restart(ctx context.Context) {
	if err := s.session.keep(ctx, "restart"); err != nil {
		s.log().Info("a restart failed", "error", err)
		s.session.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_RESTART_FAILED})
	} else if err := s.session.restart(); err != nil {
		s.endGame(ctx, err)
	} else {
		s.session.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_RESTARTED})
	}
}

// notifySlot lets the player know how a slot request went.
func (s *seat) notifySlot(success playpb.NoticeKind, err error) {
	notice := emu.Notice{Kind: success}
	if err != nil {
		s.log().Info("a slot request failed", "error", err)
		notice.Kind = playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED
	}
	s.session.stage.Show(notice)
}

// keep stores the game as it stands, so that the "load" or "restart" that follows can be undone.
func (s *session) keep(ctx context.Context, before string) error {
	if s.chargeKey != "" {
		return errAtCheckout
	}
	if s.slots() == 0 {
		return nil
	}
	save, err := s.capture(true)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return s.lease.Keep(ctx, before, save)
}

func (s *session) restart() error {
	s.closeMachine()
	// This replaces the autosave, so that the next session does not go back to before the restart.
	s.saveAt = time.Now()
	return s.boot(s.machine.Saves())
}

// slots is how many the game has, which is none unless it can be snapshotted.
func (s *session) slots() uint32 {
	if s.machine == nil || !s.pack.runtime.Capabilities().Snapshots {
		return 0
	}
	return ctlpb.Slots
}

func (s *session) checkSlot(slot uint32) error {
	if s.chargeKey != "" {
		return errAtCheckout
	}
	if slot < 1 || slot > s.slots() {
		return fmt.Errorf("there is no slot %d", slot)
	}
	return nil
}

func (s *session) saveSlot(ctx context.Context, slot uint32) error {
	if err := s.checkSlot(slot); err != nil {
		return err
	}
	save, err := s.capture(true)
	if err != nil {
		return err
	}
	if s.isDelivering() {
		save.Delivered = nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return s.lease.SaveSlot(ctx, slot, save)
}

func (s *session) loadSlot(ctx context.Context, slot uint32) error {
	if err := s.checkSlot(slot); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	stored, err := s.lease.LoadSlot(ctx, slot)
	if err != nil {
		return err
	}
	if err := s.restore(ctx, stored, func() error { return s.keep(ctx, "load") }); err != nil {
		return err
	}
	// The game's files went back with it.
	s.saveAt = time.Now()
	return nil
}
