package catalog

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
	"github.com/tilecast/tilecast/proto/api"
)

// harms returns those for which a request was refused.
func harms(answer routetest.Answer) string {
	return fmt.Sprint(routetest.As[api.Failure](answer.Is(http.StatusConflict)).Error.Change.Harms)
}

func TestAHarmfulVersionNeedsAConfirmation(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		withMap := func(main string) []byte { return ziptest.Make(t, "a.mrp", main, "a/map", "1") }
		game := s.send(adminGames, ziptest.Make(t, "a.mrp", "game Snake @snake", "a/map", "1", "a.json", `{"heap_kb": 512}`), http.StatusCreated)
		path := adminGames + "/" + game.ID
		before := s.Get(path + "/versions").Body.String()
		for want, upload := range map[string][]byte{
			"[crashes]":                withMap("game crashing @snake"),
			"[other_game]":             withMap("game Tetris @tetris"),
			"[drops_files]":            []byte("game Snake II @snake"),
			"[other_kind drops_files]": []byte("game Mario cartridge"),
		} {
			equal(t, "refused for", harms(s.Upload("POST "+path+"/versions", "a.mrp", upload)), want)
			preview := routetest.As[api.VersionChange](s.Upload("POST "+path+"/preview", "a.mrp", upload).Is(http.StatusOK))
			equal(t, "the preview", fmt.Sprint(preview.Harms, preview.From.Version, preview.To.Version), want+" 1 2")
		}
		s.Upload("POST "+path+"/versions", "a.mrp", withMap("game crashing @snake")).Fails(http.StatusConflict, "harmful_version", "a bad jump")
		equal(t, "settings that crash it", harms(s.JSON("PATCH "+path, `{"title": "Lost", "settings": {"heap_kb": 256}}`)), "[crashes]")
		equal(t, "other resources, with no game named",
			harms(s.Upload("POST "+adminGames, "a.zip", ziptest.Make(t, "a.mrp", "game Snake @snake", "a/music", "2"))), "[drops_files]")
		equal(t, "versions", s.Get(path+"/versions").Body.String(), before)
		equal(t, "title", s.titles(adminGames), game.Title)
		equal(t, "packages", s.storedPackages(), 1)

		harmless := ziptest.Make(t, "a.mrp", "game Snake II @snake", "a/MAP", "2")
		equal(t, "a harmless one", s.send(path+"/versions", harmless, http.StatusCreated).Version, 2)
		kept := s.send(path+"/versions?keep_files=true", []byte("game Snake III @snake"), http.StatusCreated)
		equal(t, "resources and settings that were kept", fmt.Sprint(kept.Resources, kept.Settings), "1 map[heap_kb:512]")
		s.Upload("POST "+path+"/versions?confirm=true&from=2", "a.mrp", []byte("game crashing @snake")).Fails(http.StatusConflict, "conflict", "meanwhile")
		equal(t, "a confirmed one", s.send(path+"/versions?confirm=true&from=3", []byte("game crashing @snake"), http.StatusCreated).Verdict, "fault")

		s.JSON("POST "+path+"/rollback", `{"version": 1}`).Is(http.StatusOK)
		equal(t, "a rollback to the crash", harms(s.JSON("POST "+path+"/rollback", `{"version": 4}`)), "[crashes]")
		preview := routetest.As[api.VersionChange](s.Get(path + "/versions/4/preview").Is(http.StatusOK))
		equal(t, "what it lacks", fmt.Sprint(preview.Dropped), "{1 [a/map]}")
		s.JSON("POST "+path+"/rollback?confirm=true", `{"version": 4}`).Is(http.StatusOK)
	})
}

func TestAWrongPickCanStillBecomeAGame(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		snake := s.addGame("Snake @snake")
		path := adminGames + "/" + snake.ID
		for _, main := range []string{"game Snake II @snake", "game Tetris @tetris", "game Mario cartridge"} {
			s.send(path+"/versions?confirm=true", []byte(main), http.StatusCreated)
		}
		equal(t, "while it is current", s.send(adminGames, []byte("game Mario cartridge"), http.StatusOK).ID, snake.ID)
		s.JSON("POST "+path+"/rollback", `{"version": 1}`).Is(http.StatusOK)

		equal(t, "a true version", s.send(adminGames, []byte("game Snake II @snake"), http.StatusOK).ID, snake.ID)
		tetris := s.addGame("Tetris @tetris")
		equal(t, "once more", s.send(adminGames, []byte("game Tetris @tetris"), http.StatusOK).ID, tetris.ID)
		dir := t.TempDir()
		writeFiles(t, dir, "mario.nes", "game Mario cartridge", "snake.mrp", "game Snake @snake")
		equal(t, "from a folder", s.importFolder(dir), Imported{Added: 1, Known: 1})
		equal(t, "games", s.titles(adminGames), "Mario cartridge|Snake @snake|Tetris @tetris")
	})
}

func TestAVersionsTitleReplacesOnlyOneFromTheGamesFiles(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		id, dir := s.addGame("Snake").ID, t.TempDir()
		titled := func(main, title string) string {
			upload := ziptest.Make(t, "a.mrp", main, "a.json", fmt.Sprintf(`{"title": %q}`, title))
			return s.send(adminGames+"/"+id+"/versions", upload, http.StatusCreated).Title
		}
		equal(t, "over the main file's", titled("game Snake 2", "Two"), "Two")
		equal(t, "over a version's", titled("game Snake", "Three"), "Three")
		s.patch(id, `{"title": "Mine"}`)
		equal(t, "over the operator's", titled("game Snake", "Four"), "Mine")
		writeFiles(t, dir, "a.mrp", "game Snake", "a.json", `{"title": "Five"}`)
		equal(t, "import", s.importFolder(dir), Imported{Added: 1})
		equal(t, "from a folder", s.titles(adminGames), "Mine")
	})
}

func TestADeletedGameComesBackWithItsResources(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.remove(s.send(adminGames, ziptest.Make(t, "a.mrp", "game A", "a/map", "1"), http.StatusCreated).ID)
		back := s.send(adminGames+"?hidden=true", []byte("game A"), http.StatusCreated)
		equal(t, "version, resources and published", fmt.Sprint(back.Version, back.Resources, back.Published), "1 1 false")
	})
}

func TestAStaleEditIsRefused(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		id := s.addGame("Snake").ID
		s.patch(id, `{"title": "Theirs", "tags": ["a"], "settings": {"heap_kb": 512}}`)
		for query, body := range map[string]string{
			"":        `{"title": "Mine", "was": {"title": "Snake"}}`,
			"?":       `{"tags": ["b"], "settings": {"heap_kb": 1024}, "was": {"tags": []}}`,
			"?from=1": `{"settings": {"timer_floor_ms": 50}}`,
		} {
			s.JSON("PATCH "+adminGames+"/"+id+query, body).Fails(http.StatusConflict, "conflict", "meanwhile")
		}
		fresh := s.patch(id+"?from=2", `{"title": "Mine", "settings": {"heap_kb": 1024}, "was": {"title": "Theirs", "tags": ["a"]}}`)
		equal(t, "a fresh one", fmt.Sprint(fresh.Title, fresh.Version), "Mine3")
	})
}
