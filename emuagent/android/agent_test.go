package android

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
	"github.com/tilecast/tilecast/proto/api"
)

// startAgent runs one whose only package is v1, with a server that hangs up on it.
func startAgent(t *testing.T, bed *androidbed.Bed, serial string, app *App) *Agent {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			_ = conn.Close()
		}
	}()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	testenv.Must(t, err)
	log := slog.New(slog.DiscardHandler)
	agent, err := NewAgent(
		emuagent.Config{Server: "http://" + server.Addr().String(), NodeToken: "token", Socket: socket, Log: log},
		Config{Devices: Devices{ADB: bed.ADB, Serials: []string{serial}}, Dir: t.TempDir(), Beat: 50 * time.Millisecond, Log: log},
		func(_ context.Context, digest string) (*App, emu.Game, error) {
			if digest != "v1" {
				return nil, emu.Game{}, errors.New("the store is down")
			}
			return app, emu.Game{Package: []byte(digest)}, nil
		})
	testenv.Must(t, err)
	agent.Assign(map[string]string{"game": "v1"}, nil)
	ended := make(chan error)
	go func() { ended <- agent.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return agent
}

func TestASessionGetsAFreshCopyForEachGameOnOneSeat(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	phone := bed.AddPhone("R5CT1", true)
	agent := startAgent(t, bed, phone.Serial, version(t, "game", Parameters{}, "one-2", "two-2").App)
	awaitPool := func(seats, ready int) {
		t.Helper()
		testenv.Await(t, "the copies are ready", func() bool {
			return agent.Status().Seats == seats && agent.pool.Status().Games["game"].Ready == ready
		})
	}
	awaitPool(2, 2)
	opened, err := agent.Open(t.Context(), "v1")
	testenv.Must(t, err)
	// The copy that was set aside dies before its player comes, and counts beside the two new ones.
	phone.Kill(one)
	phone.Kill(two)
	awaitPool(3, 2)
	first, err := opened.Runtime.Start(opened.Game, nil, func(emu.Event) {})
	testenv.Must(t, err)
	awaitPool(2, 1)

	snapshot, err := first.Snapshot()
	testenv.Must(t, err)
	second, err := opened.Runtime.Restore(opened.Game, snapshot, func(emu.Event) {})
	testenv.Must(t, err)
	awaitPool(1, 0)
	if _, err := agent.Open(t.Context(), "v1"); !errors.Is(err, ErrNoCopy) {
		t.Errorf("with both copies in use, a further session gets %v", err)
	}
	first.Close()
	second.Close()
	opened.Release()
	awaitPool(2, 2)

	agent.Assign(map[string]string{"game": "v2"}, nil)
	want := api.Problem{Game: "game", Package: "v2", Serving: "v1", Error: "the store is down"}
	testenv.Await(t, "it tells of a version that it cannot load", func() bool {
		problems := agent.Problems()
		return len(problems) == 1 && problems[0] == want
	})
	if digest, err := agent.chooseVersion(t.Context(), "game", "v2"); digest != "v1" {
		t.Errorf("it chooses %q: %v", digest, err)
	}
}
