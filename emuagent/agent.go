// Package emuagent runs games for players. An agent has many seats on one UDP port. It dials the signaling
// server, which reserves a seat for each player (control.go). One goroutine owns each seat (seat.go), with its
// session, which is one host's run of one game (session.go), and its participants (participants.go).
//
// Where things happen:
//   - A player joins: admission.go reserves the seat and admits them, and join.go waits for their ticket.
//     joiners.go does the same for those whom they invite.
//   - A key press: input.go hands it to the game. seat.serveHost steps the game by clock.go, and internal/stream sends the frame.
//   - A save: save.go captures the game, and internal/progress gets it to the store. restore.go brings it back,
//     and slots.go has the player's own saves, loads and restarts.
//   - A crash costs little by journal.go, and rewind.go goes back by the same journal.
//   - A drain: drain.go stores each game, and tells its player to ask for another seat.
//   - Too much load: cpushare.go slows the greediest games, and load.go tells the server.
package emuagent

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Library gives the agent its games.
type Library interface {
	// Open returns the package version with the given digest, for one session.
	Open(ctx context.Context, digest string) (Package, error)
}

// Package is a version of a game, ready to play.
type Package struct {
	Runtime emu.Runtime
	Game    emu.Game
	// Release, if set, is called once when the session is over, even if no game was started.
	Release func()
}

// Config sets an agent up. The fields without a default are required.
type Config struct {
	// Server is the signaling server's base URL.
	Server    string
	NodeToken string
	Seats     int
	Library   Library
	// Socket carries every player's WebRTC. The agent closes it.
	Socket net.PacketConn

	// ChooseVersion returns the version in which a session begins, for a node that may be behind the catalog.
	// The default is the catalog's, whose digest it is given.
	ChooseVersion func(ctx context.Context, game, digest string) (string, error)
	// Name is that of the agent's node. It defaults to the agent's random id.
	Name string
	// Labels are the node's. Players are placed by the one named "region".
	Labels map[string]string
	// SnapshotEvery is how often a running game that has no journal is stored whole, so that it outlives its node.
	// The default is 20 seconds. Below zero no game has a journal, and each is stored whole only when it ends or moves.
	SnapshotEvery time.Duration
	// UnsentDir keeps saves while the store is down, and a file beside it keeps room for them.
	// Without it they wait in memory only.
	UnsentDir string
	// HoldFor is how long a game waits for a player who dropped. The default is five minutes.
	HoldFor time.Duration
	// IdleAfter is how long a player may give no input before the game is held. The default is 15 minutes.
	IdleAfter time.Duration
	// Advertise lists outside addresses that lead to Socket. Port 0 stands for the socket's own.
	Advertise []lan.Outside
	// Network is how an agent behind a NAT reaches the TURN server. It defaults to the system's.
	Network rtc.Network
	// HTTP defaults to http.DefaultClient.
	HTTP *http.Client
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Agent is a set of seats.
type Agent struct {
	config   Config
	id       string
	client   *apiclient.Client
	endpoint *rtc.AgentEndpoint
	uploader *progress.Uploader
	seats    []*seat
	reporter reporter
	drain    drain
	reading  atomic.Pointer[reading]
	// limit is nil until Limit is called.
	limit atomic.Pointer[uint32]

	// ticketKey comes from the server.
	ticketKey atomic.Pointer[ed25519.PublicKey]
	// peers holds the *rtc.AgentPeer of each pendingJoin, by its joinID.
	peers       sync.Map
	switchboard transport.Switchboard
	// missingSince holds the time from which each version that an autosave needs has failed to open, by digest.
	missingSince sync.Map
	// replayTurns has an element for each autosave that is being replayed. After a crash all players return
	// together, and replays that shared the cores would all be late, and hold up the games that run.
	replayTurns chan struct{}
	// connections counts the goroutines that serve players' connections.
	connections sync.WaitGroup
}

// New checks the configuration. The caller must go on to Run.
func New(config Config) (*Agent, error) {
	if config.Server == "" || config.NodeToken == "" || config.Library == nil || config.Socket == nil {
		return nil, errors.New("an agent needs a server, a node token, a library and a socket")
	}
	if config.Seats < 1 || config.Seats > maxSeats {
		return nil, fmt.Errorf("an agent has from 1 to %d seats, not %d", maxSeats, config.Seats)
	}
	id := rand.Text()
	config.Name = cmp.Or(config.Name, id)
	config.HoldFor = cmp.Or(config.HoldFor, 5*time.Minute)
	config.IdleAfter = cmp.Or(config.IdleAfter, 15*time.Minute)
	config.SnapshotEvery = cmp.Or(config.SnapshotEvery, 20*time.Second)
	config.Log = cmp.Or(config.Log, slog.Default())

	client, err := apiclient.New(config.Server, config.NodeToken, config.HTTP)
	if err != nil {
		return nil, err
	}
	a := &Agent{config: config, id: id, client: client}
	a.uploader, err = progress.NewUploader(progress.Config{
		Client: client, Report: a.reporter.sendBacklog, Log: config.Log,
		Dir: config.UnsentDir, ReserveBytes: min(int64(config.Seats+spareReserves)*reservePerSeat, maxReserve),
	})
	if err != nil {
		return nil, fmt.Errorf("reading unsent saves: %w", err)
	}
	a.endpoint = rtc.NewAgentEndpoint(rtc.AgentConfig{Socket: config.Socket, Advertise: config.Advertise, Network: config.Network, Log: config.Log})
	a.reporter.packages, a.reporter.unsent = make([][]string, config.Seats), map[uint32]*ctlpb.SeatStatus{}
	a.reading.Store(&reading{fair: mostShare})
	a.drain.turns = make(chan struct{}, movesAtOnce)
	a.replayTurns = make(chan struct{}, runtime.GOMAXPROCS(0))
	for number := range uint32(config.Seats) {
		seat := newSeat(a, number)
		a.seats = append(a.seats, seat)
		a.reporter.statuses = append(a.reporter.statuses, seat.status())
	}
	return a, nil
}

const (
	maxSeats = 10_000

	// The disk that is held back for unsent saves: twice a typical one for each seat, and room for a few large ones.
	reservePerSeat = 512 << 10
	spareReserves  = 16
	maxReserve     = 256 << 20
)

// Run serves players until ctx ends or the server refuses the node token (apiclient.ErrTokenRefused).
// Before it returns, it tells every player and stores their progress, so the server should outlive it.
// To have the games go on elsewhere, call Drain first. It fails if a save is neither stored nor on disk.
func (a *Agent) Run(ctx context.Context) error {
	serving, stopServing := context.WithCancel(ctx)
	var seats sync.WaitGroup
	for _, seat := range a.seats {
		seats.Go(func() { seat.run(serving) })
	}
	seats.Go(func() { a.watchLoad(serving) })
	// The relay port outlasts the seats, whose goodbyes may travel through it.
	relaying, stopRelaying := context.WithCancel(context.WithoutCancel(ctx))
	var relay sync.WaitGroup
	relay.Go(func() { a.endpoint.StayReachable(relaying, a.reportAddresses) })
	err := a.stayConnected(serving)

	stopServing()
	seats.Wait()
	a.connections.Wait()
	a.endpoint.Close()
	stopRelaying()
	relay.Wait()
	return errors.Join(err, a.uploader.Close())
}
