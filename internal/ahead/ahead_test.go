package ahead_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/ahead"
)

func TestResultsComeInOrderWhileWorkOverlaps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, seconds := time.Now(), []int{3, 2, 1, 3, 1, 2, 1}
		var got []int
		for item, result := range ahead.Map(seconds, 3, func(n int) int { time.Sleep(time.Duration(n) * time.Second); return -n }) {
			got = append(got, item)
			if result != -item {
				t.Errorf("%d came with %d", item, result)
			}
		}
		if took := time.Since(began); !slices.Equal(got, seconds) || took != 7*time.Second {
			t.Errorf("got %v after %v, and not in three rounds", got, took)
		}
	})
}

func TestALoopThatEndsEarlyLeavesNoWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var done atomic.Int32
		for range ahead.Map([]time.Duration{1, 2, 3, 4, 5}, 3, func(d time.Duration) int32 { time.Sleep(d); return done.Add(1) }) {
			break
		}
		if done.Load() != 3 {
			t.Errorf("%d items were done, not 3", done.Load())
		}
	})
}
