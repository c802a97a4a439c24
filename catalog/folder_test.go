package catalog

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
	"github.com/tilecast/tilecast/proto/api"
)

func TestWhatLiesBesideAGameIsFollowedUntilAnOperatorEdits(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir := t.TempDir()
		shown := func() string {
			s.importFolder(dir)
			game := routetest.As[api.AdminGamePage](s.Get(adminGames)).Games[0]
			return fmt.Sprintln(game.Title, game.Description, game.Tags, game.CoverUploaded, game.Version)
		}
		describe := func(title, text string) {
			writeFiles(t, dir, "gamelist.xml", "<gameList><game><path>Box (U).zip</path><name>"+title+"</name><desc>"+text+"</desc></game></gameList>")
		}
		writeFiles(t, dir, "Box (U).zip", string(ziptest.Make(t, "0042.nes", "game")), "Box (U).png", "no picture")
		equal(t, "at first", shown(), "Box  [] false 1\n")

		describe("Proper", "one")
		writeFiles(t, dir, "Box (U).json", `{"tags": ["a", "A", "b"]}`, "Box (U).png", string(picture(t, 3, 3)))
		equal(t, "described", shown(), "Proper one [a b] true 1\n")
		game := s.list(adminGames).Games[0]
		describe("Better", "two")
		writeFiles(t, dir, "Box (U).png", string(picture(t, 4, 4)))
		equal(t, "described anew", shown(), "Better two [a b] true 1\n")
		equal(t, "the same cover", s.list(adminGames).Games[0].Cover == game.Cover, false)

		s.patch(game.ID, `{"title": "Mine", "tags": []}`)
		s.Do("DELETE "+adminGames+"/"+game.ID+"/cover", nil).Is(http.StatusOK)
		describe("Best", "three")
		equal(t, "edited", shown(), "Mine three [] false 1\n")
		writeFiles(t, dir, "gamelist.xml", "<gameList><ga")
		equal(t, "with half a list", shown(), "Mine three [] false 1\n")
	})
}

func TestAnArchiveOfSeveralGamesAddsEach(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		known := s.addGame("A")
		all := ziptest.Make(t, "a.nes", "game A", "b.nes", "game B", "c.nes", "junk", "d.nes", "game D")
		equal(t, "one member", routetest.As[shown](s.Upload("POST "+adminGames+"?member=d.nes", "all.zip", all).Is(http.StatusCreated)).Title, "D")
		answer := routetest.As[api.UploadedGame](s.Upload("POST "+adminGames, "all.zip", all).Is(http.StatusCreated))
		var outcomes []string
		for _, file := range answer.Files {
			outcomes = append(outcomes, file.Path+" "+file.Outcome)
		}
		equal(t, "outcomes", strings.Join(outcomes, ", "), "all.zip/a.nes known, all.zip/b.nes added, all.zip/c.nes refused, all.zip/d.nes known")
		equal(t, "the answer's game", answer.Title, "B")
		s.Upload("POST "+adminGames, "all.zip", all).Is(http.StatusOK)
		s.Upload("POST "+adminGames+"/"+known.ID+"/versions", "all.zip", all).Fails(http.StatusUnprocessableEntity, "bad_package", "several games")
		equal(t, "games", s.titles(adminGames), "A|B|D")
	})
}

func TestOptionsThatANameImpliesNeverReplaceAnOperatorsSettings(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir := t.TempDir()
		writeFiles(t, dir, "a.nes", "game A", "b.nes", "game B")
		s.importFolder(dir)
		s.patch(s.list(adminGames).Games[1].ID, `{"settings": {"no_rewind": true}}`)
		s.formats[1].Begins = func([]byte) bool { return true }
		s.formats[1].Implies = func(string, []byte) map[string]string { return map[string]string{"region": "pal"} }
		settings := func() (all string) {
			for _, game := range s.list(adminGames).Games {
				all += fmt.Sprint(game.Title, game.Settings)
			}
			return all
		}
		equal(t, "after an upgrade", s.importFolder(dir), Imported{Added: 1, Known: 1})
		s.addGame("C")
		s.send(adminGames, []byte("game B"), http.StatusOK)
		equal(t, "settings", settings(), "Amap[options:map[region:pal]]Bmap[no_rewind:true]Cmap[options:map[region:pal]]")
		s.JSON("POST "+adminGames+"/"+s.list(adminGames).Games[0].ID+"/rollback", "{}").Is(http.StatusOK)
		equal(t, "after a rollback", s.importFolder(dir), Imported{Known: 2})
	})
}

