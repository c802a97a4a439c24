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

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Keeper holds the newest progress of each visit until the store has it.
// What the store does not take at the first try goes to disk too, and so outlives the agent.
type Keeper struct {
	Client
	// Voided, if set before Run, hears of each lease that the store turns down. It must not wait.
	Voided func(key Key, lease uint64)

	log  *slog.Logger
	wake chan struct{}

	// spooling is apart from mu, so that no running game waits for the disk.
	spooling sync.Mutex
	spool    *spool

	mu     sync.Mutex
	unsent map[visit]*ctlpb.Progress
}

// visit keeps a stale seat's save from taking the place of a newer one. Only the store can tell which is which.
type visit struct {
	Key
	lease uint64
}

// NewKeeper picks up what an earlier agent left in dir. With no dir, it keeps progress in memory only.
func NewKeeper(client Client, dir string, log *slog.Logger) (*Keeper, error) {
	spool, err := openSpool(dir, log)
	if err != nil {
		return nil, err
	}
	return &Keeper{Client: client, log: log, wake: make(chan struct{}, 1), spool: spool, unsent: maps.Clone(spool.held)}, nil
}

// Claim takes a new lease and returns what is stored.
func (k *Keeper) Claim(ctx context.Context, key Key) (*ctlpb.Progress, error) {
	// The new lease would void what is still on its way.
	for _, v := range k.visits() {
		if v.Key != key {
			continue
		}
		if err := k.flush(ctx, v); err != nil {
			return nil, err
		}
	}
	return k.call(ctx, http.MethodPost, key, "/claim", nil)
}

// Put queues progress in place of any of the same lease that is unsent. It does not wait.
func (k *Keeper) Put(key Key, progress *ctlpb.Progress) {
	k.queue(key, progress)
	k.nudge()
}

func (k *Keeper) nudge() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// PutAndFlush is Put with a first try at storing. After a failure, Run goes on trying.
func (k *Keeper) PutAndFlush(ctx context.Context, key Key, progress *ctlpb.Progress) error {
	return k.flush(ctx, k.queue(key, progress))
}

func (k *Keeper) queue(key Key, progress *ctlpb.Progress) visit {
	v := visit{key, progress.GetLease()}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unsent[v] = progress
	return v
}

func (k *Keeper) visits() []visit {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Keys(k.unsent))
}

func (k *Keeper) newest(v visit) *ctlpb.Progress {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.unsent[v]
}

// flush tries once to store what is unsent.
func (k *Keeper) flush(ctx context.Context, v visit) error {
	progress := k.newest(v)
	if progress == nil {
		return nil
	}
	switch err := k.send(ctx, v.Key, progress); {
	case isFinal(err):
		k.log.Warn("the store refused a save", "player", v.Player, "game", v.Game, "error", err)
		if isVoid(err) && k.Voided != nil {
			k.Voided(v.Key, v.lease)
		}
	case err != nil:
		return fmt.Errorf("storing a save: %w", errors.Join(err, k.updateSpool(v)))
	}
	if !k.dequeue(v, progress) {
		return nil
	}
	return k.updateSpool(v)
}

// dequeue reports false if newer progress has come meanwhile.
func (k *Keeper) dequeue(v visit, progress *ctlpb.Progress) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unsent[v] != progress {
		return false
	}
	delete(k.unsent, v)
	return true
}

func (k *Keeper) updateSpool(v visit) error {
	k.spooling.Lock()
	defer k.spooling.Unlock()
	return k.spool.set(v, k.newest(v))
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
