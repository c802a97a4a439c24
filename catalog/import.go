package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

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
		if _, err := c.follow(ctx, a); err != nil {
			return fmt.Errorf("the bundled game %s: %w", game.ID, err)
		}
	}
	return nil
}

// Imported counts the files of a folder.
type Imported struct{ Added, Known, Skipped int }

// ImportFolder publishes every game below dir, zipped or not, and leaves their trials to Run. It logs and skips a bad file.
func (c *Catalog) ImportFolder(ctx context.Context, dir string) (Imported, error) {
	var count Imported
	names, err := c.formats.FindWithZips(gamepack.Host{}, filepath.ToSlash(dir))
	if err != nil {
		if len(names) == 0 {
			return count, err
		}
		c.log.Warn("skipping a folder of games", "error", err)
	}
	mend := c.mendAtStart(ctx)
	// Copies and versions of one game would undo each other at every start, so the first counts.
	first := map[string]string{}
	for _, name := range names {
		file, err := c.formats.LoadWithZips(gamepack.Host{}, name, c.checkMain(ctx))
		if err != nil {
			count.Skipped++
			c.log.Warn("skipping a game", "file", name, "error", err)
			continue
		}
		a := addition{candidate: newCandidate(file.Package), name: file.Name}
		mend(a.candidate)
		e, err := c.gameOf(ctx, &a)
		if errors.Is(err, ErrUnknownGame) {
			e = a.newEntry()
		} else if err != nil {
			return count, err
		}
		if original, isCopy := first[e.ID]; isCopy {
			count.Known++
			c.log.Info("skipping a copy of a game", "file", name, "first", original)
			continue
		}
		changed, err := c.follow(ctx, a)
		switch refusal, refused := errors.AsType[*api.Error](err); {
		case refused && refusal != errStoreDown:
			count.Skipped++
			c.log.Warn("skipping a game", "file", name, "error", err)
			continue
		case err != nil:
			return count, err
		case changed:
			count.Added++
			for _, note := range file.Notes {
				c.log.Warn("a note on a new game", "file", name, "note", note)
			}
		default:
			count.Known++
		}
		first[e.ID] = name
	}
	return count, nil
}

// follow adds a package that is offered at every start. It changes the game only when the package has
// changed since the last time, so that what an operator did meanwhile lasts.
func (c *Catalog) follow(ctx context.Context, a addition) (changed bool, err error) {
	a.imported = a.digest
	e, err := a.findGame(ctx, c.db)
	switch {
	case e.isDeleted() && (e.imported == a.digest || e.imported == "" && a.isOnlyMainOf(e)):
		// The folder has nothing new, so it comes back with the resources and settings that it had.
		_, err := c.bringBack(ctx, e.ID, new(true))
		if api.NotDeleted.Is(err) {
			return false, nil
		}
		return err == nil, err
	case errors.Is(err, ErrUnknownGame), e.isDeleted():
	case err != nil:
		return false, err
	case e.imported == a.digest, e.Bundled && a.id == "":
		return false, nil
	case e.imported == "":
		// It was uploaded before it came to the folder.
		used, err := c.isUsed(ctx, a.digest)
		if err != nil {
			return false, err
		}
		if used || a.IsBare() {
			_, err := c.change(ctx, e.ID, func(_ *sql.Tx, e *entry) error { e.imported = a.digest; return nil })
			return false, err
		}
	}
	_, _, err = c.add(ctx, a, false)
	return err == nil, err
}

// mendAtStart returns a mend that gives up at its first failure, since a store that is down must not keep a server from starting.
func (c *Catalog) mendAtStart(ctx context.Context) func(*candidate) {
	var err error
	return func(given *candidate) {
		if err != nil {
			return
		}
		if err = c.mend(ctx, given); err != nil && ctx.Err() == nil {
			c.log.Warn("games cannot start until the package store answers", "error", err)
		}
	}
}
