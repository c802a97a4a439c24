package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/cmd/internal/serve"
	"github.com/tilecast/tilecast/cmd/internal/storage"
	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/proto/tile"
)

// testServer is `tilecast serve` or `tilecast control` inside the test's process.
type testServer struct {
	URL string
	// Data is its data folder, and Database its --db.
	Data, Database string
	// Out is what it has printed on standard output.
	Out *syncBuffer
	// Stop returns when the server has stopped. The end of the test calls it too.
	Stop    func()
	runtime *recordingLibrary
}

var announcedURL = regexp.MustCompile(`Play at (\S+)\n`)

// startServe runs serve on a free port with a new data folder, unless the flags say otherwise.
func startServe(t *testing.T, flags ...string) *testServer {
	t.Helper()
	return startServer(t, "serve", flags...)
}

// startControlPlane is the same for control, with the fixed tokens.
func startControlPlane(t *testing.T, flags ...string) *testServer {
	t.Helper()
	return startServer(t, "control", slices.Concat([]string{"--log-level", "warn"}, fixedTokenFlags, flags)...)
}

func startServer(t *testing.T, command string, flags ...string) *testServer {
	t.Helper()
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	t.Cleanup(cancel)
	server := &testServer{Out: &syncBuffer{}}
	con := console{out: server.Out, err: t.Output()}
	all, parsed, err := parse(ctx, slices.Concat([]string{command, "--listen", "127.0.0.1:0", "--data", t.TempDir()}, flags), con)
	if err != nil {
		t.Fatal(err)
	}
	where, run := all.Control.storageFlags, func() error { return parsed.Run() }
	if command == "serve" {
		config, err := all.Serve.config(con)
		if err != nil {
			t.Fatal(err)
		}
		server.runtime = &recordingLibrary{}
		config.WrapLibrary = func(library emuagent.Library) emuagent.Library {
			server.runtime.Library = library
			return server.runtime
		}
		where, run = all.Serve.storageFlags, func() error { return serve.Run(ctx, config, con.out) }
	}
	server.Data, server.Database = where.Data, cmp.Or(where.DB, filepath.Join(where.Data, "tilecast.db"))

	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := run(); err != nil {
			t.Errorf("%s: %v", command, err)
		}
	}()
	server.Stop = func() { cancel(); <-stopped }
	t.Cleanup(server.Stop)
	for {
		if match := announcedURL.FindStringSubmatch(server.Out.String()); match != nil {
			server.URL = match[1]
			return server
		}
		select {
		case <-stopped:
			t.FailNow()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// realRouter is that of a server that no test uses otherwise.
func realRouter(t *testing.T) chi.Routes {
	t.Helper()
	games, err := runtimes.New(runtimes.Config{})
	if err != nil {
		t.Fatal(err)
	}
	server, err := control.Start(t.Context(), control.Config{
		Listen: "127.0.0.1:0", Storage: storage.Config{Data: t.TempDir()}, Runtimes: games, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server.Router
}

// LastFrame is the newest picture of the game that was started or restored last.
func (s *testServer) LastFrame() tile.Picture {
	s.runtime.mu.Lock()
	defer s.runtime.mu.Unlock()
	if s.runtime.newest == nil {
		return tile.Picture{}
	}
	return s.runtime.newest.CopyTo(tile.Picture{})
}

// recordingLibrary keeps the frames where games hand them over, before any codec has seen them.
type recordingLibrary struct {
	emuagent.Library
	mu     sync.Mutex
	newest *tile.Picture
}

func (r *recordingLibrary) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	p, err := r.Library.Open(ctx, digest)
	p.Runtime = recordedRuntime{p.Runtime, r.record}
	return p, err
}

// recordedRuntime is the one that a recordingLibrary has chosen for a game.
type recordedRuntime struct {
	emu.Runtime
	record func(emit func(emu.Event)) func(emu.Event)
}

func (r recordedRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	return r.Runtime.Start(game, saves, r.record(emit))
}

func (r recordedRuntime) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (emu.Machine, error) {
	return r.Runtime.Restore(game, snapshot, r.record(emit))
}

func (r recordedRuntime) RestoreWithSaves(game emu.Game, snapshot []byte, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	return r.Runtime.(emu.SeparateRestorer).RestoreWithSaves(game, snapshot, saves, r.record(emit))
}

func (r *recordingLibrary) record(emit func(emu.Event)) func(emu.Event) {
	picture := &tile.Picture{}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.newest = picture
	return func(event emu.Event) {
		if frame, ok := event.(emu.Frame); ok {
			r.mu.Lock()
			*picture = frame.Picture.CopyTo(*picture)
			r.mu.Unlock()
		}
		emit(event)
	}
}

// tilecast runs a command, and returns its standard output.
func tilecast(t testing.TB, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	err := execute(t.Context(), args, console{out: &out, err: t.Output()})
	return out.String(), err
}

// tilecastJSON runs a command that must succeed, with --json.
func tilecastJSON[Report any](t testing.TB, args ...string) Report {
	t.Helper()
	out, err := tilecast(t, append(args, "--json")...)
	if err != nil {
		t.Fatalf("tilecast %v: %v", args, err)
	}
	var report Report
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatalf("tilecast %v printed %q: %v", args, out, err)
	}
	return report
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
