package saves

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// noise is text that is the same for a seed, and deflates to about half.
func noise(seed string, size int) string {
	data := make([]byte, size/2)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(seed))).Read(data)
	return hex.EncodeToString(data)
}

// The game "quest" has two members. Its trial unpacks one, decodes a resource, and writes a default save.
var (
	earlyArt, lateArt = noise("early", 3000), noise("late", 3000)
	decodedArt        = noise("decoded", 5000)
	defaultSave       = strings.Repeat("0", 2000) + "level1"
	questAssets       = "quest/early=" + earlyArt + " quest/late=" + lateArt + " quest/res=" + decodedArt
)

func testParts(catalog.Package) iter.Seq[[]byte] {
	return slices.Values([][]byte{[]byte(earlyArt), []byte(lateArt)})
}

// testInspect is for games whose package is their title, and which save in a folder named after it.
func testInspect(_ context.Context, p catalog.Package, trial bool) (catalog.Inspection, error) {
	found := catalog.Inspection{Title: string(p.Main)}
	if !trial {
		return found, nil
	}
	found.Verdict, found.SaveNames = "plays", []string{found.Title + "/"}
	if strings.HasPrefix(found.Title, "quest") {
		found.Saves = catalog.SaveRules{Unpacks: true, LargestSave: 8 << 10}
		found.Unpacked = map[string][]byte{"quest/early": []byte(earlyArt), "quest/res": []byte(decodedArt), "quest/save": []byte(defaultSave)}
	}
	return found, nil
}

func (s site) addGame(title string) string {
	return routetest.As[api.Game](s.Upload("POST /api/v1/admin/games", "a.mrp", []byte(title)).Is(http.StatusCreated)).ID
}

func (s site) exportOf(game string) []byte {
	s.T.Helper()
	return s.Get(mySaves + "/" + game + "/export").Is(http.StatusOK).Body.Bytes()
}

func (s site) importInto(game string, data []byte) routetest.Answer {
	return s.Upload("POST "+mySaves+"/"+game+"/import", "a.zip", data)
}

func (s site) change(statements ...string) {
	s.T.Helper()
	for _, statement := range statements {
		_, err := s.config.DB.ExecContext(s.T.Context(), statement)
		must(s.T, err)
	}
}

func (s site) forgetScans() {
	s.change(`DELETE FROM game_scans`, `DELETE FROM game_assets`, `DELETE FROM asset_contents`)
}

func (s site) usedBy(player string) int64 {
	used, err := usageOf(s.T.Context(), s.config.DB, player)
	must(s.T, err)
	return used.current + used.kept
}

func namesIn(t *testing.T, export []byte) string {
	return strings.Join(slices.Sorted(maps.Keys(unzip(t, export))), " ")
}

// same is equal for texts that are too long to print.
func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %d bytes, %.60q, want %d, %.60q", what, len(got), got, len(want), want)
	}
}

func TestAssetsAreStoredOnceAndCostNoPlayer(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		quest := s.addGame("quest")
		s.sit("ann", quest).save(questAssets+" quest/save=ann", "")

		bob := s.sit("bob", quest)
		save := bob.next(questAssets+" quest/save=bob", "snapshot")
		equal(t, "assets in the claim", len(bob.stored.GetAssets()), 3)
		for _, digest := range bob.stored.GetAssets() {
			delete(save.Contents, digest)
		}
		bob.call("PUT", "", save).Is(http.StatusOK)

		same(t, "bob's game", s.sit("bob", quest).found(), questAssets+" quest/save=bob @snapshot")
		equal(t, "players' own contents", s.rows("save_contents"), 2)
		if used := s.usedBy("ann"); used > 1000 {
			t.Errorf("ann uses %d bytes", used)
		}
		must(t, s.DeletePlayer(t.Context(), "ann"))
		same(t, "bob's game without ann", s.sit("bob", quest).found(), questAssets+" quest/save=bob @snapshot")

		other := s.sit("bob", s.snake)
		save = other.next("art="+earlyArt, "")
		save.Contents = nil
		other.call("PUT", "", save).Fails(http.StatusConflict, "missing_contents", "")
	})
}

func TestCopiesFromBeforeAScanAreFoldedAndNeverExported(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		quest := s.addGame("quest")
		s.forgetScans()
		for _, player := range []string{"ann", "bob"} {
			s.sit(player, quest).save(questAssets+" quest/save=1", "")
		}
		equal(t, "contents before", s.rows("save_contents"), 8)
		equal(t, "the export", namesIn(t, s.exportOf(quest)), "quest/save "+sealedName)

		must(t, s.Prune(t.Context(), s.now()))
		equal(t, "contents after", s.rows("save_contents"), 2)
		if used := s.usedBy("bob"); used > 1000 {
			t.Errorf("bob uses %d bytes", used)
		}
		same(t, "bob's game", s.sit("bob", quest).found(), questAssets+" quest/save=1")
	})
}

