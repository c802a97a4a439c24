// Package storage opens an installation: its data folder, database and package store. It also backs one up and restores it.
package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/db"
)

// Config says where an installation is. The errors name the flags of the same names.
type Config struct {
	// Data is the data folder.
	Data string
	// DB is a PostgreSQL URL or an SQLite file. The default is a file in Data.
	DB string
	// Store is an address for blob.Open. The default is a folder in Data, or with PostgreSQL the database.
	Store string
}

const defaultDatabaseFile = "tilecast.db"

func (c Config) defaultDatabase() string { return filepath.Join(c.Data, defaultDatabaseFile) }

func (c Config) database() string { return cmp.Or(c.DB, c.defaultDatabase()) }

// SQLiteFolder returns the folder of the database's file, if it is one.
func (c Config) SQLiteFolder() (dir string, isSQLite bool) {
	path, isSQLite := db.SQLitePath(c.database())
	return filepath.Dir(path), isSQLite
}

// Storage is an open installation.
type Storage struct {
	DB    *db.DB
	Store *blob.Store
	// release, if set, gives the data folder up.
	release func()
}

// Open claims the data folder for a server, and brings the installation up to date.
// With share, it goes on although another process has the folder.
func (c Config) Open(ctx context.Context, share bool, log *slog.Logger) (*Storage, error) {
	release, err := c.claimData()
	if share && errors.Is(err, datadir.ErrInUse) {
		release, err = func() {}, nil
	}
	if err != nil {
		return nil, err
	}
	s, err := c.connectChecked(ctx)
	if err != nil {
		release()
		return nil, err
	}
	s.release = release
	err = s.DB.Migrate(ctx)
	if err == nil {
		err = c.noteDatabase()
	}
	if err == nil && c.storesInDatabase(s.DB, db.NewestSchema()) {
		err = c.moveToDatabaseStore(ctx, s, log)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// claimData keeps other processes out of the data folder.
func (c Config) claimData() (release func(), err error) {
	isNew := c.isNewFolder()
	if release, err = datadir.Claim(c.Data); err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --data", err)
	}
	if isNew {
		if err := datadir.SetDatabase(c.Data, noDatabase); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

// connect leaves the database's schema as it is. The store that it opens is never the database.
func (c Config) connect(ctx context.Context) (*Storage, error) {
	store, err := blob.Open(cmp.Or(c.Store, filepath.Join(c.Data, "packages")))
	if err != nil {
		return nil, fmt.Errorf("--store: %w", err)
	}
	database, err := db.Connect(ctx, c.database())
	if err != nil {
		store.Close()
		return nil, fmt.Errorf("--db: %w", err)
	}
	return &Storage{DB: database, Store: store}, nil
}

// Close ends the connections, and gives the data folder up.
func (s *Storage) Close() {
	s.Store.Close()
	_ = s.DB.Close()
	if s.release != nil {
		s.release()
	}
}
