package assignments

import (
	"context"
	"slices"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

// FleetRoutes adds the operator's route that needs to know the nodes, and so belongs on the leading replica.
func (s *Service) FleetRoutes(r httpapi.Router, nodes func() []api.Node) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/stranded-games", ID: "listStrandedGames", Summary: "List the games that are on no node",
		Description: "Nobody can start these, since none of their nodes is linked and takes players. A full node counts as one that does.",
	}, func(ctx context.Context, _ *struct{}) (api.GameIDs, error) { return s.stranded(ctx, nodes()) })
}

func (s *Service) stranded(ctx context.Context, nodes []api.Node) (api.GameIDs, error) {
	// The operator may just have changed a game through another replica.
	s.Invalidate()
	groups, err := s.index.get(ctx, s.db)
	ids := []string{}
	for _, g := range groups {
		takesIt := func(n api.Node) bool {
			return (n.State == api.NodeServing || n.State == api.NodeFull) && admits(g.rule, n.Name, n.Labels)
		}
		if slices.ContainsFunc(nodes, takesIt) {
			continue
		}
		for _, game := range g.games {
			ids = append(ids, game.Game)
		}
	}
	slices.Sort(ids)
	return api.GameIDs{Games: ids}, err
}
