package android

import (
	"context"
	"errors"
	"time"

	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/internal/pause"
)

// ErrNoCopy is what Take returns when every copy has a player, or is not running.
var ErrNoCopy = errors.New("no copy of the Android app is ready")

// Lease is a running copy, set aside for one player. It counts as a seat until End or Return, even if the app dies.
type Lease struct {
	worker  *worker
	process *process
}

// restartWait is how long Take waits for a copy that is being made ready, such as the one that its caller has just left.
const restartWait = 5 * time.Second

// Take sets aside a copy of a version, on the device with the fewest players.
func (p *Pool) Take(ctx context.Context, digest string) (*Lease, error) {
	return p.take(ctx, digest, nil)
}

func (p *Pool) take(ctx context.Context, digest string, before *Lease) (lease *Lease, err error) {
	ctx, cancel := context.WithTimeout(ctx, restartWait)
	defer cancel()
	for {
		var coming bool
		p.update(func() {
			var w *worker
			w, coming = p.bestWorker(digest)
			if w != nil {
				lease = &Lease{w, w.process}
				w.lease, p.leases[lease] = lease, true
				delete(p.leases, before)
			}
		})
		if lease != nil {
			return lease, nil
		}
		if !coming || !pause.For(ctx, p.config.Beat/10) {
			return nil, ErrNoCopy
		}
	}
}

// bestWorker also reports whether some copy is on its way to being ready.
func (p *Pool) bestWorker(digest string) (best *worker, coming bool) {
	for w := range p.serving {
		switch {
		case w.version.Digest != digest:
		case !w.ready():
			coming = coming || w.problem == "" && (w.process == nil || w.process.left.Err() != nil)
		case best == nil || w.session.players() < best.session.players():
			best = w
		}
	}
	return best, coming
}

func (s *session) players() (count int) {
	for _, w := range s.workers {
		if w.lease != nil {
			count++
		}
	}
	return count
}

// source gives the leased copy, and no other.
func (l *Lease) source() external.Source { return l.pool().listener.Source(l.process.token) }

// Gone reports whether the copy's connection has closed.
func (l *Lease) Gone() bool { return l.process.left.Err() != nil }

// Another takes a further copy for the same player, since each plays only one game. The seat passes to it.
func (l *Lease) Another(ctx context.Context) (*Lease, error) {
	return l.pool().take(ctx, l.worker.version.Digest, l)
}

// End is for a copy that has met its player. It is offered again only after a restart with no data.
func (l *Lease) End() {
	l.process.drop()
	l.pool().update(func() { delete(l.pool().leases, l) })
}

// Return is for a copy whose player never came. It is offered again as it is.
func (l *Lease) Return() {
	l.pool().update(func() {
		delete(l.pool().leases, l)
		if l.worker.lease == l {
			l.worker.lease = nil
		}
	})
}

func (l *Lease) pool() *Pool { return l.worker.session.device.pool }
