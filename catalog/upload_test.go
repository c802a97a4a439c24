package catalog

import (
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/api"
)

// newServer is a site that an API client calls.
func newServer(t *testing.T) (site, *apiclient.Client) {
	s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32))
	server := httptest.NewServer(s.Handler)
	t.Cleanup(server.Close)
	client, err := apiclient.New(server.URL, "", nil)
	must(t, err)
	return s, client
}

func TestAPostedFolderGivesTheSamePackagesAsOneOnDisk(t *testing.T) {
	files := map[string]string{
		"all/a.mrp": "game A", "all/A.JSON": `{"heap_kb": 512}`, "all/a/b.mrp": "game B", "all/a/c.zip": "a resource", "all/a.files/font": "f",
		"all/a/Thumbs.db": "litter", "all/readme.txt": "no game", "all/more/b.gb": "game Boy", `all/more/b.files/100% "x".bin`: "x",
		"all/gamelist.xml": "<gameList><game><path>pen.jar</path><name>Quill</name></game></gameList>",
		"all/pen.jar":      "game Pen", "all/pen.json": `{"program": "pen"}`, "all/__MACOSX/._a.mrp": "litter",
	}
	dir, list := t.TempDir(), api.FileList{}
	for name, content := range files {
		writeFiles(t, dir, name, content)
		list.Files = append(list.Files, api.ListedFile{Path: name})
		if strings.EqualFold(path.Ext(name), ".json") || path.Ext(name) == ".xml" {
			list.Files[len(list.Files)-1].Content = []byte(content)
		}
	}
	onDisk, _ := newServer(t)
	_, err := onDisk.Folder(dir).Import(t.Context())
	must(t, err)

	posted, client := newServer(t)
	var groups api.GameGroups
	must(t, client.Call(t.Context(), http.MethodPost, "/api/v1/admin/game-files", list, &groups))
	for _, names := range groups.Games {
		var form apiclient.Files
		files["all/gamelist.xml"] = groups.Gamelists[names[0]]
		for _, name := range names {
			form = append(form, apiclient.File{Name: name, Data: []byte(files[name])})
		}
		must(t, client.Call(t.Context(), http.MethodPost, adminGames, form, nil))
	}
	equal(t, "titles", posted.titles(adminGames), "A|Boy|Quill")
	got, want := posted.list(adminGames).Games, onDisk.list(adminGames).Games
	if !slices.EqualFunc(got, want, func(a, b shown) bool { return a.Package == b.Package }) || got[0].Resources != 3 {
		t.Errorf("posted %+v, but read %+v", got, want)
	}
}

func TestPostedFilesThatDoNotFitAreNamed(t *testing.T) {
	s, client := newServer(t)
	var answer api.UploadedGame
	post := func(beside string) error {
		form := apiclient.Files{{Name: "a.mrp", Data: []byte("game A")}, {Name: beside, Data: []byte("{")}}
		return client.Call(t.Context(), http.MethodPost, adminGames, form, &answer)
	}
	for beside, cause := range map[string]string{"../a.json": "not a relative path", "a.mrp": "given twice", "a.json": "cut short"} {
		if err := post(beside); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("with %s: got %v, want %q", beside, err, cause)
		}
	}
	must(t, post("b.json"))
	equal(t, "notes", strings.Join(answer.Notes, ""), "left out, since they are not named after the game: b.json")

	const group = "POST /api/v1/admin/game-files"
	s.JSON(group, `{"files": [{"path": "/a.mrp"}]}`).Fails(http.StatusBadRequest, "bad_request", "not a relative path")
	picked := s.JSON(group, `{"files": [{"path": "a.doc"}, {"path": "in/b.doc"}]}`).Is(http.StatusOK)
	equal(t, "a file that was picked by itself", picked.Body.String(), `{"games":[["a.doc"]]}`+"\n")
}
