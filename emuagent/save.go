package emuagent

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/journal"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// How a game gets to the store. A write to its files (observe) or some play (notePlay) sets saveAt. When that
// comes, store calls autosave, which captures the game and gives it to the session's progress.Lease.
// A game that can be replayed needs few snapshots for that: see journal.go.

const (
	// saveDelay gathers a burst of writes into one save.
	saveDelay = 2 * time.Second
	// notifyDelayAfter is how long a save may be late before the player is told.
	notifyDelayAfter = 5 * time.Second
)

func (s *session) saveWithin(delay time.Duration) {
	if due := time.Now().Add(delay); s.saveAt.IsZero() || due.Before(s.saveAt) {
		s.saveAt = due
	}
}

// notePlay schedules the next periodic autosave. A game that neither draws nor gets input needs no new one.
func (s *session) notePlay() {
	if s.saveAt.IsZero() && s.snapshotEvery > 0 && s.slots() > 0 && !s.isJournaling() {
		// The spread keeps games that arrived together from being stored together for ever.
		s.saveWithin(s.snapshotEvery - rand.N(1+s.snapshotEvery/10))
	}
}

func (s *session) newSave() *ctlpb.Progress {
	return &ctlpb.Progress{Unrestorable: s.unrestorable, Delivered: s.unacknowledged(), TypedPassword: s.hasTypedPassword()}
}

// capture returns the game's files, and if asked its snapshot. If that fails, it still returns the files.
func (s *session) capture(withSnapshot bool) (*ctlpb.Progress, error) {
	save := s.newSave()
	if !withSnapshot {
		save.Files = save.AddContents(s.machine.Saves())
		return save, nil
	}
	state, err := journal.Capture(s.pack.runtime, s.machine)
	s.addState(save, state)
	if err != nil {
		// Goods may lie in the game's memory alone.
		save.Snapshot, save.Delivered = nil, nil
	}
	return save, err
}

// addState gives a save the files and the snapshot of a state.
func (s *session) addState(save *ctlpb.Progress, state journal.State) {
	save.Files = save.AddContents(state.Files)
	save.Snapshot = &ctlpb.Snapshot{Package: s.pack.digest, Data: state.Snapshot, WithoutSaves: state.WithoutSaves, ChargeKey: s.chargeKey}
	if state.WithoutSaves {
		save.Snapshot.Files = save.GetFiles()
	}
}

// autosave queues the game for the store. A snapshot or its journal goes with the files, since an older one would take them back.
func (s *session) autosave() {
	if s.writer != nil {
		s.writeJournal(true)
		return
	}
	inPurchase := s.chargeKey != "" || len(s.unacknowledged()) > 0
	save, err := s.capture((s.snapshotEvery > 0 || inPurchase) && s.slots() > 0)
	if err != nil {
		s.log.Warn("storing a save without its snapshot", "error", err)
	}
	s.put(save)
}

func (s *session) put(save *ctlpb.Progress) {
	s.saveAt = time.Time{}
	s.lease.Put(save)
}

// move is a request that stores the game whole, for another node. If that fails, the game goes on here.
func (s *session) move(done func(error)) {
	save, err := s.capture(true)
	if err != nil {
		done(err)
		return
	}
	s.stopSeeking()
	// If the game stays, its journal begins again.
	s.phase, s.begun, s.written = moving, nil, nil
	s.put(save)
	s.requests.inBackground(s.lease.Flush, func(err error) {
		switch {
		case s.phase == ended:
		case err == nil:
			s.phase = moved
		case s.host.connection == nil:
			s.phase = away
		default:
			s.phase = running
		}
		done(err)
	})
}

// isSuperseded reports whether the player is known to have played the game elsewhere meanwhile, or changed its saves.
func (s *session) isSuperseded(ctx context.Context) bool {
	if s.phase == running {
		// The game must not wait. If the answer is bad, the session ends then.
		s.requests.add(func() {
			s.requests.inBackground(func(ctx context.Context) error { s.lease.Check(ctx); return nil }, func(error) {})
		})
	} else {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		s.lease.Check(ctx)
	}
	return s.lease.Status().Lease != ctlpb.LeaseState_LEASE_STATE_CURRENT
}

// close ends the game and its lease, and stores its files with an autosave of where the player left off.
func (s *session) close(ctx context.Context) (err error) {
	defer s.packs.release()
	switch {
	case s.lease == nil:
		return nil
	case s.machine == nil, s.phase == moved:
		s.closeMachine()
		s.lease.End()
	default:
		s.keepRecording()
		var save *ctlpb.Progress
		save, err = s.capture(s.phase != ended && s.slots() > 0)
		// The game may save once more as it closes.
		s.closeMachine()
		save.Files, save.Last = save.AddContents(s.machine.Saves()), true
		s.put(save)
	}
	// An agent that is stopping still gets its try.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	return errors.Join(err, s.lease.Flush(ctx))
}

var saveNotices = map[progress.SaveState]playpb.NoticeKind{
	progress.Stored:  playpb.NoticeKind_NOTICE_KIND_SAVE_STORED,
	progress.Delayed: playpb.NoticeKind_NOTICE_KIND_SAVE_DELAYED,
	progress.Refused: playpb.NoticeKind_NOTICE_KIND_SAVE_REFUSED,
	progress.Unsafe:  playpb.NoticeKind_NOTICE_KIND_SAVE_UNSAFE,
}

// notifySaveState lets the player know when their saves cease to reach the store, and when they do again.
func (s *session) notifySaveState() {
	status := s.lease.Status()
	brief := status.Save == progress.Delayed && s.host.notifiedSave == progress.Stored && time.Since(status.Since) < notifyDelayAfter
	if status.Save != s.host.notifiedSave && !brief {
		s.host.notifiedSave = status.Save
		s.stage.Show(emu.Notice{Kind: saveNotices[status.Save]})
	}
}
