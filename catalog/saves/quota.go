package saves

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

func tooLarge(format string, args ...any) error {
	return httpapi.Errorf(http.StatusRequestEntityTooLarge, "too_large", format, args...)
}

func usage(ctx context.Context, q db.Querier, player string) (bytes int64, err error) {
	err = q.QueryRowContext(ctx, `SELECT CAST(
		(SELECT coalesce(sum(bytes), 0) FROM save_contents WHERE player = $1) +
		(SELECT coalesce(sum(length(manifest)), 0) FROM save_versions WHERE player = $1) +
		(SELECT coalesce(sum(bytes), 0) FROM save_snapshots WHERE player = $1) AS BIGINT)`, player).Scan(&bytes)
	return bytes, err
}

// fit keeps a player within their storage. Older versions go first and then places, each from the
// game played longest ago. Current files and slots never go: the write that needs the room fails.
func (s *Store) fit(ctx context.Context, tx *sql.Tx, player string) error {
	fits := func() (bool, error) {
		used, err := usage(ctx, tx, player)
		return used <= s.playerBytes, err
	}
	if ok, err := fits(); ok || err != nil {
		return err
	}
	for _, spare := range []struct {
		exists string
		remove func(key, context.Context, *sql.Tx) error
	}{
		{`(SELECT count(*) FROM save_versions v WHERE v.player = s.player AND v.game = s.game) > 1`, key.dropOlderVersions},
		{`EXISTS (SELECT 1 FROM save_snapshots p WHERE p.player = s.player AND p.game = s.game AND slot = 0)`, key.dropPlace},
	} {
		keys, err := db.Collect(ctx, tx, func(rows *sql.Rows, k *key) error { return rows.Scan(&k.player, &k.game) },
			`SELECT player, game FROM saves s WHERE player = $1 AND `+spare.exists+` ORDER BY played_at`, player)
		if err != nil {
			return err
		}
		for _, k := range keys {
			if err := spare.remove(k, ctx, tx); err != nil {
				return err
			}
			if ok, err := fits(); ok || err != nil {
				return err
			}
		}
	}
	return tooLarge("a player's saves may take %d MiB; delete those of another game", s.playerBytes>>20)
}

// checkSlotsFit keeps slots to half of the storage, so that they cannot crowd out the games' own files.
func (s *Store) checkSlotsFit(ctx context.Context, tx *sql.Tx, player string) error {
	var used int64
	err := tx.QueryRowContext(ctx,
		`SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM save_snapshots WHERE player = $1 AND slot > 0`, player).Scan(&used)
	if limit := s.playerBytes / 2; err == nil && used > limit {
		return tooLarge("a player's slots may take %d MiB; empty some", limit>>20)
	}
	return err
}

func (k key) dropOlderVersions(ctx context.Context, tx *sql.Tx) error {
	versions, err := k.versions(ctx, tx)
	for ; err == nil && len(versions) > 1; versions = versions[:len(versions)-1] {
		err = k.drop(ctx, tx, versions, len(versions)-1)
	}
	return err
}

func (k key) dropPlace(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM save_snapshots`+isKey+` AND slot = 0`, k.player, k.game)
	return err
}
