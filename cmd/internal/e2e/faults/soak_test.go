package faults

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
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
	"github.com/tilecast/tilecast/internal/rtc"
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
		"--hold", "2s", "--seats", strconv.Itoa(seats), "--profile-port", "0",
	}, e2e.TokenFlags)...)
	server.AwaitReady()
	admin := e2e.NewCaller(t, server.URL, e2e.AdminToken)
	soak := &soak{t: t, server: server.URL, transports: []headless.Transport{headless.Direct, headless.WebSocket}}
	if *gamesFolder == "" {
		admin.AwaitTrials()
	}
	for _, game := range admin.AllGames() {
		soak.games = append(soak.games, game.ID)
	}
	// Games' memory and translated code lie outside the heap. So do SQLite's caches.
	heapSlackKB, residentSlackKB := 1<<10, 16<<10
	if *gamesFolder != "" || *soakFor > time.Minute {
		// Real games and long runs go on filling the caches, which have fixed bounds.
		heapSlackKB, residentSlackKB = 24<<10, 96<<10
	}
	// A relay port that nobody gives back lasts for minutes, which only a long run can wait for.
	timeout := 2 * time.Minute
	if *soakFor >= 5*time.Minute {
		soak.transports, timeout = append(soak.transports, headless.Relay, headless.Auto), 6*time.Minute
	}

	profiles := e2e.NewCaller(t, server.AwaitLog(regexp.MustCompile(`url=(\S+)/debug/pprof/`))[1], "")
	measure := func() footprint { return footprintOf(server, admin, profiles) }
	// settle waits until the server is no larger than the limit.
	settle := func(when string, limit footprint) (now footprint) {
		t.Helper()
		e2e.AwaitSeats(t, admin, when, map[string]int{"idle": seats})
		err := testenv.Poll(timeout, func() error {
			now = measure()
			if now.goroutines > limit.goroutines || now.files > limit.files || now.heapKB > limit.heapKB || now.residentKB > limit.residentKB {
				return fmt.Errorf("%s the server has %+v, which is over %+v", when, now, limit)
			}
			return nil
		})
		testenv.Must(t, err)
		return now
	}

	// Goroutines and files must return to those of a server that has had no player. Memory is measured
	// from after a first round, which fills the caches and touches the program's pages.
	limit := measure()
	limit.heapKB, limit.residentKB = math.MaxInt, math.MaxInt
	soak.round(*soakFor / 4)
	begin := settle("after the first round", limit)
	limit.heapKB, limit.residentKB = begin.heapKB+heapSlackKB, begin.residentKB+residentSlackKB
	soak.round(*soakFor)
	end := settle("at the end", limit)
	t.Logf("%d sessions, %d reconnections, %d frames; from %+v to %+v",
		soak.sessions.Load(), soak.reconnects.Load(), soak.frames.Load(), begin, end)
	if soak.frames.Load() == 0 || soak.reconnects.Load() == 0 {
		t.Error("nobody played, or nobody came back")
	}
}

type footprint struct{ goroutines, files, heapKB, residentKB int }

// footprintOf leaves out the connections that HTTP and the database keep for reuse, which are bounded and last for minutes.
func footprintOf(server *e2e.Process, admin, profiles e2e.Caller) (f footprint) {
	// Pools take two collections to empty.
	for range 2 {
		profiles.Must(http.MethodGet, "/debug/pprof/heap?gc=1", nil)
	}
	metrics := string(admin.Must(http.MethodGet, "/metrics", nil))
	kilobytes := func(name string) int {
		value, _ := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindStringSubmatch(metrics)[1], 64)
		return int(value) >> 10
	}
	f.heapKB, f.residentKB = kilobytes("go_memstats_heap_alloc_bytes"), kilobytes("process_resident_memory_bytes")

	stacks := string(profiles.Must(http.MethodGet, "/debug/pprof/goroutine?debug=2", nil))
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		switch {
		case idleConnection.MatchString(stack):
			f.files--
		case !poolHelper.MatchString(stack):
			f.goroutines++
		}
	}
	open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", server.PID()))
	for _, file := range open {
		if target, err := os.Readlink(file); err == nil && !strings.Contains(target, "tilecast.db") {
			f.files++
		}
	}
	return f
}

var (
	idleConnection = regexp.MustCompile(`bufio\.\(\*Reader\)\.Peek.*\n.*\nnet/http\.\(\*(persistConn\)\.readLoop|conn\)\.serve)`)
	poolHelper     = regexp.MustCompile(`persistConn\)\.writeLoop|connReader\)\.backgroundRead|connectionCleaner`)
)

// fate is how a session goes on after its first moments.
type fate int

const (
	quits fate = iota
	dropsAndReturns
	vanishes
	fates
)

type soak struct {
	t                            *testing.T
	server                       string
	games                        []string
	transports                   []headless.Transport
	sessions, reconnects, frames atomic.Int64
}

// round has players come and go for a time. Each meets every fate in turn, and between them they play every game.
func (s *soak) round(length time.Duration) {
	var players sync.WaitGroup
	deadline := time.Now().Add(length)
	for seed := range uint64(soakPlayers) {
		players.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(length)))
			for turn := seed; time.Now().Before(deadline) && !s.t.Failed(); turn++ {
				s.play(random, fate(turn%uint64(fates)))
			}
		})
	}
	players.Wait()
}

func (s *soak) play(random *rand.Rand, then fate) {
	network := &flakyNetwork{}
	stay := time.Second + time.Duration(random.Int64N(int64(min(*soakFor/5, 20*time.Second))))
	config := headless.Config{
		Server: s.server, AdminToken: e2e.AdminToken, Duration: stay, Wait: true, Keys: keyscript.Random(random.Uint64()),
		Game: s.games[int(s.sessions.Add(1))%len(s.games)], Transport: s.transports[random.IntN(len(s.transports))],
		Network: rtc.Network{Dial: network.dial, ListenUDP: network.listen},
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
