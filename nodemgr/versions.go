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

// version is what the node knows of a package. The shelf's lock guards it.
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

// unfit is a failure that lies in the package or in this node, and not on the way between them.
type unfit struct{ error }

func (s *shelf) version(digest string) *version {
	if s.versions[digest] == nil {
		s.versions[digest] = &version{}
	}
	return s.versions[digest]
}

func (s *shelf) isReady(digest string) bool {
	v := s.versions[digest]
	return v != nil && v.ready
}

// prepare makes a version ready. The work outlives a caller who gives up, since others may want it too.
func (s *shelf) prepare(ctx context.Context, digest string) error {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return errors.New("the node has stopped")
	}
	v := s.version(digest)
	if (!v.ready || v.suspect) && v.attempt == nil && !time.Now().Before(v.retryAt) {
		v.attempt = make(chan struct{})
		s.attempts.Go(func() { s.attempt(digest, v) })
	}
	attempt := v.attempt
	s.mu.Unlock()
	if attempt != nil {
		select {
		case <-attempt:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return v.failure
}

func (s *shelf) attempt(digest string, v *version) {
	kind, err := s.fetchAndJudge(digest)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && v.failure == nil && s.life.Err() == nil {
		s.config.Log.Warn("cannot use a package", "package", digest, "error", err)
	}
	close(v.attempt)
	v.ready, v.suspect, v.kind, v.attempt, v.failure = err == nil, false, kind, nil, err
	if err != nil {
		v.backoff = min(max(2*v.backoff, firstRetry), lastRetry)
		v.retryAt = time.Now().Add(v.backoff)
	}
	s.changed.ring()
}

func (s *shelf) fetchAndJudge(digest string) (kind string, err error) {
	if !isDigest(digest) {
		return "", unfit{fmt.Errorf("%.70q is not a digest", digest)}
	}
	data, err := s.cache.fetch(s.life, s.client, digest)
	if err != nil {
		return "", err
	}
	// A parser's fault must cost one package, not the node.
	defer func() {
		if cause := recover(); cause != nil {
			err = unfit{fmt.Errorf("reading it crashed: %v", cause)}
		}
	}()
	p, err := gamepack.Decode(data)
	if err == nil {
		kind, err = s.config.Judge(s.life, p)
	}
	if err != nil {
		return "", unfit{err}
	}
	return kind, nil
}

// retryDownloads is for when the server is back, and may have been their only trouble.
func (s *shelf) retryDownloads() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range s.versions {
		if _, lasting := errors.AsType[unfit](v.failure); !lasting {
			v.backoff, v.retryAt = 0, time.Time{}
		}
	}
}

// provide puts a version on disk for an agent. With again, it looks at the file even if that was ready.
func (s *shelf) provide(ctx context.Context, digest string, again bool) error {
	s.mu.Lock()
	v := s.version(digest)
	v.askedAt, v.suspect = time.Now(), v.suspect || again
	s.mu.Unlock()
	return s.prepare(ctx, digest)
}

// close waits for the attempts. The shelf's life must have ended.
func (s *shelf) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.attempts.Wait()
}
