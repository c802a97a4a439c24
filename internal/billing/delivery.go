package billing

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/tilecast/tilecast/internal/db"
)

// When items were delivered, so that the store of saves can tell which saves lack them.

// DateDeliveries gives the items that tx has delivered the time of its save, so that this save is not from before them.
func (s *Service) DateDeliveries(ctx context.Context, tx *sql.Tx, player, game string, savedAt time.Time) error {
	return s.books(ctx, tx).exec(`UPDATE purchases SET delivered_at = $3
		WHERE player = $1 AND game = $2 AND kind = 'item' AND delivered AND delivered_at = 0`, player, game, savedAt.UnixMilli())
}

// LastDelivery returns when the last item that was not refunded reached a save, and the lease whose game was given it.
func (s *Service) LastDelivery(ctx context.Context, q db.Querier, player, game string) (at time.Time, lease int64, err error) {
	var deliveredAt int64
	err = q.QueryRowContext(ctx, `SELECT delivered_at, heard_by FROM purchases
		WHERE player = $1 AND game = $2 AND state = 'paid' AND delivered_at > 0 ORDER BY delivered_at DESC LIMIT 1`,
		player, game).Scan(&deliveredAt, &lease)
	if errors.Is(err, sql.ErrNoRows) {
		return time.Time{}, 0, nil
	}
	return timeOf(deliveredAt), lease, err
}
