package e2e

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

	// newest is the game that was started or restored last.
	newest atomic.Pointer[watchedMachine]
}

// StartWatched serves guests at an address, with the fixed admin token. The folder of games may be "", and seats 0.
func StartWatched(t *testing.T, listen, games string, seats int) *WatchedServer {
	t.Helper()
	registry, err := runtimes.New(runtimes.Config{})
	testenv.Must(t, err)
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

// LastFrame is the newest picture of the newest game, and for how much of that game's own time it has stood.
// A game that is only starved of CPU thus does not seem to be at rest.
func (s *WatchedServer) LastFrame() (picture tile.Picture, stillFor time.Duration) {
	m := s.newest.Load()
	if m == nil {
		return picture, 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.picture.CopyTo(picture), m.due - m.changedAt
}

// Open implements emuagent.Library.
func (s *WatchedServer) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	p, err := s.Library.Open(ctx, digest)
	p.Runtime = watchedRuntime{p.Runtime, s}
	return p, err
}

type watchedRuntime struct {
	emu.Runtime
	server *WatchedServer
}

func (r watchedRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (_ emu.Machine, err error) {
	m := r.watch(emit)
	m.Machine, err = r.Runtime.Start(game, saves, m.see)
	return m.orNil(err)
}

func (r watchedRuntime) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (_ emu.Machine, err error) {
	m := r.watch(emit)
	m.Machine, err = r.Runtime.Restore(game, snapshot, m.see)
	return m.orNil(err)
}

func (r watchedRuntime) watch(emit func(emu.Event)) *watchedMachine {
	m := &watchedMachine{emit: emit}
	r.server.newest.Store(m)
	return m
}

// watchedMachine has none of a machine's optional abilities, which MRP games do not need.
type watchedMachine struct {
	emu.Machine
	emit func(emu.Event)

	mu      sync.Mutex
	picture tile.Picture
	// changed says that the step under way has changed the picture.
	changed bool
	// These are in game time: the last change of the picture, and the next step.
	changedAt, due time.Duration
}

func (m *watchedMachine) orNil(err error) (emu.Machine, error) {
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *watchedMachine) see(event emu.Event) {
	if frame, isFrame := event.(emu.Frame); isFrame {
		m.mu.Lock()
		if !slices.Equal(frame.Picture.RGB565, m.picture.RGB565) || !slices.Equal(frame.Picture.XRGB, m.picture.XRGB) {
			m.picture, m.changed, m.due = frame.Picture.CopyTo(m.picture), true, m.changedAt
		}
		m.mu.Unlock()
	}
	m.emit(event)
}

func (m *watchedMachine) Step(now time.Duration) (next time.Duration, err error) {
	next, err = m.Machine.Step(now)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.changed {
		m.changed, m.changedAt = false, m.Now()
	}
	m.due = next
	return next, err
}
