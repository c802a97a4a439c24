// Package progress gets players' saves and snapshots to and from the control plane's store.
//
// A save is never dropped. One that the store has not taken within a second goes to the agent's disk,
// is reported as unsent, and is tried again until the store has it, across restarts too.
// One that only adds to the autosave's journal goes in a batch with those of other seats, and has three seconds.
package progress

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/disk"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	// uploadsAtOnce lets a large node keep up with a distant store, and keeps one upload that hangs from holding up the rest.
	uploadsAtOnce = 8
	// stopTimeout is how long Close goes on trying for a save that it can put nowhere.
	stopTimeout = 5 * time.Second
)

// Config sets an Uploader up.
type Config struct {
	Client *apiclient.Client
	// Dir holds unsent saves. Without it they wait in memory only.
	Dir string
	// ReserveBytes is how much disk is held back for them, in a file beside Dir.
	ReserveBytes int64
	// Report is called on each change of the unsent saves. It must not wait.
	Report func(*ctlpb.Backlog)
	Log    *slog.Logger
}

// Uploader holds the leases of an agent's sessions, and the saves that an earlier agent left.
type Uploader struct {
	client client
	spool  spool
	report func(*ctlpb.Backlog)
	log    *slog.Logger
	turns  chan struct{}

	// background ends with Close, which waits for the senders.
	background context.Context
	stop       context.CancelFunc
	senders    sync.WaitGroup

	// mu guards these, and what changes in each lease.
	mu sync.Mutex
	// unsent holds the leases that have a save which the store lacks.
	unsent  map[*Lease]bool
	backlog *ctlpb.Backlog
	// batching says that sendBatches runs.
	batching bool
}

// NewUploader begins to send what is in the folder. The caller must Close it.
func NewUploader(config Config) (*Uploader, error) {
	u := &Uploader{
		client: client{api: config.Client},
		spool:  spool{dir: config.Dir, reserve: disk.Reserve{Path: config.Dir + ".reserve", Bytes: config.ReserveBytes}},
		report: config.Report, log: config.Log, turns: make(chan struct{}, uploadsAtOnce),
		unsent: map[*Lease]bool{}, backlog: &ctlpb.Backlog{},
	}
	left, err := u.spool.read(u.log)
	if err != nil {
		return nil, err
	}
	if config.Dir != "" {
		if err := u.spool.reserve.Fill(); err != nil {
			u.log.Warn("cannot hold back disk space for unsent saves", "error", err)
		}
	}
	u.background, u.stop = context.WithCancel(context.Background())

	// A crash can leave two saves of one lease. The newer has all that the older has.
	slices.SortFunc(left, func(a, b spooled) int { return cmp.Compare(b.save.GetSequence(), a.save.GetSequence()) })
	seen := map[uint64]bool{}
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, file := range left {
		if seen[file.save.GetLease()] {
			u.spool.remove(file)
			continue
		}
		seen[file.save.GetLease()] = true
		l := u.newLease(file.key, file.save.GetLease(), file.grant)
		l.sequence, l.onDisk, l.overdueAt = file.save.GetSequence(), file, time.Now()
		l.enqueue(file.save)
	}
	u.reportBacklog()
	return u, nil
}

// Claim takes a lease with a grant, and returns the player's newest progress, after it has sent any
// that this agent holds. superseded is called, and must not wait, once the session should not go on.
func (u *Uploader) Claim(ctx context.Context, key Key, grant []byte, superseded func()) (*Lease, *ctlpb.Progress, error) {
	claim := &ctlpb.Claim{Grant: grant}
	for _, l := range u.unsentLeases() {
		if l.key == key {
			if err := l.Flush(ctx); err != nil {
				return nil, nil, err
			}
		}
		// The store knows better whose they are, since a guest may have logged in.
		if l.key.Game == key.Game && l.Status().Save != Stored {
			claim.Unsent = append(claim.Unsent, l.id)
		}
	}
	stored := new(ctlpb.Progress)
	if err := u.client.call(ctx, http.MethodPost, key, "/claim", claim, stored); err != nil {
		return nil, nil, err
	}
	l := u.newLease(key, stored.GetLease(), grant)
	l.assets, l.billingOff, l.superseded = stored.GetAssets(), stored.GetAccount().GetBillingOff(), superseded
	l.noteStored(stored)
	return l, stored, nil
}

func (u *Uploader) unsentLeases() []*Lease {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Collect(maps.Keys(u.unsent))
}

// reportBacklog needs the lock.
func (u *Uploader) reportBacklog() {
	backlog := new(ctlpb.Backlog)
	for l := range u.unsent {
		if l.overdueAt.IsZero() {
			continue
		}
		if l.refused {
			backlog.Refused = append(backlog.Refused, l.id)
		} else {
			backlog.Waiting = append(backlog.Waiting, l.id)
		}
		backlog.DiskFailing = backlog.GetDiskFailing() || l.diskFailed
	}
	slices.Sort(backlog.GetRefused())
	slices.Sort(backlog.GetWaiting())
	if proto.Equal(backlog, u.backlog) {
		return
	}
	if proto.Size(backlog) == 0 {
		u.log.Info("the store has every save again")
	}
	u.backlog = backlog
	u.report(backlog)
}

// Close leaves what is unsent on disk. It fails if there is a save that neither the store nor the disk takes.
func (u *Uploader) Close() error {
	u.stop()
	u.senders.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for {
		unsafe := slices.DeleteFunc(u.unsentLeases(), func(l *Lease) bool { return l.spoolNewest() == nil })
		if len(unsafe) == 0 {
			if left := len(u.unsentLeases()); left > 0 {
				u.log.Warn("stopping with saves that the store lacks; keep this folder, and start again to send them",
					"saves", left, "folder", u.spool.dir)
			}
			return nil
		}
		if ctx.Err() != nil {
			return lossOf(unsafe)
		}
		var tries sync.WaitGroup
		for _, l := range unsafe {
			tries.Go(func() {
				if l.Flush(ctx) != nil {
					pause.For(ctx, stopTimeout/10)
				}
			})
		}
		tries.Wait()
	}
}

func lossOf(leases []*Lease) error {
	var names []string
	for _, l := range leases {
		names = append(names, l.key.Player+" in "+l.key.Game)
	}
	slices.Sort(names)
	return fmt.Errorf("saves are lost, since neither the store nor the disk took them: %s", strings.Join(names, ", "))
}
