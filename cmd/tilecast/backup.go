package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/backup"
	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/db"
)

// backupTries allows for games that an operator deletes while a backup runs.
const backupTries = 3

type backupCommand struct {
	File string `arg:"" help:"The archive to write. An earlier backup of that name is replaced."`
	storageFlags
	SkipLost bool `help:"Do without packages that the store has lost or damaged, and name them."`
	JSON     bool `help:"Print the result as one JSON object."`
}

type restoreCommand struct {
	File string `arg:"" help:"An archive that backup wrote."`
	storageFlags
	JSON bool `help:"Print the result as one JSON object."`
}

type archiveReport struct {
	File     string `json:"file"`
	Rows     int    `json:"rows"`
	Packages int    `json:"packages"`

	verb string
}

func (r archiveReport) String() string {
	return fmt.Sprintf("%s %s: %d rows and %d packages.", r.verb, r.File, r.Rows, r.Packages)
}

func (c *backupCommand) Run(ctx context.Context, con console) error {
	if err := errors.Join(c.checkSource(), c.checkTarget()); err != nil {
		return err
	}
	source, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer source.close()
	from := backup.Source{DB: source.db, Store: source.store, Packages: catalog.PackagesInUse}
	if c.keepsPackagesIn(source.db) {
		from.Store = eitherStore{source.store, source.db}
	}
	if c.SkipLost {
		from.PassOver = func(err error) bool {
			if isLost(err) {
				fmt.Fprintln(con.err, "Left out:", err)
			}
			return isLost(err)
		}
	}
	for range backupTries {
		var manifest backup.Manifest
		if manifest, err = c.write(ctx, from); err == nil {
			return con.report(archiveReport{c.File, manifest.Rows(), len(manifest.Packages), "Wrote"}, c.JSON)
		}
		if !isLost(err) {
			return err
		}
	}
	return fmt.Errorf("%w; give the server's --data and --store, upload that game again, or do without it with --skip-lost", err)
}

// checkSource comes first because opening an installation that is not there would make one.
func (c *backupCommand) checkSource() error {
	const fix = "give the same --data, --db and --store as the server"
	path, isFile := db.SQLitePath(c.database())
	if isFile {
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

func (c *backupCommand) checkTarget() error {
	if info, err := os.Stat(c.File); err != nil || (info.Mode().IsRegular() && info.Size() == 0) {
		return nil //nolint:nilerr // If the file cannot be made, writing it says why.
	}
	earlier, err := backup.Open(c.File)
	if err != nil {
		return fmt.Errorf("%s exists and is not a backup that this tilecast can replace; name a new file", c.File)
	}
	return earlier.Close()
}

// write gives the archive its name only once it is whole. Only its owner can read it.
func (c *backupCommand) write(ctx context.Context, source backup.Source) (backup.Manifest, error) {
	file, err := os.CreateTemp(filepath.Dir(c.File), ".partial-backup-*")
	if err != nil {
		return backup.Manifest{}, fmt.Errorf("cannot write %s: %w", c.File, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	manifest, err := backup.Write(ctx, file, source)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return backup.Manifest{}, err
	}
	return manifest, os.Rename(file.Name(), c.File)
}

func isLost(err error) bool {
	return errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrDamaged)
}

func (c *restoreCommand) Run(ctx context.Context, con console) error {
	archive, err := backup.Open(c.File)
	if err != nil {
		return err
	}
	defer archive.Close()
	release, err := c.claimData()
	if err != nil {
		return err
	}
	defer release()
	target, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer target.close()
	switch err := archive.Restore(ctx, target.db, target.store); {
	case errors.Is(err, backup.ErrNotEmpty):
		return fmt.Errorf("%w, and restore overwrites nothing; give a new --data or --db", err)
	case err != nil:
		return fmt.Errorf("nothing was restored: %w", err)
	}
	return con.report(archiveReport{c.File, archive.Rows(), len(archive.Packages), "Restored"}, c.JSON)
}
