package saves

import (
	"archive/zip"
	"io/fs"
	"mime"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/zipfile"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func TestAnExportMovesToAnotherAccount(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		path := mySaves + "/" + s.snake
		s.Get(path+"/export").Fails(http.StatusNotFound, "no_saves", "")
		const saves, programs = ".hidden=1 @c/x=2 snake/存档=3", " snake/code.EXT=code snake/pack=MRPG"
		s.sit("ann", s.snake).save("a=first", "").save(saves+programs, "snapshot")
		s.JSON("PATCH /api/v1/admin/games/"+s.snake, `{"title": "=1+1 <b>\"蛇\"\r\nSet-Cookie: ../x"}`).Is(http.StatusOK)

		answer := s.Get(path + "/export").Is(http.StatusOK)
		_, disposition, err := mime.ParseMediaType(answer.Header().Get("Content-Disposition"))
		must(t, err)
		equal(t, "file name", disposition["filename"], "1-1-b-蛇-Set-Cookie-x-saves.zip")
		exported := answer.Body.Bytes()
		equal(t, "the zip", spell(unzip(t, exported)), saves)
		equal(t, "an older version", spell(unzip(t, s.Get(path+"/export?version=1").Body.Bytes())), "a=first")

		report := routetest.As[importReport](s.as("bob").Upload("POST "+path+"/import", "a.zip", exported).Is(http.StatusOK))
		equal(t, "taken", len(report.Taken), 3)
		equal(t, "the other account", s.sit("bob", s.snake).found(), saves)

		s.Upload("POST "+path+"/import", "a.zip", ziptest.Make(t, "snake/a", "1", "snake/code.EXT", "mine")).Is(http.StatusOK)
		equal(t, "programs stay the game's own", s.sit("ann", s.snake).found(), "snake/a=1"+programs)
		equal(t, "origin", s.details(s.snake).Versions[0].Origin, imported)
		s.Upload("POST "+mySaves+"/"+s.tetris+"/import", "a.zip", exported).Fails(http.StatusUnprocessableEntity, "no_saves", "tetris/")
	})
}

func unzip(t *testing.T, data []byte) map[string][]byte {
	archive, err := zipfile.Open(data)
	must(t, err)
	files := map[string][]byte{}
	for _, file := range archive.File {
		files[file.Name], err = fs.ReadFile(archive, file.Name)
		must(t, err)
	}
	return files
}

var known = []string{"snake/", "gwy/worm/score", "top.dat", "system/snake.cfg"}

func TestImportTakesWhatIsThisGames(t *testing.T) {
	for name, c := range map[string]struct {
		files   []string
		want    string
		skipped int
	}{
		"a phone's card": {[]string{
			`card\MYTHROAD\Snake\` + "\xb4\xe6\xb5\xb5.sav", "1", `card\MYTHROAD\snake.cfg`, "2", `card\MYTHROAD\gwy\worm\level`, "3", `card\MYTHROAD\top.dat`, "4",
			`card\MYTHROAD\snake.mrp`, "MRPG", `card\MYTHROAD\snake\more`, "MRPG", `card\MYTHROAD\tetris\top.dat`, "x", `card\MYTHROAD\gwy\tetris\a`, "x",
			`card\MYTHROAD\system\gb16.uc2`, "x", `card\photos\snake\a.jpg`, "x", "__MACOSX/card/._a", "", `card\MYTHROAD\snake\.DS_Store`, "",
		}, "Snake/存档.sav=1 gwy/worm/level=3 snake.cfg=2 top.dat=4", 6},
		"the folder's contents":       {[]string{"snake/a", "1", "tetris/a", "x", "tetris.mrp", ""}, "snake/a=1", 2},
		"a renamed folder":            {[]string{"backup/snake/a", "1", "backup/tetris/top.dat", "x", "backup/tetris.mrp", ""}, "snake/a=1", 2},
		"an export, zipped again":     {[]string{"snake-saves/snake/a", "1", "snake-saves/top.dat", "2"}, "snake/a=1 top.dat=2", 0},
		"a wrapper of the same name":  {[]string{"snake/mythroad/snake/a", "1"}, "snake/a=1", 0},
		"files that the player chose": {[]string{"progress.sav", "1"}, "progress.sav=1", 0},
	} {
		files, report, err := readSaves(ziptest.Make(t, c.files...), "id", known)
		if err != nil || spell(files) != c.want || report.SkippedCount != c.skipped {
			t.Errorf("%s: took %q and skipped %q, %v", name, spell(files), report.Skipped, err)
		}
	}
}

func TestBadImportsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		cause string
		data  []byte
	}{
		{"no saves of this game", ziptest.Make(t)},
		{"no saves of this game", ziptest.Make(t, "mythroad/tetris/top.dat", "x")},
		{"no saves of this game", ziptest.Make(t, "tetris.mrp", "", "tetris/top.dat", "x")},
		{"no saves of this game", ziptest.Make(t, "snake/a.ext", "code")},
		{`in "a/mythroad" and in "b/mythroad"`, ziptest.Make(t, "a/mythroad/snake/a", "1", "b/mythroad/snake/a", "2")},
		{"differ only in case", ziptest.Make(t, "snake/a", "1", "SNAKE/A", "2")},
		{"reaches outside", ziptest.Make(t, "snake/../../a", "1")},
		{"limit is 8 MiB", ziptest.Forge(t, zip.FileHeader{Name: "snake/a", UncompressedSize64: maxImportBytes + 1}, "")},
		{"damaged", ziptest.Forge(t, zip.FileHeader{Name: "snake/a", UncompressedSize64: 1}, "more than it said")},
	} {
		if _, _, err := readSaves(c.data, "id", known); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
}

func TestOnePlayerCannotTakeEveryTurnToImport(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		end, err := s.beginImport(httptest.NewRecorder(), "ann")
		must(t, err)
		call, data := "POST "+mySaves+"/"+s.snake+"/import", ziptest.Make(t, "snake/a", "1")
		s.Upload(call, "a.zip", data).Fails(http.StatusTooManyRequests, "rate_limited", "try again")
		s.as("bob").Upload(call, "a.zip", data).Is(http.StatusOK)
		end()
		s.Upload(call, "a.zip", data).Is(http.StatusOK)
	})
}

func FuzzImport(f *testing.F) {
	f.Add("mythroad/snake/a", `x\tetris.mrp`, "snake/")
	f.Add("a/b", "c", "/")
	f.Fuzz(func(t *testing.T, first, second, hint string) {
		if len(first)+len(second) > 4096 {
			return
		}
		files, report, err := readSaves(ziptest.Make(t, first, "", second, ""), "id", []string{hint})
		if err != nil {
			return
		}
		equal(t, "taken", len(report.Taken), len(files))
		for name := range files {
			if !fs.ValidPath(name) || isProgram(name, nil) {
				t.Errorf("took %q", name)
			}
		}
	})
}
