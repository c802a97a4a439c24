package catalog

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/api"
)

func TestSearch(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		ids := map[string]string{}
		for _, title := range []string{"真三国无双", "三国志", "ＤＯＯＭ　２", "Pokémon", "100% Fun", "a_b", `a\b`, "axb", "Straße", "安卓"} {
			ids[title] = s.addGame(title).ID
		}
		equal(t, "order", s.titles(publicGames), `100% Fun|a\b|a_b|axb|ＤＯＯＭ　２|Pokémon|Straße|安卓|三国志|真三国无双`)
		s.patch(ids["axb"], `{"tags": [" RPG ", "rpg", "", "角色"], "description": "A long Quest"}`)
		s.patch(ids["a_b"], `{"tags": ["ｒｐｇ", "Action RPG"]}`)
		s.patch(ids["安卓"], `{"tags": ["Action RPG"]}`)
		for query, want := range map[string]string{
			"三国": "三国志|真三国无双", "无双 三国": "真三国无双", "doom 2": "ＤＯＯＭ　２", "ＰＯＫＥ": "Pokémon", "poke\u0301": "Pokémon",
			"STRASSE": "Straße", "%": "100% Fun", "％": "100% Fun", "_": "a_b", `\`: `a\b`, "quest": "axb", "角色": "axb",
			"' OR 1=1 --": "", "\x00\xff": "",
		} {
			equal(t, "?q="+query, s.titles(publicGames+"?q="+url.QueryEscape(query)), want)
		}
		for query, want := range map[string]string{
			"tag=Rpg": "a_b|axb", "tag=rpg&tag=action+rpg": "a_b", "tag=rpg&q=quest": "axb", "tag=%25": "",
			"ids=" + ids["安卓"] + ",nothing,%25s," + ids["axb"]: "axb|安卓", "ids=": "",
		} {
			equal(t, query, s.titles(publicGames+"?"+query), want)
		}
		equal(t, "tags", strings.TrimSpace(s.Get("/api/v1/tags").Body.String()),
			`{"tags":[{"name":"Action RPG","games":2},{"name":"RPG","games":2},{"name":"角色","games":1}]}`)
		for _, query := range []string{"page=0", "q=" + strings.Repeat("a", maxQuery+1), "q=" + strings.Repeat("a+", 11), "ids=" + strings.Repeat(",", 100)} {
			s.Get(publicGames+"?"+query).Fails(http.StatusBadRequest, "bad_request", "")
		}
	})
}

func TestSearchByPinyinAndTraditionalCharacters(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for _, title := range []string{"三国志2", "神鵰俠侶", "重装机兵-传说", "水浒传"} {
			s.addGame(title)
		}
		s.patch(s.addGame("Tank").ID, `{"description": "经典射击"}`)
		check := func() {
			for query, want := range map[string]string{
				"sanguozhi": "三国志2", "SGZ2": "三国志2", "san guo": "三国志2", "三國": "三国志2", "侠侣": "神鵰俠侶", "俠侶": "神鵰俠侶",
				"xialv": "神鵰俠侶", "射擊": "Tank", "zhongzhuang": "重装机兵-传说", "chongzhuang": "重装机兵-传说", "zzjbcs": "重装机兵-传说",
				"shuihuzhuan": "水浒传", "shz": "水浒传", "三过": "", "guosan": "",
			} {
				equal(t, "?q="+query, s.titles(publicGames+"?q="+url.QueryEscape(query)), want)
			}
		}
		check()

		// An older release stored no pinyin.
		must(t, s.db.Write(t.Context(), `UPDATE games SET search = title`))
		must(t, s.reindex(t.Context()))
		check()
	})
}

func TestAHiddenGameIsInvisibleAndUnplayable(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		id, other := s.addGame("A").ID, s.replica()
		hidden := s.patch(id, `{"published": false, "tags": ["secret"]}`)
		for _, query := range []string{"", "?q=a", "?tag=secret", "?ids=" + id, "?published=false"} {
			equal(t, "total for "+query, other.list(publicGames+query).Total, 0)
		}
		equal(t, "tags", strings.TrimSpace(other.Get("/api/v1/tags").Body.String()), `{"tags":[]}`)
		for _, path := range []string{id, id + "/cover", "%00"} {
			other.Get(publicGames+"/"+path).Fails(http.StatusNotFound, "unknown_game", "")
		}
		if _, err := other.Package(t.Context(), id); !errors.Is(err, ErrUnknownGame) {
			t.Errorf("a session: %v", err)
		}
		equal(t, "for operators", other.titles(adminGames+"?published=false"), "A")
		other.Get(hidden.Cover).Is(http.StatusOK)

		s.patch(id, `{"published": true}`)
		equal(t, "published again", other.titles(publicGames), "A")
	})
}

func TestEdits(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		a, b, c := s.addGame("A"), s.addGame("B"), s.addGame("C")
		s.patch(c.ID, `{"order": 2}`)
		s.patch(b.ID, `{"order": 10}`)
		equal(t, "order", s.titles(publicGames), "C|B|A")

		for _, title := range []string{"<script>alert(1)</script>", "=1+1", "two\nlines", `'; DROP TABLE games; --`} {
			quoted, _ := json.Marshal(title)
			s.patch(a.ID, `{"title": `+string(quoted)+`}`)
			answer := s.Get(publicGames + "/" + a.ID)
			equal(t, "title", routetest.As[shown](answer).Title, title)
			equal(t, "markup in the answer", strings.Contains(answer.Body.String(), "<"), false)
		}

		before, call := s.Get(adminGames).Body.String(), "PATCH "+adminGames+"/"+a.ID
		for change, cause := range map[string]string{
			`{"title": " "}`:   "needs a title",
			`{"hidden": true}`: "body.hidden",
			`{"order": -1, "settings": {"heap_kb": 512}}`:    "order",
			`{"title": "X", "settings": {"speed": 2}}`:       `"speed"`,
			`{"vendor": "` + strings.Repeat("厂", 201) + `"}`: "200 characters",
		} {
			s.JSON(call, change).Fails(http.StatusBadRequest, "bad_request", cause)
		}
		s.JSON(call, `{"title": "X", "settings": {"heap_kb": 1}}`).Fails(http.StatusUnprocessableEntity, "bad_package", "heap is too small")
		equal(t, "the list", s.Get(adminGames).Body.String(), before)
		equal(t, "packages", s.storedPackages(), 3)
	})
}

