package progress

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	retryEvery  = 3 * time.Second
	uploadLimit = 30 * time.Second
	// uploadsAtOnce lets a large node keep up with a distant store, and keeps one upload that hangs from holding up the rest.
	uploadsAtOnce = 8
)

// uploads is what the visits that Run serves have in common.
type uploads struct {
	*Keeper
	turns chan struct{}
	// served holds each visit that has a goroutine.
	served  sync.Map
	failing atomic.Bool
}

// Run stores what is queued until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	u := &uploads{Keeper: k, turns: make(chan struct{}, uploadsAtOnce)}
	var running sync.WaitGroup
	for ctx.Err() == nil {
		for _, v := range k.visits() {
			if _, served := u.served.LoadOrStore(v, nil); !served {
				running.Go(func() { u.serve(ctx, v) })
			}
		}
		select {
		case <-k.wake:
		case <-time.After(retryEvery):
		case <-ctx.Done():
		}
	}
	running.Wait()
	for _, v := range k.visits() {
		// With ctx ended, this only writes to disk.
		_ = k.flush(ctx, v)
	}
}

// serve returns once the visit has nothing unsent.
func (u *uploads) serve(ctx context.Context, v visit) {
	for ctx.Err() == nil && u.newest(v) != nil {
		err := u.flushInTurn(ctx, v)
		wasFailing := u.failing.Swap(err != nil)
		if err == nil {
			continue
		}
		if !wasFailing && ctx.Err() == nil {
			u.log.Warn("keeping saves until the store is back", "error", err)
		}
		select {
		case <-time.After(retryEvery):
		case <-ctx.Done():
		}
	}
	u.served.Delete(v)
	// More may have been queued since the last look, while the visit still counted as served.
	u.nudge()
}

// flushInTurn counts the wait against the limit, so that a store that hangs delays no save's way to disk for long.
func (u *uploads) flushInTurn(ctx context.Context, v visit) error {
	ctx, cancel := context.WithTimeout(ctx, uploadLimit)
	defer cancel()
	select {
	case u.turns <- struct{}{}:
		defer func() { <-u.turns }()
	case <-ctx.Done():
	}
	return u.flush(ctx, v)
}
