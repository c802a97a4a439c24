package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/backup"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/db"
)

// backupTries allows for games that an operator deletes while a backup runs.
const backupTries = 3

// Backup writes an installation, which may be running, to one file.
type Backup struct {
	Config
	// File is replaced if it is an earlier backup.
	File string
	// SkipLost succeeds although packages are lost or saves are damaged.
	SkipLost bool
	// LeftOut is told of each lost package that is skipped.
	LeftOut func(error)
	// Wrote is told of the archive. With damaged saves, Run fails even after that.
	Wrote func(file string, manifest backup.Manifest) error
}

// Run writes the backup.
func (c Backup) Run(ctx context.Context) error {
	earlier, err := c.readEarlier()
	if err := errors.Join(c.checkSource(), err); err != nil {
		return err
	}
	source, err := c.connectChecked(ctx)
	if err != nil {
		return err
	}
	defer source.Close()
	schema, err := source.DB.Schema(ctx, source.DB)
	if err == nil && c.storesInDatabase(source.DB, schema) {
		err = c.moveToDatabaseStore(ctx, source, slog.New(slog.DiscardHandler))
	}
	if err != nil {
		return err
	}
	from := backup.Source{DB: source.DB, Store: source.Store, Packages: catalog.PackagesInUse}
	if c.SkipLost {
		from.PassOver = func(err error) bool {
			if isLost(err) {
				c.LeftOut(err)
			}
			return isLost(err)
		}
	}
	for range backupTries {
		if err = c.write(ctx, from, earlier); !isLost(err) {
			return err
		}
	}
	return fmt.Errorf("%w; give the server's --data and --store, upload that game again, or do without it with --skip-lost", err)
}

// checkSource comes first because opening an installation that is not there would make one.
func (c Backup) checkSource() error {
	const fix = "give the same --data, --db and --store as the server"
	path, isFile := db.SQLitePath(c.database())
	// In a folder that has been used, connectChecked has more to say.
	if isFile && (c.isNewFolder() || c.DB != "") {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("there is no database to back up: %w; %s", err, fix)
		}
	}
	switch err := datadir.Check(c.Data); {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case c.Store == "" && isFile:
		return fmt.Errorf("%s is not a data folder; %s", c.Data, fix)
	default:
		return nil
	}
}

// readEarlier returns the manifest of the backup that would be replaced, or nil.
func (c Backup) readEarlier() (*backup.Manifest, error) {
	if info, err := os.Stat(c.File); err != nil || (info.Mode().IsRegular() && info.Size() == 0) {
		return nil, nil //nolint:nilerr // If the file cannot be made, writing it says why.
	}
	earlier, err := backup.Open(c.File)
	if err != nil {
		return nil, fmt.Errorf("%s exists and is not a backup that this tilecast can replace; name a new file", c.File)
	}
	return &earlier.Manifest, earlier.Close()
}

// write gives the archive its name only once it is whole. Only its owner can read it.
func (c Backup) write(ctx context.Context, source backup.Source, earlier *backup.Manifest) error {
	file, err := os.CreateTemp(filepath.Dir(c.File), ".partial-backup-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", c.File, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	manifest, err := backup.Write(ctx, file, source)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if earlier != nil && manifest.IsBehind(*earlier) {
		return fmt.Errorf("%s holds newer data than %s, and was kept: a server ran on that data at %s; give the server's --db, or name a new file",
			c.File, source.DB, earlier.Served.Local().Format(time.DateTime))
	}
	name := c.File
	if earlier != nil && manifest.HasNewDamage(*earlier) && !c.SkipLost {
		name = strings.TrimSuffix(c.File, ".zip") + ".damaged.zip"
	}
	if err := os.Rename(file.Name(), name); err != nil {
		return err
	}
	switch err := c.Wrote(name, manifest); {
	case err != nil || c.SkipLost || len(manifest.Damaged()) == 0:
		return err
	case name != c.File:
		return fmt.Errorf("the saves named above are damaged; all others are in %s, and %s was kept since it may hold these whole; "+
			"--skip-lost replaces it", name, c.File)
	default:
		return fmt.Errorf("the saves named above are damaged; all others are in %s; --skip-lost accepts that", name)
	}
}

func isLost(err error) bool {
	return errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrDamaged)
}

// Restore fills an empty installation from a backup.
func (c Config) Restore(ctx context.Context, archive *backup.Archive) error {
	release, err := c.claimData()
	if err != nil {
		return err
	}
	defer release()
	target, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer target.Close()
	if c.storesInDatabase(target.DB, archive.Schema) {
		target.Store = blob.InDatabase(target.DB)
	}
	switch err := archive.Restore(ctx, target.DB, target.Store); {
	case errors.Is(err, backup.ErrNotEmpty):
		return fmt.Errorf("%w, and restore overwrites nothing; give a new --data or --db", err)
	case err != nil:
		return fmt.Errorf("nothing was restored: %w", err)
	}
	if err := c.noteDatabase(); err != nil {
		return fmt.Errorf("the backup was restored, but %w", err)
	}
	return nil
}
