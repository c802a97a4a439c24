package catalog

import (
	"archive/zip"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func TestAnUploadIsPublishedWithItsVerdict(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game := s.addGame("Snake")
		// printf 'game Snake' | sha256sum
		equal(t, "id", game.ID, "491728578e2e8234")
		equal(t, "verdict", game.Verdict+": "+game.Reason, "plays: it moves")
		seen := routetest.As[map[string]any](s.replica().Get(publicGames + "/" + game.ID).Is(http.StatusOK))
		equal(t, "title", seen["title"], any("Snake"))
		equal(t, "what players see of the package", seen["package"], nil)

		for _, again := range [][]byte{[]byte("game Snake"), ziptest.Make(t, "x/SNAKE.MRP", "game Snake", "__MACOSX/x/._SNAKE.MRP", "")} {
			twin := s.send(adminGames, again, http.StatusOK)
			equal(t, "a duplicate's id", twin.ID, game.ID)
			equal(t, "duplicate", twin.Duplicate, true)
		}
		equal(t, "trials", s.tried.Load(), 1)

		untitled := routetest.As[shown](s.Upload("POST "+adminGames, `C:\games\`+"\xd3\xce\xcf\xb7 #1+.MRP", []byte("game")).Is(http.StatusCreated))
		equal(t, "the title of a game without one", untitled.Title, "游戏 #1+")
	})
}

func TestABadUploadChangesNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game := s.addGame("Snake")
		before := s.Get(adminGames).Body.String()
		for _, call := range []string{"POST " + adminGames, "POST " + adminGames + "/" + game.ID + "/versions"} {
			for cause, data := range map[string][]byte{
				"empty":             nil,
				"does not start as": []byte("<html>"),
				"does not inflate":  []byte("game rotten"),
				"no game that runs": ziptest.Make(t, "a.mrp", "pack", "b.mrp", "pack"),
				"reaches outside":   ziptest.Make(t, "a.mrp", "game A", "../a.json", ""),
				"heap is too small": ziptest.Make(t, "a.mrp", "game Snake", "a.json", `{"heap_kb": 1}`),
			} {
				s.Upload(call, "a.mrp", data).Fails(http.StatusUnprocessableEntity, "bad_package", cause)
			}
			bomb := ziptest.Forge(t, zip.FileHeader{Name: "a.mrp", UncompressedSize64: 1 << 32}, "")
			s.Upload(call, "a.zip", bomb).Fails(http.StatusRequestEntityTooLarge, "too_large", "64 MiB")
			s.Do(call, make([]byte, gamepack.MaxBytes+1<<20)).Fails(http.StatusRequestEntityTooLarge, "too_large", "64 MiB")
			s.JSON(call, "{}").Fails(http.StatusBadRequest, "bad_request", "multipart")
			form, contentType := routetest.Form("a.mrp", []byte("game that is cut short"))
			s.Do(call, form[:len(form)-75], "Content-Type", contentType).Fails(http.StatusBadRequest, "bad_request", "cut short")
		}
		equal(t, "the list", s.Get(adminGames).Body.String(), before)
		equal(t, "packages", s.storedPackages(), 1)
	})
}

func TestATooLargeUploadDoesNotWaitForItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32))
		for range uploadsAtOnce {
			must(t, s.uploads.Acquire(t.Context(), 1))
		}
		huge := make([]byte, gamepack.MaxBytes+1<<20)
		s.Do("POST "+adminGames, huge).Fails(http.StatusRequestEntityTooLarge, "too_large", "64 MiB")
		s.Do("PUT "+adminGames+"/a/cover", huge).Fails(http.StatusRequestEntityTooLarge, "too_large", "8 MiB")
	})
}

func TestOneGameUploadedToTwoReplicasAtOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		var created, duplicates atomic.Int32
		var group sync.WaitGroup
		for _, replica := range []site{s, s.replica(), s, s.replica()} {
			group.Go(func() {
				switch replica.Upload("POST "+adminGames, "a.mrp", []byte("game A")).Code {
				case http.StatusCreated:
					created.Add(1)
				case http.StatusOK:
					duplicates.Add(1)
				}
			})
		}
		group.Wait()
		equal(t, "created and duplicates", [2]int32{created.Load(), duplicates.Load()}, [2]int32{1, 3})
		equal(t, "games", s.titles(publicGames), "A")
	})
}

func TestAGameHasTheKindOfItsCurrentVersion(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game := s.addGame("Snake")
		equal(t, "kind of the upload", game.Kind, "text")
		equal(t, "kind with other settings", s.patch(game.ID+"?confirm=true", `{"settings": {"program": "pen"}}`).Kind, "pen")
		equal(t, "kind for players", s.replica().list(publicGames).Games[0].Kind, "pen")
		s.JSON("POST "+adminGames+"/"+game.ID+"/rollback", "{}").Is(http.StatusOK)
		equal(t, "kind after a rollback", s.list(adminGames).Games[0].Kind, "text")
	})
}

func TestVersionsAndRollback(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		first := s.addGame("Snake")
		path := adminGames + "/" + first.ID
		current := func() string {
			digest, err := s.replica().Package(t.Context(), first.ID)
			must(t, err)
			return digest
		}

		tuned := s.patch(first.ID, `{"title": "Mine", "settings": {"heap_kb": 512}}`)
		equal(t, "version after a change of settings", tuned.Version, 2)
		equal(t, "it has a cover until its trial", tuned.Cover, first.Cover)
		equal(t, "version after the same settings", s.patch(first.ID, `{"settings": {"heap_kb": 512}}`).Version, 2)

		withLevels := s.send(adminGames, ziptest.Make(t, "a.mrp", "game Snake", "a/level", "1"), http.StatusCreated)
		equal(t, "the game that resources go to", withLevels.ID, first.ID)
		equal(t, "version after the main file alone", s.send(adminGames, []byte("game Snake"), http.StatusOK).Version, 3)

		next := s.send(path+"/versions?confirm=true", []byte("game Snake II"), http.StatusCreated)
		equal(t, "id and title", next.ID+next.Title, first.ID+"Mine")
		equal(t, "kept settings", next.Settings["heap_kb"], any(512.0))
		equal(t, "current", current(), next.Package)

		s.Do("POST "+path+"/rollback", nil).Is(http.StatusOK)
		equal(t, "after a rollback", current(), withLevels.Package)
		s.JSON("POST "+path+"/rollback", `{"version": 1}`).Is(http.StatusOK)
		equal(t, "after a rollback to 1", current(), first.Package)
		s.Do("POST "+path+"/rollback", nil).Fails(http.StatusNotFound, "unknown_version", "at 1, of 4")
		equal(t, "the old settings again", s.patch(first.ID, `{"settings": {"heap_kb": 512}}`).Version, 2)
		equal(t, "an old version sent again", s.send(path+"/versions", []byte("game Snake II"), http.StatusOK).Version, 4)

		versions := routetest.As[struct{ Versions []shown }](s.Get(path + "/versions")).Versions
		equal(t, "versions", len(versions), 4)
		for _, v := range versions {
			body := s.Get("/api/v1/node/packages/" + v.Package).Is(http.StatusOK).Body.Bytes()
			equal(t, "digest of a download", blob.Digest(body), v.Package)
			p, err := gamepack.Decode(body)
			must(t, err)
			equal(t, "it has the settings", p.Parameters.HeapKB == 512, v.Version > 1)
		}
	})
}

func TestDownloadsResumeAndAreChecked(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game := s.addGame("Snake")
		call := "GET /api/v1/node/packages/" + game.Package
		equal(t, "a range", s.Do(call, nil, "Range", "bytes=-5").Is(http.StatusPartialContent).Body.String(), "Snake")

		s.downloads = s.newDownloads() // Otherwise the download above would be served again.
		must(t, os.WriteFile(filepath.Join(s.storeDir, game.Package), []byte("bit rot"), 0o600))
		s.Do(call, nil).Fails(http.StatusServiceUnavailable, "store_unavailable", "log")
		s.send(adminGames, []byte("game Snake"), http.StatusOK)
		s.Do(call, nil).Is(http.StatusOK)

		stray, err := s.store.Put(t.Context(), []byte("no game's"))
		must(t, err)
		s.Get("/api/v1/node/packages/"+stray).Fails(http.StatusNotFound, "unknown_package", "")
	})
}

func TestAnUploadToAFailingStoreAddsNoGame(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		must(t, os.Remove(s.storeDir))
		must(t, os.WriteFile(s.storeDir, nil, 0o600))
		s.Upload("POST "+adminGames, "a.mrp", []byte("game A")).Fails(http.StatusServiceUnavailable, "store_unavailable", "")
		equal(t, "games", s.titles(adminGames), "")
	})
}

func TestDeletingKeepsAPackageThatAnotherGameHas(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		a, b := s.addGame("A"), s.addGame("B")
		s.send(adminGames+"/"+a.ID+"/versions", []byte("game B"), http.StatusCreated)
		s.Do("DELETE "+adminGames+"/"+a.ID, nil).Is(http.StatusNoContent)
		s.Do("DELETE "+adminGames+"/"+a.ID, nil).Fails(http.StatusNotFound, "unknown_game", "")
		s.pruneAfter(deletedLife)
		equal(t, "packages", s.storedPackages(), 1)
		s.Get("/api/v1/node/packages/" + b.Package).Is(http.StatusOK)
		equal(t, "the id when it is added again", s.addGame("A").ID, a.ID)
	})
}

func TestPurgingWhileUploadingNeverStrandsAGame(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		game, other := s.addGame("A"), s.replica()
		for range 20 {
			var group sync.WaitGroup
			s.remove(game.ID)
			group.Go(func() { s.pruneAfter(deletedLife) })
			group.Go(func() { other.Upload("POST "+adminGames, "a.mrp", []byte("game A")) })
			group.Wait()
			if s.titles(adminGames) == "" {
				s.addGame("A")
			}
			s.Get("/api/v1/node/packages/" + game.Package).Is(http.StatusOK)
		}
	})
}
