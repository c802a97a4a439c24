package server

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	admincmd "github.com/tilecast/tilecast/cmd/internal/admin"
	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func newAdminShell(t *testing.T) e2e.AdminShell {
	return e2e.AdminShell{T: t, Server: e2e.StartServe(t, e2e.TokenFlags...)}
}

func TestAdminImportsAFolderAsOperatorsKeepIt(t *testing.T) {
	t.Parallel()
	s := newAdminShell(t)
	zipped, err := e2e.ZipOf(map[string][]byte{"scene/CUT.MRP": probe.Cutscene()})
	testenv.Must(t, err)
	folder := e2e.FolderOf(t, map[string][]byte{
		"a/探针 #1.mrp":            probe.Package(),
		"a/探针 #1.json":           []byte("\ufeff{\"title\": \"探针\", \"heap_kb\": 4096}\r\n"),
		"a/探针 #1/map.zip":        []byte("a resource"),
		"a/探针 #1.files/font.bin": []byte("another"),
		"b.mrp":                  []byte("not a game"),
		"c.mrp":                  probe.Package(),
		"c.json":                 []byte("{"),
		"d/scene.ZIP":            zipped,
		"__MACOSX/._scene.zip":   []byte("litter"),
	})
	report := e2e.AdminJSON[admincmd.ImportReport](s, "games", "import", folder)
	var outcomes []string
	for _, file := range report.Files {
		outcomes = append(outcomes, filepath.Base(file.Path)+" "+file.Outcome)
	}
	if got := strings.Join(outcomes, ", "); got != "探针 #1.mrp added, b.mrp refused, c.mrp refused, scene.ZIP added" || report.Files[0].Verdict == "" {
		t.Fatalf("imported %+v", report)
	}
	s.Wants([]string{"games", "show", report.Files[0].ID}, "title 探针", "resources 2", `settings {"heap_kb":4096}`)
	s.Wants([]string{"games", "import", folder}, "b.mrp: "+report.Files[1].Reason, "c.json: ", "0 added, 2 known, 2 refused")

	s.Fails("no game was taken", "games", "import", filepath.Join(folder, "b.mrp"))
	s.Fails("no .mrp file", "games", "import", t.TempDir())
	s.Fails("give an operator's token", "games", "import", folder, "--admin-token", e2e.NodeToken)
}

func TestAdminTakesAGameThroughItsLife(t *testing.T) {
	t.Parallel()
	s := newAdminShell(t)
	var cover bytes.Buffer
	testenv.Must(t, png.Encode(&cover, image.NewGray(image.Rect(0, 0, 8, 8))))
	folder := e2e.FolderOf(t, map[string][]byte{"one.mrp": probe.Package(), "two.mrp": probe.Cutscene(), "cover.png": cover.Bytes()})
	id := e2e.AdminJSON[admincmd.ImportReport](s, "games", "import", filepath.Join(folder, "one.mrp")).Files[0].ID

	s.Wants([]string{"games", "edit", id, "--title", "雷电", "--tags", "射击，arcade", "--order", "3"}, "tags 射击, arcade", "order 3", "version 1")
	s.Wants([]string{"games", "--tag", "arcade"}, "TAGS "+id+" 雷电 published 1")
	s.Wants([]string{"games", "edit", id, "--tags", "", "--settings", `{"timer_floor_ms": 50}`}, "title 雷电", "version 2")
	s.Wants([]string{"games", "list", "--tag", "arcade"}, "no games")
	update := []string{"games", "update", id, filepath.Join(folder, "two.mrp")}
	s.Fails("seems to be another game", update...)
	s.Wants(append(update, "--dry-run"), "version 2 -> 3", "main file another", "harms other_game")
	s.Wants(append(update, "--yes"), "version 3")
	s.Wants([]string{"games", "rollback", id, "--dry-run"}, "version 3 -> 2", "harms none")
	s.Wants([]string{"games", "rollback", id}, "version 2")
	s.Wants([]string{"games", "rollback", id, "1"}, "version 1")
	s.Wants([]string{"games", "versions", id}, "1 (current)", `{"timer_floor_ms":50}`)
	s.Wants([]string{"games", "cover", id, filepath.Join(folder, "cover.png")}, "cover uploaded")
	s.Wants([]string{"games", "cover", id, "--remove"}, "cover from the game")
	s.Wants([]string{"games", "hide", id}, "status hidden")
	s.Wants([]string{"games", "list", "--hidden"}, "TAGS "+id)
	s.Wants([]string{"games", "publish", id}, "status published")

	for _, title := range e2e.AwkwardTitles {
		if got := e2e.AdminJSON[api.AdminGame](s, "games", "edit", id, "--title", title).Title; got != title {
			t.Errorf("the title %q became %q", title, got)
		}
		out, err := e2e.Run(t, s.Args([]string{"games", "list"})...)
		shown := strings.NewReplacer("\n", "\ufffd", "\x1b", "\ufffd").Replace(title)
		if err != nil || !strings.Contains(out, shown) || strings.Count(out, "\n") != 4 {
			t.Errorf("with the title %q the list is (%v):\n%s", title, err, out)
		}
	}

	s.Fails("not UTF-8", "games", "edit", id, "--title", "Pok\xe9mon")
	s.Fails("nothing to change", "games", "edit", id)
	s.Fails("JSON object", "games", "edit", id, "--settings", "heap=1")
	s.Fails("add --yes", "games", "delete", id)
	s.Fails("no such game", "games", "delete", "../games/"+id, "--yes")
	s.Wants([]string{"games", "delete", id, "--yes"}, "deleted")
	s.Fails("no such game", "games", "show", id)
	s.Wants([]string{"games", "--deleted"}, id, "kept until")
	s.Wants([]string{"games", "restore", id}, id)
	s.Wants([]string{"games", "show", id}, id)
	s.Wants([]string{"audit", "--search", "rollback"}, "POST /api/v1/admin/games/"+id+"/rollback 200")
}

