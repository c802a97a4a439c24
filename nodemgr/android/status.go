package android

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Status is a pool at one moment.
type Status struct {
	// Seats counts the copies that are ready, and the leases that are out.
	Seats int
	// Games has those that are wanted, by id.
	Games    map[string]GameStatus
	Problems []Problem
}

// GameStatus is about the version that new players get.
type GameStatus struct {
	// Digest is empty if no version serves.
	Digest string
	// Ready counts the copies that could take a player now.
	Ready int
	// Sound counts those too that have a player, or are being made ready and have not failed.
	Sound int
}

// Problem is something for the operator to act on. One of a device alone has no game and no digest.
type Problem struct{ Game, Digest, Text string }

// Status is quick, whatever the devices are doing.
func (p *Pool) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := Status{Seats: p.leases, Games: map[string]GameStatus{}, Problems: []Problem{{Text: p.problem}}}
	for id, g := range p.games {
		status.Games[id] = GameStatus{Digest: cmp.Or(g.serving, &Version{}).Digest}
		status.Problems = append(status.Problems, g.problem)
	}
	for _, d := range p.devices {
		if d.problem != "" {
			status.Problems = append(status.Problems, Problem{Text: fmt.Sprintf("device %s: %s", d.name, d.problem)})
		}
	}
	for w := range p.serving {
		game := status.Games[w.version.Game]
		if w.ready() {
			game.Ready++
			status.Seats++
		}
		if w.program != nil || w.problem == "" {
			game.Sound++
		}
		status.Games[w.version.Game] = game
		status.Problems = append(status.Problems, w.report(w.problem), w.report(w.leftover))
	}
	status.Problems = slices.DeleteFunc(status.Problems, func(problem Problem) bool { return problem.Text == "" })
	slices.SortFunc(status.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Game, b.Game), cmp.Compare(a.Text, b.Text)) })
	return status
}

func (w *worker) report(text string) Problem {
	if text == "" {
		return Problem{}
	}
	return Problem{w.version.Game, w.version.Digest, fmt.Sprintf("%s on %s: %s", w.copy.Name, w.session.device.name, text)}
}

// serving yields the workers whose version new players get.
func (p *Pool) serving(yield func(*worker) bool) {
	for s := range p.sessions {
		for _, w := range s.workers {
			if g := p.games[w.version.Game]; g != nil && g.serving == w.version && !w.retired && !yield(w) {
				return
			}
		}
	}
}

func (w *worker) ready() bool {
	if w.program == nil || w.lease != nil || w.session.doubtful {
		return false
	}
	// The worker may not have heard yet.
	select {
	case <-w.program.Done():
		return false
	default:
		return true
	}
}

// ErrNoCopy is what Take returns when every copy has a player, or is not running.
var ErrNoCopy = errors.New("no copy of the Android app is ready")

// Lease is a running copy, set aside for one player. It counts as a seat until End or Return, even if the app dies.
type Lease struct {
	Program Program
	worker  *worker
	ended   bool
}

// Take sets aside a copy of a version, on the device with the fewest players.
func (p *Pool) Take(digest string) (lease *Lease, err error) {
	p.update(func() {
		var best *worker
		for w := range p.serving {
			if w.version.Digest == digest && w.ready() && (best == nil || w.session.players() < best.session.players()) {
				best = w
			}
		}
		if best == nil {
			err = ErrNoCopy
			return
		}
		lease = &Lease{Program: best.program, worker: best}
		best.lease = lease
		p.leases++
	})
	return lease, err
}

func (s *session) players() (count int) {
	for _, w := range s.workers {
		if w.lease != nil {
			count++
		}
	}
	return count
}

// End is for a copy that has met its player. It is offered again only after a restart with no data.
func (l *Lease) End() {
	l.Program.Close()
	l.finish(func() {})
}

// Return is for a copy whose player never came. It is offered again as it is.
func (l *Lease) Return() {
	l.finish(func() {
		if l.worker.lease == l {
			l.worker.lease = nil
		}
	})
}

func (l *Lease) finish(change func()) {
	p := l.worker.session.device.pool
	p.update(func() {
		if !l.ended {
			l.ended = true
			p.leases--
			change()
		}
	})
}
