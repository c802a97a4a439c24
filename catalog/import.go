package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

// Bundled is a game that comes with the program.
type Bundled = gamepack.Bundled

// AddBundled makes sure that the catalog has the games. They come first, in this order, and cannot be
// deleted. One that has changed with the program gets a new version.
func (c *Catalog) AddBundled(ctx context.Context, games ...Bundled) error {
	mend := c.mendAtStart(ctx)
	for i, game := range games {
		a := addition{candidate: newCandidate(game.Package), id: game.ID, bundledOrder: i + 1}
		mend(a.candidate)
		if _, _, err := c.follow(ctx, a); err != nil {
			return fmt.Errorf("the bundled game %s: %w", game.ID, err)
		}
	}
	return nil
}

// follow adds a package that is offered at every start. It changes the game only when the package has
// changed since the last time, so that what an operator did meanwhile lasts.
func (c *Catalog) follow(ctx context.Context, a addition) (e entry, changed bool, err error) {
	a.imported = a.asWritten().digest
	e, err = a.findGame(ctx, c.db)
	switch {
	case e.isDeleted() && (e.imported == a.imported || e.imported == "" && a.isOnlyMainOf(e)):
		// The folder has nothing new, so it comes back with the resources and settings that it had.
		e, err = c.bringBack(ctx, e.ID, new(!a.hidden))
		if api.NotDeleted.Is(err) {
			return e, false, nil
		}
		return e, err == nil, err
	case errors.Is(err, ErrUnknownGame), e.isDeleted():
	case err != nil, e.Bundled && a.id == "":
		return e, false, err
	case e.imported == a.imported && e.current.Package == a.imported && a.digest != a.imported:
		// It came before its file's name implied anything, unless an operator has gone back to that.
		if used, err := c.isUsed(ctx, a.digest); used || err != nil {
			return e, false, err
		}
	case e.imported == a.imported:
		return e, false, nil
	case e.imported == "":
		// It was uploaded before it came to the folder, which then takes nothing from it.
		used, err := c.isUsed(ctx, a.digest)
		if err != nil {
			return e, false, err
		}
		if used || a.asWritten().IsBare() || a.id == "" && a.main != e.current.main {
			e, err = c.change(ctx, e.ID, func(_ *sql.Tx, e *entry) error { e.imported = a.imported; return nil })
			return e, false, err
		}
		// One that the store has lost has no resources to keep.
		_, lost := c.open(ctx, e.current.Package)
		if a.candidate, err = c.completed(ctx, e, nil, a.candidate, lost == nil); err != nil {
			return e, false, err
		}
	}
	e, _, err = c.add(ctx, a, false)
	return e, err == nil, err
}

// mendAtStart returns a mend that gives up at its first failure, since a store that is down must not keep a server from starting.
// It is safe for concurrent use.
func (c *Catalog) mendAtStart(ctx context.Context) func(*candidate) {
	var failed atomic.Bool
	return func(given *candidate) {
		if failed.Load() {
			return
		}
		if err := c.mend(ctx, given); err != nil && !failed.Swap(true) && ctx.Err() == nil {
			c.log.Warn("games cannot start until the package store answers", "error", err)
		}
	}
}
