// Package clock tells expiry what time it is, so that a machine whose clock is far off deletes nothing early.
//
// It keeps a trusted time in the database, which follows the machine's clock while the two are close.
// A wrong clock cannot be told from a long outage. After either, the trusted time closes the gap no
// faster than the server runs, so an hour of a wrong clock costs whatever expires an hour at most.
package clock

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
)

// tolerance is the largest step of the machine's clock that is believed at once.
const tolerance = 24 * time.Hour

// neverSet is the time before which a clock is still counting from its epoch, and so says nothing.
var neverSet = time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC)

// Reading is the span in which the true time lies. It is one instant, unless the machine's clock is in doubt.
type Reading struct {
	// Earliest is the time by which things expire.
	Earliest time.Time
	// Latest is the time from which a lifetime counts.
	Latest time.Time
}

// At returns the reading of a clock that is not in doubt.
func At(now time.Time) Reading { return Reading{now, now} }

// Clock is safe for concurrent use. Replicas may share a database.
type Clock struct {
	db   *db.DB
	log  *slog.Logger
	wall func() time.Time

	mu      sync.Mutex
	trusted time.Time
	// readAt is used only for its monotonic part, which nobody can set.
	readAt  time.Time
	doubted bool
}

// Open goes on from the time that Store last wrote.
func Open(ctx context.Context, d *db.DB, log *slog.Logger) (*Clock, error) {
	// Round drops the monotonic part, which would hide a step.
	return open(ctx, d, log, func() time.Time { return time.Now().Round(0) })
}

func open(ctx context.Context, d *db.DB, log *slog.Logger, wall func() time.Time) (*Clock, error) {
	stored := wall().UnixMilli()
	if err := d.QueryRowContext(ctx, `SELECT trusted_at FROM clock`).Scan(&stored); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	return &Clock{db: d, log: log, wall: wall, trusted: time.UnixMilli(stored), readAt: time.Now()}, nil
}

// Read does not wait for the database.
func (c *Clock) Read() Reading {
	trusted, wall := c.advance()
	if wall.Before(trusted) {
		return Reading{wall, trusted}
	}
	return Reading{trusted, wall}
}

// Store keeps the trusted time for the next start. Call it now and then.
func (c *Clock) Store(ctx context.Context) error {
	trusted, wall := c.advance()
	return c.db.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO clock (id, trusted_at, stored_at) VALUES (1, $1, $2)
			ON CONFLICT (id) DO UPDATE SET trusted_at = $1, stored_at = $2`, trusted.UnixMilli(), wall.UnixMilli())
		return err
	})
}

// LastStored returns when a server last called Store, by its machine's clock, or the zero time.
// The database may have an earlier schema.
func LastStored(ctx context.Context, d *db.DB, q db.Querier) (time.Time, error) {
	tables, err := d.Tables(ctx, q)
	if err != nil || !slices.Contains(tables, "clock") {
		return time.Time{}, err
	}
	var stored int64
	switch err := q.QueryRowContext(ctx, `SELECT stored_at FROM clock`).Scan(&stored); {
	case errors.Is(err, sql.ErrNoRows):
		return time.Time{}, nil
	case err != nil:
		return time.Time{}, err
	default:
		return time.UnixMilli(stored).UTC(), nil
	}
}

func (c *Clock) advance() (trusted, wall time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, wall := time.Now(), c.wall()
	elapsed := now.Sub(c.readAt)
	expected := c.trusted.Add(elapsed)
	gap := wall.Sub(expected)
	doubted := gap.Abs() > tolerance && !c.trusted.Before(neverSet)
	c.trusted = wall
	if doubted {
		c.trusted = expected.Add(min(max(gap, -elapsed), elapsed))
	}
	if doubted && !c.doubted {
		c.log.Warn("the clock is far from where this server left off; if it is wrong, set it. Until the gap closes, things expire by the earlier time",
			"clock", wall.UTC(), "expected", expected.UTC())
	}
	c.readAt, c.doubted = now, doubted
	return c.trusted, wall
}
