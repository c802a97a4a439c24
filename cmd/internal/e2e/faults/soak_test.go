package faults

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

var (
	soakFor     = flag.Duration("soak", 10*time.Second, "how long TestSoak's players come and go")
	gamesFolder = flag.String("games", "", "a folder of games for TestSoak and BenchmarkPlayers")
)

const (
	soakPlayers = 8
	soakLoss    = 0.03
)

func TestSoak(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		testenv.Missing(t, "Linux's /proc")
	}
	const seats = 8 * soakPlayers
	server := e2e.Launch(t, slices.Concat([]string{
		"serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--games", *gamesFolder,
		"--hold", "2s", "--seats", strconv.Itoa(seats), "--log-level", "error",
	}, e2e.TokenFlags)...)
	server.AwaitReady()
	admin := e2e.NewCaller(t, server.URL, e2e.AdminToken)
	soak := &soak{t: t, server: server.URL, transports: []headless.Transport{headless.Direct, headless.WebSocket}}
	for _, game := range admin.AllGames() {
		soak.games = append(soak.games, game.ID)
	}
	// A relay port that nobody gives back lasts for minutes, which only a long run can wait for.
	patience := 2 * time.Minute
	if *soakFor >= 5*time.Minute {
		soak.transports, patience = append(soak.transports, headless.Relay, headless.Auto), 6*time.Minute
	}

	// Whatever the first visit sets up for good belongs to the start.
	e2e.RunJSON[struct{}](t, "play", "--server", server.URL, "--game", "flash", "--seconds", "0.2")
	e2e.AwaitSeats(t, admin, "at first", map[string]int{"idle": seats})
	// By then the visit's connections have closed. Otherwise the start only looks larger.
	time.Sleep(3 * time.Second)
	begin := footprintOf(server, admin)

	var players sync.WaitGroup
	deadline := time.Now().Add(*soakFor)
	for seed := range uint64(soakPlayers) {
		players.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for turn := seed; time.Now().Before(deadline) && !t.Failed(); turn++ {
				soak.visit(random, fate(turn%uint64(fates)))
			}
		})
	}
	players.Wait()
	if soak.frames.Load() == 0 || soak.reconnects.Load() == 0 {
		t.Error("nobody played, or nobody came back")
	}

	e2e.AwaitSeats(t, admin, "at the end", map[string]int{"idle": seats})
	end := footprintOf(server, admin)
	for giveUp := time.Now().Add(patience); !end.isBackAt(begin) && time.Now().Before(giveUp); end = footprintOf(server, admin) {
		time.Sleep(250 * time.Millisecond)
	}
	t.Logf("%d visits, %d reconnections, %d frames; from %+v to %+v", soak.visits.Load(), soak.reconnects.Load(), soak.frames.Load(), begin, end)
	if !end.isBackAt(begin) {
		t.Error("the server has grown")
	}
}

const (
	// heapSlackMB allows for garbage since the last collection, and for caches with fixed bounds.
	heapSlackMB = 24
	// Games' memory and translated code lie outside the heap. So do SQLite's caches, and the program's own pages.
	residentSlackMB = 96
)

type footprint struct{ goroutines, files, heapMB, residentMB int }

func (f footprint) isBackAt(begin footprint) bool {
	return f.goroutines <= begin.goroutines && f.files <= begin.files &&
		f.heapMB <= begin.heapMB+heapSlackMB && f.residentMB <= begin.residentMB+residentSlackMB
}

func footprintOf(server *e2e.Process, admin e2e.Caller) footprint {
	metrics := string(admin.Must(http.MethodGet, "/metrics", nil))
	read := func(name string) int {
		value, _ := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindStringSubmatch(metrics)[1], 64)
		return int(value)
	}
	f := footprint{goroutines: read("go_goroutines"), heapMB: read("go_memstats_heap_alloc_bytes") >> 20, residentMB: read("process_resident_memory_bytes") >> 20}
	open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", server.PID()))
	for _, file := range open {
		// The database's pool has a bound, and keeps its connections for minutes.
		if target, err := os.Readlink(file); err == nil && !strings.Contains(target, "tilecast.db") {
			f.files++
		}
	}
	return f
}

// fate is how a visit goes on after its first moments.
type fate int

const (
	quits fate = iota
	dropsAndReturns
	vanishes
	fates
)

type soak struct {
	t                          *testing.T
	server                     string
	games                      []string
	transports                 []headless.Transport
	visits, reconnects, frames atomic.Int64
}

func (s *soak) visit(random *rand.Rand, then fate) {
	network := &flakyNetwork{}
	stay := time.Second + time.Duration(random.Int64N(int64(min(*soakFor/5, 20*time.Second))))
	config := headless.Config{
		Server: s.server, AdminToken: e2e.AdminToken, Duration: stay, Wait: true, Keys: keyscript.Random(random.Uint64()),
		Game: s.games[random.IntN(len(s.games))], Transport: s.transports[random.IntN(len(s.transports))],
		Network: headless.Network{Dial: network.dial, ListenUDP: network.listen},
	}
	if then == dropsAndReturns {
		config.Duration += 8 * time.Second
	}
	if then != quits {
		var cut sync.Once
		config.Watch = func(int, tile.Picture) {
			cut.Do(func() { time.AfterFunc(stay/2, func() { network.cut(then == vanishes) }) })
		}
	}
	result, err := headless.Play(s.t.Context(), config)
	if err != nil || result.ChecksumFailures > 0 {
		s.t.Errorf("%s over %s: %d checksum failures, %v", config.Game, config.Transport, result.ChecksumFailures, err)
	}
	s.visits.Add(1)
	s.reconnects.Add(int64(result.Reconnects))
	s.frames.Add(int64(result.Frames))
}

// flakyNetwork loses packets each way, and can lose all its sockets at once, as a phone that changes networks does.
type flakyNetwork struct {
	mu      sync.Mutex
	sockets []io.Closer
	gone    bool
}

func (n *flakyNetwork) cut(forGood bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, socket := range n.sockets {
		_ = socket.Close()
	}
	n.sockets, n.gone = nil, forGood
}

func (n *flakyNetwork) keep(socket io.Closer, err error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case err != nil:
		return err
	case n.gone:
		_ = socket.Close()
		return net.ErrClosed
	}
	n.sockets = append(n.sockets, socket)
	return nil
}

func (n *flakyNetwork) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	return conn, n.keep(conn, err)
}

func (n *flakyNetwork) listen(ctx context.Context, _ string) (net.PacketConn, error) {
	socket, err := new(net.ListenConfig).ListenPacket(ctx, "udp", "127.0.0.1:0")
	return lossySocket{socket}, n.keep(socket, err)
}

type lossySocket struct{ net.PacketConn }

func (s lossySocket) WriteTo(packet []byte, to net.Addr) (int, error) {
	if rand.Float64() < soakLoss {
		return len(packet), nil
	}
	return s.PacketConn.WriteTo(packet, to)
}

func (s lossySocket) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		if n, from, err := s.PacketConn.ReadFrom(packet); err != nil || rand.Float64() >= soakLoss {
			return n, from, err
		}
	}
}
