package assignments

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestAGameGoesToItsNodesAndLabels(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game := s.upload("", "Snake").ID
		fleet := []*poller{newPoller("a", nil), newPoller("b", map[string]string{"region": "eu"}), newPoller("机房", map[string]string{"region": "cn", "gpu": "yes"})}
		for _, step := range []struct{ rule, want string }{
			{``, "a b 机房"},
			{`{"nodes": ["机房", " a ", "a", "not-there"]}`, "a 机房"},
			{`{"labels": ["region = eu", "gpu=no"]}`, "b"},
			{`{"nodes": ["a"], "labels": ["gpu=yes"]}`, "a 机房"},
			{`{"nodes": []}`, ""},
			{`{"all": true}`, "a b 机房"},
		} {
			if step.rule != "" {
				shown := s.setRule(game, step.rule).Is(http.StatusOK).Body.String()
				if again := s.Get(adminGames + "/" + game + "/assignment").Body.String(); again != shown {
					t.Errorf("%s was answered with %s, and is shown as %s", step.rule, shown, again)
				}
				s.setRule(game, shown).Is(http.StatusOK)
			}
			admits, err := s.Assigned(t.Context(), game)
			testenv.Must(t, err)
			var played, fetched []string
			for _, node := range fleet {
				if admits == nil || admits(node.name, node.labels) {
					played = append(played, node.name)
				}
				s.Invalidate()
				node.poll(s)
				if node.games[game] != "" {
					fetched = append(fetched, node.name)
				}
			}
			if strings.Join(played, " ") != step.want || strings.Join(fetched, " ") != step.want {
				t.Errorf("after %s it is played on %q and fetched by %q, want %q", step.rule, played, fetched, step.want)
			}
		}
	})
}

func TestABadAssignmentNamesItsCauseAndChangesNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game := s.upload("", "Snake").ID
		s.upload("", "Tetris")
		s.setRule(game, `{"nodes": ["a"]}`).Is(http.StatusOK)
		for rule, cause := range map[string]string{
			`{}`:                            `"all": true`,
			`{"all": false}`:                `"all": true`,
			`{"node": ["b"]}`:               `body.node: unexpected`,
			`{"nodes": "b"}`:                "expected array",
			`{"all": true, "nodes": ["b"]}`: "not both",
			`{"nodes": ["b\nc"]}`:           "not a node's name",
			`{"nodes": [""]}`:               "not a node's name",
			`{"labels": ["eu"]}`:            "not a label like",
			`{"labels": ["region="]}`:       "not a label like",
			`{"nodes": [` + strings.Repeat(`"b",`, maxTargets) + `"b"]}`: "may have 1000",
		} {
			s.setRule(game, rule).Fails(http.StatusBadRequest, "bad_request", cause)
		}
		s.setRule("no%00thing", `{"all": true}`).Fails(http.StatusNotFound, "unknown_game", "")

		want := fmt.Sprintf(`{"assignments":[{"game":%q,"title":"Snake","all":false,"nodes":["a"],"labels":[]}],"total":1}`+"\n", game)
		if got := s.Get("/api/v1/admin/assignments").Body.String(); got != want {
			t.Errorf("the list is %s", got)
		}
		s.Do("DELETE "+adminGames+"/"+game, nil).Is(http.StatusNoContent)
		if got := s.Get("/api/v1/admin/assignments").Body.String(); got != `{"assignments":[],"total":0}`+"\n" {
			t.Errorf("after its game has gone, the list is %s", got)
		}
		if _, err := s.Assigned(t.Context(), game); !errors.Is(err, catalog.ErrUnknownGame) {
			t.Errorf("a game that has gone gives %v", err)
		}
	})
}
