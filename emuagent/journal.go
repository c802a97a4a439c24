package emuagent

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/journal"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// The autosave of a game that can be replayed is a rare snapshot, and a journal that grows twice a second.

const (
	journalEvery = 500 * time.Millisecond
	// firstSnapshotAfter lets a new machine's first pictures go first.
	firstSnapshotAfter = 250 * time.Millisecond
	// replayTimeout is many times what a replay should take, and short of what makes a seat count as stuck.
	replayTimeout = 15 * time.Second
	// smallJournal fits the room that a full disk holds back for a seat, beside its snapshot.
	smallJournal = 64 << 10
)

// journaling is what a session knows of its machine's journal.
type journaling struct {
	// recorder takes all that the machine is given. Each machine has its own.
	recorder *journal.Recorder
	// writer is nil unless the autosave has a journal.
	writer *journal.Writer
	// begun is the save that had the journal's snapshot, and written the newest. They are nil before the first.
	begun, written *ctlpb.Progress
	journalAt      time.Time
}

func (s *session) beginJournal(recorder *journal.Recorder) {
	s.journaling = journaling{recorder: recorder, journalAt: time.Now().Add(firstSnapshotAfter)}
	if !recorder.IsRecording() || s.snapshotEvery <= 0 {
		return
	}
	// This state is not stored. It is for the recording of a game that crashes as it starts.
	if state, err := journal.Capture(s.pack.runtime, s.machine); err == nil {
		s.writer = journal.NewWriter(s.pack.runtime, recorder)
		s.writer.Begin(state)
	}
}

// isJournaling is false while the store is late. Each save then goes to the disk whole, so the game is stored as one that cannot replay.
func (s *session) isJournaling() bool {
	return s.writer != nil && s.lease.Status().Save == progress.Stored
}

// tendJournal adds to the autosave's journal if that is due, and returns when it will be.
func (s *session) tendJournal() time.Time {
	if time.Now().Before(s.journalAt) {
		return s.journalAt
	}
	s.journalAt = time.Now().Add(journalEvery)
	switch {
	case s.isDelivering():
	case s.isJournaling():
		s.extendJournal()
	case s.lease.Status().Save == progress.Unsafe && len(s.written.GetSnapshot().GetJournal()) > smallJournal:
		s.autosave()
	}
	s.forgetJournal()
	return s.journalAt
}

// forgetJournal frees the entries that nothing needs any more.
func (s *session) forgetJournal() {
	var oldest journal.Position
	if s.writer != nil {
		oldest = s.writer.Oldest()
	} else {
		oldest = s.recorder.Mark()
	}
	s.recorder.Forget(oldest)
}

func (s *session) extendJournal() {
	if s.written == nil || s.writer.HasNews() {
		s.writeJournal(false)
	}
}

// writeJournal queues the game for the store, with its files as they are now if asked.
func (s *session) writeJournal(withFiles bool) {
	save := s.newSave()
	// A replay may fail. So the state is stored at a checkout and with the goods, and no purchase depends on one.
	atPurchase := s.chargeKey != "" && !s.lease.IsBillingOff() && s.chargeKey != s.written.GetSnapshot().GetChargeKey() ||
		len(save.GetDelivered()) > 0 && !slices.Equal(save.GetDelivered(), s.written.GetDelivered())
	begins := s.written == nil || !s.isJournaling()
	if !begins && !atPurchase && !s.writer.NeedsState() {
		save.Files, save.Contents = s.written.GetFiles(), s.written.GetContents()
		if withFiles {
			save.Contents = nil
			s.addFiles(save, s.machine.Saves())
		}
		s.putJournal(save, s.writer.Extend())
		return
	}

	state, err := journal.Capture(s.pack.runtime, s.machine)
	if err != nil {
		s.log.Warn("giving up the journal of a game whose snapshot failed", "error", err)
		s.journaling = journaling{recorder: s.recorder}
		s.autosave()
		return
	}
	if !begins {
		if patched := s.writer.Patch(state); patched != nil {
			s.addFiles(save, state.Files)
			s.putJournal(save, patched)
			return
		}
	}
	encoded := s.writer.Begin(state)
	s.addState(save, state)
	save.Snapshot.Journal = encoded
	s.begun, s.written = save, save
	s.put(save)
}

// addFiles gives a save newer files than those of the journal's snapshot, whose contents it needs too.
func (s *session) addFiles(save *ctlpb.Progress, files emu.Files) {
	save.Files = save.AddContents(files)
	maps.Copy(save.Contents, s.begun.GetContents())
	s.saveAt = time.Time{}
}

func (s *session) putJournal(save *ctlpb.Progress, encoded []byte) {
	first := s.begun.GetSnapshot()
	save.Snapshot = &ctlpb.Snapshot{
		Package: first.GetPackage(), Data: first.GetData(), WithoutSaves: first.GetWithoutSaves(), Files: first.GetFiles(),
		ChargeKey: s.chargeKey, Journal: encoded,
	}
	s.written = save
	s.lease.Extend(save)
}

// keepRecording sends the end of a game that has crashed to the store, for the operator.
func (s *session) keepRecording() {
	if s.phase != ended || errors.Is(s.cause, emu.ErrExited) || s.writer == nil {
		return
	}
	recording := &ctlpb.Progress{TypedPassword: s.hasTypedPassword(), Fault: strings.ToValidUTF8(s.cause.Error(), "?")}
	// With a password, only the fact of the crash is kept.
	if !recording.GetTypedPassword() {
		state, encoded := s.writer.Recording()
		s.addState(recording, state)
		recording.Snapshot.Journal = encoded
	}
	s.lease.KeepRecording(recording)
}

func (s *session) hasTypedPassword() bool { return s.typedPassword || s.recorder.HasPassword() }

// replayAutosave takes the stored autosave to the end of its journal, so that it restores like any other.
// Its version of the game must be open. If it gets no turn before ctx ends, it fails and nothing is lost.
func (s *session) replayAutosave(ctx context.Context) error {
	autosave := s.stored.GetSnapshot()
	p, opened := s.packs.get(autosave.GetPackage())
	if !opened || len(autosave.GetJournal()) == 0 {
		return nil
	}
	select {
	case s.replayTurns <- struct{}{}:
		defer func() { <-s.replayTurns }()
	case <-ctx.Done():
		return errors.New("too many games wait for their replay")
	}
	// A slow fetch must not make it fail, since that costs the player progress.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), replayTimeout)
	defer cancel()
	began := time.Now()
	recovered, err := journal.Recover(ctx, p.runtime, p.game, stateOf(s.stored), autosave.GetJournal(), s.stored.Read(s.stored.GetFiles()))
	s.replay = &replay{recovered, err}
	switch {
	case err != nil:
	case recovered.Failure != nil:
		if !recovered.AtLastCharge {
			// The next charge must not meet that purchase, which the ledger refunds if it was paid.
			autosave.ChargeKey = ""
		}
		s.log.Warn("going back to a game's snapshot, since its journal did not replay", "error", recovered.Failure)
	default:
		s.log.Info("replayed a game's journal", "took", time.Since(began))
	}
	return nil
}

// replay is what came of the stored autosave's journal.
type replay struct {
	journal.Recovered
	// err says that the autosave does not restore.
	err error
}

// interruption says whether the last session was cut off: with play lost, or with all that was stored of it replayed.
func (s *session) interruption() (lost, replayed bool) {
	replayed = s.stored.GetInterrupted() && s.replay != nil && s.replay.err == nil && s.replay.Failure == nil
	return s.stored.GetInterrupted() && !replayed, replayed
}
