package headless

import (
	"slices"
	"time"
)

// Percentile returns the least sample that the given percentage of them do not exceed, or 0 for none.
func Percentile(samples []time.Duration, percent int) time.Duration {
	if len(samples) == 0 {
		return 0
	}
	rank := (len(samples)*percent + 99) / 100
	return slices.Sorted(slices.Values(samples))[min(max(rank, 1), len(samples))-1]
}
