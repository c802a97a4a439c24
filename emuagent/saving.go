package emuagent

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// saveDelay gathers a burst of writes into one save.
	saveDelay = 2 * time.Second
	// tellDelayAfter keeps a store that is slow for a moment from troubling the player.
	tellDelayAfter = 5 * time.Second
)

func (v *visit) saveWithin(delay time.Duration) {
	if due := time.Now().Add(delay); v.saveAt.IsZero() || due.Before(v.saveAt) {
		v.saveAt = due
	}
}

// notePlay has a snapshot stored in time. A game that neither draws nor gets input needs no new one.
func (v *visit) notePlay() {
	if v.saveAt.IsZero() && v.snapshotEvery > 0 && v.slots() > 0 {
		// The spread keeps games that arrived together from being stored together for ever.
		v.saveWithin(v.snapshotEvery - rand.N(1+v.snapshotEvery/10))
	}
}

// capture returns the game's files, and if asked its snapshot. If that fails, it still returns the files.
func (v *visit) capture(withSnapshot bool) (*ctlpb.Progress, error) {
	save := &ctlpb.Progress{Unrestorable: v.unrestorable}
	save.Files = save.AddContents(v.machine.Saves())
	if !withSnapshot {
		return save, nil
	}
	snapshot, take := &ctlpb.Snapshot{Package: v.pack.digest}, v.machine.Snapshot
	if separate, ok := v.machine.(emu.SeparateSnapshotter); ok && v.pack.runtime.Capabilities().SeparateSaves {
		snapshot.WithoutSaves, snapshot.Files, take = true, save.GetFiles(), separate.SnapshotWithoutSaves
	}
	var err error
	if snapshot.Data, err = contain.Call(take); err == nil {
		save.Snapshot = snapshot
	}
	return save, err
}

// checkpoint queues the game for the store. The autosave goes with the files, since an older one would take them back.
func (v *visit) checkpoint() {
	save, err := v.capture(v.snapshotEvery > 0 && v.slots() > 0)
	if err != nil {
		v.log.Warn("storing a save without its snapshot", "error", err)
	}
	v.put(save)
}

func (v *visit) put(save *ctlpb.Progress) {
	v.saveAt = time.Time{}
	v.lease.Put(save)
}

// handOver stores the game whole and closes it. If that fails, the game can go on here.
func (v *visit) handOver(ctx context.Context) error {
	save, err := v.capture(true)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	v.put(save)
	if err := v.lease.Flush(ctx); err != nil {
		return err
	}
	v.closeMachine()
	v.giveBack()
	v.lease.End()
	// The game is stored, so it can move even if the end of its lease has to wait.
	_ = v.lease.Flush(ctx)
	return nil
}

// isSuperseded reports whether the player is known to have played the game elsewhere meanwhile, or changed its saves.
func (v *visit) isSuperseded(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	v.lease.Check(ctx)
	return v.lease.Status().Lease != ctlpb.LeaseState_LEASE_STATE_CURRENT
}

// close ends the game and its lease, and stores its files with an autosave of where the player left off.
func (v *visit) close(ctx context.Context) (err error) {
	defer v.giveBack()
	switch {
	case v.lease == nil:
		return nil
	case v.machine == nil:
		v.lease.End()
	default:
		var save *ctlpb.Progress
		save, err = v.capture(!v.over && v.slots() > 0)
		// The game may save once more as it closes.
		v.closeMachine()
		save.Files, save.Last = save.AddContents(v.machine.Saves()), true
		v.put(save)
	}
	// An agent that is stopping still gets its try.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeLimit)
	defer cancel()
	return errors.Join(err, v.lease.Flush(ctx))
}

var saveNotices = map[progress.SaveState]playpb.NoticeKind{
	progress.Stored:  playpb.NoticeKind_NOTICE_KIND_SAVE_STORED,
	progress.Delayed: playpb.NoticeKind_NOTICE_KIND_SAVE_DELAYED,
	progress.Refused: playpb.NoticeKind_NOTICE_KIND_SAVE_REFUSED,
	progress.Unsafe:  playpb.NoticeKind_NOTICE_KIND_SAVE_UNSAFE,
}

// tellSaveState lets the player know when their saves cease to reach the store, and when they do again.
func (s *seat) tellSaveState() {
	status := s.visit.lease.Status()
	brief := status.Save == progress.Delayed && s.player.toldSave == progress.Stored && time.Since(status.Since) < tellDelayAfter
	if status.Save != s.player.toldSave && !brief {
		s.player.toldSave = status.Save
		s.visit.stage.Show(emu.Notice{Kind: saveNotices[status.Save]})
	}
}
