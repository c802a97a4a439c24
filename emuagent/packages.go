package emuagent

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tilecast/tilecast/emuagent/emu"
)

// pack is a package version, ready to play.
type pack struct {
	digest  string
	runtime emu.Runtime
	game    emu.Game
	release func()
}

// packs holds the versions that a session has opened. One goroutine at a time may open more, while others read.
type packs struct {
	library Library
	mu      sync.Mutex
	opened  map[string]pack
}

func (p *packs) open(ctx context.Context, digest string) error {
	if _, opened := p.get(digest); opened {
		return nil
	}
	found, err := p.library.Open(ctx, digest)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.opened[digest] = pack{digest, found.Runtime, found.Game, found.Release}
	return nil
}

func (p *packs) get(digest string) (found pack, opened bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	found, opened = p.opened[digest]
	return found, opened
}

func (p *packs) digests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.opened))
}

func (p *packs) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, opened := range p.opened {
		if opened.release != nil {
			opened.release()
		}
	}
}
