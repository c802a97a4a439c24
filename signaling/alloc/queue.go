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
	constraints Constraints
	displaced   bool
	// returned says that they came back after a restart, from the position former. That is 0 for one who was playing.
	returned bool
	former   int
	expires  time.Time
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
func (w *waiter) renew(c Constraints, now time.Time) {
	w.constraints, w.expires, w.hungUp = c, now.Add(pollTimeout+queueTimeout), false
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
func (q *queue) join(caller Caller, displaced bool) *waiter {
	at := len(q.waiters)
	if displaced {
		if first := slices.IndexFunc(q.waiters, func(w *waiter) bool { return !w.displaced }); first >= 0 {
			at = first
		}
	} else if at >= maxQueueLength {
		return nil
	}
	w := q.insert(at, caller)
	w.displaced = displaced
	return w
}

func (q *queue) insert(at int, caller Caller) *waiter {
	w := &waiter{Caller: caller, changed: make(chan struct{}, 1)}
	q.waiters, q.byPlayer[w.Player] = slices.Insert(q.waiters, at, w), w
	addTo(q.perAddress, w.Network, 1)
	return w
}

func (q *queue) position(w *waiter) int {
	return slices.Index(q.waiters, w) + 1
}

// drop takes out those who match.
func (q *queue) drop(matches func(*waiter) bool) {
	first := slices.IndexFunc(q.waiters, matches)
	if first < 0 {
		return
	}
	q.waiters = slices.DeleteFunc(q.waiters, func(w *waiter) bool {
		if !matches(w) {
			return false
		}
		w.promise(nil)
		delete(q.byPlayer, w.Player)
		addTo(q.perAddress, w.Network, -1)
		return true
	})
	for i := first; i < min(len(q.waiters), nearFront); i++ {
		q.waiters[i].wake()
	}
}

func (q *queue) leave(player string) {
	if leaving := q.byPlayer[player]; leaving != nil {
		q.drop(func(w *waiter) bool { return w == leaving })
	}
}

func (q *queue) prune(now time.Time) {
	if now.After(q.pruneAt) {
		q.drop(func(w *waiter) bool { return now.After(w.expires) })
		q.pruneAt = now.Add(queueTimeout / 10)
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
		if a := schedule(roomy, w.constraints, now); a != nil {
			w.promise(a)
			roomy = slices.DeleteFunc(roomy, func(a *agent) bool { return a.room(now) <= 0 })
		}
	}
}
