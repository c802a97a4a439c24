package android

import "errors"

// ErrNoCopy is what Take returns when every copy has a player, or is not running.
var ErrNoCopy = errors.New("no copy of the Android app is ready")

// Lease is a running copy, set aside for one player. It counts as a seat until End or Return, even if the app dies.
type Lease struct {
	worker  *worker
	process *process
}

// Take sets aside a copy of a version, on the device with the fewest players.
func (p *Pool) Take(digest string) (lease *Lease, err error) {
	p.update(func() { lease, err = p.take(digest) })
	return lease, err
}

func (p *Pool) take(digest string) (*Lease, error) {
	var best *worker
	for w := range p.serving {
		if w.version.Digest == digest && w.ready() && (best == nil || w.session.players() < best.session.players()) {
			best = w
		}
	}
	if best == nil {
		return nil, ErrNoCopy
	}
	best.lease = &Lease{best, best.process}
	p.leases[best.lease] = true
	return best.lease, nil
}

func (s *session) players() (count int) {
	for _, w := range s.workers {
		if w.lease != nil {
			count++
		}
	}
	return count
}

// Token is the one that the copy showed at the door.
func (l *Lease) Token() string { return l.process.token }

// Gone reports whether the copy's connection has closed.
func (l *Lease) Gone() bool { return l.process.left.Err() != nil }

// Another takes a further copy for the same player, since each plays only one game. The seat passes to it.
func (l *Lease) Another() (next *Lease, err error) {
	p := l.pool()
	p.update(func() {
		if next, err = p.take(l.worker.version.Digest); err == nil {
			delete(p.leases, l)
		}
	})
	return next, err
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
