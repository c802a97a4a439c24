package catalog

import (
	"context"
	"database/sql"
	"slices"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

func (c *Catalog) previewRollback(ctx context.Context, in *struct {
	ID      string `path:"id"`
	Version int    `path:"version"`
}) (api.VersionChange, error) {
	change, _, err := c.reviewRollback(ctx, in.ID, &in.Version)
	return change, err
}

// reviewRollback takes nil for the version before the current one. To lack the files that later
// versions added is what going back means, so that is shown but is no harm.
func (c *Catalog) reviewRollback(ctx context.Context, id string, number *int) (api.VersionChange, version, error) {
	e, err := anyEntry(ctx, c.db, id)
	if err != nil {
		return api.VersionChange{}, version{}, err
	}
	versions, err := versionsOf(ctx, c.db, e.ID)
	if err != nil {
		return api.VersionChange{}, version{}, err
	}
	wanted := valueOr(number, e.current.Version-1)
	i := slices.IndexFunc(versions, func(v version) bool { return v.Version == wanted })
	if i < 0 {
		return api.VersionChange{}, version{}, api.UnknownVersion.Errorf(
			"there is no such version: the game is at %d, of %d", e.current.Version, len(versions))
	}
	if versions[i].Verdict == "" {
		if versions[i], err = c.triedVersion(ctx, e.ID, versions[i]); err != nil {
			return api.VersionChange{}, version{}, err
		}
	}
	change := c.review(ctx, e, versions, c.openBuild(ctx, versions[i]), "")
	change.To.Title = e.Title
	change.Harms = slices.DeleteFunc(change.Harms, func(harm api.Harm) bool { return harm == api.HarmDropsFiles })
	return change, versions[i], nil
}

// triedVersion returns a version with its verdict, or without if its trial cannot be had now.
func (c *Catalog) triedVersion(ctx context.Context, game string, v version) (version, error) {
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return v, err
	}
	defer c.trials.Release(1)
	if err := c.try(ctx, game, v); err != nil {
		c.log.Warn("cannot try a version before it becomes current", "game", game, "version", v.Version, "error", err)
	}
	versions, err := versionsOf(ctx, c.db, game)
	if i := indexOfPackage(versions, v.Package); i >= 0 {
		v = versions[i]
	}
	return v, err
}

func (c *Catalog) rollBack(ctx context.Context, in *struct {
	ID string `path:"id"`
	Consent
	Body *api.Rollback
}) (api.AdminGame, error) {
	access.Note(ctx, "game", in.ID)
	change, wanted, err := c.reviewRollback(ctx, in.ID, valueOr(in.Body, api.Rollback{}).Version)
	if err != nil {
		return api.AdminGame{}, err
	}
	access.Note(ctx, "title", change.From.Title, "version", wanted.Version)
	if err := in.allows(ctx, change); err != nil {
		return api.AdminGame{}, err
	}
	e, err := c.change(ctx, in.ID, func(_ *sql.Tx, e *entry) error {
		if e.current.Version != change.From.Version {
			return errChangedMeanwhile
		}
		e.current = wanted
		return nil
	})
	return e.forOperators(), err
}
