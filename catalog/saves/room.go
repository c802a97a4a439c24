package saves

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
)

// The limits that players share. They refuse only what can be refused without loss: a new game, a slot, an import.
// So the saves of a game that has begun always have room.

const (
	day = 24 * time.Hour
	// guestTotalLife is how long the sum over all guests is used, since taking it reads a row for each of their games.
	guestTotalLife = 10 * time.Second
	guestBytes     = `SELECT CAST(coalesce(sum(bytes + kept_bytes), 0) AS BIGINT) FROM saves WHERE guest`
)

var (
	errGuestsFull = api.GuestsFull.Errorf("there is no more room for guests' saves; sign up or log in to go on")
	errServerFull = api.ServerFull.Errorf("the server is short of disk space; try again later")
	errSavesFull  = api.SavesFull.Errorf("your storage is full; delete the saves of a game that you have finished")
	errImportRate = api.RateLimited.Errorf("too much has been imported from this address today; try again tomorrow")
)

// guestTotal is what all guests held lately.
type guestTotal struct {
	mu    sync.Mutex
	bytes int64
	at    time.Time
}

func (s *Store) allGuestsAreFull(ctx context.Context) (bool, error) {
	s.guests.mu.Lock()
	bytes, fresh := s.guests.bytes, s.now().Sub(s.guests.at).Abs() < guestTotalLife
	s.guests.mu.Unlock()
	if fresh {
		return bytes >= s.limits.allGuests, nil
	}
	if err := s.config.DB.QueryRowContext(ctx, guestBytes).Scan(&bytes); err != nil {
		return false, err
	}
	if bytes >= s.limits.allGuests {
		s.config.Log.Warn("guests' saves fill their storage, so new guests are asked to sign up", "bytes", bytes)
	}
	s.guests.mu.Lock()
	defer s.guests.mu.Unlock()
	s.guests.bytes, s.guests.at = bytes, s.now()
	return bytes >= s.limits.allGuests, nil
}

func (s *Store) diskIsLow() bool { return s.config.DiskIsLow != nil && s.config.DiskIsLow() }

// checkSharedRoom takes an empty network for one with no limit.
func (s *Store) checkSharedRoom(ctx context.Context, guest bool, network string) error {
	switch {
	case s.diskIsLow():
		return errServerFull
	case !guest:
		return nil
	}
	full, err := s.allGuestsAreFull(ctx)
	if err == nil && !full && network != "" {
		var bytes int64
		err = s.config.DB.QueryRowContext(ctx, guestBytes+` AND network = $1 AND played_at > $2`, network, s.now().Add(-day).UnixMilli()).Scan(&bytes)
		full = bytes >= s.limits.guestsOfAddress
	}
	if full {
		return errGuestsFull
	}
	return err
}

// checkOwnRoom wants so many bytes of a player's quota free.
func (s *Store) checkOwnRoom(ctx context.Context, player string, bytes int64) error {
	used, err := usageOf(ctx, s.config.DB, player)
	if err == nil && used.current+bytes > s.limits.player {
		return errSavesFull
	}
	return err
}

// checkRoomForExtra is for what a player stores beside the saves of a running game.
func (s *Store) checkRoomForExtra(ctx context.Context, k key) error {
	var guest bool
	var network string
	err := s.config.DB.QueryRowContext(ctx, `SELECT guest, network FROM saves`+isKey, k.player, k.game).Scan(&guest, &network)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return s.checkSharedRoom(ctx, guest, network)
}

// countImport charges an import's bytes to its address, whoever's account it is for.
func (s *Store) countImport(r record, caller access.Caller, bytes int) error {
	if caller.Role == access.Guest {
		if err := r.exec(`UPDATE saves SET guest = TRUE, network = $3`+isKey, caller.Network); err != nil {
			return err
		}
	}
	var before int64
	err := r.tx.QueryRowContext(r.ctx, `SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM save_imports WHERE network = $1 AND imported_at > $2`,
		caller.Network, r.now.Add(-day).UnixMilli()).Scan(&before)
	if err != nil {
		return err
	}
	if before+int64(bytes) > s.limits.imports {
		return errImportRate
	}
	_, err = r.tx.ExecContext(r.ctx, `INSERT INTO save_imports (network, imported_at, bytes) VALUES ($1, $2, $3)`,
		caller.Network, r.now.UnixMilli(), bytes)
	return err
}
