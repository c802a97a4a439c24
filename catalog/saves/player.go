package saves

import (
	"context"
	"database/sql"
	"net/http"
	"slices"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

// ownKey takes the player from the login alone, so no request can name another.
func ownKey(r *http.Request) (key, error) {
	caller := access.From(r.Context())
	if caller.ID == "" || caller.Token {
		return key{}, httpapi.Errorf(http.StatusForbidden, "forbidden", "only an account has saves")
	}
	return key{caller.ID, db.Text(chi.URLParam(r, "game"))}, nil
}

// ownGame is a player's progress in a game that they can see.
type ownGame struct {
	key
	shown     catalog.Game
	saveNames []string
}

func (s *Store) ownGame(r *http.Request) (own ownGame, err error) {
	if own.key, err = ownKey(r); err == nil {
		own.shown, own.saveNames, err = s.config.Catalog.Game(r.Context(), own.game)
	}
	return own, err
}

// summary is one line of "continue playing".
type summary struct {
	Game     catalog.Game `json:"game"`
	PlayedAt time.Time    `json:"played_at,omitzero"`
	HasPlace bool         `json:"has_place"`
}

func (s *Store) listGames(w http.ResponseWriter, r *http.Request) error {
	k, err := ownKey(r)
	if err != nil {
		return err
	}
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	all, err := summaries(r.Context(), s.config.DB, "", k.player)
	if err != nil {
		return err
	}
	list, paging := httpapi.Slice(all, page)
	ids := make([]string, len(list))
	for i, line := range list {
		ids[i] = line.Game.ID
	}
	games, err := s.config.Catalog.Games(r.Context(), ids)
	if err != nil {
		return err
	}
	for i, id := range ids {
		list[i].Game = games[id]
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Saves []summary `json:"saves"`
		httpapi.Paging
	}{slices.DeleteFunc(list, func(line summary) bool { return line.Game.ID == "" }), paging})
	return nil
}

// summaries gives each game only its id. Its first argument is the player.
func summaries(ctx context.Context, q db.Querier, condition string, args ...any) ([]summary, error) {
	scan := func(rows *sql.Rows, line *summary) error {
		var playedAt int64
		err := rows.Scan(&line.Game.ID, &playedAt, &line.HasPlace)
		line.PlayedAt = timeOf(playedAt)
		return err
	}
	return db.Collect(ctx, q, scan, `
		SELECT game, played_at, EXISTS (SELECT 1 FROM save_snapshots p WHERE p.player = s.player AND p.game = s.game AND slot = 0)
		FROM saves s WHERE player = $1 AND (SELECT published FROM games WHERE id = s.game) `+condition+`
		ORDER BY played_at DESC, game`, args...)
}

type details struct {
	summary
	Slots    []slotLine    `json:"slots"`
	Versions []versionLine `json:"versions"`
}

type slotLine struct {
	Slot    int       `json:"slot"`
	SavedAt time.Time `json:"saved_at"`
}

type versionLine struct {
	Version int64     `json:"version"`
	SavedAt time.Time `json:"saved_at"`
	Origin  origin    `json:"origin"`
	Files   int       `json:"files"`
	Bytes   int       `json:"bytes"`
}

func (s *Store) describe(w http.ResponseWriter, r *http.Request) error {
	own, err := s.ownGame(r)
	if err != nil {
		return err
	}
	return s.writeDetails(w, r, own)
}

