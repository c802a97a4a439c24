// Package ratelimit bounds how often each of many callers may do something.
package ratelimit

import (
	"math"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/tilecast/tilecast/proto/api"
)

// maxKeys bounds a limiter's memory. It forgets the key that was used longest ago.
const maxKeys = 40_000

// Limiter allows each key a burst of events, and then one in each interval.
type Limiter struct {
	what     string
	burst    int
	interval time.Duration
	buckets  *lru.Cache[string, *rate.Limiter]
}

// New returns a limiter. Its refusals say that there were too many of what.
func New(what string, burst int, interval time.Duration) *Limiter {
	buckets, _ := lru.New[string, *rate.Limiter](maxKeys) // Only a size below 1 fails.
	return &Limiter{what, burst, interval, buckets}
}

// Burst is how many events a key may have at once.
func (l *Limiter) Burst() int { return l.burst }

func (l *Limiter) bucket(key string) *rate.Limiter {
	fresh := rate.NewLimiter(rate.Every(l.interval), l.burst)
	l.buckets.ContainsOrAdd(key, fresh)
	if known, found := l.buckets.Get(key); found {
		return known
	}
	return fresh
}

// Take counts an event, or refuses it.
func (l *Limiter) Take(key string, now time.Time) error {
	if bucket := l.bucket(key); !bucket.AllowN(now, 1) {
		return l.refusal(bucket, now)
	}
	return nil
}

// Check refuses a key that has no allowance left.
func (l *Limiter) Check(key string, now time.Time) error {
	if bucket, found := l.buckets.Get(key); found && bucket.TokensAt(now) < 1 {
		return l.refusal(bucket, now)
	}
	return nil
}

// Count counts an event, even past the allowance.
func (l *Limiter) Count(key string, now time.Time) { l.bucket(key).ReserveN(now, 1) }

func (l *Limiter) refusal(bucket *rate.Limiter, now time.Time) error {
	seconds := max(1, math.Ceil((1-bucket.TokensAt(now))*l.interval.Seconds()))
	err := api.RateLimited.Errorf("too many %s; try again in %.0f s", l.what, seconds)
	err.RetryAfter = time.Duration(seconds) * time.Second
	return err
}
