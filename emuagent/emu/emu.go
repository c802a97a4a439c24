// Package emu is the contract between the agent and the runtimes that play games.
//
// A machine has no clock and no goroutine. Its caller steps it through game time, which starts
// at zero. What it does depends only on the game, its saves, and the inputs with their times,
// so every run can be replayed. An outside emulator may promise less: see Capabilities.
package emu

import (
	"errors"
	"math"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
)

// Never is the time of the next step for a game that only waits for input.
const Never = time.Duration(math.MaxInt64)

// ErrExited is what Step returns once the game has closed itself.
var ErrExited = errors.New("the game exited")

// Runtime starts games of one kind. It is safe for concurrent use.
type Runtime interface {
	Capabilities() Capabilities

	// Start loads a game, with the files that it saved before. It runs none of the game's code.
	// The machine calls emit from inside its own methods, and never from another goroutine.
	Start(game Game, saves Files, emit func(Event)) (Machine, error)

	// Restore continues from a snapshot of the same game. The first Step emits again what
	// the player should see and hear: the picture, the volume, loops and an open prompt.
	Restore(game Game, snapshot []byte, emit func(Event)) (Machine, error)
}

// Capabilities says which optional parts of the contract a runtime keeps.
type Capabilities struct {
	// Snapshots says that Snapshot and Restore work.
	Snapshots bool
	// Deterministic says that the same inputs at the same times give the same events.
	Deterministic bool
	// RunsFreely says that the machines are FreeRunners.
	RunsFreely bool
	// SeparateSaves says that the runtime is a SeparateRestorer, and its machines are SeparateSnapshotters.
	SeparateSaves bool
	// Charges says that the machines are Sellers.
	Charges bool
}

// Machine is one running game. One goroutine at a time may use it.
type Machine interface {
	// Step does one slice, a few milliseconds of CPU at most, of the work that is due by now.
	// It returns when more is due; a time that is not after now asks for another step at once.
	// After an error, which is ErrExited or the game's fault, it only returns that error again.
	Step(now time.Duration) (next time.Duration, err error)

	// Input queues an act of the player for the steps from at on. Times must not go back.
	// An input that makes no sense to the game is ignored.
	Input(at time.Duration, input *playpb.Input)

	// Now is the game time that the machine has reached.
	Now() time.Duration

	// Saves returns every file that the game has written. The caller may keep the result.
	Saves() Files

	// Snapshot returns the whole state between two steps, saves included.
	Snapshot() ([]byte, error)

	// Close gives a game that still runs a bounded chance to save. Only Saves works afterwards.
	// Every machine must be closed, even after an error, since it may hold a process.
	Close()
}

// SeparateSnapshotter is a Machine whose snapshots can leave the saves out.
// Some games unpack megabytes into their saves, which then need not be stored with each snapshot.
type SeparateSnapshotter interface {
	// SnapshotWithoutSaves is Snapshot, less the files that Saves returns at the same moment.
	SnapshotWithoutSaves() ([]byte, error)
}

// SeparateRestorer is a Runtime that continues from the snapshots of a SeparateSnapshotter.
type SeparateRestorer interface {
	// RestoreWithSaves is Restore, given the files that the snapshot left out. It refuses any others,
	// and does not change them. With a snapshot that holds its own files, it ignores saves.
	RestoreWithSaves(game Game, snapshot []byte, saves Files, emit func(Event)) (Machine, error)
}

// Packer is a Runtime whose snapshots are compressed sections. With those, only what changed between two need be stored.
type Packer interface {
	// Unpack returns the sections of a snapshot. Bytes that the game did not change keep their place in them.
	Unpack(snapshot []byte) ([][]byte, error)
	// Pack is the reverse.
	Pack(sections [][]byte) ([]byte, error)
}

// SavesReplacer is a Machine that can go on with newer files than it has.
type SavesReplacer interface {
	// ReplaceSaves is called between steps. The game is not told.
	ReplaceSaves(saves Files)
}

// FreeRunner is a Machine whose game runs by a clock of its own. It holds still while nobody steps it.
type FreeRunner interface {
	// Ready receives when the game has done something that a Step would emit.
	Ready() <-chan struct{}
}

// Metered is a Machine whose game runs in another process.
type Metered interface {
	// CPUTime is what that process has used, if known. It is called after Close.
	CPUTime() time.Duration
}
