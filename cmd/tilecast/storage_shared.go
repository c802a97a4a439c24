package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
)

// keepsPackagesIn reports whether the database is the package store too, so that replicas need share nothing else.
// The folder in --data is then only for what a restore or an older tilecast has put there.
func (f storageFlags) keepsPackagesIn(d *db.DB) bool {
	return f.Store == "" && d.Engine == db.PostgreSQL
}

// sharePackages follows openStorage. It leaves the folder as it is.
func (c *controlPlane) sharePackages(ctx context.Context) error {
	if !c.keepsPackagesIn(c.db) {
		return nil
	}
	folder := c.store
	c.store = blob.InDatabase(c.db)
	needed, err := catalog.PackagesInUse(ctx, c.db)
	if err != nil {
		return err
	}
	shared, err := c.store.List(ctx)
	if err != nil {
		return err
	}
	for digest, name := range needed {
		if _, found := slices.BinarySearch(shared, digest); found {
			continue
		}
		data, err := folder.Get(ctx, digest)
		if isLost(err) {
			// Another replica's folder may have it.
			continue
		}
		if err == nil {
			_, err = c.store.Put(ctx, data)
		}
		if err != nil {
			return fmt.Errorf("copying %s into the database: %w", name, err)
		}
		c.log.Info("copied a package into the database", "package", digest)
	}
	return nil
}

// eitherStore reads packages from the folder, or else from the database.
type eitherStore struct {
	*blob.Store
	database *db.DB
}

func (s eitherStore) Get(ctx context.Context, digest string) ([]byte, error) {
	data, err := s.Store.Get(ctx, digest)
	if !isLost(err) {
		return data, err
	}
	// A backup migrates nothing, so the table may be yet to come.
	if tables, listErr := s.database.Tables(ctx, s.database); listErr == nil && !slices.Contains(tables, "blobs") {
		return nil, err
	}
	return blob.InDatabase(s.database).Get(ctx, digest)
}
