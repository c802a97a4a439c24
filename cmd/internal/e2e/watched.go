package e2e

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/cmd/internal/node"
	"github.com/tilecast/tilecast/cmd/internal/serve"
	"github.com/tilecast/tilecast/cmd/internal/storage"
	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile"
)

// WatchedServer is serve inside the test's process, where the test sees each frame before any codec has.
type WatchedServer struct {
	URL string
	// Library gives the agent its games. A test may wrap it before anybody plays.
	Library emuagent.Library

	mu     sync.Mutex
	newest *tile.Picture
}

// StartWatched serves guests at an address, with the fixed admin token. The folder of games may be "", and seats 0.
func StartWatched(t *testing.T, listen, games string, seats int) *WatchedServer {
	t.Helper()
	registry, err := runtimes.New(runtimes.Config{})
	if err != nil {
		t.Fatal(err)
	}
	s, out := &WatchedServer{}, &syncBuffer{}
	config := serve.Config{
		Control: control.Config{
			Listen: listen, GamesDir: games, Storage: storage.Config{Data: t.TempDir()}, Runtimes: registry, TURN: control.TURNConfig{Own: true},
			Guests: true, Signup: true, AdminToken: AdminToken, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		},
		Seats: node.Seats{Seats: seats},
		WrapLibrary: func(library emuagent.Library) emuagent.Library {
			s.Library = library
			return s
		},
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := serve.Run(t.Context(), config, out); err != nil {
			t.Errorf("serve: %v", err)
		}
	})
	t.Cleanup(running.Wait)
	testenv.Await(t, "the server has started", func() bool { return AnnouncedURL.MatchString(out.String()) || t.Failed() })
	if t.Failed() {
		t.FailNow()
	}
	s.URL = AnnouncedURL.FindStringSubmatch(out.String())[1]
	return s
}

// LastFrame is the newest picture of the game that was started or restored last.
func (s *WatchedServer) LastFrame() tile.Picture {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newest == nil {
		return tile.Picture{}
	}
	return s.newest.CopyTo(tile.Picture{})
}

// Open implements emuagent.Library.
func (s *WatchedServer) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	p, err := s.Library.Open(ctx, digest)
	p.Runtime = recordedRuntime{p.Runtime, s.record}
	return p, err
}

// recordedRuntime is the one that a game runs on, with its frames copied.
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

func (s *WatchedServer) record(emit func(emu.Event)) func(emu.Event) {
	picture := &tile.Picture{}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newest = picture
	return func(event emu.Event) {
		if frame, ok := event.(emu.Frame); ok {
			s.mu.Lock()
			*picture = frame.Picture.CopyTo(*picture)
			s.mu.Unlock()
		}
		emit(event)
	}
}
