package db

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Querier is a DB or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

const (
	maxAttempts = 100
	maxBackoff  = 200 * time.Millisecond
	// aloneEvery is after how many conflicts a transaction runs alone, since quicker ones could beat it for ever.
	aloneEvery = 5
	// aloneTimeout bounds its wait for the others to end, which holds up all that come after it.
	aloneTimeout = time.Second

	// The weights of a turn.
	together, alone = 1, 1 << 30

	pgUniqueViolation      = "23505"
	pgSerializationFailure = "40001"
	pgReadOnly             = "25006"
	pgDeadlock             = "40P01"
)

// Tx runs work in a transaction, and commits unless it fails. On both engines the outcome is as if
// transactions ran one at a time, so a read followed by a write is safe. PostgreSQL gets there by
// running work again after a conflict: work must change nothing outside tx, and query only through it.
func (d *DB) Tx(ctx context.Context, work func(tx *sql.Tx) error) error {
	if d.Engine == SQLite {
		// SQLite's own polling for its lock keeps no order.
		if err := d.turns.Acquire(ctx, alone); err != nil {
			return err
		}
		defer d.turns.Release(alone)
		return d.transact(ctx, nil, work)
	}
	backoff := time.Millisecond
	for attempt := 1; ; attempt++ {
		err := d.trySerializable(ctx, attempt%aloneEvery == 0, work)
		switch code := postgresCode(err); {
		case attempt == maxAttempts:
			return err
		case code == pgSerializationFailure, code == pgDeadlock:
			backoff = min(2*backoff, maxBackoff)
			time.Sleep(rand.N(backoff))
		case code == pgReadOnly:
			// That connection is dropped, and another may lead to the new primary.
		default:
			return err
		}
	}
}

func (d *DB) trySerializable(ctx context.Context, starving bool, work func(tx *sql.Tx) error) error {
	var turn int64 = together
	if starving && d.awaitAlone(ctx) {
		turn = alone
	} else if err := d.turns.Acquire(ctx, together); err != nil {
		return err
	}
	defer d.turns.Release(turn)
	return d.transact(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable}, work)
}

func (d *DB) awaitAlone(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, aloneTimeout)
	defer cancel()
	return d.turns.Acquire(ctx, alone) == nil
}

// View runs work once, on the database as it was at one moment, and holds up no writer.
func (d *DB) View(ctx context.Context, work func(tx *sql.Tx) error) error {
	return d.transact(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, func(tx *sql.Tx) error {
		if d.Engine == PostgreSQL {
			// It locks no row, and a backup may wait long for its disk.
			if _, err := tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
				return err
			}
		}
		return work(tx)
	})
}

func (d *DB) transact(ctx context.Context, options *sql.TxOptions, work func(tx *sql.Tx) error) error {
	tx, err := d.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Collect runs a query and turns each row into a value. Without rows, the slice is empty but not nil.
func Collect[T any](ctx context.Context, q Querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := []T{}
	for rows.Next() {
		var value T
		if err := scan(rows, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// Column is Collect for a query of one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return Collect(ctx, q, func(rows *sql.Rows, value *T) error { return rows.Scan(value) }, query, args...)
}

// Write runs one statement in a transaction of its own.
func (d *DB) Write(ctx context.Context, query string, args ...any) error {
	return d.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}

// Change runs a statement and returns the number of rows that it changed.
func Change(ctx context.Context, q Querier, query string, args ...any) (int64, error) {
	result, err := q.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// IsDuplicate reports whether a primary key or a unique index refused a row.
func IsDuplicate(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE || failure.Code() == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
	}
	return postgresCode(err) == pgUniqueViolation
}

func postgresCode(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Containing makes the pattern for `LIKE $1 ESCAPE '\'` that finds the text anywhere.
func Containing(text string) string { return "%" + likeEscaper.Replace(Text(text)) + "%" }

// Text replaces what PostgreSQL refuses in a string: NUL, and bytes that are not UTF-8.
func Text(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
