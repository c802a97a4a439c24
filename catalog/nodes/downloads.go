package nodes

import (
	"database/sql"
	"net/http"
	"slices"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

var errNotAssigned = api.NotAssigned.Errorf("the package is of no game that is assigned to this node")

// OnlyAssigned is middleware for a route with a package's {digest}. It admits a node to any version of its own games.
func (g *Registry) OnlyAssigned(next http.Handler) http.Handler {
	return httpapi.HandlerFunc(g.log, func(w http.ResponseWriter, r *http.Request) error {
		name, labels, err := nodeapi.ParseIdentity(r.URL.Query())
		if err != nil {
			return api.BadRequest.Errorf("%v", err)
		}
		if err := g.admit(r.Context(), name, labels); err != nil {
			return err
		}
		rules, err := db.Collect(r.Context(), g.db, func(rows *sql.Rows, s *storedRule) error { return rows.Scan(&s.nodes, &s.labels) },
			`SELECT a.nodes, a.labels FROM game_versions v JOIN games g ON g.id = v.game LEFT JOIN assignments a ON a.game = g.id
			WHERE v.package = $1 AND g.purge_at = 0`,
			db.Text(chi.URLParam(r, "digest")))
		if err != nil {
			return err
		}
		if len(rules) == 0 {
			return api.UnknownPackage.Errorf("no game has a version with that digest")
		}
		if !slices.ContainsFunc(rules, func(s storedRule) bool { return s.parse().admits(name, labels) }) {
			return errNotAssigned
		}
		next.ServeHTTP(w, r)
		return nil
	})
}
