package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/journal"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// replay is Play for a recording, whose journal has the keys and the answers to charges.
func (r *run) replay(ctx context.Context, game emu.Game) (Result, error) {
	if !journal.CanReplay(r.Runtime.Capabilities()) {
		return Result{}, errors.New("games of this kind have no recordings")
	}
	replayer := journal.NewReplayer(r.observeReplay)
	state := journal.State{Snapshot: r.Recording.GetSnapshot(), Files: r.Recording.GetFiles(), WithoutSaves: r.Runtime.Capabilities().SeparateSaves}
	var err error
	if r.machine, err = state.Restore(r.Runtime, game, replayer.Observe); err != nil {
		return Result{}, fmt.Errorf("the recording is of the game %q, and needs the very file that was played: %w", r.Recording.GetGame(), err)
	}
	err = replayer.Play(ctx, r.machine, r.Recording.GetJournal())
	r.result.DistinctFrames, r.result.Saves = r.player.DistinctPictures(), r.machine.Saves()
	r.close()
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case errors.Is(err, journal.ErrDiffers):
		return Result{}, fmt.Errorf("%w; it needs the version of tilecast, the game's resources and the system files that the server had", err)
	case errors.Is(err, journal.ErrDamaged):
		return Result{}, err
	case errors.Is(err, emu.ErrExited):
		r.result.Outcome = Exited
	case err != nil:
		r.result.Outcome, r.result.Fault = Fault, err
	}
	return r.result, nil
}

func (r *run) observeReplay(event emu.Event) {
	if r.closed {
		return
	}
	if r.machine != nil {
		r.now = r.machine.Now()
	}
	r.result.record(event, r.now, r.player)
	if charge, isCharge := event.(emu.Charge); isCharge {
		purchase := r.purchaseOf(charge)
		purchase.Paid = slices.ContainsFunc(r.Recording.GetJournal().GetEntries(), func(entry *ctlpb.JournalEntry) bool {
			return entry.GetSettlement().GetNumber() == charge.Number && entry.GetSettlement().GetPaid()
		})
		r.result.Purchases = append(r.result.Purchases, purchase)
	}
	if r.Observe != nil {
		r.Observe(event)
	}
}
