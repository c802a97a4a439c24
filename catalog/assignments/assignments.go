// Package assignments says which games go to which nodes, and lets a node download only its own.
package assignments

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

const maxTargets = 1000

// Service is safe for concurrent use. Replicas may share a database.
type Service struct {
	db    *db.DB
	log   *slog.Logger
	index index
}

// New takes the catalog's database.
func New(d *db.DB, log *slog.Logger) *Service { return &Service{db: d, log: log} }

// AdminRoutes adds the routes for operators. The router must already require one.
func (s *Service) AdminRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/assignments", ID: "listAssignments", Summary: "List the games that do not go to all nodes",
	}, s.list)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/games/{id}/assignment", ID: "getAssignment", Summary: "Get the nodes to which a game goes",
		Description: "Errors: unknown_game (404).",
	}, func(ctx context.Context, in *gamePath) (api.Assignment, error) { return assignmentOf(ctx, s.db, in.ID) })
	httpapi.Handle(r, httpapi.Op{
		Route: "PUT /api/v1/admin/games/{id}/assignment", ID: "assignGame", Summary: "Choose the nodes to which a game goes", MaxBytes: 1 << 20,
		Description: "Send all, or the lists; empty ones mean no node. Running games go on. Errors: bad_request (400), unknown_game (404), conflict (409).",
	}, s.assign)
	httpapi.Handle(r, httpapi.Op{
		Route: "PUT /api/v1/admin/assignments", ID: "assignGames", Summary: "Choose the nodes to which many games go", MaxBytes: 1 << 20,
		Description: "It changes all of them or none. Errors: bad_request (400), unknown_game (404).",
	}, s.assignMany)
}

type gamePath struct {
	ID string `path:"id"`
}

// storedRule is a row of assignments, which is all NULL for a game that has none. Its lists are sorted.
type storedRule struct{ nodes, labels sql.NullString }

func (s storedRule) parse() api.Assignment {
	words := func(text string) []string { return append([]string{}, strings.Fields(text)...) }
	return api.Assignment{All: !s.nodes.Valid, Nodes: words(s.nodes.String), Labels: words(s.labels.String)}
}

func admits(a api.Assignment, node string, labels map[string]string) bool {
	_, named := slices.BinarySearch(a.Nodes, node)
	return a.All || named || slices.ContainsFunc(a.Labels, func(label string) bool {
		key, value, _ := strings.Cut(label, "=")
		return labels[key] == value
	})
}

const columns = `g.id, g.title, a.nodes, a.labels`

func scan(rows *sql.Rows, a *api.Assignment) error {
	var game, title string
	var rule storedRule
	err := rows.Scan(&game, &title, &rule.nodes, &rule.labels)
	*a = rule.parse()
	a.Game, a.Title = game, title
	return err
}

func assignmentOf(ctx context.Context, q db.Querier, game string) (api.Assignment, error) {
	found, err := db.Collect(ctx, q, scan,
		`SELECT `+columns+` FROM games g LEFT JOIN assignments a ON a.game = g.id WHERE g.id = $1 AND g.purge_at = 0`, db.Text(game))
	if err != nil {
		return api.Assignment{}, err
	}
	if len(found) == 0 {
		return api.Assignment{}, catalog.ErrUnknownGame
	}
	return found[0], nil
}

// Assigned returns a test of whether a node may play a game, or nil if every node may.
func (s *Service) Assigned(ctx context.Context, game string) (func(node string, labels map[string]string) bool, error) {
	a, err := assignmentOf(ctx, s.db, game)
	if err != nil || a.All {
		return nil, err
	}
	return func(node string, labels map[string]string) bool { return admits(a, node, labels) }, nil
}

func (s *Service) list(ctx context.Context, in *struct{ api.PageQuery }) (list api.AssignmentList, err error) {
	const listed = `FROM games g JOIN assignments a ON a.game = g.id WHERE g.purge_at = 0`
	var total int
	if err := s.db.QueryRowContext(ctx, `SELECT count(*) `+listed).Scan(&total); err != nil {
		return list, err
	}
	list.Paging = in.Of(total)
	list.Assignments, err = db.Collect(ctx, s.db, scan,
		`SELECT `+columns+` `+listed+` ORDER BY g.sort_key, g.id LIMIT $1 OFFSET $2`, in.Size(), in.Offset())
	return list, err
}

type assignRequest struct {
	ID   string `path:"id"`
	Body api.AssignmentEdit
}

