package main

import (
	"context"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/disk"
	"github.com/tilecast/tilecast/internal/httpapi"
)

const (
	// writeCheckEvery bounds the database's work, since anybody may ask.
	writeCheckEvery   = 2 * time.Second
	writeCheckTimeout = 3 * time.Second
)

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

func unhealthy(cause string) error {
	return api.Unavailable.Errorf("%s", cause)
}

// whenSound is the part of /healthz that needs no leader, of which there is none without the database.
func (c *controlPlane) whenSound(next http.Handler) http.Handler {
	var writes writeCheck
	return httpapi.HandlerFunc(c.log, func(w http.ResponseWriter, r *http.Request) error {
		if !c.imported.Load() {
			return unhealthy("the server is still starting")
		}
		// SQLite reuses its log, so a small write can pass on a disk that is full.
		if path, isFile := db.SQLitePath(c.database()); isFile && disk.IsFull(filepath.Dir(path)) {
			return unhealthy("the database's disk is full")
		}
		if writes.run(c.checkDatabase) != nil {
			return unhealthy("the database takes no writes: it is down, hung or full")
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

// checkDatabase logs the cause, which is not for strangers.
func (c *controlPlane) checkDatabase(ctx context.Context) error {
	err := c.db.CheckWrite(ctx)
	if err != nil {
		c.log.Warn("the database takes no writes", "error", err)
	}
	return err
}

func (c *controlPlane) health(http.ResponseWriter, *http.Request) error {
	if !c.signaling.Ready() {
		return unhealthy("no node is ready to run games")
	}
	return nil
}
