package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/internal/db"
)

const (
	maxManifestBytes = 64 << 20
	maxPackageBytes  = 128 << 20
)

// ErrNotEmpty is wrapped by the error for a database that holds something.
var ErrNotEmpty = errors.New("is not empty")

var errDamaged = errors.New("the backup is damaged")

// Archive is an open backup.
type Archive struct {
	Manifest
	files *zip.ReadCloser
}

// Open reads a backup's manifest, and refuses one that a newer tilecast wrote.
func Open(path string) (*Archive, error) {
	files, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a tilecast backup, or is cut short", path)
	}
	a := &Archive{files: files}
	manifest, err := a.read(manifestName, maxManifestBytes)
	if err == nil {
		err = json.Unmarshal(manifest, &a.Manifest)
	}
	switch {
	case a.Format > format || a.Schema > db.NewestSchema():
		err = fmt.Errorf("%s was written by a newer tilecast: upgrade tilecast", path)
	case err != nil || a.Format < 1 || a.Schema < 1:
		err = fmt.Errorf("%s is not a tilecast backup, or is damaged", path)
	}
	if err != nil {
		_ = a.Close()
		return nil, err
	}
	return a, nil
}

// Close closes the file.
func (a *Archive) Close() error { return a.files.Close() }

func (a *Archive) read(name string, limit int64) ([]byte, error) {
	file, err := a.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, min(max(info.Size(), 0), limit)+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limit))
	return content.Bytes(), err
}

// Restore fills a database that has no rows, and adds to a store, which may have outlived the database.
// The rows come last, in one transaction. If it fails, or is killed, it can be run again on the same target.
func (a *Archive) Restore(ctx context.Context, d *db.DB, store Store) (err error) {
	if err := a.checkDatabase(ctx, d); err != nil {
		return err
	}
	// A damaged archive must leave the database blank, for one of any other schema.
	if err := a.eachPackage(ctx, func(int, []byte) error { return nil }); err != nil {
		return err
	}
	// The rows fit the schema of their day, and the server's next start migrates them further. The store may be a table of it.
	if err := d.MigrateTo(ctx, a.Schema); err != nil {
		return err
	}
	had, err := store.List(ctx)
	if err != nil {
		return err
	}
	slices.Sort(had)
	stored := make([]bool, len(a.Packages))
	defer func() {
		for i := 0; err != nil && i < len(stored); i++ {
			if _, wasThere := slices.BinarySearch(had, a.Packages[i]); wasThere || !stored[i] {
				continue
			}
			if store.Delete(context.WithoutCancel(ctx), a.Packages[i]) != nil {
				break // What is left harms no second try.
			}
		}
	}()
	err = a.eachPackage(ctx, func(i int, data []byte) error {
		_, err := store.Put(ctx, data)
		stored[i] = err == nil
		return err
	})
	if err != nil {
		return err
	}
	return d.Tx(ctx, func(tx *sql.Tx) error { return a.restoreTables(ctx, d, tx) })
}

func (a *Archive) checkDatabase(ctx context.Context, d *db.DB) error {
	schema, err := d.Schema(ctx, d)
	if err != nil {
		return err
	}
	tables, err := lastingTables(ctx, d, d)
	if err != nil {
		return err
	}
	notEmpty := fmt.Errorf("%s %w", d, ErrNotEmpty)
	if schema > a.Schema {
		return notEmpty
	}
	for _, table := range tables {
		var hasRows bool
		if err := d.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM `+db.Quote(table)+`)`).Scan(&hasRows); err != nil {
			return err
		}
		if hasRows {
			return notEmpty
		}
	}
	return nil
}

// eachPackage checks each against its digest, and passes it to use with its index, several at once.
func (a *Archive) eachPackage(ctx context.Context, use func(int, []byte) error) error {
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(packagesAtOnce)
	for i, digest := range a.Packages {
		group.Go(func() error {
			if err := going.Err(); err != nil {
				return err
			}
			data, err := a.read(packagePath(digest), maxPackageBytes)
			if err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != digest {
				return fmt.Errorf("%w at the package %s", errDamaged, digest)
			}
			return use(i, data)
		})
	}
	return group.Wait()
}

// restoreTables goes by the target's order of tables: the source may have come out of pg_restore, in any order.
func (a *Archive) restoreTables(ctx context.Context, d *db.DB, tx *sql.Tx) error {
	order, err := d.Tables(ctx, tx)
	if err != nil {
		return err
	}
	tables := slices.SortedFunc(slices.Values(a.Tables), func(x, y Table) int { return slices.Index(order, x.Name) - slices.Index(order, y.Name) })
	for _, table := range tables {
		if err := a.restoreTable(ctx, d, tx, table); err != nil {
			return fmt.Errorf("the table %s: %w", table.Name, err)
		}
	}
	return nil
}

func (a *Archive) restoreTable(ctx context.Context, d *db.DB, tx *sql.Tx, table Table) error {
	file, err := a.files.Open(tablePath(table.Name))
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	defer file.Close()
	return loadTable(ctx, file, d, tx, table)
}
