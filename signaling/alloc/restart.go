package alloc

import (
	"slices"
	"time"
)

// A server that has just started knows nothing of who played and who waited. Their pages ask again by themselves
// and say which they did, and for a moment the queue is built anew from that, whoever asks first.

// returnTimeout is how long after the first agent's arrival that lasts. A page asks at least every 5 s.
const returnTimeout = 7 * time.Second

func (al *Allocator) awaitsReturns(now time.Time) bool {
	return al.firstConnectAt.IsZero() || now.Before(al.firstConnectAt.Add(returnTimeout))
}

// rejoin puts a player back where they were: at their former position, or with 0 ahead of all who had one.
// Those behind them give up what they were promised. It returns nil if the queue is too long.
func (q *queue) rejoin(caller Caller, former int) *waiter {
	if len(q.waiters) >= maxQueueLength {
		return nil
	}
	at := slices.IndexFunc(q.waiters, func(w *waiter) bool { return !w.displaced && (!w.returned || w.former > former) })
	if at < 0 {
		at = len(q.waiters)
	}
	for _, behind := range q.waiters[at:] {
		behind.promise(nil)
	}
	w := q.insert(at, caller)
	w.returned, w.former = true, former
	return w
}
