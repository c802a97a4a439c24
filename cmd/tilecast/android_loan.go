package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/nodemgr/android"
)

// androidDoor is an android.Door. Each token has a source of its own, so that a player gets the very copy that was set aside.
type androidDoor struct {
	*sdk.Listener
	port int
	log  *slog.Logger
}

func openAndroidDoor(log *slog.Logger) (androidDoor, error) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return androidDoor{}, fmt.Errorf("listening for Android apps: %w", err)
	}
	return androidDoor{sdk.NewListener(socket, sdk.ListenerConfig{Log: log}), socket.Addr().(*net.TCPAddr).Port, log}, nil
}

func (d androidDoor) Port() int { return d.port }

func (d androidDoor) Allow(token string, joined, left func()) func() {
	revoke := d.Listener.Allow(sdk.Pass{Token: token, Game: token, Once: true, Joined: joined, Left: left})
	return func() {
		revoke()
		d.Forget(token)
	}
}

func (d androidDoor) runtime(ctx context.Context, lease *android.Lease) (*sdk.Runtime, error) {
	return sdk.NewRuntime(ctx, sdk.Config{Source: d.Source(lease.Token()), Log: d.log})
}

// Choose implements emuagent.VersionChooser: the pool knows which version has passed its trial.
func (a *androidAgent) Choose(_ context.Context, game, _ string) (string, error) {
	if digest := a.pool.Status().Games[game].Digest; digest != "" {
		return digest, nil
	}
	return "", android.ErrNoCopy
}

// Open implements emuagent.Library.
func (a *androidAgent) Open(ctx context.Context, digest string) (emu.Runtime, emu.Game, error) {
	lease, err := a.pool.Take(ctx, digest)
	if err != nil {
		// The server must hear that the game is full before it hears the refusal.
		a.offerSeats()
		return nil, emu.Game{}, err
	}
	version, loaded := a.version(digest)
	runtime, err := a.door.runtime(ctx, lease)
	if err != nil || !loaded {
		lease.Return()
		return nil, emu.Game{}, android.ErrNoCopy
	}
	return &androidLoan{agent: a, Runtime: runtime, unused: lease}, version.game, nil
}

// androidLoan is an emuagent.Loan of one copy. A visit that loads a snapshot, or whose copy dies before
// the player comes, goes on to another.
type androidLoan struct {
	*sdk.Runtime
	agent *androidAgent
	// unused is nil once the first game has begun.
	unused *android.Lease
	used   []*android.Lease
}

func (l *androidLoan) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	if err := l.useCopy(); err != nil {
		return nil, err
	}
	return l.Runtime.Start(game, saves, emit)
}

func (l *androidLoan) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (emu.Machine, error) {
	if err := l.useCopy(); err != nil {
		return nil, err
	}
	return l.Runtime.Restore(game, snapshot, emit)
}

// useCopy points Runtime at a copy that has had no game.
func (l *androidLoan) useCopy() error {
	if first := l.unused; first != nil {
		if l.used, l.unused = append(l.used, first), nil; !first.Gone() {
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
	runtime, err := l.agent.door.runtime(ctx, lease)
	if err == nil {
		l.Runtime = runtime
	}
	return err
}

func (l *androidLoan) GiveBack() {
	if l.unused != nil {
		l.unused.Return()
	}
	for _, lease := range l.used {
		lease.End()
	}
	// The server must hear of the lower limit before it hears that the seat is idle.
	l.agent.offerSeats()
}
