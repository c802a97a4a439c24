package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/db"
)

// A data folder notes the database that it was last used with. This file checks the Config against that note,
// so that neither a database that was left behind nor an empty one passes for the installation.

// noDatabase is noted in a folder that has not had one yet.
const noDatabase = ""

// databaseName is how the data folder notes the database. Its own file has no path, so that the folder can move.
func (c Config) databaseName() (string, error) {
	name, err := db.Name(c.database())
	if err != nil {
		return "", fmt.Errorf("--db: %w", err)
	}
	if own, _ := db.Name(c.defaultDatabase()); name == own {
		return defaultDatabaseFile, nil
	}
	return name, nil
}

func (c Config) noteDatabase() error {
	name, err := c.databaseName()
	if err != nil {
		return err
	}
	return datadir.SetDatabase(c.Data, name)
}

// lastDatabase takes a used folder that has no note to go with its own file.
func (c Config) lastDatabase() (string, error) {
	name, err := datadir.Database(c.Data)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return name, err
	case c.isNewFolder():
		return noDatabase, nil
	default:
		return defaultDatabaseFile, nil
	}
}

func (c Config) isNewFolder() bool { return errors.Is(datadir.Check(c.Data), fs.ErrNotExist) }

// connectChecked is connect for a command that goes on with an installation. Another database than the
// last must be named with --db, and the last one must still hold something.
func (c Config) connectChecked(ctx context.Context) (*Storage, error) {
	last, err := c.lastDatabase()
	if err != nil {
		return nil, err
	}
	name, err := c.databaseName()
	switch {
	case err != nil:
		return nil, err
	case last != name && last != noDatabase && c.DB == "":
		return nil, fmt.Errorf("%s was last used with %s; give that as --db, or --db %s to use that file although it may be out of date",
			c.Data, last, c.defaultDatabase())
	case last != name:
		return c.connect(ctx)
	}
	lost := fmt.Errorf("%s has been used, but its database is missing or empty (%s); put that back or give its --db, "+
		"restore a backup, or give a new --data to start with nothing", c.Data, name)
	// SQLite would make the file anew, and delete its log, which may hold what is left of the data.
	if path, isFile := db.SQLitePath(c.database()); isFile && isMissingOrEmpty(path) {
		return nil, lost
	}
	opened, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	schema, err := opened.DB.Schema(ctx, opened.DB)
	if err == nil && schema == 0 {
		err = lost
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

func isMissingOrEmpty(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || (err == nil && info.Size() == 0)
}
