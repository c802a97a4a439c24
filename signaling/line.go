package signaling

import (
	"slices"
	"time"
)

const (
	// queueTimeout is how long a player who does not ask again keeps their place.
	queueTimeout = 10 * time.Second
	// pollTimeout is how long a request waits for news, which is well within the patience of proxies and pages.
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
	constraints constraints
	displaced   bool
	expires     time.Time
	// told is the position that they last got.
	told     int
	promised *agent
	// news receives when there is a promise, or a step forward.
	news chan struct{}
	// requests counts the times that they have asked.
	requests int
	// hungUp says that they did not wait for the last answer. They keep their place, but no seat.
	hungUp bool
}

func (w *waiter) ask(n constraints, now time.Time) {
	w.constraints, w.expires, w.hungUp = n, now.Add(pollTimeout+queueTimeout), false
	w.requests++
}

func (w *waiter) wake() {
	select {
	case w.news <- struct{}{}:
	default:
	}
}

func (w *waiter) promise(a *agent) {
	if w.promised != nil {
		w.promised.promised--
	}
	if w.promised = a; a != nil {
		a.promised++
		w.wake()
	}
}

// join returns nil if the line is too long.
func (l *queue) join(caller Caller, displaced bool) *waiter {
	at := len(l.waiters)
	if displaced {
		if first := slices.IndexFunc(l.waiters, func(w *waiter) bool { return !w.displaced }); first >= 0 {
			at = first
		}
	} else if at >= maxQueueLength {
		return nil
	}
	w := &waiter{Caller: caller, displaced: displaced, news: make(chan struct{}, 1)}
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
func (f *fleet) hangUp(player string, request int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w := f.queue.byPlayer[player]; w != nil && w.requests == request {
		w.hungUp = true
		w.promise(nil)
		f.dispatch(time.Now())
	}
}

// standAside keeps a player's position while their save is on its way, and passes on what is kept for them.
func (f *fleet) standAside(request request, now time.Time) {
	if w := f.queue.byPlayer[request.Player]; w != nil {
		w.ask(request.constraints, now)
		w.hungUp = true
		w.promise(nil)
		f.dispatch(now)
	}
}

// dispatch promises whatever room there is.
func (f *fleet) dispatch(now time.Time) {
	if f.queue.prune(now); len(f.queue.waiters) == 0 {
		return
	}
	share := f.share()
	var roomy []*agent
	for _, a := range f.agents {
		if a.room(now) > 0 {
			roomy = append(roomy, a)
		}
	}
	for _, w := range f.queue.waiters {
		if len(roomy) == 0 {
			return
		}
		if w.promised != nil || w.hungUp || !w.displaced && f.hasShare(w.Network, share) {
			continue
		}
		if a := place(roomy, w.constraints, now); a != nil {
			w.promise(a)
			roomy = slices.DeleteFunc(roomy, func(a *agent) bool { return a.room(now) <= 0 })
		}
	}
}
