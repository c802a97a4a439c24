// Package saves keeps each player's progress in each game: the game's own files with a few older
// versions, the autosave, and snapshots in slots. Whatever is replaced or deleted on purpose, or comes
// late, becomes a kept version, which the player can bring back.
//
// Everything is in the database, so a save and the check of its lease are one transaction.
// Snapshots hold the game's code, and leave only by the node routes, or in an operator's recording.
package saves

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/grant"
)

// Config sets a store up. DB, Catalog, Ledger and GrantKey are required.
type Config struct {
	DB      *db.DB
	Catalog *catalog.Catalog
	Ledger  Ledger
	// GrantKey checks the grants with which nodes claim saves, and binds exports to their buyers.
	GrantKey grant.Key
	// EndGame, if set, is called after a player's import, restore or deletion, to end their live session of the game.
	EndGame func(ctx context.Context, player, game string)
	// GuestBytes is what all guests together may store. The default is 10 GiB.
	GuestBytes int64
	// DiskIsLow, if set, says that what room is left on the database's disk should go to the saves of running games.
	DiskIsLow func() bool
	// LatestTime, if set, is the latest that it can be now. With it, a clock that is behind cuts no kept version's life short.
	LatestTime func() time.Time
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Store is safe for concurrent use. Replicas may share a database.
type Store struct {
	config    Config
	now       func() time.Time
	limits    limits
	guests    guestTotal
	transfers transfers
}

// New returns a store. Call Prune now and then.
func New(config Config) (*Store, error) {
	if config.DB == nil || config.Catalog == nil || config.Ledger == nil || config.GrantKey == nil {
		return nil, errors.New("a store of saves needs a database, a catalog, a ledger and the key of grants")
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	s := &Store{config: config, now: time.Now, limits: defaultLimits, transfers: newTransfers()}
	s.limits.allGuests = cmp.Or(config.GuestBytes, s.limits.allGuests)
	return s, nil
}

// key names one player's progress in one game.
type key struct{ player, game string }

// isKey is the condition for a key, given as $1 and $2.
const isKey = " WHERE player = $1 AND game = $2"

func scanKey(rows *sql.Rows, k *key) error { return rows.Scan(&k.player, &k.game) }

// DeletePlayer deletes all that a player has stored, for good. Their seats can store nothing more.
func (s *Store) DeletePlayer(ctx context.Context, player string) error {
	return s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		const leases = `(SELECT lease FROM save_leases WHERE player = $1)`
		for _, statement := range []string{
			`DELETE FROM save_parts WHERE lease IN ` + leases,
			`DELETE FROM save_pieces WHERE lease IN ` + leases,
			`DELETE FROM saves WHERE player = $1`,
		} {
			if _, err := tx.ExecContext(ctx, statement, player); err != nil {
				return err
			}
		}
		return nil
	})
}

func timeOf(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }
