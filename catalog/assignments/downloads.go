package assignments

import (
	"context"
	"database/sql"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

// OnlyAssigned returns middleware for a route with a package's {digest}. It admits a node to any version of its own games.
// admitNode refuses a name or labels that are not the caller's to claim.
func (s *Service) OnlyAssigned(admitNode func(context.Context, string, map[string]string) error) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return httpapi.HandlerFunc(s.log, func(w http.ResponseWriter, r *http.Request) error {
			name, labels, err := nodeapi.ParseIdentity(r.URL.Query())
			if err != nil {
				return api.BadRequest.Errorf("%v", err)
			}
			if err := admitNode(r.Context(), name, labels); err != nil {
				return err
			}
			if err := s.checkDownload(r.Context(), chi.URLParam(r, "digest"), name, labels); err != nil {
				return err
			}
			next.ServeHTTP(w, r)
			return nil
		})
	}
}

func (s *Service) checkDownload(ctx context.Context, digest, node string, labels map[string]string) error {
	rules, err := db.Collect(ctx, s.db, func(rows *sql.Rows, rule *storedRule) error { return rows.Scan(&rule.nodes, &rule.labels) },
		`SELECT a.nodes, a.labels FROM game_versions v JOIN games g ON g.id = v.game LEFT JOIN assignments a ON a.game = g.id
		WHERE v.package = $1 AND g.purge_at = 0`, db.Text(digest))
	switch {
	case err != nil:
		return err
	case len(rules) == 0:
		return api.UnknownPackage.Errorf("no game has a version with that digest")
	case !slices.ContainsFunc(rules, func(rule storedRule) bool { return admits(rule.parse(), node, labels) }):
		return api.NotAssigned.Errorf("the package is of no game that is assigned to this node")
	}
	return nil
}
