package saves

import (
	"context"
	"database/sql"
	"time"

	"github.com/tilecast/tilecast/internal/db"
)

const (
	// partLife is longer than any upload takes.
	partLife = time.Hour
	// lateSaveLife is how long after a session began its node can still hand in a save that was superseded.
	lateSaveLife = 90 * day
	pruneBatch   = 500
)

// Prune clears away what has expired by the given time, and copies of assets. It takes nothing from current progress or an offer.
func (s *Store) Prune(ctx context.Context, now time.Time) error {
	const superseded = ` AND NOT EXISTS (SELECT 1 FROM saves s
		WHERE s.player = save_leases.player AND s.game = save_leases.game AND s.lease = save_leases.lease)`
	for statement, life := range map[string]time.Duration{
		`DELETE FROM save_parts WHERE sent_at < $1`:         partLife,
		`DELETE FROM save_imports WHERE imported_at < $1`:   day,
		`DELETE FROM save_recordings WHERE crashed_at < $1`: recordingLife,
		// An ended lease only acknowledges a save whose first answer was lost.
		`DELETE FROM save_leases WHERE granted_at < $1 AND ended`:    keptFor,
		`DELETE FROM save_leases WHERE granted_at < $1` + superseded: lateSaveLife,
	} {
		if _, err := s.config.DB.ExecContext(ctx, statement, now.Add(-life).UnixMilli()); err != nil {
			return err
		}
	}
	if err := s.prunePieces(ctx); err != nil {
		return err
	}
	if err := s.foldAssets(ctx); err != nil {
		return err
	}
	for {
		expired, err := db.Collect(ctx, s.config.DB, scanKeptKey,
			`SELECT player, game, number FROM save_kept WHERE NOT offered AND kept_at < $1 LIMIT $2`, now.Add(-keptFor).UnixMilli(), pruneBatch)
		// One at a time, so that saves do not queue behind it.
		for i := 0; err == nil && i < len(expired); i++ {
			err = s.expire(ctx, expired[i])
		}
		if err != nil || len(expired) < pruneBatch {
			return err
		}
	}
}

func (s *Store) expire(ctx context.Context, k keptKey) error {
	return s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		r := s.record(ctx, tx, k.key)
		if err := r.dropKept(k.set); err != nil {
			return err
		}
		return r.settle()
	})
}
