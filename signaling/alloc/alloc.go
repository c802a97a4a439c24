// Package alloc decides which seat a player gets, and queues players while there is none. It has no HTTP.
//
// The agents own their seats. An Allocator keeps a copy of what they report (agents.go), and Allocate
// (allocate.go) works on that: it picks a seat (reserve.go, schedule.go) or a position in the queue (queue.go),
// and then waits for the seat's agent to agree. A player whose newest save is still on a node goes there (lease.go).
package alloc

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Config sets an Allocator up.
type Config struct {
	// GrantKey signs the grants with which agents claim saves.
	GrantKey grant.Key
	// Admit may refuse a player. It returns their lease on a game if its session has not stored its
	// last save, and the node that took it. Without it, the store is taken to have everybody's newest progress.
	Admit func(ctx context.Context, player, game string, guest bool, network string) (node string, lease uint64, err error)
	// ReportUsage takes what agents say of a session, with the grant that began it, again and again. It must not wait.
	ReportUsage func(*ctlpb.Grant, *ctlpb.Usage)
	// ExpectsStragglers reports whether agents may still be connected to a former leader. Required.
	ExpectsStragglers func() bool
	// SeatsPerAddress bounds an address's seats and positions in the queue together, and is 0 for no limit.
	// Without it, an address gets at most nine seats in ten, and a public one 16.
	SeatsPerAddress *int
	// GameOver hears that a player's game has ended for good. It must not wait, or call the Allocator.
	GameOver func(player string)
	// Closing ends the requests that wait, once it is closed.
	Closing <-chan struct{}
	Log     *slog.Logger
}

const defaultSilenceTimeout = 4 * time.Second

// Allocator is the server's view of every seat, and the queue for them.
type Allocator struct {
	config Config
	// silenceTimeout is how long after its last Load an agent is taken for dead.
	silenceTimeout time.Duration

	mu     sync.Mutex
	agents []*agent
	// drained holds the names of the nodes that are to drain.
	drained map[string]bool
	// departed holds the agents that have left lately, as they last stood.
	departed []*agent
	// firstConnectAt is when an agent last connected while there was no other.
	firstConnectAt time.Time
	// These index the seats in use. A seat that can yield counts against no address.
	byPlayer, bySession map[string]*seat
	perAddress          map[string]int
	// unconnected holds the seats that nobody has connected to, with when each was ready for that.
	unconnected map[*seat]time.Time
	// admissions are those of joiners, by their Reservation.Session.
	admissions map[string]*admission
	queue      queue
	absences   absences
}

// New returns an Allocator with no agents yet.
func New(config Config) *Allocator {
	return &Allocator{
		config:         config,
		silenceTimeout: defaultSilenceTimeout,
		drained:        map[string]bool{},
		byPlayer:       map[string]*seat{},
		bySession:      map[string]*seat{},
		admissions:     map[string]*admission{},
		perAddress:     map[string]int{},
		unconnected:    map[*seat]time.Time{},
		queue:          queue{byPlayer: map[string]*waiter{}, perAddress: map[string]int{}},
		absences:       absences{byPlayer: map[string]absence{}},
	}
}

// index adds a seat that is in use to the indexes and counts. unindex undoes that, before its status changes.
func (al *Allocator) index(s *seat) {
	if s.idle() {
		return
	}
	al.count(s, 1)
	if s.session != "" {
		al.bySession[s.session] = s
	}
	// A player can come by a second seat while the first one's agent is cut off. The older one goes.
	player := s.status.GetPlayer()
	switch other := al.byPlayer[player]; {
	case s.grant == nil:
	case other == nil:
		al.byPlayer[player] = s
		delete(al.absences.byPlayer, player)
	case s.grant.GetIssuedUnixMs() > other.grant.GetIssuedUnixMs():
		other.release(ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER)
		al.byPlayer[player] = s
	default:
		s.release(ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER)
	}
}

func (al *Allocator) unindex(s *seat) {
	if s.idle() {
		return
	}
	al.count(s, -1)
	delete(al.bySession, s.session)
	if player := s.status.GetPlayer(); al.byPlayer[player] == s {
		delete(al.byPlayer, player)
	}
}

func (al *Allocator) count(s *seat, change int) {
	s.agent.inUse += change
	if s.status.GetCanYield() {
		s.agent.yielding += change
	} else {
		addTo(al.perAddress, s.address, change)
	}
}

func addTo(counts map[string]int, key string, change int) {
	counts[key] += change
	if counts[key] == 0 {
		delete(counts, key)
	}
}
