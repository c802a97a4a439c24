// Package backup puts a whole installation in one archive, and back, on either database engine.
//
// The archive is a zip: tilecast-backup.json, which is the Manifest; tables/NAME.jsonl, with
// a JSON array for each row; and packages/DIGEST.
package backup

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/tilecast/tilecast/internal/ahead"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/db"
)

const (
	format       = 1
	manifestName = "tilecast-backup.json"
	// packagesAtOnce hides the wait for a disk or a distant store.
	packagesAtOnce = 4
)

// Store is a package store, which is safe for concurrent use. A file's name there is the SHA-256 digest of its content.
type Store interface {
	Get(ctx context.Context, digest string) ([]byte, error)
	Put(ctx context.Context, data []byte) (digest string, err error)
	Delete(ctx context.Context, digest string) error
	List(ctx context.Context) ([]string, error)
}

// Manifest says what an archive holds.
type Manifest struct {
	Format  int       `json:"format"`
	Schema  int64     `json:"schema"`
	Created time.Time `json:"created_at"`
	// Served is when a server last ran on the database, to within some minutes.
	Served   time.Time `json:"served_at,omitzero"`
	Tables   []Table   `json:"tables"`
	Packages []string  `json:"packages"`
}

// Rows is the number of rows in all tables.
func (m Manifest) Rows() (rows int) {
	for _, table := range m.Tables {
		rows += table.Rows
	}
	return rows
}

// IsBehind reports whether an earlier archive holds newer data. A time that is yet to come says nothing.
func (m Manifest) IsBehind(earlier Manifest) bool {
	return m.Served.Before(earlier.Served) && !earlier.Served.After(time.Now())
}

// Source is an installation, which may be running.
type Source struct {
	DB    *db.DB
	Store Store
	// Packages maps the digests that the database refers to, to what an operator knows each as.
	Packages func(context.Context, db.Querier) (map[string]string, error)
	// PassOver, if set, decides whether to do without a package that cannot be read.
	PassOver func(error) bool
}

// Write archives the database as it is at one moment, with the packages that it then needs.
// If one of those is deleted before it is read, Write fails with the store's error.
func Write(ctx context.Context, out io.Writer, source Source) (Manifest, error) {
	buffered := bufio.NewWriterSize(out, 256<<10)
	archive := zip.NewWriter(buffered)
	manifest := Manifest{Format: format, Created: time.Now().UTC().Truncate(time.Second)}
	var needed map[string]string
	err := source.DB.View(ctx, func(tx *sql.Tx) (err error) {
		if manifest.Schema, err = source.DB.Schema(ctx, tx); err != nil {
			return err
		}
		if manifest.Schema == 0 {
			return fmt.Errorf("%s holds no installation", source.DB)
		}
		if manifest.Served, err = clock.LastStored(ctx, source.DB, tx); err != nil {
			return err
		}
		if needed, err = source.Packages(ctx, tx); err != nil {
			return err
		}
		manifest.Tables, err = writeTables(ctx, archive, source.DB, tx)
		return err
	})
	if err != nil {
		return Manifest{}, err
	}
	if manifest.Packages, err = writePackages(ctx, archive, source, needed); err != nil {
		return Manifest{}, err
	}
	entry, err := create(archive, manifestName, zip.Deflate)
	if err != nil {
		return Manifest{}, err
	}
	return manifest, errors.Join(json.NewEncoder(entry).Encode(manifest), archive.Close(), buffered.Flush())
}

// passingTables tell of the processes that are running, and would mislead those of a restored
// installation. The first also holds the replicas' secret, which must not travel.
var passingTables = []string{"leadership", "scale_ledger", "save_parts"}

// packagesTable may be the package store. An archive has its rows as files, which fit any store.
const packagesTable = "blobs"

func lastingTables(ctx context.Context, d *db.DB, q db.Querier) ([]string, error) {
	names, err := d.Tables(ctx, q)
	return slices.DeleteFunc(names, func(name string) bool { return name == packagesTable || slices.Contains(passingTables, name) }), err
}

func writeTables(ctx context.Context, archive *zip.Writer, d *db.DB, tx *sql.Tx) ([]Table, error) {
	names, err := lastingTables(ctx, d, tx)
	if err != nil {
		return nil, err
	}
	tables := make([]Table, len(names))
	for i, name := range names {
		entry, err := create(archive, tablePath(name), zip.Deflate)
		if err != nil {
			return nil, err
		}
		if tables[i], err = dumpTable(ctx, entry, tx, name); err != nil {
			return nil, fmt.Errorf("the table %s: %w", name, err)
		}
	}
	return tables, nil
}

func writePackages(ctx context.Context, archive *zip.Writer, source Source, needed map[string]string) ([]string, error) {
	written := []string{}
	type fetched struct {
		data []byte
		err  error
	}
	fetch := func(digest string) (f fetched) {
		f.data, f.err = source.Store.Get(ctx, digest)
		return f
	}
	for digest, f := range ahead.Map(slices.Sorted(maps.Keys(needed)), packagesAtOnce, fetch) {
		if f.err != nil {
			err := fmt.Errorf("%s: %w", needed[digest], f.err)
			if source.PassOver != nil && source.PassOver(err) {
				continue
			}
			return nil, err
		}
		// Games are compressed already.
		entry, err := create(archive, packagePath(digest), zip.Store)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return nil, err
		}
		written = append(written, digest)
	}
	return written, nil
}

func create(archive *zip.Writer, name string, method uint16) (io.Writer, error) {
	return archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: time.Now()})
}

func tablePath(name string) string     { return "tables/" + name + ".jsonl" }
func packagePath(digest string) string { return "packages/" + digest }
