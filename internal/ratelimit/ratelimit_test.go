package ratelimit

import (
	"fmt"
	"testing"
	"time"
)

func TestLimiterMemoryIsBounded(t *testing.T) {
	l, now := New("tries", 1, time.Hour), time.Now()
	for i := range 2 * maxKeys {
		l.Count(fmt.Sprint(i), now)
	}
	if keys := l.buckets.Len(); keys > maxKeys {
		t.Errorf("it holds %d keys", keys)
	}
	if l.Take(fmt.Sprint(maxKeys+1), now) == nil {
		t.Error("it forgot a recent key")
	}
}
