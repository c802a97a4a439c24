package catalog

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

// crashInUpload leaves a package in the store, and no game.
func (s site) crashInUpload(title string) {
	s.T.Helper()
	crash := errors.New("killed")
	err := s.admit(s.T.Context(), []*candidate{newCandidate(Package{Main: []byte("game " + title)})}, func() error { return crash })
	equal(s.T, "the upload's end", err, crash)
}

func TestSweepTakesOnlyWhatThisCatalogLeft(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		kept, deleted := s.addGame("A"), s.addGame("B")
		foreign, err := s.store.Put(t.Context(), []byte("another database's game"))
		must(t, errors.Join(err, s.sweep(t.Context(), time.Now())))
		s.crashInUpload("C")

		away := s.storeDir + ".away"
		must(t, errors.Join(os.Rename(s.storeDir, away), os.WriteFile(s.storeDir, nil, 0o600)))
		s.remove(deleted.ID)
		must(t, s.Prune(t.Context(), time.Now().Add(deletedLife)))
		equal(t, "a sweep of a store that is down fails", s.sweep(t.Context(), time.Now()) != nil, true)
		must(t, errors.Join(os.Remove(s.storeDir), os.Rename(away, s.storeDir)))
		equal(t, "packages before", s.storedPackages(), 4)

		must(t, s.replica().sweep(t.Context(), time.Now()))
		equal(t, "packages after", s.storedPackages(), 2)
		for _, digest := range []string{kept.Package, foreign} {
			_, err := s.store.Get(t.Context(), digest)
			must(t, err)
		}
	})
}

func TestRunSweepsOnceNoUploadCanBeUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32))
		s.crashInUpload("A")
		go s.Run(t.Context())
		time.Sleep(sweepAfter - time.Second)
		equal(t, "packages early", s.storedPackages(), 1)
		time.Sleep(sweepAfter)
		equal(t, "packages later", s.storedPackages(), 0)
	})
}

func TestAddingAGameAgainMendsEachVersionMadeFromIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		dir, zipped := t.TempDir(), ziptest.Make(t, "a.mrp", "game A", "a/level", "1", "a.json", `{"title": "A", "heap_kb": 300}`)
		writeFiles(t, dir, "a.zip", string(zipped))
		s.importFolder(dir)
		first := s.list(adminGames).Games[0]
		versions := []shown{first, s.patch(first.ID, `{"settings": {"heap_kb": 512}}`), s.patch(first.ID, `{"settings": {}}`)}
		for how, add := range map[string]func(){
			"an upload": func() { s.send(adminGames, zipped, http.StatusOK) },
			"a folder":  func() { s.importFolder(dir) },
		} {
			writeFiles(t, s.storeDir, versions[0].Package, "rot", versions[2].Package, "rot")
			must(t, os.Remove(filepath.Join(s.storeDir, versions[1].Package)))
			add()
			for _, v := range versions {
				if _, err := s.store.Get(t.Context(), v.Package); err != nil {
					t.Errorf("version %d after %s: %v", v.Version, how, err)
				}
			}
			equal(t, "the current version after "+how, s.list(adminGames).Games[0].Version, 3)
		}
	})
}

func TestFailingTrialsDoNotFloodTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32)), t.TempDir()
		writeFiles(t, dir, "a.mrp", "game A")
		s.importFolder(dir)
		_, err := s.db.ExecContext(t.Context(), `CREATE TRIGGER full BEFORE UPDATE ON game_versions BEGIN SELECT raise(FAIL, 'the disk is full'); END`)
		must(t, err)
		var log strings.Builder
		s.log = slog.New(slog.NewTextHandler(&log, nil))
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		s.Run(ctx)
		equal(t, "failures logged in a minute", strings.Count(log.String(), "cannot try a game"), 6)
	})
}
