package emuagent

import (
	"context"
	"errors"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/emuagent/internal/journal"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// How a session gets its machine: by a boot, or from a snapshot.

// missingTimeout is how long a version must fail to open before it counts as gone.
const missingTimeout = time.Minute

// openForAutosave fails while the version may still come, so that a passing fault of the package store costs nobody
// their autosave. Once it is gone, the game has to boot, and the autosave becomes an offer.
func (s *session) openForAutosave(ctx context.Context, digest string) error {
	err := s.packs.open(ctx, digest)
	switch {
	case err == nil:
		s.missingSince.Delete(digest)
		return s.replayAutosave(ctx)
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
	stored, replay := s.stored, s.replay
	s.stored, s.replay = nil, nil
	if stored.GetSnapshot() != nil {
		var autosave restored
		switch {
		case replay == nil:
			autosave, err = s.restore(stored)
		case replay.err != nil:
			err = replay.err
		default:
			autosave, err = s.restoreState(stored.GetSnapshot(), replay.State)
		}
		if err == nil {
			if replay != nil && replay.Failure != nil {
				s.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_REPLAY_FAILED})
			}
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
	p, recorder := s.newest, journal.NewRecorder(s.observe)
	machine, err := contain.Call(func() (emu.Machine, error) { return p.runtime.Start(p.game, files, recorder.Observe) })
	if err == nil {
		s.replaceMachine(restored{pack: p, machine: machine, recorder: recorder})
	}
	if err == nil && s.hostPaused {
		s.setPaused(true)
	}
	return err
}

// restored is a machine that is not yet the session's. It must be resumed or closed.
type restored struct {
	pack      pack
	machine   emu.Machine
	recorder  *journal.Recorder
	chargeKey string
}

// restore makes a machine from the snapshot in a Progress, whose version must be open. A running game stays as it is.
func (s *session) restore(stored *ctlpb.Progress) (restored, error) {
	return s.restoreState(stored.GetSnapshot(), stateOf(stored))
}

func stateOf(stored *ctlpb.Progress) journal.State {
	snapshot := stored.GetSnapshot()
	return journal.State{Snapshot: snapshot.GetData(), Files: stored.Read(snapshot.GetFiles()), WithoutSaves: snapshot.GetWithoutSaves()}
}

// restoreState is restore for a state, with the version and the charge key that a Snapshot names.
func (s *session) restoreState(of *ctlpb.Snapshot, state journal.State) (restored, error) {
	p, opened := s.packs.get(of.GetPackage())
	if !s.newest.runtime.Capabilities().Snapshots {
		return restored{}, journal.ErrNoSnapshots
	}
	if !opened {
		return restored{}, errors.New("the snapshot's version of the game is gone")
	}
	recorder := journal.NewRecorder(s.observe)
	machine, err := state.Restore(p.runtime, p.game, recorder.Observe)
	return restored{p, machine, recorder, of.GetChargeKey()}, err
}

// resume goes on with a restored machine.
func (s *session) resume(r restored) {
	s.replaceMachine(r)
	// The snapshot may have been taken in a pause, and the host may have paused while it was fetched.
	s.setPaused(s.hostPaused)
	for pad := range s.pads {
		s.releaseEveryKey(pad + 1)
	}
}

func (s *session) replaceMachine(r restored) {
	s.closeMachine()
	s.typedPassword = s.machine != nil && s.hasTypedPassword()
	s.pack, s.machine, s.closed, s.chargeKey = r.pack, r.machine, false, r.chargeKey
	r.recorder.Attach(r.machine, r.pack.runtime.Capabilities())
	s.beginJournal(r.recorder)
	s.clock.reset(r.machine.Now())
	if s.phase == seeking {
		s.phase = running
	}
	s.deliveredBy, s.rewinding = 0, rewinding{countedTo: s.clock.now, drew: true}
	s.tellAccount()
	s.stage.Begin(r.pack.game.Settings.PlayArea)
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
