package storage

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
)

const (
	// blobsSchema is the first schema with a table for packages.
	blobsSchema = 7
	// copiedFile is in a data folder whose packages have been copied into the database.
	copiedFile = "packages.copied"
)

// storesInDatabase reports whether the database is the package store too, so that replicas need share nothing else.
func (c Config) storesInDatabase(d *db.DB, schema int64) bool {
	return c.Store == "" && d.Engine == db.PostgreSQL && schema >= blobsSchema
}

// moveToDatabaseStore replaces s.Store, the data folder's, with the database. It copies, once, the packages
// that an earlier release left in the folder, and leaves them there too.
func (c Config) moveToDatabaseStore(ctx context.Context, s *Storage, log *slog.Logger) error {
	folder, marker := s.Store, filepath.Join(c.Data, copiedFile)
	s.Store = blob.InDatabase(s.DB)
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	left, err := folder.List(ctx)
	if err != nil || len(left) == 0 {
		return err
	}
	needed, err := catalog.PackagesInUse(ctx, s.DB)
	if err != nil {
		return err
	}
	for _, digest := range left {
		name, isNeeded := needed[digest]
		if !isNeeded {
			continue
		}
		data, err := folder.Get(ctx, digest)
		if isLost(err) {
			continue // Another replica's folder may have it whole.
		}
		if err == nil {
			_, err = s.Store.Put(ctx, data)
		}
		if err != nil {
			return fmt.Errorf("copying %s into the database: %w", name, err)
		}
		log.Info("copied a package into the database", "package", digest)
	}
	// Without the marker, as in a folder that cannot be written, the copy is only repeated.
	_ = os.WriteFile(marker, nil, 0o600)
	return nil
}
