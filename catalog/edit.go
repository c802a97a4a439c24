package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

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

// apply makes every change but that of the settings.
func (e *entry) apply(d api.GameEdit) error {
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

func (c *Catalog) editGame(ctx context.Context, in *withBody[api.GameEdit]) (api.AdminGame, error) {
	summary, _ := json.Marshal(in.Body) // It has just been decoded.
	access.Note(ctx, "game", in.ID, "change", clip(string(summary), maxReason))
	e, err := c.edit(ctx, in.ID, in.Body)
	return e.forOperators(), err
}

var errChangedMeanwhile = api.Conflict.Errorf("the game got another version meanwhile; try again")

func (c *Catalog) edit(ctx context.Context, id string, d api.GameEdit) (entry, error) {
	before, err := anyEntry(ctx, c.db, id)
	if err != nil {
		return entry{}, err
	}
	// A dry run, so that a bad edit stores no package.
	if err := before.apply(d); err != nil {
		return entry{}, err
	}
	next, err := c.withSettings(ctx, before.current, d.Settings)
	if err != nil {
		return entry{}, err
	}
	if next == nil {
		return c.change(ctx, id, func(_ *sql.Tx, e *entry) error { return e.apply(d) })
	}
	var after entry
	err = c.admit(ctx, next, false, func() (err error) {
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
