package catalog

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// SaveRules says what a game's saves can be.
type SaveRules = gamepack.SaveRules

// Cartridge says what a console game's battery keeps.
type Cartridge = gamepack.Cartridge

// scan is what exports and imports need to know of a version. Its trial gives it.
type scan struct {
	exportKey []byte
	rules     SaveRules
	digests   []string
	written   map[string][]byte
}

func (c *Catalog) newScan(p Package, found Inspection) *scan {
	// Every server that has the game's files gets the same key, whatever its settings. Nobody else does.
	key := sha256.New()
	key.Write([]byte("tilecast export key\x00"))
	key.Write(Package{Main: p.Main, Resources: p.Resources}.Encode())
	s := &scan{exportKey: key.Sum(nil), rules: found.Saves}
	if s.rules.Unpacks {
		s.digests, s.written = findAssets(c.parts(p), found.Unpacked)
	}
	return s
}

// record stores a version's scan. The game may have been deleted meanwhile.
func (s *scan) record(ctx context.Context, tx *sql.Tx, game, digest string) error {
	rules, err := json.Marshal(s.rules)
	if err != nil {
		return err
	}
	changed, err := db.Change(ctx, tx, `INSERT INTO game_scans (game, package, export_key, rules)
		SELECT id, $2, $3, $4 FROM games WHERE id = $1 ON CONFLICT (game, package) DO UPDATE SET rules = excluded.rules`,
		game, digest, hex.EncodeToString(s.exportKey), string(rules))
	if changed == 0 {
		return err
	}
	for _, asset := range s.digests {
		if _, err := tx.ExecContext(ctx, `INSERT INTO game_assets (game, digest) VALUES ($1, $2) ON CONFLICT DO NOTHING`, game, asset); err != nil {
			return err
		}
	}
	for asset, data := range s.written {
		if err := StoreAsset(ctx, tx, game, asset, data); err != nil {
			return err
		}
	}
	return nil
}

const isUnscanned = `NOT EXISTS (SELECT 1 FROM game_scans s WHERE s.game = v.game AND s.package = v.package)`

// scanNext scans a version that has a verdict and no scan, if there is one. The caller holds the turn.
// It picks at random, so that replicas share the work and one that fails holds up no other.
func (c *Catalog) scanNext(ctx context.Context) (found bool, err error) {
	next, err := db.Collect(ctx, c.db, scanEntry, selectEntries+`WHERE v.verdict <> '' AND `+isUnscanned+` ORDER BY random() LIMIT 1`)
	if len(next) == 0 {
		return false, err
	}
	return true, c.scanVersion(ctx, next[0].ID, next[0].current.Package)
}

// scanVersion runs a trial for the scan alone. The caller holds the turn.
func (c *Catalog) scanVersion(ctx context.Context, game, digest string) error {
	p, err := c.open(ctx, digest)
	if err != nil {
		return err
	}
	found, err := c.inspect(ctx, p, true)
	if ctx.Err() != nil {
		return errors.Join(ctx.Err(), err)
	}
	// A game that does not run still has what its package shows.
	s := c.newScan(p, found)
	return c.db.Tx(ctx, func(tx *sql.Tx) error { return s.record(ctx, tx, game, digest) })
}

// ensureScanned scans a version now, and gives it its verdict on the way, unless it has been scanned.
func (c *Catalog) ensureScanned(ctx context.Context, game string, v version) error {
	unscanned := func() (yes bool, err error) {
		err = c.db.QueryRowContext(ctx, `SELECT `+isUnscanned+` FROM game_versions v WHERE game = $1 AND package = $2`, game, v.Package).Scan(&yes)
		return yes, err
	}
	if yes, err := unscanned(); !yes || err != nil {
		return err
	}
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.trials.Release(1)
	if err := c.try(ctx, game, v); err != nil {
		return err
	}
	if yes, err := unscanned(); !yes || err != nil {
		return err
	}
	return c.scanVersion(ctx, game, v.Package)
}
