package journal

import (
	"errors"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
)

// ErrNoSnapshots is for a runtime that cannot restore one.
var ErrNoSnapshots = errors.New("this game has no snapshots")

// State is a machine between two steps. Nobody changes its bytes.
type State struct {
	Snapshot []byte
	Files    emu.Files
	// WithoutSaves says that the snapshot leaves the files out.
	WithoutSaves bool
}

// Capture returns the state of one of a runtime's machines. If that fails, it still has the files.
func Capture(runtime emu.Runtime, machine emu.Machine) (state State, err error) {
	take := machine.Snapshot
	if separate, ok := machine.(emu.SeparateSnapshotter); ok && runtime.Capabilities().SeparateSaves {
		state.WithoutSaves, take = true, separate.SnapshotWithoutSaves
	}
	state.Snapshot, err = contain.Call(take)
	state.Files = machine.Saves()
	return state, err
}

// Restore returns a machine that goes on from the state.
func (s State) Restore(runtime emu.Runtime, game emu.Game, emit func(emu.Event)) (emu.Machine, error) {
	return contain.Call(func() (emu.Machine, error) {
		separate, canSeparate := runtime.(emu.SeparateRestorer)
		switch {
		case !runtime.Capabilities().Snapshots, s.WithoutSaves && !canSeparate:
			return nil, ErrNoSnapshots
		case s.WithoutSaves:
			return separate.RestoreWithSaves(game, s.Snapshot, s.Files, emit)
		}
		return runtime.Restore(game, s.Snapshot, emit)
	})
}