func (s *Store) writeDetails(w http.ResponseWriter, r *http.Request, own ownGame) error {
	ctx := r.Context()
	answer := details{Versions: []versionLine{}}
	err := s.config.DB.View(ctx, func(tx *sql.Tx) error {
		found, err := summaries(ctx, tx, "AND game = $2", own.player, own.game)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			answer.summary = found[0]
		}
		scan := func(rows *sql.Rows, line *slotLine) error {
			var savedAt int64
			err := rows.Scan(&line.Slot, &savedAt)
			line.SavedAt = timeOf(savedAt)
			return err
		}
		answer.Slots, err = db.Collect(ctx, tx, scan, `SELECT slot, saved_at FROM save_snapshots`+isKey+` AND slot > 0 ORDER BY slot`, own.player, own.game)
		if err != nil {
			return err
		}
		versions, err := own.versions(ctx, tx)
		for _, v := range versions {
			line := versionLine{Version: v.number, SavedAt: v.savedAt, Origin: v.origin, Files: len(v.manifest)}
			for _, f := range v.manifest {
				line.Bytes += f.Bytes
			}
			answer.Versions = append(answer.Versions, line)
		}
		return err
	})
	if err == nil {
		answer.Game = own.shown
		httpapi.WriteJSON(w, http.StatusOK, answer)
	}
	return err
}

// readVersion returns the files of the numbered version, or of the current one for 0.
func (s *Store) readVersion(ctx context.Context, k key, number int64) (files map[string][]byte, err error) {
	err = s.config.DB.View(ctx, func(tx *sql.Tx) error {
		versions, err := k.versions(ctx, tx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(versions, func(v version) bool { return v.number == number || number == 0 })
		switch {
		case i >= 0:
			files, err = k.read(ctx, tx, versions[i])
			return err
		case number == 0:
			return errNoFiles
		}
		return httpapi.Errorf(http.StatusNotFound, "unknown_version", "version %d of the saves is not kept", number)
	})
	return files, err
}

var errNoFiles = httpapi.Errorf(http.StatusNotFound, "no_saves", "the game has saved no files yet")

func (s *Store) restore(w http.ResponseWriter, r *http.Request) error {
	own, err := s.ownGame(r)
	if err != nil {
		return err
	}
	var request struct {
		Version int64 `json:"version"`
	}
	if err := httpapi.ReadJSON(w, r, 1<<10, &request); err != nil {
		return err
	}
	if request.Version < 1 {
		return httpapi.BadRequest(`name a version, as in {"version": 3}`)
	}
	// Read first: the live game's last save could push this version out.
	files, err := s.readVersion(r.Context(), own.key, request.Version)
	if err != nil {
		return err
	}
	if err := s.replace(r.Context(), own.key, files, restored); err != nil {
		return err
	}
	return s.writeDetails(w, r, own)
}

// replace makes the files current at the player's wish. The lease and the place go, since either would undo that.
func (s *Store) replace(ctx context.Context, k key, files map[string][]byte, from origin) error {
	s.endGame(ctx, k)
	set := newFileSet(files)
	return s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		if err := s.setLease(ctx, tx, k, 0); err != nil {
			return err
		}
		if err := k.dropPlace(ctx, tx); err != nil {
			return err
		}
		if err := k.write(ctx, tx, set, version{origin: from, savedAt: s.now()}); err != nil {
			return err
		}
		return s.fit(ctx, tx, k.player)
	})
}

func (s *Store) endGame(ctx context.Context, k key) {
	if s.config.EndGame != nil {
		s.config.EndGame(ctx, k.player, k.game)
	}
}

// deleteOwn works for a hidden game too, whose saves still take the player's room.
func (s *Store) deleteOwn(w http.ResponseWriter, r *http.Request) error {
	k, err := ownKey(r)
	if err != nil {
		return err
	}
	s.endGame(r.Context(), k)
	return s.writeThenAnswer(w, r, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(r.Context(), `DELETE FROM saves`+isKey, k.player, k.game)
		return err
	})
}

func (s *Store) deleteSlot(w http.ResponseWriter, r *http.Request) error {
	k, err := ownKey(r)
	if err != nil {
		return err
	}
	slot, err := slotOf(r)
	if err != nil {
		return err
	}
	return s.writeThenAnswer(w, r, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(r.Context(), `DELETE FROM save_snapshots`+isKey+` AND slot = $3`, k.player, k.game, slot)
		return err
	})
}
