package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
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
	// written is the package without the options that its files' names imply, if it has got any.
	written *candidate
	// name is that of the main file, and listing what lies beside it.
	name    string
	listing gamepack.Listing
	// id is that of the game, if the caller has fixed it.
	id string
	// bundledOrder, from 1, makes a new game a bundled one.
	bundledOrder int
	// imported is the digest of the package as it lies in a folder or the program, if it does.
	imported string
	// hidden keeps a game that is new, or comes back, from players.
	hidden bool
	// notOf are games that have had its main file as a version only by mistake.
	notOf []string
	// reviewed is what was found when it was compared with its game, if it was.
	reviewed *api.VersionChange
}

func newAddition(game gamepack.Game) addition {
	return addition{candidate: newCandidate(game.Package), name: game.Name, listing: game.Listing, hidden: game.Listing.Hidden}
}

// complete adds the options that the names of its files imply.
func (a *addition) complete(game gamepack.Game) {
	if p := game.Completed(a.Package); p.Parameters != a.Parameters {
		a.written, a.candidate = a.candidate, newCandidate(p)
	}
}

func (a addition) asWritten() *candidate { return cmp.Or(a.written, a.candidate) }

// findGame returns the game that an addition belongs to. A game is known by its main file, so that
// other settings or resources do not part players from their saves. It may be a deleted one.
func (a addition) findGame(ctx context.Context, q db.Querier) (entry, error) {
	if a.id != "" {
		return anyEntry(ctx, q, a.id)
	}
	for _, way := range [][2]string{
		{"g.id = %s AND " + notDeleted, a.main[:idLength]},
		{"g.id IN (SELECT game FROM game_versions WHERE package = %s)", a.digest},
		{"NOT g.bundled AND g.id IN (SELECT game FROM game_versions WHERE main = %s)", a.main},
	} {
		var f filter
		f.and(way[0], way[1])
		for _, id := range a.notOf {
			f.and("g.id <> %s", id)
		}
		if e, err := findEntry(ctx, q, strings.Join(f.conditions, " AND "), f.args...); !errors.Is(err, ErrUnknownGame) {
			return e, err
		}
	}
	return entry{}, ErrUnknownGame
}

// gameOf is findGame, but passes over a game that once got the file by a wrong pick, and has gone back since.
func (c *Catalog) gameOf(ctx context.Context, a *addition) (entry, error) {
	e, err := a.findGame(ctx, c.db)
	if err != nil || a.id != "" || a.main == e.current.main || a.main[:idLength] == e.ID {
		return e, err
	}
	versions, err := versionsOf(ctx, c.db, e.ID)
	i := slices.IndexFunc(versions, func(v version) bool { return v.main == a.main })
	if i < 0 {
		return e, err
	}
	if _, isStrange := c.strangeness(ctx, c.openBuild(ctx, versions[i]), c.openBuild(ctx, e.current), versions[len(versions)-1]); !isStrange {
		return e, nil
	}
	a.notOf = append(a.notOf, e.ID)
	return c.gameOf(ctx, a)
}

// apply adds or changes the game, and reports whether it or its version is new.
func (a addition) apply(ctx context.Context, tx *sql.Tx) (e entry, isNew bool, err error) {
	e, err = a.findGame(ctx, tx)
	if errors.Is(err, ErrUnknownGame) && (a.id == "" || a.bundledOrder > 0) {
		e = a.newEntry()
		err = e.write(ctx, tx)
	}
	if err != nil {
		return e, false, err
	}
	versions, err := versionsOf(ctx, tx, e.ID)
	if err != nil {
		return e, false, err
	}
	isNew = e.isDeleted() || indexOfPackage(versions, a.digest) < 0
	if e.isDeleted() {
		e.purgeAt, e.published = time.Time{}, !a.hidden
	}
	switch seen := a.reviewed; {
	case seen == nil, len(versions) == 0:
		e.Title = e.titleWith(a.Parameters.Title, versions, a.inspection.Title, titleOfFile(a.name))
	case e.current.Version != seen.From.Version && e.current.Package != a.digest:
		return e, false, errChangedMeanwhile
	case e.Title == seen.From.Title:
		e.Title = seen.To.Title
	}
	if err := e.use(ctx, tx, a.candidate); err != nil {
		return e, false, err
	}
	e.imported = cmp.Or(a.imported, e.imported)
	err = e.write(ctx, tx)
	return e, isNew, err
}

func (a addition) newEntry() entry {
	id := cmp.Or(a.id, a.main[:idLength])
	title := cmp.Or(clip(cmp.Or(a.listing.Title, a.inspection.Title, a.listing.Called), maxTitle), titleOfFile(a.name), id)
	return entry{published: !a.hidden, order: a.bundledOrder, listed: listed{Title: title}, Game: api.Game{
		ID: id, Bundled: a.bundledOrder > 0, Tags: []string{}, Title: title,
		Vendor:      clip(a.inspection.Vendor, maxVendor),
		Description: clip(a.inspection.Description, maxDescription),
	}}
}

// isOnlyMainOf reports whether it brings nothing but the main file that the game has.
func (a addition) isOnlyMainOf(e entry) bool {
	return a.asWritten().IsBare() && a.main == e.current.main
}

func titleOfFile(name string) string { return clip(gamepack.Stem(name), maxTitle) }

func (c *Catalog) add(ctx context.Context, a addition, trial bool) (e entry, isNew bool, err error) {
	if err := c.examine(ctx, a.candidate, trial); err != nil {
		return e, false, err
	}
	return c.addExamined(ctx, a)
}

func (c *Catalog) addExamined(ctx context.Context, a addition) (e entry, isNew bool, err error) {
	err = c.admit(ctx, []*candidate{a.candidate}, func() error {
		return c.db.Tx(ctx, func(tx *sql.Tx) (err error) {
			e, isNew, err = a.apply(ctx, tx)
			return err
		})
	})
	return e, isNew, err
}

// checkMain tells a game in an archive from its resource packs.
func (c *Catalog) checkMain(ctx context.Context) gamepack.Check {
	return func(main []byte) error {
		_, err := c.inspect(ctx, Package{Main: main}, false)
		return err
	}
}
