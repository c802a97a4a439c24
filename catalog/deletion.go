package catalog

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

// deletedLife is how long a deleted game can be brought back, with every player's saves of it.
const deletedLife = 30 * 24 * time.Hour

// notDeleted is a condition on games g.
const notDeleted = "g.purge_at = 0"

func (e entry) isDeleted() bool { return !e.purgeAt.IsZero() }

// deleteGame only marks the game. Prune removes it.
func (c *Catalog) deleteGame(ctx context.Context, in *gamePath) error {
	e, err := c.change(ctx, in.ID, func(_ *sql.Tx, e *entry) error {
		access.Note(ctx, "game", e.ID, "title", e.Title)
		if e.Bundled {
			return api.Bundled.Errorf("a bundled game cannot be deleted; hide it instead")
		}
		e.purgeAt = c.clock().Latest.Add(deletedLife)
		return nil
	})
	if err != nil {
		return err
	}
	c.endGames(ctx, e.ID)
	return nil
}

// restoreGame brings a game back as it was, published or hidden.
func (c *Catalog) restoreGame(ctx context.Context, in *gamePath) (api.AdminGame, error) {
	e, err := c.bringBack(ctx, in.ID, nil)
	return e.forOperators(), err
}

// bringBack undoes a deletion. With published, it also says whether players see the game.
func (c *Catalog) bringBack(ctx context.Context, id string, published *bool) (e entry, err error) {
	err = c.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if e, err = storedEntry(ctx, tx, id); err != nil {
			return err
		}
		access.Note(ctx, "game", e.ID, "title", e.Title)
		if !e.isDeleted() {
			return api.NotDeleted.Errorf("the game is not deleted")
		}
		e.purgeAt, e.published = time.Time{}, valueOr(published, e.published)
		return e.write(ctx, tx)
	})
	return e, err
}

// Prune removes the deleted games whose time is up. Replicas may call it at the same time.
func (c *Catalog) Prune(ctx context.Context, now time.Time) error {
	due, err := db.Column[string](ctx, c.db, `SELECT id FROM games WHERE purge_at BETWEEN 1 AND $1`, now.UnixMilli())
	for _, id := range due {
		if err := c.purge(ctx, id, now); err != nil {
			return err
		}
	}
	return err
}

// purge takes the game's covers, versions and saves with it, by their foreign keys, and leaves its packages to sweep.
func (c *Catalog) purge(ctx context.Context, id string, now time.Time) error {
	return c.db.Tx(ctx, func(tx *sql.Tx) error {
		// It may have been restored, or purged by another replica, since it was listed.
		_, err := findEntry(ctx, tx, "g.id = $1 AND g.purge_at BETWEEN 1 AND $2", id, now.UnixMilli())
		if errors.Is(err, ErrUnknownGame) {
			return nil
		}
		if err != nil {
			return err
		}
		versions, err := versionsOf(ctx, tx, id)
		if err != nil {
			return err
		}
		for _, v := range versions {
			if err := markLoose(ctx, tx, v.Package); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM games WHERE id = $1`, id)
		return err
	})
}

// isOffered reports whether a game that is not deleted has the package.
func (c *Catalog) isOffered(ctx context.Context, digest string) (offered bool, err error) {
	err = c.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM game_versions v JOIN games g ON g.id = v.game
		WHERE v.package = $1 AND `+notDeleted+`)`, db.Text(digest)).Scan(&offered)
	return offered, err
}
