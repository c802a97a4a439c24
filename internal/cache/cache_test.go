package cache

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallersShareValuesWithinTheLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loaded []string
		config := Config{MaxBytes: 2500, LoadTimeout: time.Minute, IdleTimeout: time.Hour}
		c := New(config, func(_ context.Context, key string) (*string, int, error) {
			time.Sleep(time.Second)
			loaded = append(loaded, key)
			if key == "lost" {
				return nil, 0, errors.New("the store is down")
			}
			return &key, 1000, nil
		})

		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := c.Get(impatient, "a"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a caller who gave up: %v", err)
		}
		var copies [3]*string
		var callers sync.WaitGroup
		for i := range copies {
			callers.Go(func() { copies[i], _ = c.Get(t.Context(), "a") })
		}
		callers.Wait()
		if copies[0] == nil || copies != [3]*string{copies[0], copies[0], copies[0]} {
			t.Errorf("the callers have %v", copies)
		}

		for key := range strings.FieldsSeq("b a c a b lost lost") {
			if _, err := c.Get(t.Context(), key); (err != nil) != (key == "lost") {
				t.Errorf("%s: %v", key, err)
			}
		}
		if got := strings.Join(loaded, " "); got != "a b c b lost lost" {
			t.Errorf("loaded %s", got)
		}
		time.Sleep(config.IdleTimeout)
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.bytes != 0 || c.entries.Len() != 0 {
			t.Errorf("%d bytes stay unused", c.bytes)
		}
	})
}
