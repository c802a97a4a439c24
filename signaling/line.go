package signaling

import (
	"slices"
	"time"
)

const (
	// linePatience is how long a player who does not ask again keeps their place.
	linePatience = 10 * time.Second
	// lineHold is how long a request waits for news, which is well within the patience of proxies and pages.
	lineHold      = 5 * time.Second
	maxLineLength = 10_000
	// nearFront is how many are told of each step forward. To tell all would cost a request each for every seat.
	nearFront = 100
)

// line holds the players who wait for a seat, in order. A seat that comes free is promised to
// the first who can use it, so nobody who asks at a lucky moment can take it.
type line struct {
	waiters    []*waiter
	byPlayer   map[string]*waiter
	perAddress map[string]int
	pruneAt    time.Time
}

type waiter struct {
	Visitor
	need      need
	displaced bool
	expires   time.Time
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

func (w *waiter) ask(n need, now time.Time) {
	w.need, w.expires, w.hungUp = n, now.Add(lineHold+linePatience), false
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
func (l *line) join(visitor Visitor, displaced bool) *waiter {
	at := len(l.waiters)
	if displaced {
		if first := slices.IndexFunc(l.waiters, func(w *waiter) bool { return !w.displaced }); first >= 0 {
			at = first
		}
	} else if at >= maxLineLength {
		return nil
	}
	w := &waiter{Visitor: visitor, displaced: displaced, news: make(chan struct{}, 1)}
	l.waiters, l.byPlayer[w.Player] = slices.Insert(l.waiters, at, w), w
	addTo(l.perAddress, w.Network, 1)
	return w
}

func (l *line) position(w *waiter) int {
	return slices.Index(l.waiters, w) + 1
}

// drop takes out those who match.
func (l *line) drop(matches func(*waiter) bool) {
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

func (l *line) leave(player string) {
	if leaving := l.byPlayer[player]; leaving != nil {
		l.drop(func(w *waiter) bool { return w == leaving })
	}
}

func (l *line) prune(now time.Time) {
	if now.After(l.pruneAt) {
		l.drop(func(w *waiter) bool { return now.After(w.expires) })
		l.pruneAt = now.Add(linePatience / 10)
	}
}

// hangUp passes on what is kept for a player, unless they have asked again since that request.
func (f *fleet) hangUp(player string, request int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w := f.line.byPlayer[player]; w != nil && w.requests == request {
		w.hungUp = true
		w.promise(nil)
		f.callWaiters(time.Now())
	}
}

// standAside keeps a player's position while their save is on its way, and passes on what is kept for them.
func (f *fleet) standAside(request wish, now time.Time) {
	if w := f.line.byPlayer[request.Player]; w != nil {
		w.ask(request.need, now)
		w.hungUp = true
		w.promise(nil)
		f.callWaiters(now)
	}
}

// callWaiters promises whatever room there is.
func (f *fleet) callWaiters(now time.Time) {
	if f.line.prune(now); len(f.line.waiters) == 0 {
		return
	}
	share := f.share()
	var roomy []*agent
	for _, a := range f.agents {
		if a.room(now) > 0 {
			roomy = append(roomy, a)
		}
	}
	for _, w := range f.line.waiters {
		if len(roomy) == 0 {
			return
		}
		if w.promised != nil || w.hungUp || !w.displaced && f.hasShare(w.Network, share) {
			continue
		}
		if a := place(roomy, w.need, now); a != nil {
			w.promise(a)
			roomy = slices.DeleteFunc(roomy, func(a *agent) bool { return a.room(now) <= 0 })
		}
	}
}
