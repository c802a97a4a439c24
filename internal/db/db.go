// Package db opens the database, SQLite or PostgreSQL, and keeps its schema current.
//
// The same SQL runs on both: number parameters $1, $2; make ids in Go; store times as BIGINT
// milliseconds; cast sum() to BIGINT; fold case in Go before LIKE; and read before a write only inside Tx.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	"modernc.org/sqlite"
)

// Engine is a kind of database.
type Engine string

const (
	SQLite     Engine = "SQLite"
	PostgreSQL Engine = "PostgreSQL"
)

const (
	maxConnections = 16

	// Only synchronous(FULL) keeps an acknowledged write through a power cut. An immediate
	// transaction waits for its turn, where a deferred one would fail on its first write.
	// The log grows while a backup reads, and without a limit it would never shrink again.
	sqliteOptions = "_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=journal_size_limit(16777216)&_pragma=foreign_keys(1)&_txlock=immediate"
)

// DB is a pool of connections.
type DB struct {
	*sql.DB
	Engine Engine

	name string
	// turns lets this process's transactions run together, or one alone, in the order in which they come.
	turns *semaphore.Weighted
}

// String names the database without its password.
func (d *DB) String() string { return d.name }

// Connect opens a postgres:// URL, or an SQLite file given as PATH or sqlite:PATH. It does not migrate.
func Connect(ctx context.Context, location string) (*DB, error) {
	d, err := pool(location)
	if err != nil {
		return nil, err
	}
	d.SetMaxOpenConns(maxConnections)
	d.SetMaxIdleConns(maxConnections)
	d.SetConnMaxIdleTime(5 * time.Minute)
	if err := d.PingContext(ctx); err != nil {
		_ = d.Close()
		// pgx puts each address that it tried on a line of its own.
		return nil, fmt.Errorf("cannot open %s: %s", d, strings.Join(strings.Fields(err.Error()), " "))
	}
	return d, nil
}

// Name is the String of the database at a location. It does not connect.
func Name(location string) (string, error) {
	if path, ok := SQLitePath(location); ok && path != "" {
		path, err := filepath.Abs(path)
		return sqliteName(path), err
	}
	d, err := pool(location)
	if err != nil {
		return "", err
	}
	return d.name, d.Close()
}

func sqliteName(path string) string { return "the SQLite database " + path }

// SQLitePath returns the file that a location names, if it names one.
func SQLitePath(location string) (string, bool) {
	if path, ok := strings.CutPrefix(location, "sqlite:"); ok {
		return strings.TrimPrefix(path, "//"), true
	}
	if strings.Contains(location, "://") || strings.Contains(location, "password=") {
		return "", false
	}
	return location, true
}

func pool(location string) (*DB, error) {
	if strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://") {
		return postgresPool(location)
	}
	if path, ok := SQLitePath(location); ok && path != "" {
		return sqlitePool(path)
	}
	return nil, errors.New("the database must be a postgres:// URL or the path of an SQLite file")
}

func sqlitePool(path string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite would let others read a new file. Its journals copy this mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: sqliteOptions}
	connector, err := sqlite.NewConnector(address.String())
	if err != nil {
		return nil, err
	}
	// As durable as fsync, but a commit does not wait for the file's times. A system that lacks it keeps fsync.
	_, _ = sqlite.Fdatasync(true)
	return &DB{DB: sql.OpenDB(keepingConnector{connector}), Engine: SQLite, name: sqliteName(path), turns: semaphore.NewWeighted(alone)}, nil
}
