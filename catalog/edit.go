package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

const maxEditBytes = 64 << 10

func valueOr[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// has reports whether the game is as the caller saw it.
func (e *entry) has(seen api.GameFields) bool {
	return valueOr(seen.Title, e.Title) == e.Title && valueOr(seen.Vendor, e.Vendor) == e.Vendor &&
		valueOr(seen.Description, e.Description) == e.Description && slices.Equal(valueOr(seen.Tags, e.Tags), e.Tags) &&
		valueOr(seen.Published, e.published) == e.published && valueOr(seen.Order, e.order) == e.order
}

// apply makes every change but that of the settings.
func (e *entry) apply(d api.GameEdit) error {
	if d.Was != nil && !e.has(*d.Was) {
		return api.Conflict.Errorf("somebody changed the game meanwhile; look at it, and try again")
	}
	var errs [4]error
	e.Title, errs[0] = checkText("a title", valueOr(d.Title, e.Title), maxTitle)
	e.Vendor, errs[1] = checkText("a vendor", valueOr(d.Vendor, e.Vendor), maxVendor)
	e.Description, errs[2] = checkText("a description", valueOr(d.Description, e.Description), maxDescription)
	e.Tags, errs[3] = checkTags(valueOr(d.Tags, e.Tags))
	e.published, e.order = valueOr(d.Published, e.published), valueOr(d.Order, e.order)
	switch err := cmp.Or(errs[:]...); {
	case err != nil:
		return err
	case e.Title == "":
		return api.BadRequest.Errorf("a game needs a title")
	}
	return nil
}

func (c *Catalog) editGame(ctx context.Context, in *struct {
	ID string `path:"id"`
	Consent
	Body api.GameEdit
}) (api.AdminGame, error) {
	wanted := in.Body
	wanted.Was = nil
	summary, _ := json.Marshal(wanted) // It has just been decoded.
	access.Note(ctx, "game", in.ID, "change", clip(string(summary), maxReason))
	e, err := c.edit(ctx, in.ID, in.Body, in.Consent)
	return e.forOperators(), err
}

func (c *Catalog) edit(ctx context.Context, id string, d api.GameEdit, consent Consent) (entry, error) {
	before, err := anyEntry(ctx, c.db, id)
	if err != nil {
		return entry{}, err
	}
	if consent.From != 0 && consent.From != before.current.Version {
		return entry{}, errChangedMeanwhile
	}
	// A dry run, so that a bad edit stores no package.
	if err := new(before).apply(d); err != nil {
		return entry{}, err
	}
	next, err := c.withSettings(ctx, before.current, d.Settings)
	if err != nil {
		return entry{}, err
	}
	if next == nil {
		return c.change(ctx, id, func(_ *sql.Tx, e *entry) error { return e.apply(d) })
	}
	if err := c.reviewSettings(ctx, before, next, consent); err != nil {
		return entry{}, err
	}
	var after entry
	err = c.admit(ctx, []*candidate{next}, func() (err error) {
		after, err = c.change(ctx, id, func(tx *sql.Tx, e *entry) error {
			if e.current.Package != before.current.Package {
				return errChangedMeanwhile
			}
			return cmp.Or(e.use(ctx, tx, next), e.apply(d))
		})
		return err
	})
	return after, err
}

// reviewSettings tries a game with other settings, since those can break it as well as another file can.
func (c *Catalog) reviewSettings(ctx context.Context, e entry, next *candidate, consent Consent) error {
	// Settings out of range are refused at once, and not as a crash in the trial.
	if err := c.examine(ctx, next, false); err != nil {
		return err
	}
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.trials.Release(1)
	versions, err := versionsOf(ctx, c.db, e.ID)
	if err != nil {
		return err
	}
	change, err := c.reviewCandidate(ctx, e, versions, next, "")
	if err != nil {
		return err
	}
	return consent.allows(ctx, change)
}

// withSettings returns a version's package with other settings, or nil if they are the same.
func (c *Catalog) withSettings(ctx context.Context, v version, text *json.RawMessage) (*candidate, error) {
	if text == nil {
		return nil, nil
	}
	parameters, err := gamepack.ParseParameters(*text)
	switch {
	case err != nil:
		return nil, api.BadRequest.Errorf("settings: %v", err)
	case parameters.Title != "":
		return nil, api.BadRequest.Errorf("send the title beside the settings, not among them")
	case parameters.Settings == v.parameters.Settings:
		return nil, nil
	}
	p, err := c.open(ctx, v.Package)
	if err != nil {
		return nil, err
	}
	p.Parameters.Settings = parameters.Settings
	return newCandidate(p), nil
}