// fill adds games to the database alone.
func (s site) fill(games int) {
	ctx := s.T.Context()
	must(s.T, s.db.Tx(ctx, func(tx *sql.Tx) error {
		for i := range games {
			title := fmt.Sprintf("%s传奇 %05d", []string{"三国", "西游", "水浒", "Space"}[i%4], i)
			a := addition{candidate: newCandidate(Package{Main: []byte(title)})}
			a.inspection = Inspection{Title: title, Vendor: "某某软件有限公司", Description: strings.Repeat("经典角色扮演", 5)}
			e := a.newEntry()
			e.Tags, e.current.Version = []string{fmt.Sprint("tag", i%20)}, 1
			if err := errors.Join(e.write(ctx, tx), e.use(ctx, tx, a.candidate)); err != nil {
				return err
			}
		}
		return nil
	}))
}

func TestPagesHoldEveryGameOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.fill(250)
		seen := map[string]bool{}
		for page, next := range map[int]int{1: 2, 2: 3, 3: 0, 9: 0} {
			got := s.list(fmt.Sprint(publicGames, "?page=", page))
			equal(t, fmt.Sprint("paging of ", page), got.Paging, api.Paging{Total: 250, NextPage: next})
			for _, game := range got.Games {
				seen[game.ID] = true
			}
		}
		equal(t, "games", len(seen), 250)

		for query, want := range map[string][2]int{"per_page=5000": {250, 0}, "per_page=125": {125, 2}, "per_page=125&page=2": {125, 0}} {
			got := s.list(adminGames + "?" + query)
			equal(t, query, [3]int{len(got.Games), got.NextPage, got.Total}, [3]int{want[0], want[1], 250})
		}
		s.Get(adminGames+"?per_page=5001").Fails(http.StatusBadRequest, "bad_request", "per_page")
		s.Get(publicGames+"?per_page=101").Fails(http.StatusBadRequest, "bad_request", "at most 100")
	})
}

func BenchmarkTenThousandGames(b *testing.B) {
	for _, engine := range []struct {
		name string
		url  func(testing.TB) string
	}{{"sqlite", dbtest.SQLiteURL}, {"postgres", dbtest.PostgresURL}} {
		b.Run(engine.name, func(b *testing.B) {
			s := newSite(b, dbtest.Open(b, engine.url(b)), b.TempDir(), new(atomic.Int32))
			s.fill(10_000)
			for _, request := range [][2]string{
				{"first-page", publicGames},
				{"last-page", publicGames + "?page=100"},
				{"common-word", publicGames + "?q=" + url.QueryEscape("三国")},
				{"rare-word", publicGames + "?q=09999"},
				{"tag", publicGames + "?tag=tag7"},
				{"tags", "/api/v1/tags"},
			} {
				b.Run(request[0], func(b *testing.B) {
					client := routetest.Client{T: b, Handler: s.Handler}
					for b.Loop() {
						client.Get(request[1]).Is(http.StatusOK)
					}
				})
			}
			b.Run("hide-or-publish-3000", func(b *testing.B) {
				client := routetest.Client{T: b, Handler: s.Handler}
				ids := routetest.As[api.GameIDs](client.Get("/api/v1/admin/game-ids")).Games[:3000]
				for published := false; b.Loop(); published = !published {
					edit, _ := json.Marshal(api.GamesEdit{Games: ids, Published: &published})
					client.JSON("PATCH "+adminGames, string(edit)).Is(http.StatusOK)
				}
			})
		})
	}
}
