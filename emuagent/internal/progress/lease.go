package progress

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Lease is one session's right to store progress. It holds the newest save until the store has it.
type Lease struct {
	uploader *Uploader
	key      Key
	id       uint64
	grant    []byte
	// assets are contents that the store has for every player.
	assets []string
	// billingOff is as the claim found it.
	billingOff bool
	// sending is held for each try at storing a save.
	sending chan struct{}
	// spooling is held while a save goes to disk or leaves it, and guards onDisk.
	spooling sync.Mutex
	onDisk   spooled

	// The uploader's lock guards the rest.
	sequence uint64
	// newest is nil once the store has it.
	newest *ctlpb.Progress
	chain
	// stored holds the digests of the contents that the store is known to have.
	stored map[string]bool
	// delivered holds the purchases that the last stored save named.
	delivered  []string
	hasSender  bool
	spoolTimer *time.Timer
	spoolDue   time.Time
	// overdueAt is when the store was found not to take a save. It is zero while all goes well.
	overdueAt           time.Time
	refused, diskFailed bool
	state               ctlpb.LeaseState
	superseded          func()
}

func (u *Uploader) newLease(key Key, id uint64, grant []byte) *Lease {
	return &Lease{uploader: u, key: key, id: id, grant: grant, sending: make(chan struct{}, 1), superseded: func() {}}
}

// SaveState says where a lease's newest save is.
type SaveState int

const (
	// Stored is in the store, or on its way there in the ordinary course.
	Stored SaveState = iota
	// Delayed is on disk until the store answers, and Refused until it has room.
	Delayed
	Refused
	// Unsafe is in memory only.
	Unsafe
)

// Status is how a lease stands.
type Status struct {
	Save SaveState
	// Since is when its saves ceased to be Stored.
	Since time.Time
	Lease ctlpb.LeaseState
}

// Status does not wait.
func (l *Lease) Status() Status {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	status := Status{Since: l.overdueAt, Lease: l.state}
	switch {
	case l.overdueAt.IsZero():
	case l.diskFailed:
		status.Save = Unsafe
	case l.refused:
		status.Save = Refused
	default:
		status.Save = Delayed
	}
	return status
}

// HasDelivered reports whether the last save that the store took named a purchase.
func (l *Lease) HasDelivered(purchase string) bool {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	return slices.Contains(l.delivered, purchase)
}

// Put queues a save in place of any that is unsent. It does not wait, and the save must not be changed again.
func (l *Lease) Put(save *ctlpb.Progress) {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	l.snapshotSequence = l.sequence + 1
	l.put(save)
}

// End queues the end of a lease whose session has nothing more to store.
func (l *Lease) End() {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	last := &ctlpb.Progress{Unchanged: true}
	if l.newest != nil {
		last = withContents(l.newest, l.newest.GetContents())
	}
	last.Last = true
	l.snapshotSequence = l.sequence + 1
	l.put(last)
}

// put needs the lock.
func (l *Lease) put(save *ctlpb.Progress) {
	l.sequence++
	save.Lease, save.Sequence = l.id, l.sequence
	if len(save.GetSnapshot().GetJournal()) > 0 {
		save.Link = l.nextLink()
	}
	l.enqueue(save)
}

// withContents returns a shallow copy of a save, with other contents.
func withContents(save *ctlpb.Progress, contents map[string][]byte) *ctlpb.Progress {
	return &ctlpb.Progress{
		Lease: save.GetLease(), Sequence: save.GetSequence(), Files: save.GetFiles(), Snapshot: save.GetSnapshot(), Contents: contents,
		Last: save.GetLast(), Unchanged: save.GetUnchanged(), Unrestorable: save.GetUnrestorable(), Delivered: save.GetDelivered(),
		Link: save.GetLink(), Piece: save.GetPiece(), ChargeKey: save.GetChargeKey(), TypedPassword: save.GetTypedPassword(), Fault: save.GetFault(),
	}
}

