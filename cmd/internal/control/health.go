package control

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// writeCheckEvery bounds the database's work, since anybody may ask.
	writeCheckEvery   = 2 * time.Second
	writeCheckTimeout = 3 * time.Second
)

// health is the part of /healthz that each replica checks for itself: without the database there is no leader to ask.
type health struct {
	db         *db.DB
	diskIsFull func() bool
	log        *slog.Logger
	// started is set once the games of --games are in.
	started atomic.Bool
	writes  writeCheck
}

// require is middleware that answers for a replica that is not healthy.
func (h *health) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !h.started.Load():
			httpapi.WriteError(w, api.Unavailable.Errorf("the server is still starting"))
		case h.diskIsFull(): // SQLite reuses its log, so a small write can pass on a disk that is full.
			httpapi.WriteError(w, api.Unavailable.Errorf("the database's disk is full"))
		case h.writes.run(h.checkDatabase) != nil:
			httpapi.WriteError(w, api.Unavailable.Errorf("the database takes no writes: it is down, hung or full"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// checkDatabase logs the cause, which anonymous callers are not told.
func (h *health) checkDatabase(ctx context.Context) error {
	err := h.db.CheckWrite(ctx)
	if err != nil {
		h.log.Warn("the database takes no writes", "error", err)
	}
	return err
}

// writeCheck shares one check of the database among all who ask at about the same time.
type writeCheck struct {
	mu     sync.Mutex
	latest *writeOutcome
}

// writeOutcome may be read once done is closed.
type writeOutcome struct {
	done chan struct{}
	at   time.Time
	err  error
}

func (o *writeOutcome) isStale() bool {
	select {
	case <-o.done:
		return time.Since(o.at) >= writeCheckEvery
	default:
		return false
	}
}

// run gives up on a check that hangs, which SQLite's lock or a stalled disk can make it do beyond its context.
func (c *writeCheck) run(check func(context.Context) error) error {
	c.mu.Lock()
	if c.latest == nil || c.latest.isStale() {
		c.latest = &writeOutcome{done: make(chan struct{})}
		go func(outcome *writeOutcome) {
			ctx, cancel := context.WithTimeout(context.Background(), writeCheckTimeout)
			defer cancel()
			outcome.err, outcome.at = check(ctx), time.Now()
			close(outcome.done)
		}(c.latest)
	}
	outcome := c.latest
	c.mu.Unlock()
	select {
	case <-outcome.done:
		return outcome.err
	case <-time.After(writeCheckTimeout):
		return context.DeadlineExceeded
	}
}
