// Package pause sleeps in a way that a context can end.
package pause

import (
	"context"
	"time"
)

// For waits that long, or until ctx ends. It reports whether ctx is still alive.
func For(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
