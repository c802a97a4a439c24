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
	err := s.packs.open(ctx, digest)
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

// start gives a loading session its machine, and reports whether that goes on from the autosave.
func (s *session) start() (resumed bool, err error) {
	stored := s.stored
	s.stored = nil
	if stored.GetSnapshot() != nil {
		autosave, err := s.restore(stored)
		if err == nil {
			s.resume(autosave)
			return true, nil
		}
		s.log.Warn("booting a game whose autosave does not restore", "error", err)
		s.unrestorable = true
		s.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_AUTOSAVE_LOST})
	}
	return false, s.boot(stored.Read(stored.GetFiles()))
}

// boot starts the newest version of the game on the given files.
func (s *session) boot(files emu.Files) error {
	p := s.newest
	machine, err := contain.Call(func() (emu.Machine, error) { return p.runtime.Start(p.game, files, s.observe) })
	if err == nil {
		s.replaceMachine(p, machine, "")
	}
	return err
}

// restored is a machine that is not yet the session's. It must be resumed or closed.
type restored struct {
	pack      pack
	machine   emu.Machine
	chargeKey string
}

// restore makes a machine from the snapshot in a Progress, whose version must be open. A running game stays as it is.
func (s *session) restore(stored *ctlpb.Progress) (restored, error) {
	p, opened := s.packs.get(stored.GetSnapshot().GetPackage())
	if !s.newest.runtime.Capabilities().Snapshots {
		return restored{}, errNoSnapshots
	}
	if !opened {
		return restored{}, errors.New("the snapshot's version of the game is gone")
	}
	machine, err := contain.Call(func() (emu.Machine, error) { return p.restore(stored, s.observe) })
	return restored{p, machine, stored.GetSnapshot().GetChargeKey()}, err
}

// resume goes on with a restored machine.
func (s *session) resume(r restored) {
	s.replaceMachine(r.pack, r.machine, r.chargeKey)
	s.unpause()
	for pad := range s.pads {
		s.releaseEveryKey(pad + 1)
	}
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
	s.clock.reset(machine.Now())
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
