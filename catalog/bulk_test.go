package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

func (s site) editMany(edit api.GamesEdit) routetest.Answer {
	body, err := json.Marshal(edit)
	must(s.T, err)
	return s.JSON("PATCH "+adminGames, string(body))
}

func TestFiltersOrdersAndFacets(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.patch(s.addGame("Zed, a long one").ID, `{"order": 1, "tags": ["Arcade"]}`)
		s.patch(s.send(adminGames+"?hidden=true", []byte("game crashing"), http.StatusCreated).ID, `{"tags": ["arcade", "bad"]}`)
		s.addGame("M cartridge")
		must(t, s.AddBundled(t.Context(), Bundled{ID: "demo", Package: Package{Main: []byte("game N")}}))
		for query, want := range map[string]string{
			"":                            "N|Zed, a long one|crashing|M cartridge",
			"order_by=title":              "crashing|M cartridge|N|Zed, a long one",
			"order_by=-size":              "Zed, a long one|M cartridge|crashing|N",
			"order_by=verdict":            "crashing|Zed, a long one|M cartridge|N",
			"kind=nes":                    "M cartridge",
			"verdict=untried":             "N",
			"published=false":             "crashing",
			"verdict=plays&tag=ARCADE":    "Zed, a long one",
			"kind=text&order_by=-verdict": "N|Zed, a long one|crashing",
		} {
			equal(t, query, s.titles(adminGames+"?"+query), want)
		}
		s.Get(adminGames+"?order_by=id").Fails(http.StatusBadRequest, "bad_request", "order_by")
		facets := routetest.As[api.GameFacets](s.Get("/api/v1/admin/game-facets?verdict=plays&kind=text").Is(http.StatusOK))
		equal(t, "facets", fmt.Sprint(facets), "{[{fault 1} {plays 1} {untried 1}] [{nes 1} {text 1}] [{Arcade 1}]}")
	})
}

func TestManyGamesChangeTogetherOrNotAtAll(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		a, b := s.addGame("A").ID, s.addGame("B").ID
		s.addGame("crashing")
		s.patch(a, `{"published": false, "tags": ["Old", "own"]}`)
		ids := routetest.As[api.GameIDs](s.Get("/api/v1/admin/game-ids?verdict=plays")).Games
		changed := routetest.As[api.ChangedGames](s.editMany(api.GamesEdit{Games: ids, Published: new(false)}).Is(http.StatusOK))
		equal(t, "changed", fmt.Sprint(changed.Changed), "["+b+"]")
		equal(t, "published", s.titles(publicGames), "crashing")

		s.editMany(api.GamesEdit{Games: ids, AddTags: []string{" 射击 ", "OWN"}, RemoveTags: []string{"ｏｌｄ"}}).Is(http.StatusOK)
		games := s.list(adminGames).Games
		equal(t, "tags", fmt.Sprint(games[0].Tags, games[1].Tags, games[2].Tags), "[own 射击] [射击 OWN] []")

		s.patch(b, `{"tags": ["`+strings.Join(strings.Split("abcdefghijklmnopqrst", ""), `", "`)+`"]}`)
		before := s.Get(adminGames).Body.String()
		s.editMany(api.GamesEdit{Games: ids, AddTags: []string{"more"}}).Fails(http.StatusBadRequest, "bad_request", `"B" has no room`)
		s.editMany(api.GamesEdit{Games: []string{a, "gone"}, Published: new(true)}).Fails(http.StatusNotFound, "unknown_game", `"gone"`)
		s.editMany(api.GamesEdit{Games: ids}).Fails(http.StatusBadRequest, "bad_request", "nothing to change")
		equal(t, "the list", s.Get(adminGames).Body.String(), before)
	})
}

func TestOnlyAnOperatorGetsAHiddenGame(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		id := s.send(adminGames+"?hidden=true", []byte("game A"), http.StatusCreated).ID
		gets := func(ctx context.Context) [2]bool {
			_, playErr := s.Package(ctx, id)
			_, seeErr := s.Game(ctx, id)
			return [2]bool{playErr == nil, seeErr == nil}
		}
		for caller, want := range map[access.Caller][2]bool{
			{}: {}, {Role: access.Guest}: {}, {Role: access.Player}: {}, {Role: access.Node, Token: true}: {},
			{Role: access.Operator}: {true, true}, {Role: access.Operator, Token: true}: {true, false},
		} {
			equal(t, fmt.Sprintf("whether %+v plays and sees it", caller), gets(access.With(t.Context(), caller)), want)
		}
		s.remove(id)
		equal(t, "a deleted one", gets(access.With(t.Context(), access.Caller{Role: access.Operator})), [2]bool{})
	})
}
