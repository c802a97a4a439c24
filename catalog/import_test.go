package catalog

import (
	"context"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func (s site) importFolder(dir string) Imported {
	s.T.Helper()
	count, err := s.Folder(dir).Import(s.T.Context())
	must(s.T, err)
	return count
}

func TestImportFollowsTheFolderAndKeepsEdits(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir := t.TempDir()
		writeFiles(t, dir, "a.mrp", "game A", "x/B.ZIP", string(ziptest.Make(t, "b/B.MRP", "game B")), "z/copy.mrp", "game A", "z/copy.json", `{"heap_kb": 300}`,
			"bad.mrp", "<html>", "c.mrp", "game C", "c.json", "{")
		equal(t, "first", s.importFolder(dir), Imported{Added: 2, Known: 1, Skipped: 2})
		equal(t, "trials", s.tried.Load(), 0)

		id := s.list(adminGames).Games[0].ID
		s.patch(id, `{"title": "A, edited", "published": false, "settings": {"heap_kb": 512}}`)
		before := s.Get(adminGames).Body.String()
		equal(t, "again", s.importFolder(dir), Imported{Known: 3, Skipped: 2})
		equal(t, "the list", s.Get(adminGames).Body.String(), before)

		writeFiles(t, dir, "a.json", `{"heap_kb": 1024, "title": "A, from the file"}`)
		equal(t, "with new parameters", s.importFolder(dir), Imported{Added: 1, Known: 2, Skipped: 2})
		game := s.list(adminGames).Games[0]
		equal(t, "game", game.ID+game.Title, id+"A, edited")
		equal(t, "heap", game.Settings["heap_kb"], any(1024.0))

		must(t, os.RemoveAll(s.storeDir))
		s.replica().importFolder(dir)
		s.Get("/api/v1/node/packages/" + game.Package).Is(http.StatusOK)
	})
}

func TestABareFileInTheFolderDoesNotStripAnUpload(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.send(adminGames, ziptest.Make(t, "a.mrp", "game A", "a/level", "1"), http.StatusCreated)
		dir := t.TempDir()
		writeFiles(t, dir, "a.mrp", "game A")
		for range 2 {
			equal(t, "import", s.importFolder(dir), Imported{Known: 1})
		}
		equal(t, "resources", s.list(adminGames).Games[0].Resources, 1)
	})
}

func TestFilesInTheFolderAddToAnUploadAndTakeNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir := t.TempDir()
		s.send(adminGames, ziptest.Make(t, "a.mrp", "game A", "a.json", `{"heap_kb": 512}`, "level", "1"), http.StatusCreated)
		writeFiles(t, dir, "a.zip", string(ziptest.Make(t, "a.mrp", "game A", "readme.txt", "hello")))
		for _, want := range []Imported{{Added: 1}, {Known: 1}} {
			equal(t, "the count", s.importFolder(dir), want)
			game := s.list(adminGames).Games[0]
			equal(t, "resources", game.Resources, 2)
			equal(t, "heap", game.Settings["heap_kb"], any(512.0))
		}
	})
}

func TestBundledGames(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.patch(s.addGame("A").ID, `{"order": 1}`)
		bundle := func(demo string) {
			must(t, s.AddBundled(t.Context(), Bundled{ID: "demo", Package: Package{Main: []byte(demo)}}, Bundled{ID: "flash", Package: Package{Main: []byte("game Flash")}}))
		}
		bundle("game Skylark")
		bundle("game Skylark")
		equal(t, "order", s.titles(adminGames), "Skylark|Flash|A")
		s.JSON("PATCH "+adminGames+"/flash", `{"tags": ["test"]}`).Is(http.StatusOK)
		equal(t, "the players' list", s.titles(publicGames), "Skylark|A")
		equal(t, "a search for the test game", s.titles(publicGames+"?q=flash"), "")
		equal(t, "the test game by its id", s.titles(publicGames+"?ids=flash"), "Flash")
		equal(t, "the test game's tag is offered", strings.Contains(s.Get("/api/v1/tags").Body.String(), "test"), false)
		games := s.list(adminGames).Games
		equal(t, "marks", [3]bool{games[0].Bundled, games[1].Bundled, games[2].Bundled}, [3]bool{true, true, false})
		s.Do("DELETE "+adminGames+"/demo", nil).Fails(http.StatusConflict, "bundled", "hide it")
		equal(t, "an upload of one", s.send(adminGames, []byte("game Flash"), http.StatusOK).ID, "flash")

		bundle("game Skylark, improved")
		equal(t, "version after an upgrade", s.list(adminGames).Games[0].Version, 2)
		s.Get("/api/v1/node/packages/" + games[0].Package).Is(http.StatusOK)
	})
}

func TestReplicasTryEachGameOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir := t.TempDir()
		writeFiles(t, dir, "a.mrp", "game A", "b.mrp", "game B", "c.mrp", "game C", "d.mrp", "game rotten")
		s.importFolder(dir)
		var group sync.WaitGroup
		for _, replica := range []site{s, s.replica(), s.replica()} {
			group.Go(func() {
				for found := true; found; {
					var err error
					if found, err = replica.tryNext(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		equal(t, "trials", s.tried.Load(), 3)
		equal(t, "those that play", s.titles(adminGames+"?verdict=plays"), "A|B|C")
		equal(t, "the damaged", s.titles(adminGames+"?verdict=damaged"), "rotten")
	})
}

func TestRunTakesUpATrialThatAStopInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32))
		stopping := s.replica()
		stopping.inspect = func(ctx context.Context, _ Package, _ bool) (Inspection, error) {
			<-ctx.Done()
			return Inspection{}, ctx.Err()
		}
		must(t, s.AddBundled(t.Context(), Bundled{ID: "demo", Package: Package{Main: []byte("game A")}}))
		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		stopping.Run(ctx)
		equal(t, "cover", s.list(publicGames).Games[0].Cover, "")

		go s.Run(t.Context())
		synctest.Wait()
		equal(t, "tried at the start", s.titles(adminGames+"?verdict=plays"), "A")
		must(t, s.AddBundled(t.Context(), Bundled{ID: "flash", Package: Package{Main: []byte("game B")}}))
		synctest.Wait()
		equal(t, "tried when added", s.titles(adminGames+"?verdict=plays"), "A|B")
	})
}

func TestTrialsHoldBackOnlyWhileSomebodyPlays(t *testing.T) {
	for isIdle, want := range map[bool]string{true: "A|B|C", false: "A"} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32))
			dir, inspect := t.TempDir(), s.inspect
			writeFiles(t, dir, "a.mrp", "game A", "b.mrp", "game B", "c.mrp", "game C")
			s.importFolder(dir)
			s.isIdle, s.idleTrials = func(context.Context) bool { return isIdle }, 2
			s.inspect = func(ctx context.Context, p Package, trial bool) (Inspection, error) {
				time.Sleep(time.Second)
				return inspect(ctx, p, trial)
			}
			ctx, stop := context.WithTimeout(t.Context(), 2500*time.Millisecond)
			defer stop()
			s.Run(ctx)
			equal(t, "tried in the time of two", s.titles(adminGames+"?verdict=plays"), want)
		})
	}
}

func TestAGameThatCouldNotBeTriedIsTriedAtTheNextStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32))
		must(t, s.AddBundled(t.Context(), Bundled{ID: "demo", Package: Package{Main: []byte("game A")}}))
		lacking, attempts := s.replica(), 0
		lacking.inspect = func(context.Context, Package, bool) (Inspection, error) {
			attempts++
			return Inspection{Verdict: verdictNotTried}, nil
		}
		ctx, stop := context.WithTimeout(t.Context(), 3*trialLease)
		defer stop()
		lacking.Run(ctx)
		equal(t, "attempts", attempts, 1)
		equal(t, "not tried", s.titles(adminGames+"?verdict=not-tried"), "A")

		go s.Run(t.Context())
		synctest.Wait()
		equal(t, "tried", s.titles(adminGames+"?verdict=plays"), "A")
	})
}

func TestTwoFilesOfOneGameDoNotUndoEditsAtEachStart(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir := t.TempDir()
		writeFiles(t, dir, "a.mrp", "game A")
		s.importFolder(dir)
		id := s.list(adminGames).Games[0].ID
		s.send(adminGames+"/"+id+"/versions", []byte("game A, mended"), http.StatusCreated)
		writeFiles(t, dir, "a2.mrp", "game A, mended")
		tuned := s.patch(id, `{"settings": {"heap_kb": 512}}`)
		for range 2 {
			equal(t, "import", s.importFolder(dir), Imported{Known: 2})
			equal(t, "version", s.list(adminGames).Games[0].Version, tuned.Version)
		}
	})
}
