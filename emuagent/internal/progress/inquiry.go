package progress

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	askEvery = time.Second
	// askGap is the least time between two questions, however often a player hurries them.
	askGap = 100 * time.Millisecond
	// askTimeout is how long a player waits to hear that the ledger is away.
	askTimeout = 3 * time.Second
)

// Inquiry asks the ledger about one charge, in the background, until that is settled.
type Inquiry struct {
	// Stop ends it, and does not wait.
	Stop    context.CancelFunc
	hurried chan struct{}
	answer  atomic.Pointer[Answer]
}

// Answer is the ledger's last verdict, if any, and why the last question failed, if it did.
type Answer struct {
	Verdict *ctlpb.Verdict
	Err     error
}

// Inquire begins an Inquiry. A save that stands at the charge must have been Put. answered must not wait.
func (l *Lease) Inquire(charge *ctlpb.Charge, answered func()) *Inquiry {
	u := l.uploader
	ctx, stop := context.WithCancel(u.background)
	inquiry := &Inquiry{Stop: stop, hurried: make(chan struct{}, 1)}
	inquiry.answer.Store(&Answer{})
	charge.Lease = l.id
	u.mu.Lock()
	defer u.mu.Unlock()
	if ctx.Err() == nil {
		u.senders.Go(func() { inquiry.run(ctx, l, charge, answered) })
	}
	return inquiry
}

// IsBillingOff reports whether the server sold nothing when the lease was taken.
func (l *Lease) IsBillingOff() bool { return l.billingOff }

// Answer does not wait.
func (i *Inquiry) Answer() Answer { return *i.answer.Load() }

// Hurry has the next question asked at once.
func (i *Inquiry) Hurry() {
	select {
	case i.hurried <- struct{}{}:
	default:
	}
}

func (i *Inquiry) run(ctx context.Context, l *Lease, charge *ctlpb.Charge, answered func()) {
	var last *ctlpb.Verdict
	for ctx.Err() == nil {
		verdict, err := l.ask(ctx, charge, last == nil && !charge.GetDecline() && !l.billingOff)
		if err == nil {
			last = verdict
		}
		i.answer.Store(&Answer{last, err})
		answered()
		if last.GetSettlement() != ctlpb.Settlement_SETTLEMENT_OPEN {
			return
		}
		pause.For(ctx, askGap)
		select {
		case <-time.After(askEvery - askGap):
		case <-i.hurried:
		case <-ctx.Done():
		}
	}
}

func (l *Lease) ask(ctx context.Context, charge *ctlpb.Charge, saveFirst bool) (*ctlpb.Verdict, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	if saveFirst {
		// The ledger opens no purchase without the save, but may know this one already.
		_ = l.Flush(ctx)
	}
	verdict := new(ctlpb.Verdict)
	err := l.uploader.client.call(ctx, http.MethodPost, l.key, "/charge", charge, verdict)
	if api.VoidLease.Is(err) {
		l.Check(ctx)
	}
	return verdict, err
}
