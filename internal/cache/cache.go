// Package cache keeps values that are slow to load in memory, within a number of bytes.
package cache

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"
)

// Config sets a cache up.
type Config struct {
	// MaxBytes bounds what is kept. The least recently used values go first, but the newest always stays.
	MaxBytes int
	// LoadTimeout bounds each load.
	LoadTimeout time.Duration
	// IdleTimeout is how long a value stays after its last use.
	IdleTimeout time.Duration
}

// Loader returns a value that the cache lacks, and its size.
type Loader[V any] func(ctx context.Context, key string) (value V, bytes int, err error)

// Cache is safe for concurrent use.
type Cache[V any] struct {
	config Config
	load   Loader[V]
	loads  singleflight.Group

	mu      sync.Mutex
	entries *simplelru.LRU[string, entry[V]]
	bytes   int
}

type entry[V any] struct {
	value  V
	bytes  int
	expiry *time.Timer
}

// New returns an empty cache.
func New[V any](config Config, load Loader[V]) *Cache[V] {
	c := &Cache[V]{config: config, load: load}
	// It fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, evicted entry[V]) {
		evicted.expiry.Stop()
		c.bytes -= evicted.bytes
	})
	return c
}

// Get returns a key's value. Callers share one load, which goes on if they give up. A failure is not kept.
func (c *Cache[V]) Get(ctx context.Context, key string) (value V, err error) {
	loaded := c.loads.DoChan(key, func() (any, error) {
		if value, found := c.lookUp(key); found {
			return value, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.config.LoadTimeout)
		defer cancel()
		value, bytes, err := c.load(ctx, key)
		if err == nil {
			c.add(key, value, bytes)
		}
		return value, err
	})
	select {
	case result := <-loaded:
		return result.Val.(V), result.Err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

func (c *Cache[V]) lookUp(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached, found := c.entries.Get(key)
	if found {
		cached.expiry.Reset(c.config.IdleTimeout)
	}
	return cached.value, found
}

func (c *Cache[V]) add(key string, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Add(key, entry[V]{value, bytes, time.AfterFunc(c.config.IdleTimeout, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.entries.Remove(key)
	})})
	c.bytes += bytes
	for c.bytes > c.config.MaxBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}
