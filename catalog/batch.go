package catalog

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
	"slices"

	"github.com/tilecast/tilecast/internal/ahead"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// What makes a large folder quick: several sources are read at once, and new games are added in
// batches, which wait for the disk about as often as one game would.

const (
	batchSources = 128
	batchBytes   = 16 << 20
)

// reading is a source with its games, ready to be taken.
type reading struct {
	source gamepack.Source
	stamp  stamp
	// offers is nil unless the files were at rest, with that stamp.
	offers []*offer
	// isOpen says that a program has one of them open for writing.
	isOpen bool
}

// offer is a game of a source, or a file of it that gives none.
type offer struct {
	game gamepack.Game
	addition
	// seemsNew says that the catalog lacked the game, and that it has passed its inspection.
	seemsNew bool
	// wasAdded says that its batch has added it.
	wasAdded bool
}

func (p *folderPass) takeInBatches(ctx context.Context, sources []gamepack.Source, stampOf func(gamepack.Source) stamp) error {
	read := func(source gamepack.Source) reading { return p.read(ctx, source, stampOf(source)) }
	var batch []reading
	var fresh []*offer
	size, mains := 0, map[string]bool{}
	for _, r := range ahead.Map(sources, min(runtime.GOMAXPROCS(0)+1, uploadsAtOnce), read) {
		batch = append(batch, r)
		for _, o := range r.offers {
			if o.game.Err != nil {
				continue
			}
			// Another with the same main file is a copy or a version of the first, which take sees to.
			if o.seemsNew && !mains[o.main] {
				fresh = append(fresh, o)
			}
			size, mains[o.main] = size+len(o.encoded), true
		}
		if fresh == nil || len(batch) == batchSources || size >= batchBytes {
			if err := p.takeBatch(ctx, batch, fresh); err != nil {
				return err
			}
			batch, fresh, size = nil, nil, 0
		}
	}
	return p.takeBatch(ctx, batch, fresh)
}

// read does what the other sources have no bearing on. It is safe for concurrent use.
func (p *folderPass) read(ctx context.Context, source gamepack.Source, seen stamp) reading {
	r := reading{source: source, stamp: seen}
	// Reading them tells of any error.
	names, _ := source.Files()
	if r.isOpen = slices.ContainsFunc(names, gamepack.Host{}.IsBeingWritten); r.isOpen {
		return r
	}
	games := source.Read(p.checkMain(ctx))
	if source.Stamp() != seen {
		return r
	}
	for _, game := range games {
		o := &offer{game: game}
		r.offers = append(r.offers, o)
		if game.Err != nil {
			continue
		}
		o.addition = newAddition(game)
		o.complete(game)
		o.imported = o.asWritten().digest
		// take meets any error here again, and tells of it.
		if _, err := o.findGame(ctx, p.db); errors.Is(err, ErrUnknownGame) {
			o.seemsNew = p.examine(ctx, o.candidate, false) == nil
		} else {
			p.mend(o.candidate)
		}
	}
	return r
}

func (p *folderPass) takeBatch(ctx context.Context, batch []reading, fresh []*offer) error {
	if err := p.addFresh(ctx, fresh); err != nil {
		return err
	}
	for _, r := range batch {
		if err := p.take(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// addFresh adds the games in one transaction. It leaves one that has been uploaded meanwhile as it is.
func (c *Catalog) addFresh(ctx context.Context, fresh []*offer) error {
	if fresh == nil {
		return nil
	}
	candidates := make([]*candidate, len(fresh))
	for i, o := range fresh {
		candidates[i] = o.candidate
	}
	return c.admit(ctx, candidates, func() error {
		return c.db.Tx(ctx, func(tx *sql.Tx) error {
			for _, o := range fresh {
				_, err := o.findGame(ctx, tx)
				if o.wasAdded = errors.Is(err, ErrUnknownGame); o.wasAdded {
					_, _, err = o.apply(ctx, tx)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}
