package progress

import (
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// The way of a journal. Every save is whole, so that it can go to the disk or become an offer at any time.
// But while the store has its snapshot, only the new piece of the journal is sent.

const (
	batchEvery = 1500 * time.Millisecond
	// batchTimeout is how long one batch may hold up the next. After that, its leases send for themselves.
	batchTimeout = 1500 * time.Millisecond
	// itemOverhead is more than an item of a batch takes besides its data.
	itemOverhead = 320
)

// chain is what a lease knows of its journal in the store. The uploader's lock guards it.
type chain struct {
	// snapshotSequence is that of the first save with the newest snapshot.
	snapshotSequence uint64
	lastLink         int64
	// taken is the last save that the store took. first and previous are those of a piece that follows it.
	taken           *ctlpb.Progress
	first, previous int64
	// unsure says that the store may have taken a later save, whose answer was lost.
	unsure bool
}

// Extend is Put for a save that has the snapshot of the one before, with more journal.
func (l *Lease) Extend(save *ctlpb.Progress) {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	l.put(save)
}

// nextLink follows the clock, so that the pieces of all seats lie together in the store.
func (c *chain) nextLink() int64 {
	c.lastLink = max(c.lastLink+1, time.Now().UnixMilli())
	return c.lastLink
}

// pieceOf returns what a save adds to the journal in the store, or nil if it must be sent whole.
func (c *chain) pieceOf(save *ctlpb.Progress) *ctlpb.Piece {
	journal, stored := save.GetSnapshot().GetJournal(), len(c.taken.GetSnapshot().GetJournal())
	if c.taken.GetLink() == 0 || c.taken.GetSequence() < c.snapshotSequence || save.GetLink() == 0 || len(journal) <= stored {
		return nil
	}
	return &ctlpb.Piece{First: c.first, Previous: c.previous, Link: c.taken.GetLink(), Next: save.GetLink(), Data: journal[stored:]}
}

// noteTaken notes that the store took a save: as the piece, or whole if that is nil.
func (l *Lease) noteTaken(save *ctlpb.Progress, piece *ctlpb.Piece) {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	l.taken, l.previous, l.unsure = save, piece.GetLink(), false
	if piece == nil {
		l.first = save.GetLink()
	}
}

// addsOnlyJournal reports whether the newest save has no files, goods or snapshot that the store lacks. It needs the lock.
func (l *Lease) addsOnlyJournal() bool {
	save, taken := l.newest, l.taken
	return !l.unsure && l.pieceOf(save) != nil && maps.Equal(save.GetFiles(), taken.GetFiles()) && len(save.GetDelivered()) == 0 &&
		save.GetTypedPassword() == taken.GetTypedPassword()
}

// isForBatch needs the lock.
func (l *Lease) isForBatch() bool {
	return l.addsOnlyJournal() && len(l.pieceOf(l.newest).GetData())+itemOverhead <= l.uploader.client.partBytes()
}

// startBatches needs the lock.
func (u *Uploader) startBatches() {
	if !u.batching {
		u.batching = true
		u.senders.Go(func() { u.sendBatches(u.background) })
	}
}

// sendBatches runs until no lease has a piece.
func (u *Uploader) sendBatches(ctx context.Context) {
	for due := time.Now().Add(batchEvery); ; {
		pause.For(ctx, time.Until(due))
		if ctx.Err() != nil {
			return
		}
		b := u.gather()
		if b == nil {
			return
		}
		if !b.full {
			due = time.Now().Add(batchEvery)
		}
		u.sendBatch(ctx, b)
	}
}

// batch has a lease and its save for each item.
type batch struct {
	items  []*ctlpb.Batch_Item
	leases []*Lease
	saves  []*ctlpb.Progress
	// full says that some pieces did not fit.
	full bool
}

// gather takes the turn to send of each lease that it lists. If it returns nil, batching has ended.
func (u *Uploader) gather() *batch {
	u.mu.Lock()
	defer u.mu.Unlock()
	b, room := new(batch), u.client.partBytes()
	u.batching = false
	for l := range u.unsent {
		switch {
		case l.hasSender:
			continue
		case !l.isForBatch():
			l.startSender()
			continue
		}
		u.batching = true
		piece := l.pieceOf(l.newest)
		size := len(piece.GetData()) + itemOverhead
		if size > room {
			b.full = len(b.items) > 0
			continue
		}
		select {
		case l.sending <- struct{}{}:
			room -= size
			item := &ctlpb.Batch_Item{Player: l.key.Player, Game: l.key.Game, Lease: l.id, Piece: piece}
			if key := l.newest.GetSnapshot().GetChargeKey(); key != l.taken.GetSnapshot().GetChargeKey() {
				item.ChargeKey = &key
			}
			b.items = append(b.items, item)
			b.leases, b.saves = append(b.leases, l), append(b.saves, l.newest)
		default: // It is being flushed.
		}
	}
	if !u.batching {
		return nil
	}
	return b
}

// sendBatch leaves each piece that was not stored to its lease's own sender, which learns why and acts on that.
func (u *Uploader) sendBatch(ctx context.Context, b *batch) {
	if len(b.items) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	var receipt ctlpb.BatchReceipt
	err := u.client.api.Call(ctx, http.MethodPost, "/api/v1/node/journals", &ctlpb.Batch{Items: b.items}, &receipt)
	for i, l := range b.leases {
		if err == nil && i < len(receipt.GetStored()) && receipt.GetStored()[i] {
			l.noteTaken(b.saves[i], b.items[i].GetPiece())
			l.dequeue(b.saves[i])
		} else {
			l.leaveBatches()
		}
		<-l.sending
	}
}

func (l *Lease) leaveBatches() {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	l.unsure = true
	if !l.hasSender && l.uploader.background.Err() == nil {
		l.startSender()
	}
}
