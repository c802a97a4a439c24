package catalog

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"
)

func (s site) remove(id string) {
	s.T.Helper()
	s.Do("DELETE "+adminGames+"/"+id, nil).Is(http.StatusNoContent)
}

// pruneAfter clears away all that would be due after so long.
func (s site) pruneAfter(d time.Duration) {
	s.T.Helper()
	must(s.T, errors.Join(s.Prune(s.T.Context(), time.Now().Add(d)), s.sweep(s.T.Context(), time.Now())))
}

func TestADeletedGameCanBeRestoredForAMonth(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		var ended string
		s.endGames = func(_ context.Context, game string) { ended += game }
		published, hidden := s.addGame("A"), s.addGame("B")
		s.patch(published.ID, `{"tags": ["arcade"]}`)
		s.patch(hidden.ID, `{"published": false}`)
		restore := func(id string) string { return "POST " + adminGames + "/" + id + "/restore" }
		s.Do(restore(published.ID), nil).Fails(http.StatusConflict, "not_deleted", "")

		s.remove(published.ID)
		s.remove(hidden.ID)
		equal(t, "ended", ended, published.ID+hidden.ID)
		equal(t, "listed", s.titles(publicGames)+s.titles(adminGames)+s.titles(adminGames+"?published=false"), "")
		equal(t, "tags", s.Get("/api/v1/tags").Body.String(), `{"tags":[]}`+"\n")
		equal(t, "deleted", s.titles(adminGames+"?deleted=true"), "A|B")
		s.Get(s.list(adminGames + "?deleted=true").Games[0].Cover).Is(http.StatusOK)
		s.Get(publicGames+"/"+published.ID).Fails(http.StatusNotFound, "unknown_game", "")
		s.JSON("PATCH "+adminGames+"/"+published.ID, `{"published": true}`).Fails(http.StatusNotFound, "unknown_game", "")

		s.pruneAfter(deletedLife - time.Hour)
		s.Do(restore(published.ID), nil).Is(http.StatusOK)
		s.Do(restore(hidden.ID), nil).Is(http.StatusOK)
		equal(t, "restored", s.titles(publicGames)+" "+s.titles(adminGames), "A A|B")

		s.remove(hidden.ID)
		s.pruneAfter(deletedLife)
		s.Do(restore(hidden.ID), nil).Fails(http.StatusNotFound, "unknown_game", "")
		equal(t, "packages", s.storedPackages(), 1)
		s.Get("/api/v1/node/packages/" + published.Package).Is(http.StatusOK)
	})
}

func TestAddingADeletedGameBringsItBack(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game, dir := s.addGame("A"), t.TempDir()
		writeFiles(t, dir, "a.mrp", "game A")
		s.importFolder(dir)
		for how, add := range map[string]func(){
			"an upload": func() { s.addGame("A") },
			"a folder":  func() { equal(t, "import", s.importFolder(dir), Imported{Added: 1}) },
		} {
			edited := s.patch(game.ID, `{"title": "Edited", "published": false, "settings": {"heap_kb": 512}}`)
			s.remove(game.ID)
			add()
			s.pruneAfter(2 * deletedLife)
			// The edited title shows that it is the same row, to which the saves belong.
			equal(t, "after "+how, s.titles(publicGames), "Edited")
			equal(t, "the package after "+how, s.list(adminGames).Games[0].Package, edited.Package)
		}
	})
}
