package db

import (
	"context"
	"database/sql/driver"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var embedded embed.FS

// migrationLock is the key of PostgreSQL's advisory lock: "tilecast" in ASCII.
const migrationLock int64 = 0x74696c6563617374

// Migrate brings the schema up to date, and refuses one that a newer tilecast wrote.
// Several replicas may call it at once.
func (d *DB) Migrate(ctx context.Context) error {
	migrations, err := d.migrations()
	if err != nil {
		return err
	}
	unlock, err := d.lockSchema(ctx)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", d, err)
	}
	defer unlock()

	current, known, err := migrations.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", d, err)
	}
	if current > known {
		return fmt.Errorf("%s was written by a newer tilecast (schema %d, and this one knows up to %d): upgrade tilecast", d, current, known)
	}
	if _, err := migrations.Up(ctx); err != nil {
		return fmt.Errorf("cannot migrate %s: %w", d, err)
	}
	return nil
}

func (d *DB) migrations() (*goose.Provider, error) {
	files, err := fs.Sub(embedded, "migrations")
	if err != nil {
		return nil, err
	}
	dialect := goose.DialectSQLite3
	if d.Engine == PostgreSQL {
		dialect = goose.DialectPostgres
	}
	return goose.NewProvider(dialect, d.DB, files, goose.WithDisableGlobalRegistry(true))
}

// lockSchema keeps other replicas out. The lock of goose would not cover the check of the version.
func (d *DB) lockSchema(ctx context.Context) (unlock func(), err error) {
	if d.Engine == SQLite {
		return func() {}, nil
	}
	conn, err := d.Conn(ctx)
	if err != nil {
		return nil, err
	}
	// Dropping the connection frees the lock, even when ctx has ended.
	unlock = func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
