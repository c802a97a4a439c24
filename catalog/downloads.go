package catalog

import (
	"context"
	"time"

	"github.com/tilecast/tilecast/internal/cache"
)

// downloadLinger outlasts a node's wait before it resumes, and the time in which all nodes poll.
const downloadLinger = time.Minute

// newDownloads caches the packages that nodes are fetching. The store gives only whole ones, since it checks
// their digests, so without this each node and each resumed range would cost a whole reading.
func (c *Catalog) newDownloads() *cache.Cache[[]byte] {
	config := cache.Config{MaxBytes: 256 << 20, LoadTimeout: 10 * time.Minute, IdleTimeout: downloadLinger}
	return cache.New(config, func(ctx context.Context, digest string) ([]byte, int, error) {
		data, err := c.store.Get(ctx, digest)
		if err != nil {
			return nil, 0, c.storeError(ctx, err)
		}
		return data, len(data), nil
	})
}

// fetchForNode is Fetch, with one reading of the store for all who ask at about the same time.
func (c *Catalog) fetchForNode(ctx context.Context, digest string) ([]byte, error) {
	used, err := c.isOffered(ctx, digest)
	if err != nil {
		return nil, err
	}
	if !used {
		return nil, errUnknownPackage
	}
	return c.downloads.Get(ctx, digest)
}
