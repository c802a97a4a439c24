package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

// idLength is the number of hex digits that a game's id takes from the digest of its first main file.
const idLength = 16

// addition is a package that becomes a new game, or a version of one.
type addition struct {
	*candidate
	// name is that of the main file, for a game that has no title.
	name string
	// id is that of the game, if the caller has fixed it.
	id string
	// bundledOrder, from 1, makes a new game a bundled one.
	bundledOrder int
	// imported is the digest of the package as it lies in a folder or the program, if it does.
	imported string
}

// findGame returns the game that an addition belongs to. A game is known by its main file, so that
// other settings or resources do not part players from their saves. It may be a deleted one.
func (a addition) findGame(ctx context.Context, q db.Querier) (entry, error) {
	if a.id != "" {
		return anyEntry(ctx, q, a.id)
	}
	e, err := findEntry(ctx, q, "g.id IN (SELECT game FROM game_versions WHERE package = $1)", a.digest)
	if !errors.Is(err, ErrUnknownGame) {
		return e, err
	}
	return findEntry(ctx, q, "NOT g.bundled AND g.id IN (SELECT game FROM game_versions WHERE main = $1)", a.main)
}

// commit adds or changes the game in one transaction, and reports whether it or its version is new.
func (c *Catalog) commit(ctx context.Context, a addition) (e entry, isNew bool, err error) {
	err = c.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		e, err = a.findGame(ctx, tx)
		if errors.Is(err, ErrUnknownGame) && (a.id == "" || a.bundledOrder > 0) {
			e = a.newEntry()
			err = e.write(ctx, tx)
		}
		if err != nil {
			return err
		}
		versions, err := versionsOf(ctx, tx, e.ID)
		if err != nil {
			return err
		}
		isNew = e.isDeleted() || indexOfPackage(versions, a.digest) < 0
		if e.isDeleted() {
			e.purgeAt, e.published = time.Time{}, true
		}
		if title := a.Parameters.Title; title != "" && title != e.current.parameters.Title {
			e.Title = clip(title, maxTitle)
		}
		if err := e.use(ctx, tx, a.candidate); err != nil {
			return err
		}
		e.imported = cmp.Or(a.imported, e.imported)
		return e.write(ctx, tx)
	})
	return e, isNew, err
}

func (a addition) newEntry() entry {
	id := cmp.Or(a.id, a.main[:idLength])
	return entry{published: true, order: a.bundledOrder, Game: api.Game{
		ID: id, Bundled: a.bundledOrder > 0, Tags: []string{},
		Title:       cmp.Or(clip(a.inspection.Title, maxTitle), clip(gamepack.Stem(a.name), maxTitle), id),
		Vendor:      clip(a.inspection.Vendor, maxVendor),
		Description: clip(a.inspection.Description, maxDescription),
	}}
}

func (c *Catalog) add(ctx context.Context, a addition, trial bool) (e entry, isNew bool, err error) {
	err = c.admit(ctx, a.candidate, trial, func() (err error) {
		e, isNew, err = c.commit(ctx, a)
		return err
	})
	return e, isNew, err
}

// checkMain tells a game in a zip from its resource packs.
func (c *Catalog) checkMain(ctx context.Context) func([]byte) error {
	return func(main []byte) error {
		_, err := c.inspect(ctx, Package{Main: main}, false)
		return err
	}
}

func (c *Catalog) addUpload(ctx context.Context, given gamepack.Upload, id string) (api.UploadedGame, error) {
	// Taken before the search for a duplicate, so that two at once are tried once.
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return api.UploadedGame{}, err
	}
	defer c.trials.Release(1)

	a := addition{candidate: newCandidate(given.Package), name: given.Name, id: id}
	if err := c.mend(ctx, a.candidate); err != nil {
		return api.UploadedGame{}, err
	}
	e, err := a.findGame(ctx, c.db)
	isNew := false
	switch {
	case errors.Is(err, ErrUnknownGame), e.isDeleted():
		e, isNew, err = c.add(ctx, a, true)
	case err == nil:
		e, isNew, err = c.addToGame(ctx, e, a)
	}
	if err == nil && e.current.Verdict == "" {
		if err = c.try(ctx, e.ID, e.current); err == nil {
			e, err = anyEntry(ctx, c.db, e.ID)
		}
	}
	return api.UploadedGame{AdminGame: e.forOperators(), Duplicate: !isNew, Notes: given.Notes}, err
}

// addToGame makes an upload the current version of a game that exists. Unless the caller named
// the game, a package that it has had changes nothing, and nor does its main file alone.
func (c *Catalog) addToGame(ctx context.Context, e entry, a addition) (_ entry, isNew bool, err error) {
	versions, err := versionsOf(ctx, c.db, e.ID)
	if err != nil {
		return e, false, err
	}
	isKnown := func() bool { return indexOfPackage(versions, a.digest) >= 0 }
	if a.id == "" && a.IsBare() && !isKnown() {
		return e, false, nil
	}
	if p := a.Package; p.Parameters.Settings == (gamepack.Settings{}) && !isKnown() {
		p.Parameters.Settings = e.current.parameters.Settings
		a.candidate = newCandidate(p)
	}
	if a.id == "" && isKnown() {
		return e, false, nil
	}
	a.id = e.ID
	return c.add(ctx, a, !isKnown())
}
