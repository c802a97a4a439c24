package journal

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Recovered is the state that a stored snapshot and journal lead to.
type Recovered struct {
	State
	// Failure, if set, is why the journal did not replay. The state is then that of its last patch, with the newest files.
	Failure error
	// AtLastCharge says that, after a Failure, the game stands at the charge at which the journal ends.
	AtLastCharge bool
}

// Recover replays a Writer's journal. newest are the files that were stored with its end.
// If ctx ends first, that is a Failure. An error says that no state can be had which has the newest files.
func Recover(ctx context.Context, runtime emu.Runtime, game emu.Game, base State, encoded []byte, newest emu.Files) (Recovered, error) {
	var journal ctlpb.Journal
	if err := proto.Unmarshal(encoded, &journal); err != nil {
		return Recovered{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	patches, rest := journal.Split()
	patched, err := contain.Call(func() (State, error) { return applyPatches(runtime, base, patches) })
	if err != nil || len(rest.GetEntries()) <= 1 {
		return Recovered{State: patched}, err
	}

	replayed, failure := Recording{patched, rest}.Play(ctx, runtime, game)
	if failure == nil {
		return Recovered{State: replayed}, nil
	}
	atCharge := false
	observe := func(event emu.Event) {
		_, isCharge := event.(emu.Charge)
		atCharge = atCharge || isCharge
	}
	older, err := change(runtime, game, patched, observe, func(machine emu.Machine) error {
		if err := present(machine); err != nil {
			return err
		}
		if maps.EqualFunc(machine.Saves(), newest, bytes.Equal) {
			return nil
		}
		replacer, canReplace := machine.(emu.SavesReplacer)
		if !canReplace {
			return fmt.Errorf("%w, and the game has saved since its snapshot", failure)
		}
		replacer.ReplaceSaves(newest)
		return nil
	})
	settled := slices.ContainsFunc(rest.GetEntries(), func(entry *ctlpb.JournalEntry) bool { return entry.GetSettlement() != nil })
	return Recovered{older, failure, atCharge && !settled}, err
}

// change returns what work makes of a state.
func change(runtime emu.Runtime, game emu.Game, from State, emit func(emu.Event), work func(emu.Machine) error) (State, error) {
	return contain.Call(func() (State, error) {
		machine, err := from.Restore(runtime, game, emit)
		if err != nil {
			return State{}, err
		}
		defer machine.Close()
		if err := work(machine); err != nil {
			return State{}, err
		}
		return Capture(runtime, machine)
	})
}
