package db

import (
	"context"
	"crypto/rand"
	"database/sql"
)

// checkBytes is more than a page, so that the write needs room as a save does.
const checkBytes = 16 << 10

// CheckWrite commits a write that leaves nothing behind. It fails for a database that is down, read-only or full.
func (d *DB) CheckWrite(ctx context.Context) error {
	data := make([]byte, checkBytes)
	_, _ = rand.Read(data)
	return d.Tx(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO write_checks (data) VALUES ($1)`, data); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM write_checks`)
		return err
	})
}
