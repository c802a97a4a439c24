package fleet

import (
	"sort"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

const (
	historyLength = 24 * time.Hour
	finestStep    = 10 * time.Second
	// maxPoints is about as many as a chart can show.
	maxPoints = 360
)

// history is a day of periods of finestStep, oldest first.
type history struct {
	periods []period
	sampled time.Time
}

type period struct {
	start time.Time
	// watched is the time in which the bytes were sent.
	watched        time.Duration
	players, queue int
	bytes          uint64
}

func (h *history) add(sample period) {
	now := sample.start
	if !h.sampled.IsZero() {
		sample.watched = now.Sub(h.sampled)
	}
	h.sampled = now
	h.periods = merge(h.since(now.Add(-historyLength)), sample, finestStep)
}

func (h *history) since(start time.Time) []period {
	return h.periods[sort.Search(len(h.periods), func(i int) bool { return h.periods[i].start.After(start) }):]
}

// merge adds p to the last of periods that are step long, or begins the next one with it.
// A clock that was set back adds to the last too, which keeps the order.
func merge(periods []period, p period, step time.Duration) []period {
	p.start = p.start.Truncate(step)
	if len(periods) == 0 || p.start.After(periods[len(periods)-1].start) {
		return append(periods, p)
	}
	last := &periods[len(periods)-1]
	last.watched += p.watched
	last.bytes += p.bytes
	last.players = max(last.players, p.players)
	last.queue = max(last.queue, p.queue)
	return periods
}

func (h *history) points(now time.Time, span time.Duration) (points []api.ActivityPoint, step time.Duration) {
	step = (span/maxPoints + finestStep - 1).Truncate(finestStep)
	var merged []period
	for _, p := range h.since(now.Add(-span)) {
		merged = merge(merged, p, step)
	}
	points = make([]api.ActivityPoint, len(merged))
	for i, p := range merged {
		points[i] = api.ActivityPoint{Time: p.start.UTC(), Players: p.players, Queue: p.queue, BytesPerSecond: perSecond(p.bytes, p.watched)}
	}
	return points, step
}
