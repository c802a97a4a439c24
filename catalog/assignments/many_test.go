package assignments

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func TestManyGamesAreAssignedAndMayBeStranded(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		a, b, c := s.upload("", "a").ID, s.upload("", "b").ID, s.upload("", "c").ID
		assign := func(first, second string) routetest.Answer {
			return s.JSON("PUT /api/v1/admin/assignments", fmt.Sprintf(`{"games": [%q, %q], "nodes": ["east"]}`, first, second))
		}
		wantStranded := func(east api.NodeState, want ...string) {
			t.Helper()
			got, err := s.stranded(t.Context(), []api.Node{
				{Name: "west", NodeStatus: api.NodeStatus{State: api.NodeServing}}, {Name: "east", NodeStatus: api.NodeStatus{State: east}},
			})
			testenv.Must(t, err)
			if slices.Sort(want); !slices.Equal(got.Games, want) {
				t.Errorf("with east %s, the stranded games are %v, want %v", east, got.Games, want)
			}
		}
		assign(c, "gone").Fails(http.StatusNotFound, "unknown_game", `"gone"`)
		wantStranded(api.NodeDown)
		s.setRule(a, `{"nodes": ["east"]}`).Is(http.StatusOK)
		if changed := routetest.As[api.ChangedGames](assign(a, b).Is(http.StatusOK)).Changed; !slices.Equal(changed, []string{b}) {
			t.Errorf("changed %v, want %s", changed, b)
		}
		wantStranded(api.NodeFull)
		wantStranded(api.NodeDrained, a, b)

		s.setRule(b, `{"nodes": ["west"], "was": {"all": true}}`).Fails(http.StatusConflict, "conflict", "meanwhile")
		s.setRule(b, `{"nodes": ["west"], "was": {"nodes": ["east"]}}`).Is(http.StatusOK)
		wantStranded(api.NodeDown, a)
	})
}