func TestAdminManagesUsersAndTokens(t *testing.T) {
	t.Parallel()
	s := newAdminShell(t)
	logsIn := func(name, password string) bool {
		credentials := map[string]string{"name": name, "password": password}
		return e2e.NewCaller(t, s.Server.URL, "").Send(http.MethodPost, "/api/v1/login", credentials).Status == http.StatusOK
	}
	user := e2e.AdminJSON[api.User](s, "users", "create", "小明")
	if !logsIn("小明", user.Password) {
		t.Error("the password that was shown does not log in")
	}
	s.Wants([]string{"users", "edit", user.ID, "--name", "ming"}, "name ming role player")
	s.Wants([]string{"users", "reset", user.ID, "--password", e2e.Password}, "name ming")
	s.Wants([]string{"users", "disable", user.ID}, "status disabled")
	s.Wants([]string{"users", "--search", "MIN"}, user.ID+" ming player disabled")
	s.Wants([]string{"users", "enable", user.ID}, "status active")
	if !logsIn("ming", e2e.Password) {
		t.Error("the new name and password do not log in")
	}
	s.Wants([]string{"users", "delete", user.ID, "--yes"}, "deleted")
	s.Wants([]string{"users"}, "no users")

	token := e2e.AdminJSON[api.Token](s, "tokens", "create", "deploy", "--role", "operator")
	s.Wants([]string{"tokens", "--admin-token", token.Secret}, token.ID+" deploy operator")
	s.Wants([]string{"tokens", "revoke", token.ID}, "revoked")
	s.Fails("revoked", "tokens", "--admin-token", token.Secret)
	s.Fails("set TILECAST_SERVER", "tokens", "--admin-token", "")

	admin := e2e.NewCaller(t, s.Server.URL, e2e.AdminToken)
	for i := range 105 {
		admin.Must(http.MethodPost, "/api/v1/admin/tokens", map[string]string{"name": fmt.Sprint("rack ", i), "role": "node"})
	}
	if all := e2e.AdminJSON[struct{ Tokens []api.Token }](s, "tokens").Tokens; len(all) != 105 {
		t.Errorf("the list of 105 tokens has %d", len(all))
	}
	s.Wants([]string{"audit", "--search", "rack"}, "100 of 105; --limit 0 shows all")
}

func TestAdminSeesAndEndsALiveSession(t *testing.T) {
	t.Parallel()
	s := newAdminShell(t)
	id := e2e.NewCaller(t, s.Server.URL, "").Enter("signup", "小明")
	ended := e2e.PlayUntilEnded(t, s.Server.URL, "demo", "--user", "小明", "--password", e2e.Password)
	live := func() []api.LiveSession {
		return e2e.AdminJSON[api.LiveSessionList](s, "sessions").Sessions
	}
	testenv.Await(t, "the player is connected", func() bool { return len(live()) == 1 && live()[0].Path != "" })
	// A hidden game keeps its title here.
	s.Wants([]string{"games", "hide", "demo"}, "hidden")
	s.Wants([]string{"sessions"}, id+" 小明 "+e2e.AdminJSON[api.AdminGame](s, "games", "show", "demo").Title, "busy", "websocket")
	if nodes := e2e.AdminJSON[struct{ Nodes []api.AgentLink }](s, "nodes").Nodes; len(nodes) != 1 || !slices.Contains(nodes[0].Seats, "busy") {
		t.Errorf("the nodes are %v", nodes)
	}

	s.Wants([]string{"sessions", "end", id}, "ending")
	if report := <-ended; report.End != "operator" {
		t.Errorf("the game ended with %q %s", report.End, report.EndDetail)
	}
	testenv.Await(t, "the seat is free", func() bool { return len(live()) == 0 })
	s.Fails("no player", "sessions", "end", id)
}
