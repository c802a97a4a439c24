package catalog

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/catalog/internal/chinese"
	"github.com/tilecast/tilecast/internal/db"
)

// searchForm gives one spelling to all that a search takes for the same.
func searchForm(text string) string { return chinese.Simplify(fold(text)) }

// searchText is what the words of a search are looked for in.
func (e entry) searchText() string {
	own := searchForm(strings.Join(append([]string{e.Title, e.Vendor, e.Description}, e.Tags...), " "))
	return strings.Join(append([]string{own}, chinese.Spellings(searchForm(e.Title))...), " ")
}

// reindex rewrites the search texts that another release made in another way.
func (c *Catalog) reindex(ctx context.Context) error {
	type row struct{ id, stored, wanted string }
	rows, err := db.Collect(ctx, c.db, func(rows *sql.Rows, r *row) error {
		var e entry
		var tags string
		err := rows.Scan(&r.id, &r.stored, &e.Title, &e.Vendor, &e.Description, &tags)
		e.Tags = splitLines(tags)
		r.wanted = e.searchText()
		return err
	}, `SELECT id, search, title, vendor, description, tags FROM games`)
	if err != nil {
		return err
	}
	const gamesAtOnce = 200
	for batch := range slices.Chunk(slices.DeleteFunc(rows, func(r row) bool { return r.stored == r.wanted }), gamesAtOnce) {
		err := c.db.Tx(ctx, func(tx *sql.Tx) error {
			for _, r := range batch {
				// A game that was edited meanwhile has a newer text.
				if _, err := tx.ExecContext(ctx, `UPDATE games SET search = $3 WHERE id = $1 AND search = $2`, r.id, r.stored, r.wanted); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
