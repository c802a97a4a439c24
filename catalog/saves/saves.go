// Package saves keeps each player's progress in each game: the game's own files with a few older
// versions, the place where the player left off, and snapshots in slots.
//
// Everything is in the database, so a save and the check of its lease are one transaction.
// Snapshots hold the game's code, and leave only by the node routes.
package saves

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

// Config sets a store up. DB and Catalog are required.
type Config struct {
	DB      *db.DB
	Catalog *catalog.Catalog
	// EndGame, if set, is called before a player's import, restore or deletion. It should end their
	// live visit to the game, which could not save any more.
	EndGame func(ctx context.Context, player, game string)
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Store is safe for concurrent use. Replicas may share a database.
type Store struct {
	config Config
	now    func() time.Time
	// playerBytes is all that one player may store.
	playerBytes int64

	mu        sync.Mutex
	importing map[string]bool
}

// New returns a store.
func New(config Config) (*Store, error) {
	if config.DB == nil || config.Catalog == nil {
		return nil, errors.New("a store of saves needs a database and a catalog")
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Store{config: config, now: time.Now, playerBytes: 128 << 20, importing: map[string]bool{}}, nil
}

// NodeRoutes adds the routes that ctlpb.Progress describes.
func (s *Store) NodeRoutes(r chi.Router) {
	const progress = "/api/v1/node/progress/{player}/{game}"
	r.Post(progress+"/claim", httpapi.Handle(s.config.Log, s.claim))
	r.Put(progress, httpapi.Handle(s.config.Log, s.putProgress))
	r.Post(progress+"/check", httpapi.Handle(s.config.Log, s.check))
	r.Put(progress+"/slots/{slot}", httpapi.Handle(s.config.Log, s.putSlot))
	r.Get(progress+"/slots/{slot}", httpapi.Handle(s.config.Log, s.getSlot))
}

// PlayerRoutes adds the routes by which players reach their own saves.
func (s *Store) PlayerRoutes(r chi.Router) {
	const all, one = "/api/v1/me/saves", "/api/v1/me/saves/{game}"
	r.Get(all, httpapi.Handle(s.config.Log, s.listGames))
	r.Get(one, httpapi.Handle(s.config.Log, s.describe))
	r.Delete(one, httpapi.Handle(s.config.Log, s.deleteOwn))
	r.Delete(one+"/slots/{slot}", httpapi.Handle(s.config.Log, s.deleteSlot))
	r.Post(one+"/restore", httpapi.Handle(s.config.Log, s.restore))
	r.Get(one+"/export", httpapi.Handle(s.config.Log, s.export))
	r.Post(one+"/import", httpapi.Handle(s.config.Log, s.importZip))
}

// key names one player's progress in one game.
type key struct{ player, game string }

// isKey is the condition for a key, given as $1 and $2.
const isKey = " WHERE player = $1 AND game = $2"

// DeletePlayer deletes all that a player has stored. Their seats can store nothing more.
func (s *Store) DeletePlayer(ctx context.Context, player string) error {
	return s.exec(ctx, `DELETE FROM saves WHERE player = $1`, player)
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}

// PrunePlaces deletes the places that were stored before the given time, and counts them. Files and slots
// stay, so those games boot from their saves. If expires is not nil, it picks the players that this is for.
func (s *Store) PrunePlaces(ctx context.Context, before time.Time, expires func(ctx context.Context, player string) (bool, error)) (int, error) {
	stale, err := db.Collect(ctx, s.config.DB, func(rows *sql.Rows, k *key) error { return rows.Scan(&k.player, &k.game) },
		`SELECT player, game FROM save_snapshots WHERE slot = 0 AND saved_at < $1`, before.UnixMilli())
	if err != nil {
		return 0, err
	}
	pruned := 0
	for _, k := range stale {
		if expires != nil {
			if yes, err := expires(ctx, k.player); err != nil {
				return pruned, err
			} else if !yes {
				continue
			}
		}
		// One at a time, so that saves do not queue behind it. The player may have come back meanwhile.
		err := s.exec(ctx, `DELETE FROM save_snapshots`+isKey+` AND slot = 0 AND saved_at < $3`, k.player, k.game, before.UnixMilli())
		if err != nil {
			return pruned, err
		}
		pruned++
	}
	return pruned, nil
}

func timeOf(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }
