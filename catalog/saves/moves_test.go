package saves

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/proto/api"
)

// saveOn stores an autosave that needs a package, perhaps as the session's last save.
func (s *seat) saveOn(digest, files, autosave string, last bool) *seat {
	save := s.next(files, autosave)
	save.Snapshot.Package, save.Last = digest, last
	s.call("PUT", "", save).Is(http.StatusOK)
	return s
}

func TestMovedPlayersKeepTheirFilesAndAreOfferedTheirPlace(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		path := "/api/v1/admin/games/" + s.snake
		first := routetest.As[api.AdminGame](s.Get(path)).Package
		second := routetest.As[api.AdminGame](s.Upload("POST "+path+"/versions", "a.mrp", []byte("snake 2"))).Package
		third := routetest.As[api.AdminGame](s.Upload("POST "+path+"/versions", "a.mrp", []byte("snake 3"))).Package

		ann := s.sit("ann", s.snake)
		ann.saveSlot(1, "level=1", "slot").Is(http.StatusOK)
		ann.saveOn(first, "level=2", "cave", true)
		live := s.sit("bob", s.snake).saveOn(first, "level=3", "hill", false)
		away := s.sit("cat", s.snake).saveOn(second, "level=4", "lake", false)
		s.sit("dan", s.snake).saveOn(third, "level=5", "moor", true)
		s.AdminRoutes(s.router, Players{
			Name: func(_ context.Context, player string) (string, error) { return strings.ToUpper(player), nil },
			EndSession: func(_ context.Context, player, _ string) bool {
				if player == "bob" {
					live.saveOn(first, "level=30", "hilltop", true)
				}
				return player == "bob"
			},
		})
		list := func(query string) string {
			page := routetest.As[api.VersionPlayerPage](s.Get(path + "/players" + query).Is(http.StatusOK))
			text := fmt.Sprint(page.Versions, page.Total)
			for _, p := range page.Players {
				text += fmt.Sprint(" ", p.Name, p.Version)
			}
			return text
		}
		move := func(body string) api.MovedPlayers {
			return routetest.As[api.MovedPlayers](s.JSON("POST "+path+"/players/move", body).Is(http.StatusOK))
		}
		equal(t, "on the first", list("?version=1"), "[{3 1} {2 1} {1 2}] 2 BOB1 ANN1")
		s.JSON("POST "+path+"/players/move", `{"to": 2}`).Fails(http.StatusConflict, "conflict", "which is 3")
		s.JSON("POST "+path+"/players/move", `{"players": []}`).Fails(http.StatusBadRequest, "bad_request", "players")
		equal(t, "by id", move(`{"players": ["ann", "dan"]}`), api.MovedPlayers{Version: 3, Moved: 1})
		equal(t, "by version", move(`{"from": 1, "to": 3}`), api.MovedPlayers{Version: 3, Moved: 1, Ended: 1})
		equal(t, "the rest", move(`{}`), api.MovedPlayers{Version: 3, Moved: 1})
		equal(t, "who is left", list(""), "[{3 1}] 1 DAN3")

		equal(t, "the live player has the files of the last save", s.sit("bob", s.snake).found(), "level=30")
		away.saveOn(second, "level=40", "island", true)
		s.as("cat").undo(s.snake)
		equal(t, "a save from a node that was away", s.sit("cat", s.snake).found(), "level=40 @island")

		must(t, s.Prune(t.Context(), s.now().Add(2*keptFor)))
		equal(t, "kept, however long she stays away", s.kept(s.snake), "moved?")
		ann = s.sit("ann", s.snake)
		equal(t, "files and slot", ann.found()+", "+ann.slot(1), "level=2, level=1 @slot")
		s.undo(s.snake)
		ann = s.sit("ann", s.snake)
		equal(t, "after an undo", ann.found()+" "+ann.stored.GetSnapshot().GetPackage(), "level=2 @cave "+first)
	})
}
