package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/db"
)

// A data folder notes the database that it was last used with. This file holds the flags against that,
// so that neither a database that was left behind nor an empty one passes for the installation.

// noDatabase is noted in a folder that has not had one yet.
const noDatabase = ""

// databaseName is how the data folder notes the database. Its own file has no path, so that the folder can move.
func (f storageFlags) databaseName() (string, error) {
	name, err := db.Name(f.database())
	if err != nil {
		return "", fmt.Errorf("--db: %w", err)
	}
	if own, _ := db.Name(f.defaultDatabase()); name == own {
		return defaultDatabaseFile, nil
	}
	return name, nil
}

func (f storageFlags) noteDatabase() error {
	name, err := f.databaseName()
	if err != nil {
		return err
	}
	return datadir.SetDatabase(f.Data, name)
}

// lastDatabase takes a used folder that has no note to go with its own file.
func (f storageFlags) lastDatabase() (string, error) {
	name, err := datadir.Database(f.Data)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return name, err
	case f.isNewFolder():
		return noDatabase, nil
	default:
		return defaultDatabaseFile, nil
	}
}

func (f storageFlags) isNewFolder() bool { return errors.Is(datadir.Check(f.Data), fs.ErrNotExist) }

// connectChecked is connect for a command that goes on with an installation. Another database than the
// last must be named with --db, and the last one must still hold something.
func (f storageFlags) connectChecked(ctx context.Context) (storage, error) {
	last, err := f.lastDatabase()
	if err != nil {
		return storage{}, err
	}
	name, err := f.databaseName()
	switch {
	case err != nil:
		return storage{}, err
	case last != name && last != noDatabase && f.DB == "":
		return storage{}, fmt.Errorf("%s was last used with %s; give that as --db, or --db %s to use that file although it may be out of date",
			f.Data, last, f.defaultDatabase())
	case last != name:
		return f.connect(ctx)
	}
	lost := fmt.Errorf("%s has been used, but its database is missing or empty (%s); put that back or give its --db, "+
		"restore a backup, or give a new --data to start with nothing", f.Data, name)
	// SQLite would make the file anew, and delete its log, which may hold what is left of the data.
	if path, isFile := db.SQLitePath(f.database()); isFile && isMissingOrEmpty(path) {
		return storage{}, lost
	}
	opened, err := f.connect(ctx)
	if err != nil {
		return storage{}, err
	}
	schema, err := opened.db.Schema(ctx, opened.db)
	if err == nil && schema == 0 {
		err = lost
	}
	if err != nil {
		opened.close()
		return storage{}, err
	}
	return opened, nil
}

func isMissingOrEmpty(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || (err == nil && info.Size() == 0)
}
