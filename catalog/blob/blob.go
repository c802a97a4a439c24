// Package blob keeps immutable files, named by their SHA-256 digest, on a disk, an FTP server or S3.
package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
)

// maxBytes is the size of the largest blob.
const maxBytes = 128 << 20

// The errors of a Store may wrap these.
var (
	ErrNotFound = errors.New("no such file")
	ErrDamaged  = errors.New("the content does not match its digest")
)

const (
	tries      = 3
	firstPause = 100 * time.Millisecond
	// stallTimeout is how long a server may keep silent.
	stallTimeout = 20 * time.Second
)

// backend is a flat folder of files. Its methods report a missing one with ErrNotFound.
type backend interface {
	// put shows the whole file under its name, or leaves what was there.
	put(ctx context.Context, name string, data []byte) error
	get(ctx context.Context, name string) ([]byte, error)
	remove(ctx context.Context, name string) error
	list(ctx context.Context) ([]string, error)
	close()
}

// Store is safe for concurrent use, also by several processes.
type Store struct {
	backend backend
	// name is the address without its credentials.
	name string
	// secret is struck from errors, since a server may repeat what it was sent.
	secret string
}

// Digest returns the name that data has in a store.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// IsDigest reports whether text has the form of a digest.
func IsDigest(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

// String names the store, and is safe to log.
func (s *Store) String() string { return s.name }

// Close releases idle connections.
func (s *Store) Close() { s.backend.close() }

// Put stores data, in place of any damaged copy, and returns its digest.
func (s *Store) Put(ctx context.Context, data []byte) (string, error) {
	if len(data) > maxBytes {
		return "", fmt.Errorf("a file of %d bytes is over the store's limit of %d MiB", len(data), maxBytes>>20)
	}
	digest := Digest(data)
	return digest, s.try(ctx, "writing "+digest, func() error { return s.backend.put(ctx, digest, data) })
}

// Get returns content that it has checked against the digest.
func (s *Store) Get(ctx context.Context, digest string) ([]byte, error) {
	if !IsDigest(digest) {
		return nil, ErrNotFound
	}
	var data []byte
	err := s.try(ctx, "reading "+digest, func() (err error) {
		if data, err = s.backend.get(ctx, digest); err == nil && Digest(data) != digest {
			return ErrDamaged
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// Delete removes a blob, if it is there.
func (s *Store) Delete(ctx context.Context, digest string) error {
	if !IsDigest(digest) {
		return nil
	}
	err := s.try(ctx, "deleting "+digest, func() error { return s.backend.remove(ctx, digest) })
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// List returns every digest, in order.
func (s *Store) List(ctx context.Context) ([]string, error) {
	var names []string
	err := s.try(ctx, "listing", func() (err error) {
		names, err = s.backend.list(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !IsDigest(name) })
	slices.Sort(names)
	return names, nil
}

// refusal is a server's considered no, which another try would not change.
type refusal struct{ error }

// try repeats an operation that failed, which is safe because each is idempotent.
func (s *Store) try(ctx context.Context, doing string, operation func() error) error {
	var err error
	for attempt := 0; attempt < tries && ctx.Err() == nil; attempt++ {
		if !pause.For(ctx, time.Duration(attempt*attempt)*firstPause) {
			break
		}
		if err = operation(); err == nil {
			return nil
		}
		if _, refused := errors.AsType[refusal](err); refused || errors.Is(err, ErrNotFound) {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, ErrNotFound), errors.Is(err, ErrDamaged):
	case s.secret != "":
		err = errors.New(strings.ReplaceAll(err.Error(), s.secret, "***"))
	}
	return fmt.Errorf("the package store %s: %s: %w", s.name, doing, err)
}
