package db

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/tilecast/tilecast/internal/pause"
)

//go:embed migrations/*.sql
var embedded embed.FS

// migrationLock is the key of PostgreSQL's advisory lock: "tilecast" in ASCII.
const migrationLock int64 = 0x74696c6563617374

const (
	lockTryEvery       = 100 * time.Millisecond
	lockTriesInSilence = 20
)

// Migrate brings the schema up to date, and refuses one that a newer tilecast wrote.
// Several replicas may call it at once.
func (d *DB) Migrate(ctx context.Context) error { return d.MigrateTo(ctx, NewestSchema()) }

// MigrateTo is Migrate up to an earlier version, such as that of a backup.
func (d *DB) MigrateTo(ctx context.Context, version int64) error {
	migrations, err := d.migrations()
	if err != nil {
		return err
	}
	unlock, err := d.lockSchema(ctx)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", d, err)
	}
	defer unlock()

	if _, err := d.Schema(ctx, d); err != nil {
		return err
	}
	if _, err := migrations.UpTo(ctx, version); err != nil {
		return fmt.Errorf("cannot migrate %s: %w", d, err)
	}
	return nil
}

// NewestSchema is the version of the last migration.
func NewestSchema() int64 {
	files, _ := embedded.ReadDir("migrations")
	version, _ := goose.NumericComponent(files[len(files)-1].Name())
	return version
}

// Schema returns the version of the schema, which is 0 in a blank database, and refuses a newer one.
func (d *DB) Schema(ctx context.Context, q Querier) (version int64, err error) {
	tables, err := d.allTables(ctx, q)
	if slices.Contains(tables, goose.DefaultTablename) {
		err = q.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM `+goose.DefaultTablename).Scan(&version)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read %s: %w", d, err)
	}
	if known := NewestSchema(); version > known {
		return 0, fmt.Errorf("%s was written by a newer tilecast (schema %d, and this one knows up to %d): upgrade tilecast", d, version, known)
	}
	return version, nil
}

// Tables lists the tables that hold data, in the order of their creation. Where migrations
// made them, each comes after those that it refers to.
func (d *DB) Tables(ctx context.Context, q Querier) ([]string, error) {
	tables, err := d.allTables(ctx, q)
	return slices.DeleteFunc(tables, func(name string) bool { return name == goose.DefaultTablename }), err
}

func (d *DB) allTables(ctx context.Context, q Querier) ([]string, error) {
	query := `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY rowid`
	if d.Engine == PostgreSQL {
		query = `SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
			WHERE relkind = 'r' AND nspname = current_schema() ORDER BY pg_class.oid`
	}
	return Column[string](ctx, q, query)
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
// The lock is a transaction's, since behind a pooler that of a session would outlive this process.
func (d *DB) lockSchema(ctx context.Context) (unlock func(), err error) {
	if d.Engine == SQLite {
		return func() {}, nil
	}
	for try := 1; ; try++ {
		if unlock, err := d.tryLockSchema(ctx); unlock != nil || err != nil {
			return unlock, err
		}
		if try == lockTriesInSilence {
			slog.Warn("waiting for another tilecast to migrate the database; if none is running, restart any connection pooler, which may hold an older one's lock")
		}
		if !pause.For(ctx, lockTryEvery) {
			return nil, ctx.Err()
		}
	}
}

// tryLockSchema returns nil if another has the lock. To wait for it would take up one of a pooler's few connections.
func (d *DB) tryLockSchema(ctx context.Context) (unlock func(), err error) {
	tx, err := d.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	var locked bool
	err = tx.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock($1), set_config('idle_in_transaction_session_timeout', '0', true)`,
		migrationLock).Scan(&locked, new(string))
	unlock = func() { _ = tx.Rollback() }
	if !locked {
		unlock()
		return nil, err
	}
	return unlock, nil
}
