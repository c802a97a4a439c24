package emuagent_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/signaling/alloc"
	"github.com/tilecast/tilecast/webclient/headless"
)

const (
	serverURL = "http://192.0.2.1:80"
	nodeToken = "node-token"
)

// fortyMS is a link with a round trip of 40 ms.
var fortyMS = simnet.Link{Delay: 20 * time.Millisecond}

// bed is a real signaling server and a real agent on a simulated network, in virtual time.
// A bubble ends only when all its goroutines have, so every test also checks for leaks.
type bed struct {
	t          *testing.T
	network    *simnet.Network
	agentHost  *simnet.Host
	serverHost *simnet.Host
	signaling  *signaling.Server
	store      *memoryStore
	// db is only for invites.
	db        *db.DB
	library   *library
	config    emuagent.Config
	stopAgent func()
	relay     bedRelay
	usage     usageLog
	// newestSocket is the server's end of the WebSocket that was opened last.
	newestSocket atomic.Pointer[net.Conn]
}

func inBed(t *testing.T, test func(*testing.T, *bed), options ...func(*emuagent.Config)) {
	t.Helper()
	inPreparedBed(t, func(*bed) {}, test, options...)
}

// inPreparedBed calls prepare before anything runs.
func inPreparedBed(t *testing.T, prepare func(*bed), test func(*testing.T, *bed), options ...func(*emuagent.Config)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := &bed{t: t, network: simnet.New(1), store: &memoryStore{}, library: newLibrary()}
		prepare(b)
		b.agentHost = b.network.Host("192.0.2.2", simnet.Link{})
		log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		b.startSignaling(log)
		b.config = emuagent.Config{Server: serverURL, NodeToken: nodeToken, Seats: 2, Library: b.library, Log: log}
		for _, option := range options {
			option(&b.config)
		}
		b.startAgent()
		test(t, b)
	})
}

// playsLong leaves a test out of -short, with which the race detector runs.
func playsLong(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it plays for long")
	}
}

