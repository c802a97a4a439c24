package external_test

import (
	"cmp"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/tile"
)

const frameTime = 10 * time.Millisecond

// free is an emulator that a test makes of functions, each of which may be nil.
type free struct {
	start func(*sdk.Host, sdk.Game) error
	input func(*emupb.Input)
	stop  func(*sdk.Host)
	host  *sdk.Host
}

func (f *free) Start(host *sdk.Host, game sdk.Game) error {
	f.host = host
	if f.start == nil {
		return nil
	}
	return f.start(host, game)
}

func (f *free) Input(input *emupb.Input) {
	if f.input != nil {
		f.input(input)
	}
}

func (f *free) Stop() {
	if f.stop != nil {
		f.stop(f.host)
	}
}

// scripted is also stepped, and has snapshots, of a state that is always the same.
type scripted struct {
	free
	step        func(*sdk.Host, sdk.Keys) error
	snapshotErr error
	restored    string
}

func (s *scripted) Step(keys sdk.Keys) (time.Duration, error) {
	if s.step == nil {
		return frameTime, nil
	}
	return frameTime, s.step(s.host, keys)
}

func (s *scripted) Snapshot() ([]byte, error) { return []byte("state"), s.snapshotErr }

func (s *scripted) Restore(state []byte) error { s.restored = string(state); return nil }

// join connects an emulator, and returns what Serve will.
func join(t *testing.T, address string, identity sdk.Identity, emulator sdk.Emulator) <-chan error {
	conn := dial(t, address)
	ended := make(chan error, 1)
	go func() {
		defer conn.Close()
		ended <- sdk.Serve(conn, identity, emulator)
	}()
	return ended
}

func dial(t *testing.T, address string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	testenv.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// runtimeOf has one program, which runs in this process.
func runtimeOf(t *testing.T, emulator sdk.Emulator, stateVersion ...string) *external.Runtime {
	listener, address := newListener(t, external.ListenerConfig{PingEvery: longTimeout})
	listener.Allow(external.Pass{Token: "secret"})
	join(t, address, sdk.Identity{Token: "secret", StateVersion: cmp.Or(stateVersion...)}, emulator)
	return newRuntime(t, listener.Source(""))
}

// game is a machine with the events that it has emitted, each in memory of its own.
type game struct {
	emu.Machine
	events []emu.Event
}

func (g *game) emit(event emu.Event) {
	switch kept := event.(type) {
	case emu.Frame:
		kept.Picture = kept.Picture.CopyTo(tile.Picture{})
		event = kept
	case emu.Samples:
		kept.PCM = slices.Clone(kept.PCM)
		event = kept
	}
	g.events = append(g.events, event)
}

func start(t *testing.T, runtime emu.Runtime, saves emu.Files) *game {
	t.Helper()
	g := &game{}
	var err error
	g.Machine, err = runtime.Start(penGame, saves, g.emit)
	testenv.Must(t, err)
	t.Cleanup(g.Close)
	return g
}

// stepTo does all the work of a stepped game that is due by now.
func (g *game) stepTo(now time.Duration) error {
	for {
		if next, err := g.Step(now); err != nil || next > now {
			return err
		}
	}
}

// playToEnd steps a game of either kind until it fails.
func (g *game) playToEnd(t *testing.T) (err error) {
	t.Helper()
	var now time.Duration
	testenv.Await(t, "the game's end", func() bool { now += frameTime; err = g.stepTo(now); return err != nil })
	return err
}
