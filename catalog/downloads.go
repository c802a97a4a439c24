package catalog

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	downloadsBytes = 256 << 20
	// downloadLinger outlasts a node's wait before it resumes, and the time in which all nodes poll.
	downloadLinger = time.Minute
	// smallPackage is the size below which one is never resumed, and is cheap to read again.
	smallPackage   = 64 << 10
	storeReadLimit = 10 * time.Minute
)

// downloads keeps the packages that nodes are fetching. The store gives only whole ones, since it checks
// their digests, so without this each node and each resumed range would cost a whole reading.
type downloads struct {
	reads singleflight.Group

	mu    sync.Mutex
	held  map[string]heldPackage
	bytes int
}

type heldPackage struct {
	data   []byte
	expiry *time.Timer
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
	// The reading outlives a caller who hangs up, and will ask again.
	read := c.downloads.reads.DoChan(digest, func() (any, error) {
		if data := c.downloads.recall(digest); data != nil {
			return data, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeReadLimit)
		defer cancel()
		data, err := c.store.Get(ctx, digest)
		if err != nil {
			return data, c.storeError(ctx, err)
		}
		c.downloads.hold(digest, data)
		return data, nil
	})
	select {
	case result := <-read:
		return result.Val.([]byte), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (d *downloads) recall(digest string) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	held, found := d.held[digest]
	if found {
		held.expiry.Reset(downloadLinger)
	}
	return held.data
}

// hold makes room by dropping others at random.
func (d *downloads) hold(digest string, data []byte) {
	if len(data) < smallPackage {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for other := range d.held {
		if d.bytes+len(data) <= downloadsBytes {
			break
		}
		d.drop(other)
	}
	if d.held == nil {
		d.held = map[string]heldPackage{}
	}
	d.bytes += len(data)
	d.held[digest] = heldPackage{data, time.AfterFunc(downloadLinger, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.drop(digest)
	})}
}

func (d *downloads) drop(digest string) {
	if held, found := d.held[digest]; found {
		held.expiry.Stop()
		d.bytes -= len(held.data)
		delete(d.held, digest)
	}
}
