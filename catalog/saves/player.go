package saves

import (
	"cmp"
	"context"
	"database/sql"
	"net/http"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"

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
		return key{}, api.Forbidden.Errorf("only an account has saves")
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
	// HasAutosave says that the next session goes on where the player left off.
	HasAutosave bool `json:"has_place"`
	// Offers counts the kept versions that the player has yet to be asked about.
	Offers int `json:"offers"`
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

// summaries gives each game only its id, and leaves out one whose saves were deleted. Its first argument is the player.
func summaries(ctx context.Context, q db.Querier, condition string, args ...any) ([]summary, error) {
	const ofGame = ` WHERE player = s.player AND game = s.game`
	const offers = `(SELECT count(*) FROM save_kept` + ofGame + ` AND offered)`
	scan := func(rows *sql.Rows, line *summary) error {
		var playedAt int64
		err := rows.Scan(&line.Game.ID, &playedAt, &line.HasAutosave, &line.Offers)
		line.PlayedAt = timeOf(playedAt)
		return err
	}
	return db.Collect(ctx, q, scan, `
		SELECT game, played_at, EXISTS (SELECT 1 FROM save_snapshots`+ofGame+` AND kept = 0 AND slot = 0), `+offers+`
		FROM saves s WHERE player = $1 AND (SELECT published FROM games WHERE id = s.game)
		AND (lease <> 0 OR bytes > 0 OR `+offers+` > 0) `+condition+`
		ORDER BY played_at DESC, game`, args...)
}

type details struct {
	summary
	Slots    []slotLine    `json:"slots"`
	Versions []versionLine `json:"versions"`
	Kept     []keptLine    `json:"kept"`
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

type keptLine struct {
	Version     int64     `json:"version"`
	Reason      reason    `json:"reason"`
	Offered     bool      `json:"offered"`
	KeptAt      time.Time `json:"kept_at"`
	SavedAt     time.Time `json:"saved_at"`
	ExpiresAt   time.Time `json:"expires_at,omitzero"`
	HasFiles    bool      `json:"has_files"`
	HasAutosave bool      `json:"has_place"`
	Slots       []int     `json:"slots"`
}

func (s *Store) describe(w http.ResponseWriter, r *http.Request) error {
	own, err := s.ownGame(r)
	if err != nil {
		return err
	}
	return s.writeDetails(w, r, own)
}

func (s *Store) writeDetails(w http.ResponseWriter, r *http.Request, own ownGame) error {
	var answer details
	err := s.view(r.Context(), own.key, func(r record) (err error) {
		answer, err = r.details()
		return err
	})
	if err == nil {
		answer.Game = own.shown
		httpapi.WriteJSON(w, http.StatusOK, answer)
	}
	return err
}

func (r record) details() (details, error) {
	d := details{Slots: []slotLine{}, Versions: []versionLine{}, Kept: []keptLine{}}
	found, summaryErr := summaries(r.ctx, r.tx, "AND game = $2", r.player, r.game)
	kept, keptErr := r.keptVersions()
	entries, entriesErr := r.slotEntries()
	versions, versionsErr := collect(r, scanVersion, selectVersions+isKey+` ORDER BY number DESC`)
	if err := cmp.Or(summaryErr, keptErr, entriesErr, versionsErr); err != nil {
		return d, err
	}
	if len(found) > 0 {
		d.summary = found[0]
	}
	for _, e := range entries {
		if e.set == current && e.slot != autosaveSlot {
			d.Slots = append(d.Slots, slotLine{e.slot, e.savedAt})
		}
	}
	for _, v := range versions {
		if v.set == current {
			d.Versions = append(d.Versions, v.line())
		}
	}
	for _, k := range kept {
		d.Kept = append(d.Kept, k.line(versions, entries))
	}
	return d, nil
}

func (v version) line() versionLine {
	line := versionLine{Version: v.number, SavedAt: v.savedAt, Origin: v.origin, Files: len(v.files)}
	for _, f := range v.files {
		line.Bytes += f.Bytes
	}
	return line
}

// line describes a kept version, given the versions of every set, newest first, and their snapshots.
func (k keptVersion) line(versions []version, entries []slotEntry) keptLine {
	line := keptLine{Version: int64(k.set), Reason: k.reason, Offered: k.offered, KeptAt: k.keptAt, Slots: []int{}}
	if !k.offered {
		line.ExpiresAt = k.keptAt.Add(keptFor)
	}
	if i := slices.IndexFunc(versions, func(v version) bool { return v.set == k.set }); i >= 0 {
		line.SavedAt, line.HasFiles = versions[i].savedAt, len(versions[i].files) > 0
	}
	for _, e := range entries {
		if e.set != k.set {
			continue
		}
		if e.savedAt.After(line.SavedAt) {
			line.SavedAt = e.savedAt
		}
		if e.slot == autosaveSlot {
			line.HasAutosave = true
		} else {
			line.Slots = append(line.Slots, e.slot)
		}
	}
	return line
}
