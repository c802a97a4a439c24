package main

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/internal/gamepack"
)

const (
	libraryBytes      = 128 << 20
	packageFetchLimit = 2 * time.Minute
)

// packageLibrary is an emuagent.Library. Seats that play the same version share one copy of it.
type packageLibrary struct {
	runtime emu.Runtime
	// fetch returns a package in its stored form, checked against the digest.
	fetch   func(ctx context.Context, digest string) ([]byte, error)
	limit   int
	fetches singleflight.Group

	mu sync.Mutex
	// recent ends with the one opened last. A seat keeps its game even after that is dropped from here.
	recent []openedPackage
	bytes  int
}

type openedPackage struct {
	digest string
	game   emu.Game
	bytes  int
}

func newPackageLibrary(runtime emu.Runtime, fetch func(context.Context, string) ([]byte, error)) *packageLibrary {
	return &packageLibrary{runtime: runtime, fetch: fetch, limit: libraryBytes}
}

func (l *packageLibrary) Open(ctx context.Context, digest string) (emu.Runtime, emu.Game, error) {
	// The fetch outlives a caller who gives up, since others may be waiting for it too.
	opened := l.fetches.DoChan(digest, func() (any, error) { return l.load(context.WithoutCancel(ctx), digest) })
	select {
	case result := <-opened:
		if result.Err != nil {
			return nil, emu.Game{}, result.Err
		}
		game := result.Val.(emu.Game)
		runtime, err := emu.For(ctx, l.runtime, game)
		return runtime, game, err
	case <-ctx.Done():
		return nil, emu.Game{}, ctx.Err()
	}
}

func (l *packageLibrary) load(ctx context.Context, digest string) (emu.Game, error) {
	if game, ok := l.recall(digest); ok {
		return game, nil
	}
	ctx, cancel := context.WithTimeout(ctx, packageFetchLimit)
	defer cancel()
	encoded, err := l.fetch(ctx, digest)
	if err != nil {
		return emu.Game{}, err
	}
	p, err := gamepack.Decode(encoded)
	if err != nil {
		return emu.Game{}, err
	}
	game := gamefile.FromPackage(p).Game
	l.remember(openedPackage{digest, game, cap(encoded)})
	return game, nil
}

func (l *packageLibrary) recall(digest string) (emu.Game, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.recent, func(p openedPackage) bool { return p.digest == digest })
	if i < 0 {
		return emu.Game{}, false
	}
	found := l.recent[i]
	l.recent = append(slices.Delete(l.recent, i, i+1), found)
	return found.game, true
}

func (l *packageLibrary) remember(p openedPackage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent, l.bytes = append(l.recent, p), l.bytes+p.bytes
	for l.bytes > l.limit && len(l.recent) > 1 {
		l.bytes -= l.recent[0].bytes
		l.recent = slices.Delete(l.recent, 0, 1)
	}
}