func (s *Service) assign(ctx context.Context, in *assignRequest) (api.Assignment, error) {
	a, err := validate(in.Body.NodeChoice)
	if err != nil {
		return a, err
	}
	access.Note(ctx, "game", in.ID, "all", a.All, "nodes", strings.Join(a.Nodes, " "), "labels", strings.Join(a.Labels, " "))
	defer s.Invalidate()
	err = s.db.Tx(ctx, func(tx *sql.Tx) error {
		before, err := assignmentOf(ctx, tx, in.ID)
		if err != nil {
			return err
		}
		if in.Body.Was != nil {
			if seen, err := validate(*in.Body.Was); err != nil || !areAlike(seen, before) {
				return cmp.Or[error](err, api.Conflict.Errorf("somebody changed the game's nodes meanwhile; look at them, and try again"))
			}
		}
		a.Game, a.Title = before.Game, before.Title
		return write(ctx, tx, a)
	})
	return a, err
}

func areAlike(a, b api.Assignment) bool {
	return a.All == b.All && slices.Equal(a.Nodes, b.Nodes) && slices.Equal(a.Labels, b.Labels)
}

func (s *Service) assignMany(ctx context.Context, in *struct{ Body api.AssignmentsEdit }) (answer api.ChangedGames, err error) {
	a, err := validate(in.Body.NodeChoice)
	if err != nil {
		return answer, err
	}
	access.Note(ctx, "games", strings.Join(in.Body.Games, " "),
		"all", a.All, "nodes", strings.Join(a.Nodes, " "), "labels", strings.Join(a.Labels, " "))
	defer s.Invalidate()
	err = s.db.Tx(ctx, func(tx *sql.Tx) error {
		answer.Changed = []string{}
		for _, a.Game = range in.Body.Games {
			switch before, err := assignmentOf(ctx, tx, a.Game); {
			case errors.Is(err, catalog.ErrUnknownGame):
				return api.UnknownGame.Errorf("there is no such game as %.200q, so none was changed", a.Game)
			case err != nil:
				return err
			case areAlike(a, before):
				continue
			}
			if err := write(ctx, tx, a); err != nil {
				return err
			}
			answer.Changed = append(answer.Changed, a.Game)
		}
		return nil
	})
	return answer, err
}

func write(ctx context.Context, tx *sql.Tx, a api.Assignment) error {
	if a.All {
		_, err := tx.ExecContext(ctx, `DELETE FROM assignments WHERE game = $1`, a.Game)
		return err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO assignments (game, nodes, labels, updated_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (game) DO UPDATE SET nodes = $2, labels = $3,
			updated_at = CASE WHEN assignments.updated_at < $4 THEN $4 ELSE assignments.updated_at + 1 END`,
		a.Game, strings.Join(a.Nodes, "\n"), strings.Join(a.Labels, "\n"), time.Now().UnixMilli())
	return err
}

// validate returns the assignment with its lists sorted. It refuses an empty object, which would take a game from every node.
func validate(edit api.NodeChoice) (api.Assignment, error) {
	a, targets := api.Assignment{All: edit.All, Nodes: []string{}, Labels: []string{}}, len(edit.Nodes)+len(edit.Labels)
	switch {
	case !edit.All && edit.Nodes == nil && edit.Labels == nil:
		return a, api.BadRequest.Errorf(`send "all": true, or lists as "nodes" and "labels"; empty ones mean no node`)
	case edit.All && targets > 0:
		return a, api.BadRequest.Errorf("a game goes to all nodes or to some, not both")
	case targets > maxTargets:
		return a, api.BadRequest.Errorf("a game may have %d nodes and labels; give the nodes a label that they share", maxTargets)
	}
	for _, node := range edit.Nodes {
		node = strings.TrimSpace(node)
		if err := nodeapi.CheckName(node); err != nil {
			return a, api.BadRequest.Errorf("%v", err)
		}
		a.Nodes = append(a.Nodes, node)
	}
	for _, label := range edit.Labels {
		key, value, err := nodeapi.ParseLabel(label)
		if err != nil {
			return a, api.BadRequest.Errorf("%v", err)
		}
		a.Labels = append(a.Labels, key+"="+value)
	}
	slices.Sort(a.Nodes)
	slices.Sort(a.Labels)
	a.Nodes, a.Labels = slices.Compact(a.Nodes), slices.Compact(a.Labels)
	return a, nil
}
