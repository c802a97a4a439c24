// Package replica joins the replicas of the control plane. They elect a leader through the database,
// and pass to it the few requests that need one view of the whole fleet.
//
// Two leaders for a moment do no harm: agents own their seats, and the store owns the saves' leases.
package replica

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/db"
)

// Config sets a replica up. All fields are required.
type Config struct {
	DB *db.DB
	// Listener is for the other replicas, which reach it at Address. The set closes it.
	Listener net.Listener
	Address  string
	Log      *slog.Logger
}

// Set is one replica's view of them all.
type Set struct {
	config Config
	id     string
	secret string
	calls  *http.ServeMux
	// transport is nil for a replica that is alone.
	transport *http.Transport
	// accompanied is set once another replica has been heard from.
	accompanied atomic.Bool
	// stragglersUntil is when the last links to a leader that fell silent will have timed out.
	stragglersUntil atomic.Pointer[time.Time]

	mu   sync.Mutex
	term term
}

// term is a stretch of time with the same leader, or with none.
type term struct {
	leader, address string
	ctx             context.Context
	end             context.CancelFunc
}

// Alone returns the set of a replica that can have no others, and so always leads.
func Alone() *Set {
	s := &Set{config: Config{Log: slog.Default()}, id: rand.Text(), secret: rand.Text(), calls: http.NewServeMux()}
	s.beginTerm(s.id, "")
	return s
}

// Join returns a set with no leader yet. The caller must go on to Run.
func Join(ctx context.Context, config Config) (*Set, error) {
	s := &Set{config: config, id: rand.Text(), calls: http.NewServeMux()}
	_, err := config.DB.ExecContext(ctx,
		`INSERT INTO leadership (id, secret, leader, address, beat) VALUES (1, $1, '', '', 0) ON CONFLICT (id) DO NOTHING`, rand.Text())
	if err == nil {
		err = config.DB.QueryRowContext(ctx, `SELECT secret FROM leadership`).Scan(&s.secret)
	}
	if err == nil {
		err = s.secure()
	}
	if err != nil {
		return nil, fmt.Errorf("joining the other replicas: %w", err)
	}
	s.beginTerm("", "")
	return s, nil
}

// Run takes part in the election, and serves to handler what other replicas pass on, until ctx ends.
func (s *Set) Run(ctx context.Context, handler http.Handler) {
	if s.transport == nil {
		return
	}
	defer s.transport.CloseIdleConnections()
	defer s.servePeers(handler)()
	s.campaign(ctx)
}

// ExpectsStragglers reports whether agents may still be linked to a former leader that froze or lost
// its power. One that is killed or stopped closes their links, and they come over at once.
func (s *Set) ExpectsStragglers() bool {
	until := s.stragglersUntil.Load()
	return until != nil && time.Now().Before(*until)
}

// WhileLeading runs work for each term of this replica, until ctx ends. The term's end cancels work.
func (s *Set) WhileLeading(ctx context.Context, work func(context.Context)) {
	for ctx.Err() == nil {
		now := s.current()
		during, done := now.limit(ctx)
		if now.leader == s.id {
			work(during)
		}
		<-during.Done()
		done()
	}
}

func (s *Set) current() term {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.term
}

// beginTerm reports false, and does nothing, if the leader is the same.
func (s *Set) beginTerm(leader, address string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.term.ctx != nil {
		if s.term.leader == leader {
			return false
		}
		s.term.end()
	}
	s.term = term{leader: leader, address: address}
	s.term.ctx, s.term.end = context.WithCancel(context.Background())
	return true
}

// limit returns a context that also ends with the term.
func (t term) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(t.ctx, cancel)
	return ctx, func() { stop(); cancel() }
}
