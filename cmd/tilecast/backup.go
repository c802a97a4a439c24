package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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

type backupCommand struct {
	File string `arg:"" help:"The archive to write. An earlier backup of that name is replaced."`
	storageFlags
	SkipLost bool `help:"Succeed although packages are lost or saves are damaged, and name them."`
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
	// Damaged counts the rows whose data does not match its digest.
	Damaged int `json:"damaged,omitempty"`

	verb string
}

func (r archiveReport) String() string {
	return fmt.Sprintf("%s %s: %d rows and %d packages.", r.verb, r.File, r.Rows, r.Packages)
}

// reportArchive names each damaged row first.
func reportArchive(con console, verb, file string, manifest backup.Manifest, asJSON bool) error {
	damaged := manifest.Damaged()
	for _, row := range damaged {
		con.warn("damaged: %s", row)
	}
	return con.report(archiveReport{file, manifest.Rows(), len(manifest.Packages), len(damaged), verb}, asJSON)
}

func (c *backupCommand) Run(ctx context.Context, con console) error {
	earlier, err := c.readEarlier()
	if err := errors.Join(c.checkSource(), err); err != nil {
		return err
	}
	source, err := c.connectChecked(ctx)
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
				con.warn("left out: %v", err)
			}
			return isLost(err)
		}
	}
	for range backupTries {
		if err = c.write(ctx, con, from, earlier); !isLost(err) {
			return err
		}
	}
	return fmt.Errorf("%w; give the server's --data and --store, upload that game again, or do without it with --skip-lost", err)
}

// checkSource comes first because opening an installation that is not there would make one.
func (c *backupCommand) checkSource() error {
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
func (c *backupCommand) readEarlier() (*backup.Manifest, error) {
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
func (c *backupCommand) write(ctx context.Context, con console, source backup.Source, earlier *backup.Manifest) error {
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
	switch err := reportArchive(con, "Wrote", name, manifest, c.JSON); {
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
	if err := c.noteDatabase(); err != nil {
		return fmt.Errorf("the backup was restored, but %w", err)
	}
	return reportArchive(con, "Restored", c.File, archive.Manifest, c.JSON)
}