func TestDamagedAssetsAreMadeAnew(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		quest := s.addGame("quest")
		s.sit("ann", quest).save(questAssets+" quest/save=1", "")
		const damage = `UPDATE asset_contents SET data = substr(data, 2)`
		s.change(damage)
		same(t, "the game", s.sit("ann", quest).found(), questAssets+" quest/save=1")
		s.change(damage)
		equal(t, "the export", namesIn(t, s.exportOf(quest)), "quest/save "+sealedName)
	})
}

func TestAnExportShowsNoAssetAndWorksOnAnotherServer(t *testing.T) {
	// No digest finds these: an asset that the game changed, and one that it decoded late in play.
	derived := "quest/changed=" + earlyArt[:1500] + "!" + earlyArt[1501:] + " quest/chapter2=" + noise("chapter 2", 20_000)
	files := derived + " " + questAssets + " quest/save=" + defaultSave
	var export []byte
	t.Run("export", func(t *testing.T) {
		s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)))
		quest := s.addGame("quest")
		s.sit("ann", quest).save(files, "")
		export = s.exportOf(quest)
		equal(t, "the export", namesIn(t, export), "quest/save "+sealedName)
	})
	eachSite(t, func(t *testing.T, s site) {
		// Here the game began as another version, so it has another id, and it has not been tried.
		quest := s.addGame("quest, first edition")
		s.Upload("POST /api/v1/admin/games/"+quest+"/versions", "a.mrp", []byte("quest")).Is(http.StatusCreated)
		s.forgetScans()
		s.change(`UPDATE game_versions SET verdict = '', save_names = ''`)

		equal(t, "skipped", routetest.As[api.ImportReport](s.importInto(quest, export).Is(http.StatusOK)).SkippedCount, 0)
		same(t, "the game", s.sit("ann", quest).found(), files)
		equal(t, "exported again", namesIn(t, s.exportOf(quest)), "quest/save "+sealedName)

		var rezipped []string
		for name, data := range unzip(t, export) {
			rezipped = append(rezipped, "quest-saves/"+name, string(data))
		}
		s.as("bob").importInto(quest, ziptest.Make(t, rezipped...)).Is(http.StatusOK)
		same(t, "zipped again", s.sit("bob", quest).found(), files)

		s.importInto(s.snake, export).Fails(http.StatusUnprocessableEntity, "no_saves", "another game")
	})
}

func TestAnImportGetsNoAssetOut(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		quest := s.addGame("quest")
		info, err := s.config.Catalog.SaveInfo(t.Context(), quest)
		must(t, err)
		forged := sealedFiles{
			Assets:  map[string]string{"quest/mine": ctlpb.Digest([]byte(lateArt)), "quest/bobs": blob.Digest([]byte("secret"))},
			Derived: map[string][]byte{"quest/code.ext": []byte("code")},
		}
		s.sit("bob", quest).save("quest/save=secret", "")
		importSealed := func(key []byte) api.ImportReport {
			entry, err := forged.seal(key)
			must(t, err)
			export, err := writeZip(map[string][]byte{"quest/save": []byte("1"), sealedName: entry}, exportMark(quest), s.now())
			must(t, err)
			return routetest.As[api.ImportReport](s.importInto(quest, export).Is(http.StatusOK))
		}

		equal(t, "skipped with a wrong key", strings.Join(importSealed(bytes.Repeat([]byte{1}, 32)).Skipped, " "), sealedName)
		same(t, "with a wrong key", s.sit("ann", quest).found(), "quest/save=1")

		equal(t, "skipped with the key", strings.Join(importSealed(info.ExportKeys[0]).Skipped, " "), "quest/bobs quest/code.ext")
		same(t, "with the key", s.sit("ann", quest).found(), "quest/mine="+lateArt+" quest/save=1")
		equal(t, "the export", namesIn(t, s.exportOf(quest)), "quest/save "+sealedName)
	})
}

func TestAnExportWithItsAssetsInItStillImports(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		quest := s.addGame("quest")
		export, err := writeZip(map[string][]byte{"quest/res": []byte(decodedArt), "elsewhere": []byte("1")}, "tilecast saves 1 "+quest, s.now())
		must(t, err)
		s.importInto(quest, export).Is(http.StatusOK)
		same(t, "the game", s.sit("ann", quest).found(), "elsewhere=1 quest/res="+decodedArt)
		equal(t, "own contents", s.rows("save_contents"), 1)
	})
}
