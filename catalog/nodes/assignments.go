package nodes

import (
	"context"
	"database/sql"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

const (
	maxTargets         = 1000
	maxAssignmentBytes = 1 << 20
)

// rule picks the nodes that it names, and those that have any of its labels. Its lists are sorted.
type rule struct {
	All    bool     `json:"all"`
	Nodes  []string `json:"nodes"`
	Labels []string `json:"labels"`
}

// storedRule is a row of assignments, which is all NULL for a game that has none.
type storedRule struct{ nodes, labels sql.NullString }

func (s storedRule) parse() rule {
	words := func(text string) []string { return append([]string{}, strings.Fields(text)...) }
	return rule{All: !s.nodes.Valid, Nodes: words(s.nodes.String), Labels: words(s.labels.String)}
}

func (r rule) admits(node string, labels map[string]string) bool {
	if _, named := slices.BinarySearch(r.Nodes, node); named || r.All {
		return true
	}
	return slices.ContainsFunc(r.Labels, func(label string) bool {
		key, value, _ := strings.Cut(label, "=")
		return labels[key] == value
	})
}

// assignment is a game's rule, as operators see it.
type assignment struct {
	Game  string `json:"game"`
	Title string `json:"title"`
	rule
}

const assignmentColumns = `g.id, g.title, a.nodes, a.labels`

func scanAssignment(rows *sql.Rows, a *assignment) error {
	var stored storedRule
	err := rows.Scan(&a.Game, &a.Title, &stored.nodes, &stored.labels)
	a.rule = stored.parse()
	return err
}

func assignmentOf(ctx context.Context, q db.Querier, game string) (assignment, error) {
	found, err := db.Collect(ctx, q, scanAssignment,
		`SELECT `+assignmentColumns+` FROM games g LEFT JOIN assignments a ON a.game = g.id WHERE g.id = $1 AND g.purge_at = 0`, db.Text(game))
	if err != nil {
		return assignment{}, err
	}
	if len(found) == 0 {
		return assignment{}, catalog.ErrUnknownGame
	}
	return found[0], nil
}

// Assigned returns a test of whether a node may play a game, or nil if every node may.
func (g *Registry) Assigned(ctx context.Context, game string) (func(node string, labels map[string]string) bool, error) {
	a, err := assignmentOf(ctx, g.db, game)
	if err != nil || a.All {
		return nil, err
	}
	return a.admits, nil
}

func (g *Registry) showAssignment(w http.ResponseWriter, r *http.Request) error {
	a, err := assignmentOf(r.Context(), g.db, chi.URLParam(r, "id"))
	if err == nil {
		httpapi.WriteJSON(w, http.StatusOK, a)
	}
	return err
}

func (g *Registry) listAssignments(w http.ResponseWriter, r *http.Request) error {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	const listed = `FROM games g JOIN assignments a ON a.game = g.id WHERE g.purge_at = 0`
	var total int
	if err := g.db.QueryRowContext(r.Context(), `SELECT count(*) `+listed).Scan(&total); err != nil {
		return err
	}
	assignments, err := db.Collect(r.Context(), g.db, scanAssignment,
		`SELECT `+assignmentColumns+` `+listed+` ORDER BY g.sort_key, g.id LIMIT $1 OFFSET $2`,
		httpapi.PageSize, page.Offset())
	if err != nil {
		return err
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Assignments []assignment `json:"assignments"`
		httpapi.Paging
	}{assignments, page.Of(total)})
	return nil
}

func (g *Registry) assign(w http.ResponseWriter, r *http.Request) error {
	ctx, game := r.Context(), chi.URLParam(r, "id")
	given, err := readRule(w, r)
	if err != nil {
		return err
	}
	access.Note(ctx, "game", game, "all", given.All, "nodes", strings.Join(given.Nodes, " "), "labels", strings.Join(given.Labels, " "))
	var a assignment
	err = g.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if a, err = assignmentOf(ctx, tx, game); err != nil {
			return err
		}
		a.rule = given
		return a.write(ctx, tx)
	})
	if err == nil {
		g.index.doubt()
		httpapi.WriteJSON(w, http.StatusOK, a)
	}
	return err
}

func (a assignment) write(ctx context.Context, tx *sql.Tx) error {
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

// readRule refuses an empty object, which would take a game from every node.
// It takes an assignment back as it was shown.
func readRule(w http.ResponseWriter, r *http.Request) (rule, error) {
	var given assignment
	switch err := httpapi.ReadJSON(w, r, maxAssignmentBytes, &given); {
	case err != nil:
		return rule{}, err
	case !given.All && given.Nodes == nil && given.Labels == nil:
		return rule{}, api.BadRequest.Errorf(`send "all": true, or lists as "nodes" and "labels"; empty ones mean no node`)
	case given.All && len(given.Nodes)+len(given.Labels) > 0:
		return rule{}, api.BadRequest.Errorf("a game goes to all nodes or to some, not both")
	case len(given.Nodes)+len(given.Labels) > maxTargets:
		return rule{}, api.BadRequest.Errorf("a game may have %d nodes and labels; give the nodes a label that they share", maxTargets)
	}
	return given.tidied()
}

func (r rule) tidied() (rule, error) {
	tidy := rule{All: r.All, Nodes: []string{}, Labels: []string{}}
	for _, node := range r.Nodes {
		node = strings.TrimSpace(node)
		if err := nodeapi.CheckName(node); err != nil {
			return rule{}, api.BadRequest.Errorf("%v", err)
		}
		tidy.Nodes = append(tidy.Nodes, node)
	}
	for _, label := range r.Labels {
		key, value, err := nodeapi.ParseLabel(label)
		if err != nil {
			return rule{}, api.BadRequest.Errorf("%v", err)
		}
		tidy.Labels = append(tidy.Labels, key+"="+value)
	}
	slices.Sort(tidy.Nodes)
	slices.Sort(tidy.Labels)
	tidy.Nodes, tidy.Labels = slices.Compact(tidy.Nodes), slices.Compact(tidy.Labels)
	return tidy, nil
}
