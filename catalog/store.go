package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/ahead"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
)

// No transaction covers both the database and the package store. This file keeps the two in step.

const (
	// sweepAfter is longer than an upload takes.
	sweepAfter     = time.Hour
	packagesAtOnce = 8
)

var errStoreDown = api.StoreUnavailable.Errorf("the package store failed; the server's log has the cause")

// storeError logs a failure of the store. The error that it returns wraps that, for callers other than routes.
func (c *Catalog) storeError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.log.Error("the package store failed", "error", err)
	return errors.Join(errStoreDown, err)
}

// examine inspects a candidate, and stores nothing. For a trial, the caller holds the turn.
func (c *Catalog) examine(ctx context.Context, given *candidate, trial bool) (err error) {
	given.inspection, err = c.inspect(ctx, given.Package, trial)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return badPackage(err)
	}
	if trial {
		given.scan = c.newScan(given.Package, given.inspection)
	}
	return nil
}

// admit stores candidates that have been examined, and then has commit refer to them. A crash in between
// leaves only files for sweep.
func (c *Catalog) admit(ctx context.Context, given []*candidate, commit func() error) error {
	err := c.db.Tx(ctx, func(tx *sql.Tx) error {
		for _, one := range given {
			if err := markLoose(ctx, tx, one.digest); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := eachAtOnce(given, func(one *candidate) error { _, err := c.store.Put(ctx, one.encoded); return err }); err != nil {
		return c.storeError(ctx, err)
	}
	if err := commit(); err != nil {
		return err
	}
	select {
	case c.untried <- struct{}{}:
	default:
	}
	// Another replica may have been deleting a package just then; see discard.
	return eachAtOnce(given, func(one *candidate) error { return c.ensureStored(context.WithoutCancel(ctx), one) })
}

// eachAtOnce lets the waits for a disk or a distant store overlap. It begins no more work after a failure.
func eachAtOnce(given []*candidate, work func(*candidate) error) error {
	for _, err := range ahead.Map(given, packagesAtOnce, work) {
		if err != nil {
			return err
		}
	}
	return nil
}

// ensureStored puts back a package that the store has lost or damaged.
func (c *Catalog) ensureStored(ctx context.Context, given *candidate) error {
	_, err := c.store.Get(ctx, given.digest)
	if errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrDamaged) {
		if _, err = c.store.Put(ctx, given.encoded); err == nil {
			c.log.Info("put back a package that the store had lost or damaged", "package", given.digest)
		}
	}
	if err != nil {
		return c.storeError(ctx, err)
	}
	return nil
}

// mend is ensureStored for every version that has the candidate's files, whatever its parameters.
func (c *Catalog) mend(ctx context.Context, given *candidate) error {
	versions, err := db.Collect(ctx, c.db, scanVersion,
		"SELECT "+versionColumns+" FROM game_versions v WHERE main = $1 AND resources = $2", given.main, len(given.Resources))
	for _, v := range versions {
		rebuilt := given
		if p := given.Package; v.Package != given.digest {
			p.Parameters = v.parameters
			rebuilt = newCandidate(p)
		}
		if rebuilt.digest == v.Package {
			if err := c.ensureStored(ctx, rebuilt); err != nil {
				return err
			}
		}
	}
	return err
}

// markLoose has sweep look at a package later.
func markLoose(ctx context.Context, tx *sql.Tx, digest string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO loose_packages (package, marked_at) VALUES ($1, $2)
		ON CONFLICT (package) DO UPDATE SET marked_at = $2`, digest, time.Now().UnixMilli())
	return err
}

// sweep deletes what failed uploads and deletions left in the store before the given time. It goes by
// marks, not by listing the store, or a server that was started with the wrong database would empty that.
func (c *Catalog) sweep(ctx context.Context, before time.Time) error {
	due, err := db.Column[string](ctx, c.db, `SELECT package FROM loose_packages WHERE marked_at <= $1`, before.UnixMilli())
	if len(due) == 0 {
		return err
	}
	for _, digest := range due {
		if err := c.discard(ctx, digest); err != nil {
			return err
		}
	}
	return c.db.Write(ctx, `DELETE FROM loose_packages WHERE marked_at <= $1`, before.UnixMilli())
}

// sweepOften sweeps until ctx ends.
func (c *Catalog) sweepOften(ctx context.Context) {
	for ctx.Err() == nil {
		if err := c.sweep(ctx, time.Now().Add(-sweepAfter)); err != nil && ctx.Err() == nil {
			c.log.Warn("cannot clear unused packages from the store yet", "error", err)
		}
		pause.For(ctx, sweepAfter)
	}
}

// discard deletes a package that no game has. Another replica may be adding it again just then, and no
// lock covers the store. So both look once more when they are done, and the later one puts it back.
func (c *Catalog) discard(ctx context.Context, digest string) error {
	if used, err := c.isUsed(ctx, digest); used || err != nil {
		return err
	}
	encoded, readErr := c.store.Get(ctx, digest)
	if err := c.store.Delete(ctx, digest); err != nil || readErr != nil {
		return err
	}
	used, err := c.isUsed(ctx, digest)
	if used || err != nil {
		_, err = c.store.Put(ctx, encoded)
	}
	return err
}

func (c *Catalog) isUsed(ctx context.Context, digest string) (used bool, err error) {
	err = c.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM game_versions WHERE package = $1)`, db.Text(digest)).Scan(&used)
	return used, err
}

// PackagesInUse maps each digest that the store should hold to the name of a version that needs it.
// It takes no Catalog, so that a backup can read it in its own transaction.
func PackagesInUse(ctx context.Context, q db.Querier) (map[string]string, error) {
	type use struct {
		digest, game, title string
		number              int
	}
	uses, err := db.Collect(ctx, q, func(rows *sql.Rows, u *use) error { return rows.Scan(&u.digest, &u.game, &u.title, &u.number) },
		`SELECT v.package, g.id, g.title, v.number FROM game_versions v JOIN games g ON g.id = v.game`)
	names := map[string]string{}
	for _, u := range uses {
		names[u.digest] = fmt.Sprintf("version %d of the game %s, %q", u.number, u.game, u.title)
	}
	return names, err
}
