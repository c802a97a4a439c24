package progress

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// The way of a lease's newest save: to the store, and meanwhile to the disk.

const (
	// spoolAfter spares the disk the saves that the store takes at once.
	spoolAfter = time.Second
	// spoolJournalAfter is for a save that only adds to the journal, and so waits for its batch.
	spoolJournalAfter = batchEvery + batchTimeout
	retryEvery        = 2 * time.Second
	// refusedRetryEvery is longer, since only the player can make room. Their next claim tries at once.
	refusedRetryEvery = 15 * time.Second
)

// isRefusal reports whether the store works, and has no room for the save.
func isRefusal(err error) bool { return api.TooLarge.Is(err) }

// enqueue needs the lock.
func (l *Lease) enqueue(save *ctlpb.Progress) {
	u := l.uploader
	l.newest, u.unsent[l] = save, true
	l.startSpoolTimer()
	switch {
	case l.hasSender, u.background.Err() != nil:
	case l.isForBatch():
		u.startBatches()
	default:
		l.startSender()
	}
}

// startSender needs the lock.
func (l *Lease) startSender() {
	l.hasSender = true
	l.uploader.senders.Go(func() { l.sendUntilStored(l.uploader.background) })
}

// startSpoolTimer needs the lock. A timer that is due sooner stays.
func (l *Lease) startSpoolTimer() {
	after := spoolAfter
	if l.addsOnlyJournal() {
		after = spoolJournalAfter
	}
	if due := time.Now().Add(after); l.spoolTimer == nil || due.Before(l.spoolDue) {
		l.stopSpoolTimer()
		l.spoolTimer, l.spoolDue = time.AfterFunc(after, func() { _ = l.spoolNewest() }), due
	}
}

func (l *Lease) sendUntilStored(ctx context.Context) {
	for l.needsSender() {
		select {
		case l.uploader.turns <- struct{}{}:
		case <-ctx.Done():
			return
		}
		err := l.Flush(ctx)
		<-l.uploader.turns
		switch {
		case ctx.Err() != nil:
			return
		case isRefusal(err):
			pause.For(ctx, refusedRetryEvery)
		case err != nil:
			pause.For(ctx, retryEvery)
		}
	}
}

// needsSender reports whether there is a save to send. If not, the next one starts another sender.
func (l *Lease) needsSender() bool {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	l.hasSender = l.newest != nil && !l.isForBatch()
	if l.isForBatch() {
		l.uploader.startBatches()
	}
	return l.hasSender
}

// Flush tries once to store the newest save. If that fails, the save is on disk or Unsafe by the time it returns, and later tries follow.
func (l *Lease) Flush(ctx context.Context) error {
	err := l.sendNewest(ctx)
	if err == nil {
		return nil
	}
	return fmt.Errorf("storing a save: %w", errors.Join(err, l.spoolNewest()))
}

func (l *Lease) newestSave() *ctlpb.Progress {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	return l.newest
}

func (l *Lease) sendNewest(ctx context.Context) error {
	select {
	case l.sending <- struct{}{}:
		defer func() { <-l.sending }()
	case <-ctx.Done():
		return ctx.Err()
	}
	save := l.newestSave()
	if save == nil {
		return nil
	}
	err := l.send(ctx, "", save)
	switch {
	case api.OwnerGone.Is(err):
		err = nil
	case api.BadGrant.Is(err), api.BadRequest.Is(err):
		err = l.orphan(err)
	}
	if err != nil {
		l.noteFailure(err)
		return err
	}
	l.dequeue(save)
	return nil
}

func (l *Lease) noteFailure(err error) {
	u := l.uploader
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case isRefusal(err) && !l.refused:
		u.log.Warn("the store refused a save, which stays on this node", "player", l.key.Player, "game", l.key.Game, "error", err)
	case len(u.backlog.GetWaiting()) == 0 && !isRefusal(err) && u.background.Err() == nil:
		u.log.Warn("keeping saves until the store is back", "error", err)
	}
	l.refused, l.unsure = isRefusal(err), true
}

// dequeue notes that the store has a save. A newer one may have come meanwhile.
func (l *Lease) dequeue(save *ctlpb.Progress) {
	u := l.uploader
	l.spooling.Lock()
	defer l.spooling.Unlock()
	if l.onDisk.save.GetSequence() <= save.GetSequence() {
		u.spool.remove(l.onDisk)
		l.onDisk = spooled{}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	l.noteStored(save)
	l.refused = false
	if l.newest == save {
		l.newest, l.overdueAt, l.diskFailed = nil, time.Time{}, false
		l.stopSpoolTimer()
		delete(u.unsent, l)
	} else if l.overdueAt.IsZero() && l.addsOnlyJournal() {
		// A journal that grows all the time is not late while the store keeps taking it.
		l.stopSpoolTimer()
		l.startSpoolTimer()
	}
	u.reportBacklog()
}

// stopSpoolTimer needs the lock.
func (l *Lease) stopSpoolTimer() {
	if l.spoolTimer != nil {
		l.spoolTimer.Stop()
		l.spoolTimer = nil
	}
}

// spoolNewest puts the newest save on disk, unless it is there or stored, and reports it as unsent.
func (l *Lease) spoolNewest() (err error) {
	u := l.uploader
	l.spooling.Lock()
	defer l.spooling.Unlock()
	u.mu.Lock()
	save := l.newest
	l.stopSpoolTimer()
	u.mu.Unlock()
	if save == nil {
		return nil
	}
	err = l.writeToDisk(save)
	if save.GetUnchanged() {
		err = nil // The mere end of a lease is no loss.
	}

	u.mu.Lock()
	defer u.mu.Unlock()
	if err != nil && !l.diskFailed {
		u.log.Error("a save is in memory only", "player", l.key.Player, "game", l.key.Game, "error", err)
	}
	if l.overdueAt.IsZero() {
		l.overdueAt = time.Now()
	}
	l.diskFailed = err != nil
	u.reportBacklog()
	return err
}

// writeToDisk needs the spooling lock.
func (l *Lease) writeToDisk(save *ctlpb.Progress) error {
	if l.onDisk.save == save {
		return nil
	}
	written, err := l.uploader.spool.write(l.key, l.grant, save)
	if err == nil {
		l.uploader.spool.remove(l.onDisk)
		l.onDisk = written
	}
	return err
}

// orphan leaves a save on disk for the operator, since the store will never take it.
func (l *Lease) orphan(cause error) error {
	l.spooling.Lock()
	defer l.spooling.Unlock()
	save := l.newestSave()
	if save.GetUnchanged() {
		return nil
	}
	if err := l.writeToDisk(save); err != nil {
		return err
	}
	path := strings.TrimSuffix(l.onDisk.path, spoolSuffix) + orphanSuffix
	// Another agent of the node may have done it.
	if err := os.Rename(l.onDisk.path, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	l.onDisk = spooled{}
	l.uploader.log.Error("setting aside a save that the store will never take", "player", l.key.Player, "game", l.key.Game, "file", path, "error", cause)
	return nil
}
