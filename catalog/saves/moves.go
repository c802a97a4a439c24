package saves

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
)

// A player is on the version of a game that their autosave needs. To move them is to set that autosave aside,
// so that the current version boots from their files. They did not choose it, so it becomes an offer.

const (
	// lastSaveWait is how long a move waits for the sessions that it ended to store their last saves.
	lastSaveWait = 10 * time.Second
	lastSavePoll = 50 * time.Millisecond

	// autosavesOfGame has the autosaves a of the game $1, each with its version v.
	autosavesOfGame = ` FROM saves s JOIN save_snapshots a ON a.player = s.player AND a.game = s.game AND a.kept = 0 AND a.slot = 0
		JOIN game_versions v ON v.game = a.game AND v.package = a.package WHERE s.game = $1`
)

// Players is what the operator's routes need to know of players, and do to them.
type Players struct {
	// Name returns "" for a guest.
	Name func(ctx context.Context, player string) (string, error)
	// EndSession has a live session of the game store its progress and end. It reports whether there was one.
	EndSession func(ctx context.Context, player, game string) bool
}

type mover struct {
	*Store
	players Players
}

// AdminRoutes adds the routes by which operators see who is on which version of a game, and move them.
func (s *Store) AdminRoutes(r httpapi.Router, players Players) {
	m := mover{s, players}
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/games/{id}/players", ID: "listGamePlayers", Summary: "List who is on which version of a game",
		Description: "A player is on the version that their autosave needs. Errors: unknown_game (404).",
	}, m.list)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/admin/games/{id}/players/move", ID: "movePlayers", Summary: "Move players to a game's current version",
		Description: "Their live sessions store their progress and end. Their save files and slots stay, and each is offered " +
			"their autosave of the old version. Errors: unknown_game (404), conflict (409).",
	}, m.move)
}

func (m mover) list(ctx context.Context, in *struct {
	ID      string `path:"id"`
	Version int    `query:"version" minimum:"0" doc:"Only those on this version."`
	api.PageQuery
}) (page api.VersionPlayerPage, err error) {
	if page.Current, err = m.config.Catalog.CurrentVersion(ctx, in.ID); err != nil {
		return page, err
	}
	counts, err := db.Collect(ctx, m.config.DB, func(rows *sql.Rows, c *api.VersionCount) error { return rows.Scan(&c.Version, &c.Players) },
		`SELECT v.number, count(*)`+autosavesOfGame+` GROUP BY v.number ORDER BY v.number DESC`, in.ID)
	if err != nil {
		return page, err
	}
	total := 0
	for _, count := range counts {
		if in.Version == 0 || in.Version == count.Version {
			total += count.Players
		}
	}
	players, err := db.Collect(ctx, m.config.DB, scanVersionPlayer, selectPlayers+` ORDER BY a.saved_at DESC, a.player LIMIT $3 OFFSET $4`,
		in.ID, in.Version, in.Size(), in.Offset())
	for i := 0; err == nil && i < len(players); i++ {
		players[i].Name, err = m.players.Name(ctx, players[i].Player)
	}
	page.Versions, page.Players, page.Paging = append([]api.VersionCount{}, counts...), append([]api.VersionPlayer{}, players...), in.Of(total)
	return page, err
}

// selectPlayers takes a game, and a version or 0 for any.
const selectPlayers = `SELECT a.player, v.number, a.saved_at` + autosavesOfGame + ` AND CAST($2 AS BIGINT) IN (0, v.number)`

func scanVersionPlayer(rows *sql.Rows, p *api.VersionPlayer) error {
	var savedAt int64
	err := rows.Scan(&p.Player, &p.Version, &savedAt)
	p.SavedAt = timeOf(savedAt)
	return err
}

func (m mover) move(ctx context.Context, in *struct {
	ID   string `path:"id"`
	Body api.PlayerMove
}) (answer api.MovedPlayers, err error) {
	if answer.Version, err = m.config.Catalog.CurrentVersion(ctx, in.ID); err != nil {
		return answer, err
	}
	if in.Body.To != 0 && in.Body.To != answer.Version {
		return answer, api.Conflict.Errorf("players can move only to the current version, which is %d", answer.Version)
	}
	chosen, err := db.Collect(ctx, m.config.DB, scanVersionPlayer, selectPlayers+` AND v.number <> $3`, in.ID, in.Body.From, answer.Version)
	if err != nil {
		return answer, err
	}
	chosen = slices.DeleteFunc(chosen, func(p api.VersionPlayer) bool {
		return in.Body.Players != nil && !slices.Contains(in.Body.Players, p.Player)
	})
	defer func() { access.Note(ctx, "game", in.ID, "version", answer.Version, "moved", answer.Moved) }()
	// Once sessions are ended for it, the move goes through even if its caller hangs up.
	ctx = context.WithoutCancel(ctx)
	if answer.Ended, err = m.endSessions(ctx, in.ID, chosen); err != nil {
		return answer, err
	}
	for _, p := range chosen {
		moved, err := m.moveOne(ctx, key{p.Player, in.ID}, answer.Version)
		if err != nil {
			return answer, err
		}
		if moved {
			answer.Moved++
		}
	}
	return answer, nil
}

// endSessions waits for the last saves, so that the files which players take along are their newest.
// A save that comes later still is not lost: it goes to the offer.
func (m mover) endSessions(ctx context.Context, game string, players []api.VersionPlayer) (ended int, err error) {
	openLeases := func() (map[string]bool, error) {
		holders, err := db.Column[string](ctx, m.config.DB,
			`SELECT s.player FROM saves s JOIN save_leases l ON l.lease = s.lease WHERE s.game = $1 AND NOT l.ended`, game)
		set := map[string]bool{}
		for _, player := range holders {
			set[player] = true
		}
		return set, err
	}
	isOpen, err := openLeases()
	var ending []string
	for _, p := range players {
		if isOpen[p.Player] && m.players.EndSession(ctx, p.Player, game) {
			ending = append(ending, p.Player)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, lastSaveWait)
	defer cancel()
	for err == nil && slices.ContainsFunc(ending, func(player string) bool { return isOpen[player] }) && pause.For(waiting, lastSavePoll) {
		isOpen, err = openLeases()
	}
	return len(ending), err
}

// moveOne leaves alone a player whose last save shows them on that version after all, or who has no autosave any more.
func (m mover) moveOne(ctx context.Context, k key, version int) (moved bool, err error) {
	var open openLease
	err = m.transact(ctx, k, func(r record) error {
		err := r.tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1`+autosavesOfGame+` AND s.player = $2 AND v.number <> $3)`,
			k.game, k.player, version).Scan(&moved)
		if err != nil || !moved {
			return err
		}
		if open, err = findOpenLease(ctx, r.tx, k); err != nil {
			return err
		}
		return m.withinQuota(r, m.limits.player, func() error { return r.replaceFiles(wasMoved, nil) })
	})
	if err == nil && moved && open.id != 0 {
		// The player has come back meanwhile, or their node is away.
		m.players.EndSession(ctx, k.player, k.game)
	}
	return moved, err
}
