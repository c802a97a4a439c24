// Package monitor shows operators what the fleet is doing: nodes, live sessions, a day's history
// of players and traffic, and the same as Prometheus metrics.
package monitor

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling/alloc"
)

const (
	sampleEvery = 2 * time.Second
	// rateSamples spans several of an agent's reports, which are not in step with the samples.
	rateSamples = 6
)

// Fleet is a *signaling.Server.
type Fleet interface {
	Agents() []ctlpb.LinkedAgent
	Release(context.Context, alloc.ReleaseOrder) bool
}

// Config sets a monitor up. The fields without a default are required.
type Config struct {
	Fleet Fleet
	// PlayerName returns "" for a guest.
	PlayerName func(ctx context.Context, player string) (string, error)
	// GameTitle returns "" for a game that is gone.
	GameTitle func(ctx context.Context, game string) (string, error)
	// Drain reports whether the node is linked. By default none is.
	Drain func(node string, on bool) (found bool)
	// Waiting counts the players in line. By default there is none.
	Waiting func() int
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Monitor watches a fleet. It is a prometheus.Collector.
type Monitor struct {
	config Config

	mu     sync.Mutex
	meters map[seatKey]meter
	// bytesSent is what all seats have sent while they were watched.
	bytesSent uint64
	sound     sound
	history   history
}

type seatKey struct {
	agent string
	seat  int
}

// meter holds the latest readings of a seat's byte count, for one player and game.
type meter struct {
	player, game string
	readings     []reading
	sound        sound
}

type reading struct {
	at    time.Time
	bytes uint64
}

// New returns a monitor, whose rates and history stay empty unless it is Run.
func New(config Config) *Monitor {
	config.Log = cmp.Or(config.Log, slog.Default())
	if config.Drain == nil {
		config.Drain = func(string, bool) bool { return false }
	}
	if config.Waiting == nil {
		config.Waiting = func() int { return 0 }
	}
	return &Monitor{config: config}
}

// Run samples the fleet until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	ticker := time.NewTicker(sampleEvery)
	defer ticker.Stop()
	for {
		m.sample(time.Now())
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (m *Monitor) sample(now time.Time) {
	agents, line := m.config.Fleet.Agents(), m.config.Waiting()
	m.mu.Lock()
	defer m.mu.Unlock()
	meters := make(map[seatKey]meter, len(m.meters))
	var players int
	var sent uint64
	for _, agent := range agents {
		for _, seat := range agent.Seats {
			key := seatKey{agent.ID, seat.Number}
			meter, watched := m.meters[key]
			if next := soundOf(seat.Status.GetSound()); watched {
				meter.sound.follow(next, &m.sound)
			} else {
				meter.sound = next
			}
			sent += meter.read(now, seat.Status)
			meters[key] = meter
			if isBusy(seat) {
				players++
			}
		}
	}
	m.meters = meters
	m.bytesSent += sent
	m.history.add(period{start: now, players: players, line: line, bytes: sent})
}

// read returns the bytes since the last reading. A first one gives none: an agent that has dialled
// again brings a count from long before.
func (m *meter) read(now time.Time, status *ctlpb.SeatStatus) (sent uint64) {
	keep := rateSamples - 1
	if !m.follows(status) {
		m.player, m.game, keep = status.GetPlayer(), status.GetGame(), 0
	}
	bytes := status.GetBytesSent()
	if count := len(m.readings); count > 0 {
		last := m.readings[count-1].bytes
		bytes = max(bytes, last)
		sent = bytes - last
	}
	m.readings = append(m.readings[max(0, len(m.readings)-keep):], reading{now, bytes})
	return sent
}

func (m *meter) follows(status *ctlpb.SeatStatus) bool {
	return m.player == status.GetPlayer() && m.game == status.GetGame()
}

// rate is a seat's bytes a second, of late.
func (m *Monitor) rate(key seatKey, seat ctlpb.LinkedSeat) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	meter := m.meters[key]
	if !isBusy(seat) || !meter.follows(seat.Status) || len(meter.readings) < 2 {
		return 0
	}
	first, last := meter.readings[0], meter.readings[len(meter.readings)-1]
	return perSecond(last.bytes-first.bytes, last.at.Sub(first.at))
}

func perSecond(bytes uint64, during time.Duration) int {
	if during <= 0 {
		return 0
	}
	return int(float64(bytes) / during.Seconds())
}

func isBusy(seat ctlpb.LinkedSeat) bool {
	return seat.Status.GetState() == ctlpb.SeatState_SEAT_STATE_BUSY
}

const idle = "idle"

var states = []string{idle, "waiting", "busy", "held"}

func stateOf(seat ctlpb.LinkedSeat) string {
	if name, known := ctlpb.SeatState_name[int32(seat.Status.GetState())]; known {
		return strings.ToLower(strings.TrimPrefix(name, "SEAT_STATE_"))
	}
	return "unspecified"
}

// seatCounts has every one of states, even with no seat in it.
type seatCounts map[string]int

func countSeats(agents ...ctlpb.LinkedAgent) seatCounts {
	counts := seatCounts{}
	for _, state := range states {
		counts[state] = 0
	}
	for _, agent := range agents {
		for _, seat := range agent.Seats {
			counts[stateOf(seat)]++
		}
	}
	return counts
}
