package saves

import (
	"context"
	"database/sql"
	"errors"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// A manifest names a game's assets like any file, but their bytes are the game's, and count against no player.

// errDamagedAsset is no damage to pass over, since the package can mend it.
var errDamagedAsset = errors.New("a stored asset of the game is damaged")

// storedAssets returns the size of each asset whose bytes are stored, by digest.
func (r record) storedAssets() (map[string]int, error) {
	stored, err := db.Collect(r.ctx, r.tx, scanSize, `SELECT digest, bytes FROM asset_contents WHERE game = $1`, r.game)
	return sizesOf(stored), err
}

// readAsset returns nil if the bytes of no such asset are stored.
func (r record) readAsset(digest string) (data []byte, err error) {
	err = r.tx.QueryRowContext(r.ctx, `SELECT data FROM asset_contents WHERE game = $1 AND digest = $2`, r.game, digest).Scan(&data)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err == nil && ctlpb.Digest(data) != digest:
		return nil, errDamagedAsset
	}
	return data, err
}

// mendingAssets runs a transaction, and once more after mending if it met a damaged asset.
func (s *Store) mendingAssets(ctx context.Context, game string, transact func() error) error {
	if err := transact(); !errors.Is(err, errDamagedAsset) {
		return err
	}
	s.config.Log.Error("a stored asset is damaged, and is made anew from the game's package", "game", game)
	if err := s.config.Catalog.MendAssets(ctx, game); err != nil {
		return err
	}
	return transact()
}

const selectAssetCopies = ` FROM save_contents c WHERE EXISTS (SELECT 1 FROM game_assets a WHERE a.game = c.game AND a.digest = c.digest)`

// foldAssets gives the game the copies that players stored before they were known to be assets.
func (s *Store) foldAssets(ctx context.Context) error {
	keys, err := db.Collect(ctx, s.config.DB, scanKey, `SELECT DISTINCT player, game`+selectAssetCopies)
	// One at a time, so that saves do not queue behind it.
	for i := 0; err == nil && i < len(keys); i++ {
		err = s.transact(ctx, keys[i], record.foldAssets)
	}
	return err
}

func (r record) foldAssets() error {
	type content struct {
		digest string
		data   []byte
	}
	copies, err := collect(r, func(rows *sql.Rows, c *content) error { return rows.Scan(&c.digest, &c.data) },
		`SELECT digest, data`+selectAssetCopies+` AND player = $1 AND game = $2`)
	if err != nil {
		return err
	}
	for _, c := range copies {
		// A damaged copy is of no use to its player either.
		if ctlpb.Digest(c.data) == c.digest {
			if err := catalog.StoreAsset(r.ctx, r.tx, r.game, c.digest, c.data); err != nil {
				return err
			}
		}
		if err := r.exec(`DELETE FROM save_contents`+isKey+` AND digest = $3`, c.digest); err != nil {
			return err
		}
	}
	return r.settle()
}