func TestACopyNeverTakesAGameFromTheFilesThatGaveIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir := t.TempDir()
		state := func() string {
			game := s.list(adminGames).Games[0]
			return fmt.Sprint(game.Version, game.Resources, game.Settings)
		}
		writeFiles(t, dir, "z/a.mrp", "game A", "z/a.json", `{"heap_kb": 512}`, "z/a/level", "1")
		s.importFolder(dir)
		writeFiles(t, dir, "all.zip", string(ziptest.Make(t, "a.mrp", "game A", "b.mrp", "game B")))
		equal(t, "with a bare copy", s.importFolder(dir), Imported{Added: 1, Known: 2})
		equal(t, "the game", state(), "1 1 map[heap_kb:512]")

		writeFiles(t, dir, "z/a.json", `{"heap_kb": 1024}`)
		must(t, os.Chtimes(filepath.Join(dir, "z/a.json"), time.Time{}, time.Now().Add(time.Minute)))
		equal(t, "with an edit", s.importFolder(dir), Imported{Added: 1, Known: 2})
		equal(t, "the edited game", state(), "2 1 map[heap_kb:1024]")
	})
}

// watched runs a test on a folder that has had these files from the start.
func watched(t *testing.T, files []string, test func(t *testing.T, s site, dir string)) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32)), t.TempDir()
		writeFiles(t, dir, files...)
		folder := s.Folder(dir)
		_, err := folder.Import(t.Context())
		must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go folder.Watch(ctx)
		test(t, s, dir)
	})
}

func settle() { time.Sleep(3*settleTime + time.Second) }

func TestAFileThatIsDroppedInAppearsOnceItRests(t *testing.T) {
	watched(t, []string{"a.mrp", "game A"}, func(t *testing.T, s site, dir string) {
		s.Do("DELETE "+adminGames+"/"+s.list(adminGames).Games[0].ID, nil).Is(http.StatusNoContent)
		for i := range 20 {
			writeFiles(t, dir, "new/b.gba", "game "+strings.Repeat("B", i))
			time.Sleep(time.Second)
			equal(t, "while it grows", s.titles(adminGames), "")
		}
		writeFiles(t, dir, "new/b.gba", "game B", "new/copy.gba", "game B", "new/copy.json", `{"heap_kb": 512}`, "a.json", "{}")
		settle()
		equal(t, "at rest", s.titles(publicGames), "B")
		equal(t, "versions", s.list(adminGames).Games[0].Version, 1)
	})
}

func TestAFileThatIsOpenForWritingWaits(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	watched(t, nil, func(t *testing.T, s site, dir string) {
		file, err := os.Create(filepath.Join(dir, "a.gba"))
		must(t, err)
		_, err = file.WriteString("game A")
		must(t, err)
		settle()
		equal(t, "while it is open", s.titles(adminGames), "")
		must(t, file.Close())
		settle()
		equal(t, "once it is closed", s.titles(adminGames), "A")
	})
}

func TestTheBeginningOfAFileDoesNotStayAGame(t *testing.T) {
	watched(t, nil, func(t *testing.T, s site, dir string) {
		for _, step := range [][2]string{{"game Lo", "Lo"}, {"game Long", "Long"}, {"game Other", "Long|Other"}} {
			writeFiles(t, dir, "a.gba", step[0])
			settle()
			equal(t, "games", s.titles(adminGames), step[1])
		}
		time.Sleep(longestStall)
		writeFiles(t, dir, "a.gba", "game Other dump")
		settle()
		equal(t, "much later", s.titles(adminGames), "Long|Other|Other dump")
	})
}

func TestAFileThatGrowsDeletesOnlyAnUnplayedBeginning(t *testing.T) {
	watched(t, []string{"old.gba", "game Old", "whole.gba", "game Whole"}, func(t *testing.T, s site, dir string) {
		writeFiles(t, dir, "played.gba", "game Played", "copy.gba", "game Wh", "same.gba", "game Same")
		settle()
		must(t, s.db.Write(t.Context(), `INSERT INTO saves (player, game, lease, played_at) VALUES ('p', $1, 0, 0)`, s.list(adminGames + "?q=Played").Games[0].ID))
		writeFiles(t, dir, "old.gba", "game Older", "played.gba", "game Played dump", "copy.gba", "game Whole", "same.json", "{}")
		settle()
		equal(t, "games", s.titles(adminGames), "Old|Older|Played|Played dump|Same|Whole")
	})
}

func TestAStalledCopyReplacesNoGoodVersion(t *testing.T) {
	whole := []string{"a.mrp", "game A", "a.json", `{"heap_kb": 512}`, "a/level", "1234", "a/map", "m"}
	watched(t, whole, func(t *testing.T, s site, dir string) {
		for _, part := range [][]string{{"a/level", "12"}, {"a/level", "12\x00\x00"}, {"a.json", ""}, {"a.json", `{"he`}, {"a.json", `{"heap_kb": 256}`}, nil} {
			if writeFiles(t, dir, part...); part == nil {
				must(t, os.Remove(filepath.Join(dir, "a/map")))
			}
			settle()
			equal(t, fmt.Sprintf("the version with %q", part), s.list(adminGames).Games[0].Version, 1)
			writeFiles(t, dir, whole...)
		}
		writeFiles(t, dir, "a/level", "12345")
		settle()
		equal(t, "the version with a better level", s.list(adminGames).Games[0].Version, 2)
	})
}
