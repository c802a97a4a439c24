package nodemgr

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/gamepack"
)

const (
	firstRetry = time.Second
	lastRetry  = 2 * time.Minute
)

// version is what the node knows of a package. The cache's lock guards it.
type version struct {
	// ready says that it is on disk, whole, and can run here in an agent of this kind.
	ready bool
	kind  string
	// suspect says that an agent has found its file lost or damaged.
	suspect bool
	// attempt is closed when the fetch that is under way ends. It is nil while there is none.
	attempt chan struct{}
	// failure is that of the last attempt. It stands until retryAt.
	failure error
	backoff time.Duration
	retryAt time.Time
	// askedAt is when an agent last asked for it.
	askedAt time.Time
}

// permanent is a failure whose cause is the package or this node, so the server's return does not mend it.
type permanent struct{ error }

func (c *cache) version(digest string) *version {
	if c.versions[digest] == nil {
		c.versions[digest] = &version{}
	}
	return c.versions[digest]
}

func (c *cache) isReady(digest string) bool {
	v := c.versions[digest]
	return v != nil && v.ready
}

// prepare makes a version ready. The work outlives a caller who gives up, since others may want it too.
func (c *cache) prepare(ctx context.Context, digest string) error {
	c.mu.Lock()
	if c.closed {
		c.mu.Unlock()
		return errors.New("the node has stopped")
	}
	v := c.version(digest)
	if (!v.ready || v.suspect) && v.attempt == nil && !time.Now().Before(v.retryAt) {
		v.attempt = make(chan struct{})
		c.attempts.Go(func() { c.attempt(digest, v) })
	}
	attempt := v.attempt
	c.mu.Unlock()
	if attempt != nil {
		select {
		case <-attempt:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return v.failure
}

func (c *cache) attempt(digest string, v *version) {
	kind, err := c.fetchAndValidate(digest)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && v.failure == nil && c.life.Err() == nil {
		c.config.Log.Warn("cannot use a package", "package", digest, "error", err)
	}
	close(v.attempt)
	v.ready, v.suspect, v.kind, v.attempt, v.failure = err == nil, false, kind, nil, err
	if err != nil {
		v.backoff = min(max(2*v.backoff, firstRetry), lastRetry)
		v.retryAt = time.Now().Add(v.backoff)
	}
	c.changed.notify()
}

func (c *cache) fetchAndValidate(digest string) (kind string, err error) {
	if !isDigest(digest) {
		return "", permanent{fmt.Errorf("%.70q is not a digest", digest)}
	}
	data, err := c.dir.fetch(c.life, c.client, digest)
	if err != nil {
		return "", err
	}
	// A parser's fault must cost one package, not the node.
	defer func() {
		if cause := recover(); cause != nil {
			err = permanent{fmt.Errorf("reading it crashed: %v", cause)}
		}
	}()
	p, err := gamepack.Decode(data)
	if err == nil {
		kind, err = c.config.Validate(c.life, p)
	}
	if err != nil {
		return "", permanent{err}
	}
	return kind, nil
}

// retryDownloads ends the wait after failed downloads. It is for when the server is back.
func (c *cache) retryDownloads() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, v := range c.versions {
		if _, lasting := errors.AsType[permanent](v.failure); !lasting {
			v.backoff, v.retryAt = 0, time.Time{}
		}
	}
}

// provide puts a version on disk for an agent. With again, it looks at the file even if that was ready.
func (c *cache) provide(ctx context.Context, digest string, again bool) error {
	c.mu.Lock()
	v := c.version(digest)
	v.askedAt, v.suspect = time.Now(), v.suspect || again
	c.mu.Unlock()
	return c.prepare(ctx, digest)
}

// close waits for the attempts. The cache's life must have ended.
func (c *cache) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.attempts.Wait()
}
