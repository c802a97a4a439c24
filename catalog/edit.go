package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"net/http"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/httpapi"
)

const (
	maxOrder     = 1_000_000_000
	maxJSONBytes = 64 << 10
)

// edit leaves alone what it does not name.
type edit struct {
	Title       *string          `json:"title,omitempty"`
	Vendor      *string          `json:"vendor,omitempty"`
	Description *string          `json:"description,omitempty"`
	Tags        *[]string        `json:"tags,omitempty"`
	Published   *bool            `json:"published,omitempty"`
	Order       *int             `json:"order,omitempty"`
	Settings    *json.RawMessage `json:"settings,omitempty"`
}

func valueOr[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// applyTo makes every change but that of the settings.
func (d edit) applyTo(e *entry) error {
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
	case e.order < 0 || e.order > maxOrder:
		return api.BadRequest.Errorf("order must be from 1 to %d, or 0 for none", maxOrder)
	}
	return nil
}

func (c *Catalog) editGame(w http.ResponseWriter, r *http.Request) error {
	var d edit
	if err := httpapi.ReadJSON(w, r, maxJSONBytes, &d); err != nil {
		return err
	}
	summary, _ := json.Marshal(d)
	access.Note(r.Context(), "game", gameID(r), "change", clip(string(summary), maxReason))
	e, err := c.edit(r.Context(), gameID(r), d)
	return writeEntry(w, e, err)
}

var errChangedMeanwhile = api.Conflict.Errorf("the game got another version meanwhile; try again")

func (c *Catalog) edit(ctx context.Context, id string, d edit) (entry, error) {
	before, err := anyEntry(ctx, c.db, id)
	if err != nil {
		return entry{}, err
	}
	// A dry run, so that a bad edit stores no package.
	if err := d.applyTo(&before); err != nil {
		return entry{}, err
	}
	next, err := c.withSettings(ctx, before.current, d.Settings)
	if err != nil {
		return entry{}, err
	}
	if next == nil {
		return c.change(ctx, id, func(_ *sql.Tx, e *entry) error { return d.applyTo(e) })
	}
	var after entry
	err = c.admit(ctx, next, false, func() (err error) {
		after, err = c.change(ctx, id, func(tx *sql.Tx, e *entry) error {
			if e.current.Package != before.current.Package {
				return errChangedMeanwhile
			}
			return cmp.Or(e.use(ctx, tx, next), d.applyTo(e))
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
	case parameters.Settings == v.Settings:
		return nil, nil
	}
	p, err := c.open(ctx, v.Package)
	if err != nil {
		return nil, err
	}
	p.Parameters.Settings = parameters.Settings
	return newCandidate(p), nil
}
