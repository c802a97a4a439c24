package catalog

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"iter"
	"slices"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/overlap"
	"github.com/tilecast/tilecast/internal/db"
)

// SaveInfo is what an export or an import needs to know of a game.
type SaveInfo struct {
	SaveRules
	// Names are the files and folders that the game is known to save in.
	Names []string
	// Assets holds the digests of the assets of all its versions.
	Assets map[string]bool
	// ExportKeys are secrets that only who has the game's files can know. The current version's is first.
	ExportKeys [][]byte

	catalog *Catalog
	game    string
	// packages has one version for each key.
	packages []string
}

// SaveInfo first runs any trial that the game's versions still lack, so it may take seconds.
func (c *Catalog) SaveInfo(ctx context.Context, game string) (SaveInfo, error) {
	e, err := anyEntry(ctx, c.db, game)
	if err != nil {
		return SaveInfo{}, err
	}
	versions, err := versionsOf(ctx, c.db, game)
	if err != nil {
		return SaveInfo{}, err
	}
	for _, v := range versions {
		if err := c.ensureScanned(ctx, game, v); err != nil && (v.Package == e.current.Package || !isLost(err)) {
			return SaveInfo{}, err
		}
	}
	type row struct{ digest, key, rules, names string }
	rows, err := db.Collect(ctx, c.db, func(rows *sql.Rows, r *row) error { return rows.Scan(&r.digest, &r.key, &r.rules, &r.names) },
		`SELECT s.package, s.export_key, s.rules, v.save_names FROM game_scans s JOIN game_versions v ON v.game = s.game AND v.package = s.package
		WHERE s.game = $1 ORDER BY s.package = $2 DESC, v.number DESC`, game, e.current.Package)
	if err != nil {
		return SaveInfo{}, err
	}
	if len(rows) == 0 {
		return SaveInfo{}, ErrUnknownGame
	}
	info := SaveInfo{Names: splitLines(rows[0].names), catalog: c, game: game}
	seen := map[string]bool{}
	for _, r := range rows {
		key, err := hex.DecodeString(r.key)
		if err != nil {
			return SaveInfo{}, err
		}
		if !seen[r.key] {
			seen[r.key], info.ExportKeys, info.packages = true, append(info.ExportKeys, key), append(info.packages, r.digest)
		}
	}
	info.Assets, err = AssetDigests(ctx, c.db, game)
	return info, errors.Join(err, json.Unmarshal([]byte(rows[0].rules), &info.SaveRules))
}

// isLost is for a package that no waiting brings back. An older version's must not stop exports for ever.
func isLost(err error) bool {
	return errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrDamaged)
}

// parts yields those of every version, with one package in memory at a time. It stops at a failure, and sets err.
func (i SaveInfo) parts(ctx context.Context, err *error) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for n, digest := range i.packages {
			p, failure := i.catalog.open(ctx, digest)
			if n > 0 && isLost(failure) {
				continue
			}
			*err = failure
			if failure != nil {
				return
			}
			for part := range i.catalog.parts(p) {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// Derived returns the names of those files that hold some of the game's own content, or are too large
// to be saves. It finds what no digest can: an asset that is changed, half written, or made late in play.
func (i SaveInfo) Derived(ctx context.Context, files map[string][]byte) (names []string, err error) {
	if !i.Unpacks {
		return nil, nil
	}
	small := map[string][]byte{}
	for name, data := range files {
		if i.LargestSave > 0 && deflatesOver(data, i.LargestSave) {
			names = append(names, name)
		} else {
			small[name] = data
		}
	}
	for name := range overlap.Find(small, i.parts(ctx, &err)) {
		names = append(names, name)
	}
	return names, err
}

// ReadAssets returns the bytes of those digests that are the game's assets, from the database or its packages.
func (i SaveInfo) ReadAssets(ctx context.Context, digests []string) (contents map[string][]byte, err error) {
	contents, missing := map[string][]byte{}, map[string]bool{}
	for _, digest := range slices.Compact(slices.Sorted(slices.Values(digests))) {
		if !i.Assets[digest] {
			continue
		}
		var data []byte
		err := i.catalog.db.QueryRowContext(ctx, `SELECT data FROM asset_contents WHERE game = $1 AND digest = $2`, i.game, digest).Scan(&data)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
		if blob.Digest(data) == digest {
			contents[digest] = data
		} else {
			missing[digest] = true
		}
	}
	if len(missing) == 0 {
		return contents, nil
	}
	for part := range i.parts(ctx, &err) {
		if digest := blob.Digest(part); missing[digest] {
			contents[digest] = part
		}
	}
	return contents, err
}

// MendAssets makes a game's assets anew from its packages, in place of stored bytes that are damaged.
// It deletes those that it cannot make.
func (c *Catalog) MendAssets(ctx context.Context, game string) error {
	info, err := c.SaveInfo(ctx, game)
	if err != nil {
		return err
	}
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.trials.Release(1)
	for _, digest := range info.packages {
		if err := c.scanVersion(ctx, game, digest); err != nil && !isLost(err) {
			return err
		}
	}
	stored, err := db.Column[string](ctx, c.db, `SELECT digest FROM asset_contents WHERE game = $1`, game)
	if err != nil {
		return err
	}
	contents, err := info.ReadAssets(ctx, stored)
	if err != nil {
		return err
	}
	return c.db.Tx(ctx, func(tx *sql.Tx) error {
		for _, digest := range stored {
			var err error
			if data, whole := contents[digest]; whole {
				err = StoreAsset(ctx, tx, game, digest, data)
			} else {
				_, err = tx.ExecContext(ctx, `DELETE FROM asset_contents WHERE game = $1 AND digest = $2`, game, digest)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
