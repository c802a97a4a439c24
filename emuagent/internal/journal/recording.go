package journal

import (
	"context"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Recording is a state, and the journal that leads on from it. Many recordings may share one state.
type Recording struct {
	State State
	// Journal is nil for a recording of the state alone.
	Journal *ctlpb.Journal
}

// UpToNow returns the shortest recording that leads to the machine's last step. It takes no snapshot.
func (w *Writer) UpToNow() Recording {
	return Recording{w.last.state, w.recorder.Between(w.last.Position, w.recorder.Mark())}
}

// Play returns the state at the recording's end, and checks the way there.
func (r Recording) Play(ctx context.Context, runtime emu.Runtime, game emu.Game) (State, error) {
	if r.Journal == nil {
		return r.State, nil
	}
	replayer := NewReplayer(nil)
	return change(runtime, game, r.State, replayer.Observe, func(machine emu.Machine) error { return replayer.Play(ctx, machine, r.Journal) })
}
