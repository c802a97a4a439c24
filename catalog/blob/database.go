package blob

import (
	"context"
	"database/sql"
	"errors"

	"github.com/tilecast/tilecast/internal/db"
)

// database keeps files in a table, where every replica finds them.
type database struct{ *db.DB }

// InDatabase returns the store in a database's own table.
func InDatabase(d *db.DB) *Store {
	return &Store{backend: database{d}, name: "in " + d.String()}
}

func (d database) put(ctx context.Context, name string, data []byte) error {
	if data == nil {
		data = []byte{}
	}
	_, err := d.ExecContext(ctx, `INSERT INTO blobs (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = excluded.data`, name, data)
	return err
}

func (d database) get(ctx context.Context, name string) (data []byte, err error) {
	err = d.QueryRowContext(ctx, `SELECT data FROM blobs WHERE name = $1`, name).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	}
	return data, err
}

func (d database) remove(ctx context.Context, name string) error {
	_, err := d.ExecContext(ctx, `DELETE FROM blobs WHERE name = $1`, name)
	return err
}

func (d database) list(ctx context.Context) ([]string, error) {
	return db.Column[string](ctx, d, `SELECT name FROM blobs`)
}

func (database) close() {}
