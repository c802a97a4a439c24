package saves

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/db"
)

// record is one player's progress in one game, as one transaction sees it.
//
// Each version and snapshot belongs to a set: the current progress, or one kept version.
type record struct {
	key
	ctx    context.Context
	tx     *sql.Tx
	ledger Ledger
	// keptAt is the time from which a kept version's days count.
	now, keptAt time.Time
}

func (s *Store) record(ctx context.Context, tx *sql.Tx, k key) record {
	now := s.now()
	r := record{k, ctx, tx, s.config.Ledger, now, now}
	if s.config.LatestTime != nil {
		r.keptAt = s.config.LatestTime()
	}
	return r
}

// set is the number of a kept version, or current.
type set int64

const current set = 0

// view reads a record as it was at one moment.
func (s *Store) view(ctx context.Context, k key, work func(record) error) error {
	return s.mendingAssets(ctx, k.game, func() error {
		return s.config.DB.View(ctx, func(tx *sql.Tx) error { return work(s.record(ctx, tx, k)) })
	})
}

// transact runs work on a record in a transaction that may write.
func (s *Store) transact(ctx context.Context, k key, work func(record) error) error {
	return s.mendingAssets(ctx, k.game, func() error {
		return s.config.DB.Tx(ctx, func(tx *sql.Tx) error { return work(s.record(ctx, tx, k)) })
	})
}

// edit changes a record, and keeps its player within their storage.
func (s *Store) edit(ctx context.Context, k key, work func(record) error) error {
	return s.transact(ctx, k, func(r record) error {
		return s.withinQuota(r, s.limits.player, func() error { return work(r) })
	})
}

// inGame is the same player's record in another game.
func (r record) inGame(game string) record {
	r.game = game
	return r
}

// exec, row and collect pass the key as $1 and $2, before the other arguments.
func (r record) exec(query string, args ...any) error {
	_, err := r.tx.ExecContext(r.ctx, query, r.with(args)...)
	return err
}

func (r record) row(query string, args ...any) *sql.Row {
	return r.tx.QueryRowContext(r.ctx, query, r.with(args)...)
}

func collect[T any](r record, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	return db.Collect(r.ctx, r.tx, scan, query, r.with(args)...)
}

func (r record) with(args []any) []any { return append([]any{r.player, r.game}, args...) }

// create adds the record's row, or else locks it, so that a session which keeps saving cannot starve the transaction.
func (r record) create() error {
	return r.exec(`INSERT INTO saves (player, game, lease, played_at) VALUES ($1, $2, 0, $3)
		ON CONFLICT (player, game) DO UPDATE SET lease = saves.lease`, r.now.UnixMilli())
}

// nextNumber numbers a version, kept or not.
func (r record) nextNumber() (number int64, err error) {
	if err := r.row(`UPDATE saves SET numbered = numbered + 1` + isKey + ` RETURNING numbered`).Scan(&number); err != nil {
		return 0, fmt.Errorf("numbering a version: %w", err)
	}
	return number, nil
}

// isEmpty reports whether a set has neither a version nor a snapshot.
func (r record) isEmpty(of set) (empty bool, err error) {
	err = r.row(`SELECT NOT EXISTS (SELECT 1 FROM save_versions`+isKey+` AND kept = $3)
		AND NOT EXISTS (SELECT 1 FROM save_snapshots`+isKey+` AND kept = $3)`, of).Scan(&empty)
	return empty, err
}
