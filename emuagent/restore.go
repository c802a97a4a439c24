package emuagent

import (
	"context"
	"errors"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// How a session gets its machine: by a boot, or from a snapshot.

var errNoSnapshots = errors.New("this game has no snapshots")

// missingTimeout is how long a version must fail to open before it counts as gone.
const missingTimeout = time.Minute

// openForAutosave fails while the version may still come, so that a passing fault of the package store costs nobody
// their autosave. Once it is gone, the game has to boot, and the autosave becomes an offer.
func (s *session) openForAutosave(ctx context.Context, digest string) error {
	_, err := s.open(ctx, digest)
	switch {
	case err == nil:
		s.missingSince.Delete(digest)
	case ctx.Err() == nil:
		since, _ := s.missingSince.LoadOrStore(digest, time.Now())
		if time.Since(since.(time.Time)) >= missingTimeout {
			return nil
		}
	}
	return err
}

// boot starts the newest version of the game on the given files.
func (s *session) boot(files emu.Files) error {
	p := s.packs[s.newest]
	machine, err := contain.Call(func() (emu.Machine, error) { return p.runtime.Start(p.game, files, s.observe) })
	if err == nil {
		s.replaceMachine(p, machine, "")
	}
	return err
}

// restore goes on from the snapshot in a Progress. Once that is known to work, it calls
// beforeReplacing, if set. If anything fails, a running game stays as it was.
func (s *session) restore(ctx context.Context, stored *ctlpb.Progress, beforeReplacing func() error) error {
	if !s.packs[s.newest].runtime.Capabilities().Snapshots {
		return errNoSnapshots
	}
	p, err := s.open(ctx, stored.GetSnapshot().GetPackage())
	if err != nil {
		return err
	}
	machine, err := contain.Call(func() (emu.Machine, error) { return p.restore(stored, s.observe) })
	if err != nil {
		return err
	}
	if beforeReplacing != nil {
		if err := beforeReplacing(); err != nil {
			s.closeQuietly(machine)
			return err
		}
	}
	s.replaceMachine(p, machine, stored.GetSnapshot().GetChargeKey())
	// The snapshot may have caught keys down. A game ignores the release of one that is not.
	for key := range playpb.Key_name {
		s.heldKeys[playpb.Key(key)] = true
	}
	s.finger = &playpb.Point{}
	s.releaseKeys()
	return nil
}

func (p pack) restore(stored *ctlpb.Progress, emit func(emu.Event)) (emu.Machine, error) {
	snapshot := stored.GetSnapshot()
	separate, canSeparate := p.runtime.(emu.SeparateRestorer)
	switch {
	case !p.runtime.Capabilities().Snapshots, snapshot.GetWithoutSaves() && !canSeparate:
		return nil, errNoSnapshots
	case snapshot.GetWithoutSaves():
		return separate.RestoreWithSaves(p.game, snapshot.GetData(), stored.Read(snapshot.GetFiles()), emit)
	}
	return p.runtime.Restore(p.game, snapshot.GetData(), emit)
}

func (s *session) replaceMachine(p pack, machine emu.Machine, chargeKey string) {
	s.closeMachine()
	s.pack, s.machine, s.closed, s.chargeKey = p, machine, false, chargeKey
	s.clock.resume(machine.Now())
	s.deliveredBy = 0
	s.tellAccount()
	s.stage.Begin(p.game.Settings.PlayArea)
}

// closeMachine gives the game its chance to save, once.
func (s *session) closeMachine() {
	s.closeCheckout()
	if s.machine != nil && !s.closed {
		s.closeQuietly(s.machine)
		s.closed = true
	}
}

// closeQuietly closes a machine, and does not show what the game draws meanwhile.
func (s *session) closeQuietly(machine emu.Machine) {
	s.closed = true
	defer func() { s.closed = false }()
	if _, err := contain.Call(func() (any, error) { machine.Close(); return nil, nil }); err != nil {
		s.log.Warn("a game failed as it closed", "error", err)
	}
}
