package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/db"
)

// storageFlags say where an installation is.
type storageFlags struct {
	Data  string `default:"tilecast-data" placeholder:"DIR" help:"Where to keep what must outlive the server."`
	DB    string `placeholder:"URL" help:"A postgres:// URL or an SQLite file. The default is a file in --data."`
	Store string `placeholder:"URL" help:"Where to keep games: a folder, ftp://, ftps://, s3:// or s3+http://. The default is a folder in --data, or with PostgreSQL the database."`
}

const defaultDatabaseFile = "tilecast.db"

func (f storageFlags) defaultDatabase() string { return filepath.Join(f.Data, defaultDatabaseFile) }

func (f storageFlags) database() string { return cmp.Or(f.DB, f.defaultDatabase()) }

// storage is an open installation.
type storage struct {
	db    *db.DB
	store *blob.Store
}

// claimData keeps other processes out of the data folder.
func (f storageFlags) claimData() (release func(), err error) {
	isNew := f.isNewFolder()
	if release, err = datadir.Claim(f.Data); err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --data", err)
	}
	if isNew {
		if err := datadir.SetDatabase(f.Data, noDatabase); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

// connect leaves the database's schema as it is.
func (f storageFlags) connect(ctx context.Context) (storage, error) {
	store, err := blob.Open(cmp.Or(f.Store, filepath.Join(f.Data, "packages")))
	if err != nil {
		return storage{}, fmt.Errorf("--store: %w", err)
	}
	database, err := db.Connect(ctx, f.database())
	if err != nil {
		store.Close()
		return storage{}, fmt.Errorf("--db: %w", err)
	}
	return storage{database, store}, nil
}

func (s storage) close() {
	s.store.Close()
	_ = s.db.Close()
}
