// Package ahead does slow work on several items at once, for a loop that takes the results in order.
package ahead

import (
	"iter"
	"sync"
)

// Map yields each item with its result. At most n results are being made or waiting at a time, which
// bounds their memory. A loop that ends early waits for the work that has begun.
func Map[T, R any](items []T, n int, work func(T) R) iter.Seq2[T, R] {
	return func(yield func(T, R) bool) {
		var working sync.WaitGroup
		defer working.Wait()
		var results []chan R
		for i, item := range items {
			for _, next := range items[i+len(results) : min(i+n, len(items))] {
				result := make(chan R, 1)
				results = append(results, result)
				working.Go(func() { result <- work(next) })
			}
			if !yield(item, <-results[0]) {
				return
			}
			results = results[1:]
		}
	}
}
