package progress

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	retryEvery  = 3 * time.Second
	uploadLimit = 30 * time.Second
)

// Keeper holds the newest progress of each player and game until the store has it.
// What the store does not take at the first try goes to disk too, and so outlives the agent.
type Keeper struct {
	Client
	spool spool
	log   *slog.Logger
	wake  chan struct{}

	mu     sync.Mutex
	unsent map[Key]*ctlpb.Progress
}

// NewKeeper picks up what an earlier agent left in dir. With no dir, it keeps progress in memory only.
func NewKeeper(client Client, dir string, log *slog.Logger) (*Keeper, error) {
	k := &Keeper{Client: client, spool: spool{dir}, log: log, wake: make(chan struct{}, 1)}
	var err error
	k.unsent, err = k.spool.readAll(log)
	return k, err
}

// Claim takes a new lease and returns what is stored.
func (k *Keeper) Claim(ctx context.Context, key Key) (*ctlpb.Progress, error) {
	// The new lease would void what is still on its way.
	if err := k.Flush(ctx, key); err != nil {
		return nil, err
	}
	return k.call(ctx, http.MethodPost, key, "/claim", nil)
}

// Put queues progress in place of any that is unsent. It does not wait.
func (k *Keeper) Put(key Key, progress *ctlpb.Progress) {
	k.mu.Lock()
	k.unsent[key] = progress
	k.mu.Unlock()
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// PutAndFlush is Put, then Flush.
func (k *Keeper) PutAndFlush(ctx context.Context, key Key, progress *ctlpb.Progress) error {
	k.mu.Lock()
	k.unsent[key] = progress
	k.mu.Unlock()
	return k.Flush(ctx, key)
}

// Flush tries once to store what is unsent. After a failure, Run goes on trying.
func (k *Keeper) Flush(ctx context.Context, key Key) error {
	k.mu.Lock()
	progress := k.unsent[key]
	k.mu.Unlock()
	if progress == nil {
		return nil
	}
	err := k.send(ctx, key, progress)
	if isFinal(err) {
		k.log.Warn("the store refused a save", "player", key.Player, "game", key.Game, "error", err)
		err = nil
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil {
		if k.unsent[key] == progress {
			delete(k.unsent, key)
			return k.spool.remove(key)
		}
		return nil
	}
	if newest := k.unsent[key]; newest != nil {
		err = errors.Join(err, k.spool.write(key, newest))
	}
	return fmt.Errorf("storing a save: %w", err)
}

// send does without the place if that makes the save too large, for the store or a proxy before it.
func (k *Keeper) send(ctx context.Context, key Key, progress *ctlpb.Progress) error {
	_, err := k.call(ctx, http.MethodPut, key, "", progress)
	refusal, refused := errors.AsType[*httpapi.Error](err)
	if !refused || refusal.Status != http.StatusRequestEntityTooLarge || progress.GetSnapshot() == nil {
		return err
	}
	k.log.Warn("storing a save without its place, which is too large; check the limit of any proxy",
		"player", key.Player, "game", key.Game, "bytes", proto.Size(progress), "error", err)
	return k.send(ctx, key, &ctlpb.Progress{Lease: progress.GetLease(), Sequence: progress.GetSequence(), Files: progress.GetFiles()})
}

// isFinal reports whether the store itself refused, so that another try would fare no better:
// the lease is void, as it is once the player or game is gone, or the save is malformed or past a limit.
func isFinal(err error) bool {
	refusal, ok := errors.AsType[*httpapi.Error](err)
	final := []int{http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge}
	return ok && refusal.Code != "" && slices.Contains(final, refusal.Status)
}

// Run stores what is queued until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	failing := false
	for {
		err := k.flushAll(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			k.log.Warn("keeping saves until the store is back", "error", err)
		}
		failing = err != nil
		select {
		case <-k.wake:
		case <-time.After(retryEvery):
		case <-ctx.Done():
			// With ctx ended, this only writes to disk.
			_ = k.flushAll(ctx)
			return
		}
	}
}

func (k *Keeper) flushAll(ctx context.Context) (firstErr error) {
	k.mu.Lock()
	keys := slices.Collect(maps.Keys(k.unsent))
	k.mu.Unlock()
	// One limit for the round, so that a store that hangs delays no save's way to disk for long.
	ctx, cancel := context.WithTimeout(ctx, uploadLimit)
	defer cancel()
	for _, key := range keys {
		if err := k.Flush(ctx, key); firstErr == nil {
			firstErr = err
		}
	}
	return firstErr
}