func (b *bed) startSignaling(log *slog.Logger) {
	var err error
	b.signaling, err = signaling.New(signaling.Config{
		Identify:    identify,
		DB:          b.db,
		Package:     func(_ context.Context, game string) (string, error) { return game, nil },
		TURN:        b.relay.offer(),
		ReportUsage: b.usage.note,
		Log:         log,
	})
	testenv.Must(b.t, err)
	router := httpapi.NewRouter(slog.Default())
	b.signaling.PlayerRoutes(router)
	b.signaling.InviteRoutes(router, router.With(loggedIn))
	router.Get("/livez", func(http.ResponseWriter, *http.Request) {})
	router.Get("/api/v1/games", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"games": []}`)
	})
	nodes := router.With(requireNodeToken)
	b.signaling.NodeRoutes(nodes)
	b.store.routes(nodes)
	server := &http.Server{Handler: router, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			b.newestSocket.Store(&conn)
		}
	}
	b.serverHost = b.network.Host("192.0.2.1", simnet.Link{})
	listener := b.serverHost.Listen(80)
	go func() { _ = server.Serve(listener) }()
	b.t.Cleanup(func() {
		b.signaling.Close()
		_ = server.Close()
		// Time stops when the test returns, and packets are still on their way.
		time.Sleep(time.Minute)
	})
}

func identify(w http.ResponseWriter, r *http.Request) (alloc.Caller, error) {
	cookie, err := r.Cookie("player")
	if err != nil {
		cookie = &http.Cookie{Name: "player", Value: rand.Text()}
		http.SetCookie(w, cookie)
	}
	return alloc.Caller{Player: cookie.Value, Name: cookie.Value}, nil
}

func loggedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := identify(w, r)
		next.ServeHTTP(w, r.WithContext(access.With(r.Context(), access.Caller{ID: caller.Player})))
	})
}

func requireNodeToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if httpapi.BearerToken(r) != nodeToken {
			httpapi.WriteError(w, api.BadToken.Errorf("that is not the token"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (b *bed) newAgent(config emuagent.Config) *emuagent.Agent {
	config.Socket, config.HTTP = b.agentHost.ListenUDP(0), b.httpClient(b.agentHost)
	agent, err := emuagent.New(config)
	testenv.Must(b.t, err)
	return agent
}

func (b *bed) startAgent() {
	agent := b.newAgent(b.config)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := agent.Run(ctx); err != nil {
			b.t.Errorf("the agent: %v", err)
		}
	})
	b.stopAgent = func() { cancel(); running.Wait() }
	b.t.Cleanup(b.stopAgent)
	synctest.Wait()
}

func (b *bed) httpClient(host *simnet.Host) *http.Client {
	client := &http.Client{Transport: &http.Transport{DialContext: host.Dial}}
	b.t.Cleanup(client.CloseIdleConnections)
	return client
}

// phone adds a player's machine.
func (b *bed) phone(link simnet.Link) *simnet.Host {
	return b.network.Host("198.51.100.1", link)
}

// play runs the headless client. With no keys given it presses none.
func (b *bed) play(host *simnet.Host, config headless.Config) headless.Result {
	b.t.Helper()
	config.Server, config.Duration = serverURL, cmp.Or(config.Duration, 5*time.Second)
	config.Network = networkOf(host)
	result, err := headless.Play(b.t.Context(), config)
	testenv.Must(b.t, err)
	return result
}

func (b *bed) wantExact(result headless.Result) {
	b.t.Helper()
	if result.ChecksumFailures != 0 || !result.Picture.Equal(b.library.lastFrame()) {
		b.t.Errorf("the player's last picture is not the game's; %d checksum failures", result.ChecksumFailures)
	}
}

func (b *bed) wantSeats(want ...ctlpb.SeatState) {
	b.t.Helper()
	synctest.Wait()
	for i, seat := range b.signaling.Agents()[0].Seats[:len(want)] {
		if got := seat.Status.GetState(); got != want[i] {
			b.t.Errorf("seat %d is %v, want %v", i, got, want[i])
		}
	}
}

const (
	idle    = ctlpb.SeatState_SEAT_STATE_IDLE
	waiting = ctlpb.SeatState_SEAT_STATE_WAITING
	busy    = ctlpb.SeatState_SEAT_STATE_BUSY
	held    = ctlpb.SeatState_SEAT_STATE_HELD
)

func keys(t *testing.T, text string) keyscript.Script {
	t.Helper()
	script, err := keyscript.Parse(text)
	testenv.Must(t, err)
	return script
}

// library serves our own games on the real runtime, and notes what they draw.
type library struct {
	emu.Runtime
	emu.Packer
	games map[string]emu.Game
	// restoreDelay is how long a snapshot takes to restore.
	restoreDelay atomic.Int64

	mu     sync.Mutex
	delays map[string]time.Duration
	starts int
	frames int
	last   tile.Picture
}

func newLibrary() *library {
	runtime := mrp.New(mrp.Config{})
	return &library{Runtime: runtime, Packer: runtime, delays: map[string]time.Duration{}, games: map[string]emu.Game{
		"demo":     {Package: demo.Package("demo")},
		"flash":    {Package: demo.Package("flash")},
		"probe":    {Package: probe.Package()},
		"cutscene": {Package: probe.Cutscene()},
		"skipped":  {Package: probe.Cutscene(), Settings: emu.Settings{PlayArea: probe.CutsceneArea()}},
		"shop":     {Package: shop.Package()},
		"damaged":  {Package: probe.Package()[:300]},
	}}
}

// delay makes a package slow to open.
func (l *library) delay(digest string, by time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.delays[digest] = by
}

func (l *library) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	l.mu.Lock()
	delay := l.delays[digest]
	l.mu.Unlock()
	select {
	case <-time.After(delay):
	case <-ctx.Done():
		return emuagent.Package{}, ctx.Err()
	}
	game, known := l.games[digest]
	switch {
	case digest == "panics":
		return emuagent.Package{Runtime: panickingRuntime{l}, Game: game}, nil
	case digest == "buggy":
		return emuagent.Package{Runtime: buggyRuntime{l}, Game: l.games["flash"]}, nil
	case digest == "fragile":
		return emuagent.Package{Runtime: fragileRuntime{l}, Game: l.games["shop"]}, nil
	case !known:
		return emuagent.Package{}, errors.New("open /srv/packages: no such file")
	}
	return emuagent.Package{Runtime: l, Game: game}, nil
}

func (l *library) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	l.mu.Lock()
	l.starts++
	l.mu.Unlock()
	return l.Runtime.Start(game, saves, func(event emu.Event) {
		if frame, ok := event.(emu.Frame); ok {
			l.note(frame.Picture)
		}
		emit(event)
	})
}

func (l *library) RestoreWithSaves(game emu.Game, snapshot []byte, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	time.Sleep(time.Duration(l.restoreDelay.Load()))
	return l.Runtime.(emu.SeparateRestorer).RestoreWithSaves(game, snapshot, saves, emit)
}

func (l *library) note(picture tile.Picture) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !picture.Equal(l.last) {
		l.frames++
		l.last = picture.CopyTo(tile.Picture{})
	}
}

func (l *library) lastFrame() tile.Picture {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last
}

func (l *library) counts() (starts, frames int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.starts, l.frames
}

type panickingRuntime struct{ emu.Runtime }

func (panickingRuntime) Start(emu.Game, emu.Files, func(emu.Event)) (emu.Machine, error) {
	panic("a bug")
}
