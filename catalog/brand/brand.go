// Package brand keeps the operator's name, logo, colour and footer links. They are in the database, so that replicas agree.
package brand

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"sync"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const ownName = "tilecast"

// Store has the one brand of an installation.
type Store struct {
	db *db.DB

	// drawing is held while a picture is decoded or drawn, which takes much memory. It guards the fields below.
	drawing sync.Mutex
	icon    []byte
	iconTag string
}

// New returns the store on a database.
func New(d *db.DB) *Store { return &Store{db: d} }

// row is the brand as it is stored, but for the logo itself.
type row struct {
	name, color, logoTag string
	links                []api.FooterLink
}

func read(ctx context.Context, q db.Querier) (r row, err error) {
	var links []byte
	err = q.QueryRowContext(ctx, `SELECT name, color, logo_tag, links FROM brand`).Scan(&r.name, &r.color, &r.logoTag, &links)
	if errors.Is(err, sql.ErrNoRows) {
		return row{}, nil
	}
	if err != nil {
		return row{}, err
	}
	err = json.Unmarshal(links, &r.links)
	return r, err
}

// tagOf makes a picture's path change with its content.
func tagOf(content []byte) string { return blob.Digest(content)[:16] }

func (r row) iconTag() string { return tagOf([]byte(r.color + r.logoTag)) }

func (r row) shown() api.Brand {
	b := api.Brand{Name: cmp.Or(r.name, ownName), Color: r.color, Icon: "/icon.png?v=" + r.iconTag(), Links: append([]api.FooterLink{}, r.links...)}
	if chosen, isSet := parseColor(r.color); isSet {
		b.Accents = &api.Accents{Light: light.accent(chosen).String(), Dark: dark.accent(chosen).String()}
	}
	if r.logoTag != "" {
		b.Logo = logoPath + "?v=" + r.logoTag
	}
	return b
}

// Brand returns tilecast's own until the operator sets one, and also beside an error.
func (s *Store) Brand(ctx context.Context) (api.Brand, error) {
	r, err := read(ctx, s.db)
	return r.shown(), err
}

// change runs an UPDATE of the row, and returns the brand as that left it.
func (s *Store) change(ctx context.Context, update string, args ...any) (api.Brand, error) {
	var r row
	err := s.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if _, err := tx.ExecContext(ctx, `INSERT INTO brand (id) VALUES (1) ON CONFLICT DO NOTHING`); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, update, args...); err != nil {
			return err
		}
		r, err = read(ctx, tx)
		return err
	})
	return r.shown(), err
}
