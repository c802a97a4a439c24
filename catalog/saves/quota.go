package saves

import (
	"context"
	"database/sql"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/db"
)

// limits are in bytes.
type limits struct {
	// player bounds one player's current progress, and their kept versions again.
	player int64
	// newGame is the room that a player needs to begin another game.
	newGame int64
	// allGuests and guestsOfAddress bound what guests hold: all, and those who played from one address in the last day.
	allGuests, guestsOfAddress int64
	// imports is what the imports from one address may add in a day.
	imports int64
}

var defaultLimits = limits{player: 128 << 20, newGame: 12 << 20, allGuests: 10 << 30, guestsOfAddress: 256 << 20, imports: 32 << 20}

func tooLarge(format string, args ...any) error {
	return api.TooLarge.Errorf(format, args...)
}

// usage is in bytes.
type usage struct{ current, kept int64 }

func usageOf(ctx context.Context, q db.Querier, player string) (used usage, err error) {
	err = q.QueryRowContext(ctx, `SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT), CAST(coalesce(sum(kept_bytes), 0) AS BIGINT)
		FROM saves WHERE player = $1`, player).Scan(&used.current, &used.kept)
	return used, err
}

// withinQuota makes a change to a record, and then room for it. Only older versions and the oldest kept
// versions give way. The change fails if it takes the player's current progress further past the ceiling.
func (s *Store) withinQuota(r record, ceiling int64, change func() error) error {
	before, err := usageOf(r.ctx, r.tx, r.player)
	if err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	if err := r.trimKept(); err != nil {
		return err
	}
	used, err := r.settledUsage()
	if err == nil && used.current > s.limits.player {
		used, err = s.shedOlderVersions(r, used)
	}
	if err == nil && used.kept > s.limits.player {
		used, err = s.shedKept(r, used)
	}
	if err == nil && used.current > max(ceiling, before.current) {
		return tooLarge("a player's saves may take %d MiB; delete those of another game", s.limits.player>>20)
	}
	return err
}

// settledUsage settles the record, and returns what its player uses in all games.
func (r record) settledUsage() (usage, error) {
	if err := r.settle(); err != nil {
		return usage{}, err
	}
	return usageOf(r.ctx, r.tx, r.player)
}

// shedOlderVersions begins with the game that was played longest ago.
func (s *Store) shedOlderVersions(r record, used usage) (usage, error) {
	games, err := db.Collect(r.ctx, r.tx, scanKey, `SELECT player, game FROM saves s WHERE player = $1
		AND (SELECT count(*) FROM save_versions v WHERE v.player = s.player AND v.game = s.game AND kept = 0) > 1 ORDER BY played_at`, r.player)
	for ; err == nil && len(games) > 0 && used.current > s.limits.player; games = games[1:] {
		other := r.inGame(games[0].game)
		if err = other.dropOlderVersions(); err == nil {
			used, err = other.settledUsage()
		}
	}
	return used, err
}

// shedKept drops former slots and rewinds first. Offers stay, and so does what was kept just now.
func (s *Store) shedKept(r record, used usage) (usage, error) {
	spare, err := db.Collect(r.ctx, r.tx, scanKeptKey, `SELECT player, game, number FROM save_kept
		WHERE player = $1 AND NOT offered AND kept_at <> $2 ORDER BY reason NOT IN ($3, $4), kept_at`, r.player, r.keptAt.UnixMilli(), formerSlot, beforeRewind)
	for ; err == nil && len(spare) > 0 && used.kept > s.limits.player; spare = spare[1:] {
		other := r.inGame(spare[0].game)
		if err = other.dropKept(spare[0].set); err == nil {
			used, err = other.settledUsage()
		}
	}
	return used, err
}

// keptKey names a kept version.
type keptKey struct {
	key
	set set
}

func scanKeptKey(rows *sql.Rows, k *keptKey) error { return rows.Scan(&k.player, &k.game, &k.set) }

// checkSlotsFit keeps slots to half of the storage, so that they cannot crowd out the games' own files.
func (s *Store) checkSlotsFit(r record) error {
	var used int64
	err := r.tx.QueryRowContext(r.ctx,
		`SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM save_snapshots WHERE player = $1 AND kept = 0 AND slot > 0`, r.player).Scan(&used)
	if limit := s.limits.player / 2; err == nil && used > limit {
		return tooLarge("a player's slots may take %d MiB; empty some", limit>>20)
	}
	return err
}
