package saves

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/zipfile"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
	"github.com/tilecast/tilecast/proto/api"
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

		report := routetest.As[api.ImportReport](s.as("bob").Upload("POST "+path+"/import", "a.zip", exported).Is(http.StatusOK))
		equal(t, "taken", len(report.Taken), 3)
		equal(t, "the other account", s.sit("bob", s.snake).found(), saves)

		s.Upload("POST "+path+"/import", "a.zip", ziptest.Make(t, "snake/a", "1", "snake/code.EXT", "mine")).Is(http.StatusOK)
		equal(t, "programs stay the game's own", s.sit("ann", s.snake).found(), "snake/a=1"+programs)
		equal(t, "origin", s.details(s.snake).Versions[0].Origin, "imported")
		s.Upload("POST "+mySaves+"/"+s.tetris+"/import", "a.zip", exported).Fails(http.StatusUnprocessableEntity, "no_saves", "another game")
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

const jpeg = "\xff\xd8\xff\xe0"

var snake = catalog.SaveInfo{Names: []string{"snake/", "gwy/worm/score", "top.dat", "system/snake.cfg"}}

// readUpload imports into a game with the id "id".
func readUpload(t *testing.T, info catalog.SaveInfo, data []byte) (*importer, error) {
	in := newImporter("id", info, nil)
	buyer, err := newCipher(make([]byte, 32))
	must(t, err)
	return in, in.read(t.Context(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), buyer)
}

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
		"files that the player chose": {[]string{"score", "1", "level", "2"}, "gwy/worm/level=2 gwy/worm/score=1", 0},
	} {
		in, err := readUpload(t, snake, ziptest.Make(t, c.files...))
		if err != nil || spell(in.files) != c.want || in.report.SkippedCount != c.skipped {
			t.Errorf("%s: took %q and skipped %q, %v", name, spell(in.files), in.report.Skipped, err)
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
		{"no saves of this game", ziptest.Make(t, "DCIM/a.jpg", jpeg, "DCIM/b.jpg", jpeg)},
		{"no saves of this game", ziptest.Make(t, "snake/a.jpg", jpeg)},
		{"no saves of this game", ziptest.Make(t, "tetris/score", "1", "progress.sav", "2")},
		{"export of another game", exportWith(t, "tetris", map[string][]byte{"top.dat": []byte("1")})},
		{"not a zip", []byte(jpeg)},
		{`in "a/mythroad" and in "b/mythroad"`, ziptest.Make(t, "a/mythroad/snake/a", "1", "b/mythroad/snake/a", "2")},
		{"differ only in case", ziptest.Make(t, "snake/a", "1", "SNAKE/A", "2")},
		{"reaches outside", ziptest.Make(t, "snake/../../a", "1")},
		{"limit is 8 MiB", ziptest.Forge(t, zip.FileHeader{Name: "snake/a", UncompressedSize64: maxImportBytes + 1}, "")},
		{"damaged", ziptest.Forge(t, zip.FileHeader{Name: "snake/a", UncompressedSize64: 1}, "more than it said")},
	} {
		if _, err := readUpload(t, snake, c.data); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
}

func TestARefusedImportReplacesNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.sit("ann", s.snake).save("snake/a=1", "snapshot")
		s.importInto(s.snake, ziptest.Make(t, "a.jpg", jpeg)).Fails(http.StatusUnprocessableEntity, "no_saves", "names such as snake/")
		equal(t, "the game", s.sit("ann", s.snake).found(), "snake/a=1 @snapshot")
	})
}

func TestStalledImportsKeepNoOtherPlayerOut(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		data := ziptest.Make(t, "snake/a", "1")
		form, contentType := routetest.Form("a.zip", data)
		var stalled sync.WaitGroup
		defer stalled.Wait()
		for i := range 4 * transfersAtOnce {
			body, sender := io.Pipe()
			defer sender.Close()
			request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, mySaves+"/"+s.snake+"/import", body)
			request.Header.Set("Content-Type", contentType)
			stalled.Go(func() { s.as(strconv.Itoa(i)).Handler.ServeHTTP(httptest.NewRecorder(), request) })
			_, err := sender.Write(form[:10])
			must(t, err)
		}
		s.importInto(s.snake, data).Is(http.StatusOK)
		s.as("0").importInto(s.snake, data).Fails(http.StatusTooManyRequests, "rate_limited", "try again")
	})
}

func FuzzImport(f *testing.F) {
	f.Add("mythroad/snake/a", `x\tetris.mrp`, "snake/")
	f.Add("a/b", "c", "/")
	f.Fuzz(func(t *testing.T, first, second, hint string) {
		if len(first)+len(second) > 4096 {
			return
		}
		in, err := readUpload(t, catalog.SaveInfo{Names: []string{hint}}, ziptest.Make(t, first, "", second, ""))
		if err != nil {
			return
		}
		equal(t, "taken", len(in.report.Taken), len(in.files))
		for name := range in.files {
			if !fs.ValidPath(name) || isProgram(name, nil) {
				t.Errorf("took %q", name)
			}
		}
	})
}