// Check asks the store whether the session may go on. Status has the answer.
func (l *Lease) Check(ctx context.Context) {
	var receipt ctlpb.Receipt
	if l.uploader.client.call(ctx, http.MethodPost, l.key, "/check", &ctlpb.Progress{Lease: l.id}, &receipt) == nil {
		l.noteState(receipt.GetState())
	}
}

// SaveSlot stores a snapshot in a slot.
func (l *Lease) SaveSlot(ctx context.Context, slot uint32, snapshot *ctlpb.Progress) error {
	snapshot.Lease = l.id
	return l.send(ctx, slotPath(slot), snapshot)
}

// Keep stores the game as a kept version, before a "load" or a "restart" replaces it.
func (l *Lease) Keep(ctx context.Context, before string, save *ctlpb.Progress) error {
	save.Lease = l.id
	return l.send(ctx, "/kept/"+before, save)
}

// KeepRecording stores the snapshot and journal of a game that crashed, in the background. It tries once.
func (l *Lease) KeepRecording(recording *ctlpb.Progress) {
	u := l.uploader
	recording.Lease = l.id
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.background.Err() != nil {
		return
	}
	u.senders.Go(func() {
		if _, err := u.client.put(u.background, l.key, "/recording", recording); err != nil {
			u.log.Warn("the recording of a crash is lost", "player", l.key.Player, "game", l.key.Game, "error", err)
		}
	})
}

// LoadSlot returns a slot's snapshot, with its contents.
func (l *Lease) LoadSlot(ctx context.Context, slot uint32) (*ctlpb.Progress, error) {
	stored := new(ctlpb.Progress)
	return stored, l.uploader.client.call(ctx, http.MethodPost, l.key, slotPath(slot), &ctlpb.Progress{Lease: l.id}, stored)
}

func slotPath(slot uint32) string { return fmt.Sprintf("/slots/%d", slot) }

// send leaves out the contents that the store has, and the snapshot and as much of its journal.
func (l *Lease) send(ctx context.Context, path string, save *ctlpb.Progress) error {
	short := withContents(save, maps.Clone(save.GetContents()))
	l.uploader.mu.Lock()
	maps.DeleteFunc(short.Contents, func(digest string, _ []byte) bool { return l.stored[digest] })
	if short.Piece = l.pieceOf(save); short.Piece != nil {
		short.Snapshot, short.ChargeKey = nil, save.GetSnapshot().GetChargeKey()
	}
	l.uploader.mu.Unlock()
	piece := short.GetPiece()
	receipt, err := l.uploader.client.put(ctx, l.key, path, short)
	if err != nil {
		piece = nil
	}
	if api.UnknownLease.Is(err) {
		err = l.uploader.client.call(ctx, http.MethodPost, l.key, "/reinstate", &ctlpb.Claim{Grant: l.grant}, receipt)
		if err == nil {
			receipt, err = l.uploader.client.put(ctx, l.key, path, save)
		}
	} else if api.MissingContents.Is(err) {
		receipt, err = l.uploader.client.put(ctx, l.key, path, save)
	}
	if api.OwnerGone.Is(err) || api.BadGrant.Is(err) {
		receipt.State = ctlpb.LeaseState_LEASE_STATE_TAKEN_OVER
	}
	l.noteState(receipt.GetState())
	if path == "" && err == nil {
		l.noteTaken(save, piece)
	}
	return err
}

// noteStored needs the lock once the lease is shared.
func (l *Lease) noteStored(save *ctlpb.Progress) {
	l.stored, l.delivered = map[string]bool{}, save.GetDelivered()
	for digest := range save.GetContents() {
		l.stored[digest] = true
	}
	for _, digest := range l.assets {
		l.stored[digest] = true
	}
}

// noteState tells the session if it is superseded.
func (l *Lease) noteState(state ctlpb.LeaseState) {
	l.uploader.mu.Lock()
	defer l.uploader.mu.Unlock()
	if state != ctlpb.LeaseState_LEASE_STATE_CURRENT && l.state == ctlpb.LeaseState_LEASE_STATE_CURRENT {
		l.state = state
		l.superseded()
	}
}
