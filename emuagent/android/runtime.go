package android

import (
	"context"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
)

// chooseVersion returns the version that has passed its trial.
func (a *Agent) chooseVersion(_ context.Context, game, _ string) (string, error) {
	if digest := a.pool.Status().Games[game].Digest; digest != "" {
		return digest, nil
	}
	return "", ErrNoCopy
}

// Open implements emuagent.Library.
func (a *Agent) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	lease, err := a.pool.Take(ctx, digest)
	if err != nil {
		// The server must hear that the game is full before it hears the refusal.
		a.offerSeats()
		return emuagent.Package{}, err
	}
	version, loaded := a.version(digest)
	runtime, err := a.runtimeOf(ctx, lease)
	if err != nil || !loaded {
		lease.Return()
		return emuagent.Package{}, ErrNoCopy
	}
	leased := &leasedRuntime{agent: a, Runtime: runtime, unused: lease}
	return emuagent.Package{Runtime: leased, Game: version.game, Release: leased.release}, nil
}

func (a *Agent) runtimeOf(ctx context.Context, lease *Lease) (*external.Runtime, error) {
	return external.NewRuntime(ctx, external.Config{Source: lease.source(), Log: a.pool.config.Log})
}

// leasedRuntime is the runtime of one session. A copy plays only one game, so a session that loads a snapshot,
// or whose copy dies before the player comes, goes on to another copy.
type leasedRuntime struct {
	*external.Runtime
	agent *Agent
	// unused is nil once the first game has begun.
	unused *Lease
	used   []*Lease
}

func (l *leasedRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	if err := l.useCopy(); err != nil {
		return nil, err
	}
	return l.Runtime.Start(game, saves, emit)
}

func (l *leasedRuntime) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (emu.Machine, error) {
	if err := l.useCopy(); err != nil {
		return nil, err
	}
	return l.Runtime.Restore(game, snapshot, emit)
}

// useCopy points Runtime at a copy that has had no game.
func (l *leasedRuntime) useCopy() error {
	if first := l.unused; first != nil {
		l.used, l.unused = append(l.used, first), nil
		if !first.Gone() {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lease, err := l.used[len(l.used)-1].Another(ctx)
	if err != nil {
		return err
	}
	l.used = append(l.used, lease)
	runtime, err := l.agent.runtimeOf(ctx, lease)
	if err == nil {
		l.Runtime = runtime
	}
	return err
}

func (l *leasedRuntime) release() {
	if l.unused != nil {
		l.unused.Return()
	}
	for _, lease := range l.used {
		lease.End()
	}
	// The server must hear of the lower limit before it hears that the seat is idle.
	l.agent.offerSeats()
}
