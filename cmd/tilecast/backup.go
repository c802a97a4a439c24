package main

import (
	"context"
	"fmt"

	"github.com/tilecast/tilecast/catalog/backup"
	"github.com/tilecast/tilecast/cmd/internal/storage"
)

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
	return storage.Backup{
		Config: storage.Config(c.storageFlags), File: c.File, SkipLost: c.SkipLost,
		LeftOut: func(err error) { con.warn("left out: %v", err) },
		Wrote: func(file string, manifest backup.Manifest) error {
			return reportArchive(con, "Wrote", file, manifest, c.JSON)
		},
	}.Run(ctx)
}

func (c *restoreCommand) Run(ctx context.Context, con console) error {
	archive, err := backup.Open(c.File)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := storage.Config(c.storageFlags).Restore(ctx, archive); err != nil {
		return err
	}
	return reportArchive(con, "Restored", c.File, archive.Manifest, c.JSON)
}
