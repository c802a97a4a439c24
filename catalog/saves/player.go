package saves

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
)

// ownKey takes the player from the login alone, so no request can name another.
func ownKey(ctx context.Context, game string) (key, error) {
	caller := access.From(ctx)
	if caller.ID == "" || caller.Token {
		return key{}, api.Forbidden.Errorf("only an account has saves")
	}
	return key{caller.ID, db.Text(game)}, nil
}

// ownGame is a player's progress in a game that they can see.
type ownGame struct {
	key
	shown api.Game
}

func (s *Store) ownGame(ctx context.Context, game string) (own ownGame, err error) {
	if own.key, err = ownKey(ctx, game); err != nil {
		return own, err
	}
	own.shown, err = s.config.Catalog.Game(ctx, own.game)
	return own, err
}

func (s *Store) listGames(ctx context.Context, in *api.PageQuery) (page api.SavesPage, err error) {
	k, err := ownKey(ctx, "")
	if err != nil {
		return page, err
	}
	all, err := summaries(ctx, s.config.DB, "AND (SELECT published FROM games WHERE id = s.game)", k.player)
	if err != nil {
		return page, err
	}
	page.Saves, page.Paging = api.Slice(all, *in)
	ids := make([]string, len(page.Saves))
	for i, summary := range page.Saves {
		ids[i] = summary.Game.ID
	}
	games, err := s.config.Catalog.Games(ctx, ids)
	for i, id := range ids {
		page.Saves[i].Game = games[id]
	}
	page.Saves = slices.DeleteFunc(page.Saves, func(summary api.SavesSummary) bool { return summary.Game.ID == "" })
	return page, err
}

// summaries gives each game only its id, and leaves out one whose saves were deleted. Its first argument is the player.
func summaries(ctx context.Context, q db.Querier, condition string, args ...any) ([]api.SavesSummary, error) {
	const ofGame = ` WHERE player = s.player AND game = s.game`
	const offers = `(SELECT count(*) FROM save_kept` + ofGame + ` AND offered)`
	scan := func(rows *sql.Rows, shown *api.SavesSummary) error {
		var playedAt int64
		err := rows.Scan(&shown.Game.ID, &playedAt, &shown.HasAutosave, &shown.Offers)
		shown.PlayedAt = timeOf(playedAt)
		return err
	}
	return db.Collect(ctx, q, scan, `
		SELECT game, played_at, EXISTS (SELECT 1 FROM save_snapshots`+ofGame+` AND kept = 0 AND slot = 0), `+offers+`
		FROM saves s WHERE player = $1 AND (lease <> 0 OR bytes > 0 OR `+offers+` > 0) `+condition+`
		ORDER BY played_at DESC, game`, args...)
}

func (s *Store) describe(ctx context.Context, in *api.SavesPath) (api.Saves, error) {
	own, err := s.ownGame(ctx, in.Game)
	if err != nil {
		return api.Saves{}, err
	}
	return s.details(ctx, own)
}

func (s *Store) details(ctx context.Context, own ownGame) (answer api.Saves, err error) {
	err = s.view(ctx, own.key, func(r record) (err error) {
		answer, err = r.details()
		return err
	})
	answer.Game = own.shown
	return answer, err
}

func (r record) details() (api.Saves, error) {
	d := api.Saves{Slots: []api.SaveSlot{}, Versions: []api.SaveVersion{}, Kept: []api.KeptVersion{}}
	found, summaryErr := summaries(r.ctx, r.tx, "AND game = $2", r.player, r.game)
	kept, keptErr := r.keptVersions()
	entries, entriesErr := r.slotEntries()
	versions, versionsErr := collect(r, scanVersion, selectVersions+isKey+` ORDER BY number DESC`)
	if err := cmp.Or(summaryErr, keptErr, entriesErr, versionsErr); err != nil {
		return d, err
	}
	if len(found) > 0 {
		d.SavesSummary = found[0]
	}
	for _, e := range entries {
		if e.set == current && e.slot != autosaveSlot {
			d.Slots = append(d.Slots, api.SaveSlot{Slot: e.slot, SavedAt: e.savedAt})
		}
	}
	for _, v := range versions {
		if v.set == current {
			d.Versions = append(d.Versions, v.shown())
		}
	}
	for _, k := range kept {
		d.Kept = append(d.Kept, k.shown(versions, entries))
	}
	err := r.markBeforePurchase(&d)
	return d, err
}

func (v version) shown() api.SaveVersion {
	shown := api.SaveVersion{Version: v.number, SavedAt: v.savedAt, Origin: string(v.origin), Files: len(v.files)}
	for _, f := range v.files {
		shown.Bytes += f.Bytes
	}
	return shown
}

// shown describes a kept version, given the versions of every set, newest first, and their snapshots.
func (k keptVersion) shown(versions []version, entries []slotEntry) api.KeptVersion {
	shown := api.KeptVersion{Version: int64(k.set), Reason: string(k.reason), Offered: k.offered, KeptAt: k.keptAt, Slots: []int{}}
	if !k.offered {
		shown.ExpiresAt = k.keptAt.Add(keptFor)
	}
	if i := slices.IndexFunc(versions, func(v version) bool { return v.set == k.set }); i >= 0 {
		shown.SavedAt, shown.HasFiles = versions[i].savedAt, len(versions[i].files) > 0
	}
	for _, e := range entries {
		if e.set != k.set {
			continue
		}
		if e.savedAt.After(shown.SavedAt) {
			shown.SavedAt = e.savedAt
		}
		if e.slot == autosaveSlot {
			shown.HasAutosave = true
		} else {
			shown.Slots = append(shown.Slots, e.slot)
		}
	}
	return shown
}
