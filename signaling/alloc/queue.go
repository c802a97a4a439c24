package alloc

import (
	"slices"
	"time"
)

const (
	// queueTimeout is how long a player who does not ask again keeps their position.
	queueTimeout = 10 * time.Second
	// pollTimeout is how long a request waits for a change, which is well within the timeouts of proxies and pages.
	pollTimeout    = 5 * time.Second
	maxQueueLength = 10_000
	// nearFront is how many are told of each step forward. To tell all would cost a request each for every seat.
	nearFront = 100
)

// queue holds the players who wait for a seat, in order. A seat that comes free is promised to
// the first who can use it, so nobody who asks at a lucky moment can take it.
type queue struct {
	waiters    []*waiter
	byPlayer   map[string]*waiter
	perAddress map[string]int
	pruneAt    time.Time
}

type waiter struct {
	Caller
	Constraints Constraints
	displaced   bool
	expires     time.Time
	// reported is the position that they last got.
	reported int
	promised *agent
	// changed receives when there is a promise, or a step forward.
	changed chan struct{}
	// requests counts the times that they have asked.
	requests int
	// hungUp says that they did not wait for the last answer. They keep their position, but no seat.
	hungUp bool
}

// renew notes that the player has asked again.
func (w *waiter) renew(n Constraints, now time.Time) {
	w.Constraints, w.expires, w.hungUp = n, now.Add(pollTimeout+queueTimeout), false
	w.requests++
}

func (w *waiter) wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// promise keeps a seat of the agent for the waiter, in place of any other. With nil it keeps none.
func (w *waiter) promise(a *agent) {
	if w.promised != nil {
		w.promised.promised--
	}
	w.promised = a
	if a != nil {
		a.promised++
		w.wake()
	}
}

// join returns nil if the queue is too long.
func (l *queue) join(caller Caller, displaced bool) *waiter {
	at := len(l.waiters)
	if displaced {
		if first := slices.IndexFunc(l.waiters, func(w *waiter) bool { return !w.displaced }); first >= 0 {
			at = first
		}
	} else if at >= maxQueueLength {
		return nil
	}
	w := &waiter{Caller: caller, displaced: displaced, changed: make(chan struct{}, 1)}
	l.waiters, l.byPlayer[w.Player] = slices.Insert(l.waiters, at, w), w
	addTo(l.perAddress, w.Network, 1)
	return w
}

func (l *queue) position(w *waiter) int {
	return slices.Index(l.waiters, w) + 1
}

// drop takes out those who match.
func (l *queue) drop(matches func(*waiter) bool) {
	first := slices.IndexFunc(l.waiters, matches)
	if first < 0 {
		return
	}
	l.waiters = slices.DeleteFunc(l.waiters, func(w *waiter) bool {
		if !matches(w) {
			return false
		}
		w.promise(nil)
		delete(l.byPlayer, w.Player)
		addTo(l.perAddress, w.Network, -1)
		return true
	})
	for i := first; i < min(len(l.waiters), nearFront); i++ {
		l.waiters[i].wake()
	}
}

func (l *queue) leave(player string) {
	if leaving := l.byPlayer[player]; leaving != nil {
		l.drop(func(w *waiter) bool { return w == leaving })
	}
}

func (l *queue) prune(now time.Time) {
	if now.After(l.pruneAt) {
		l.drop(func(w *waiter) bool { return now.After(w.expires) })
		l.pruneAt = now.Add(queueTimeout / 10)
	}
}

// hangUp passes on what is kept for a player, unless they have asked again since that request.
func (al *Allocator) hangUp(player string, request int) {
	al.mu.Lock()
	defer al.mu.Unlock()
	if w := al.queue.byPlayer[player]; w != nil && w.requests == request {
		w.hungUp = true
		w.promise(nil)
		al.dispatch(time.Now())
	}
}

// skipTurn keeps a player's position while their save is on its way, and passes on what is kept for them.
func (al *Allocator) skipTurn(r Request, now time.Time) {
	if w := al.queue.byPlayer[r.Player]; w != nil {
		w.renew(r.Constraints, now)
		w.hungUp = true
		w.promise(nil)
		al.dispatch(now)
	}
}

// dispatch promises the seats that are free to the first waiters who can use them.
func (al *Allocator) dispatch(now time.Time) {
	al.queue.prune(now)
	if len(al.queue.waiters) == 0 {
		return
	}
	share := al.share()
	var roomy []*agent
	for _, a := range al.agents {
		if a.room(now) > 0 {
			roomy = append(roomy, a)
		}
	}
	for _, w := range al.queue.waiters {
		if len(roomy) == 0 {
			return
		}
		if w.promised != nil || w.hungUp || !w.displaced && al.hasShare(w.Network, share) {
			continue
		}
		if a := schedule(roomy, w.Constraints, now); a != nil {
			w.promise(a)
			roomy = slices.DeleteFunc(roomy, func(a *agent) bool { return a.room(now) <= 0 })
		}
	}
}
