package catalog

import (
	"bytes"
	"compress/flate"
	"context"
	"database/sql"
	"iter"
	"maps"
	"slices"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/overlap"
	"github.com/tilecast/tilecast/internal/db"
)

// An asset is a file that a game unpacks for every player: a copy of a part of its package, or what it
// makes of one in its trial. Assets are known by digest, and their bytes are stored once for the game.

const (
	// leastPartBytes keeps a flag or a counter from being an asset because the package holds the same bytes.
	leastPartBytes = 8
	// leastAssetBytes is the deflated size from which a file that every player gets is more than a default save.
	leastAssetBytes = 1024
	// A game that unpacks manyFiles has small assets too, from leastSmallAssetBytes.
	manyFiles            = 16
	leastSmallAssetBytes = 64
)

// findAssets returns the digests of a package's assets, and the bytes of those that its trial wrote.
func findAssets(parts iter.Seq[[]byte], unpacked map[string][]byte) (digests []string, written map[string][]byte) {
	isAsset := map[string]bool{}
	for part := range parts {
		if len(part) >= leastPartBytes && bytes.Count(part, part[:1]) < len(part) {
			isAsset[blob.Digest(part)] = true
		}
	}
	least := leastAssetBytes
	if len(unpacked) >= manyFiles {
		least = leastSmallAssetBytes
	}
	written, small := map[string][]byte{}, map[string][]byte{}
	for _, data := range unpacked {
		if digest := blob.Digest(data); isAsset[digest] || deflatesOver(data, least) {
			written[digest] = data
		} else {
			small[digest] = data
		}
	}
	for digest := range overlap.Find(small, parts) {
		written[digest] = small[digest]
	}
	for digest := range written {
		isAsset[digest] = true
	}
	return slices.Sorted(maps.Keys(isAsset)), written
}

// deflatesOver reports whether data takes more than size bytes even when compressed.
func deflatesOver(data []byte, size int) bool {
	if len(data) <= size {
		return false
	}
	// The level is valid, and a buffer takes every write.
	var deflated bytes.Buffer
	compressor, _ := flate.NewWriter(&deflated, flate.DefaultCompression)
	for piece := range slices.Chunk(data, 64<<10) {
		_, _ = compressor.Write(piece)
		if deflated.Len() > size {
			return true
		}
	}
	_ = compressor.Close()
	return deflated.Len() > size
}

// IsAsset reports whether a digest is known to be that of one of a game's assets.
func IsAsset(ctx context.Context, q db.Querier, game, digest string) (is bool, err error) {
	err = q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM game_assets WHERE game = $1 AND digest = $2)`, game, digest).Scan(&is)
	return is, err
}

// AssetDigests returns the digests of all that are known to be a game's assets.
func AssetDigests(ctx context.Context, q db.Querier, game string) (map[string]bool, error) {
	digests, err := db.Column[string](ctx, q, `SELECT digest FROM game_assets WHERE game = $1`, game)
	set := make(map[string]bool, len(digests))
	for _, digest := range digests {
		set[digest] = true
	}
	return set, err
}

// StoreAsset stores an asset's bytes, which the caller has checked against the digest. It mends a damaged copy.
func StoreAsset(ctx context.Context, tx *sql.Tx, game, digest string, data []byte) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO asset_contents (game, digest, bytes, data) VALUES ($1, $2, $3, $4)
		ON CONFLICT (game, digest) DO UPDATE SET data = excluded.data WHERE asset_contents.data <> excluded.data`,
		game, digest, len(data), data)
	return err
}
