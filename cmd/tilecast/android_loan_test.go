package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
	"github.com/tilecast/tilecast/nodemgr"
	"github.com/tilecast/tilecast/nodemgr/android"
)

// startAndroidAgent runs one in this process, with a server that hangs up on it.
func startAndroidAgent(t *testing.T, bed *androidbed.Bed, serial string, p gamepack.Package) *androidAgent {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			_ = conn.Close()
		}
	}()
	node := nodeCommand{Server: "http://" + server.Addr().String()}
	node.androidFlags = androidFlags{ADB: bed.ADB, AndroidDevice: []string{serial}, AndroidBeat: 50 * time.Millisecond}
	child := &nodemgr.Child{Orders: nodemgr.Orders{NodeToken: fixedNodeToken, Dir: t.TempDir()}}
	built, err := node.newAndroidAgent(child, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	agent := built.(*androidAgent)
	agent.fetch = func(_ context.Context, digest string) ([]byte, error) {
		if digest != "v1" {
			return nil, errors.New("the store is down")
		}
		return p.Encode(), nil
	}
	agent.Take(nodemgr.Stock{Games: map[string]string{"game": "v1"}})
	ended := make(chan error)
	go func() { ended <- agent.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return agent
}

func TestAnAndroidVisitGetsAFreshCopyForEachGameOnOneSeat(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	phone := bed.AddPhone("R5CT1", true)
	p := gamepack.Package{Main: androidbed.APK("one-2"), Resources: emu.Files{"two.apk": androidbed.APK("two-2")}}
	agent := startAndroidAgent(t, bed, phone.Serial, p)
	awaitPool := func(seats, ready int) {
		t.Helper()
		awaitTrue(t, "the copies are ready", func() bool {
			return agent.Status().Seats == seats && agent.pool.Status().Games["game"].Ready == ready
		})
	}
	awaitPool(2, 2)
	runtime, game, err := agent.Open(t.Context(), "v1")
	if err != nil {
		t.Fatal(err)
	}
	// The copy that was set aside dies before its player comes, and counts beside the two new ones.
	phone.Kill(appOne)
	phone.Kill(appTwo)
	awaitPool(3, 2)
	first, err := runtime.Start(game, nil, func(emu.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	awaitPool(2, 1)

	snapshot, err := first.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	second, err := runtime.Restore(game, snapshot, func(emu.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	awaitPool(1, 0)
	if _, _, err := agent.Open(t.Context(), "v1"); !errors.Is(err, android.ErrNoCopy) {
		t.Errorf("with both copies in use, a further visit gets %v", err)
	}
	first.Close()
	second.Close()
	runtime.(emuagent.Loan).GiveBack()
	awaitPool(2, 2)

	agent.Take(nodemgr.Stock{Games: map[string]string{"game": "v2"}})
	want := nodemgr.Problem{Game: "game", Package: "v2", Serving: "v1", Error: "the store is down"}
	awaitTrue(t, "it tells of a version that it cannot load", func() bool {
		problems := agent.Status().Problems
		return len(problems) == 1 && problems[0] == want
	})
	if digest, err := agent.Choose(t.Context(), "game", "v2"); digest != "v1" {
		t.Errorf("it chooses %q: %v", digest, err)
	}
}
