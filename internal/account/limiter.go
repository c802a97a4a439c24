package account

import (
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

// generationSize bounds a limiter's memory: it remembers at most twice as many keys.
const generationSize = 20_000

// limiter allows each key a burst of events, and then one in each interval.
// It keeps one time for a key: when its allowance will be whole again.
type limiter struct {
	what     string
	burst    int
	interval time.Duration

	// taking makes one step of a check and a count.
	taking sync.Mutex

	mu            sync.Mutex
	recent, older map[string]time.Time
}

func newLimiter(what string, burst int, interval time.Duration) *limiter {
	return &limiter{what: what, burst: burst, interval: interval, recent: map[string]time.Time{}}
}

// take counts an event, or refuses it.
func (l *limiter) take(w http.ResponseWriter, key string, now time.Time) error {
	l.taking.Lock()
	defer l.taking.Unlock()
	if err := l.check(w, key, now); err != nil {
		return err
	}
	l.count(key, now)
	return nil
}

// check refuses a key that has no allowance left.
func (l *limiter) check(w http.ResponseWriter, key string, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	wait := l.wholeAt(key, now).Sub(now) - time.Duration(l.burst-1)*l.interval
	if wait <= 0 {
		return nil
	}
	seconds := int(math.Ceil(wait.Seconds()))
	w.Header().Set("Retry-After", strconv.Itoa(seconds))
	return api.RateLimited.Errorf("too many %s; try again in %d s", l.what, seconds)
}

func (l *limiter) count(key string, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	whole := l.wholeAt(key, now).Add(l.interval)
	if len(l.recent) >= generationSize {
		l.older, l.recent = l.recent, map[string]time.Time{}
	}
	l.recent[key] = whole
}

func (l *limiter) wholeAt(key string, now time.Time) time.Time {
	whole, found := l.recent[key]
	if !found {
		whole = l.older[key]
	}
	if whole.Before(now) {
		return now
	}
	return whole
}
