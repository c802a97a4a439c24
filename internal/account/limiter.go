package account

import (
	"math"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/tilecast/tilecast/proto/api"
)

// maxLimiterKeys bounds a limiter's memory. It forgets the key that was used longest ago.
const maxLimiterKeys = 40_000

// limiter allows each key a burst of events, and then one in each interval.
type limiter struct {
	what     string
	burst    int
	interval time.Duration
	buckets  *lru.Cache[string, *rate.Limiter]
}

func newLimiter(what string, burst int, interval time.Duration) *limiter {
	buckets, _ := lru.New[string, *rate.Limiter](maxLimiterKeys) // Only a size below 1 fails.
	return &limiter{what, burst, interval, buckets}
}

func (l *limiter) bucket(key string) *rate.Limiter {
	fresh := rate.NewLimiter(rate.Every(l.interval), l.burst)
	l.buckets.ContainsOrAdd(key, fresh)
	if known, found := l.buckets.Get(key); found {
		return known
	}
	return fresh
}

// take counts an event, or refuses it.
func (l *limiter) take(key string, now time.Time) error {
	if bucket := l.bucket(key); !bucket.AllowN(now, 1) {
		return l.refusal(bucket, now)
	}
	return nil
}

// check refuses a key that has no allowance left.
func (l *limiter) check(key string, now time.Time) error {
	if bucket, found := l.buckets.Get(key); found && bucket.TokensAt(now) < 1 {
		return l.refusal(bucket, now)
	}
	return nil
}

// count counts an event, even past the allowance.
func (l *limiter) count(key string, now time.Time) { l.bucket(key).ReserveN(now, 1) }

func (l *limiter) refusal(bucket *rate.Limiter, now time.Time) error {
	seconds := max(1, math.Ceil((1-bucket.TokensAt(now))*l.interval.Seconds()))
	err := api.RateLimited.Errorf("too many %s; try again in %.0f s", l.what, seconds)
	err.RetryAfter = time.Duration(seconds) * time.Second
	return err
}
