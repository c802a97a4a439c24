package main

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/admin"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/api"
)

type (
	importReport = admin.ImportReport
	gameRecord   = api.AdminGame
	userRecord   = api.User
	tokenRecord  = api.Token
)

func zipOf(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		file, err := writer.Create(name)
		if err == nil {
			_, err = file.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

// adminShell runs `tilecast admin` against a server of its own.
type adminShell struct {
	t      *testing.T
	server *testServer
}

func newAdminShell(t *testing.T) adminShell { return adminShell{t, startServe(t, fixedTokenFlags...)} }

func (s adminShell) args(args []string) []string {
	return slices.Concat([]string{"admin", "--server", s.server.URL, "--admin-token", fixedAdminToken}, args)
}

// wants runs a command that must print the texts, taking any run of spaces for one.
func (s adminShell) wants(command []string, texts ...string) {
	s.t.Helper()
	out, err := tilecast(s.t, s.args(command)...)
	for _, text := range texts {
		if err != nil || !strings.Contains(strings.Join(strings.Fields(out), " "), text) {
			s.t.Fatalf("admin %q printed no %q (%v):\n%s", command, text, err, out)
		}
	}
}

// fails runs a command that must name the cause, and print no JSON.
func (s adminShell) fails(cause string, command ...string) {
	s.t.Helper()
	if out, err := tilecast(s.t, s.args(append(command, "--json"))...); err == nil || !strings.Contains(err.Error(), cause) || out != "" {
		s.t.Errorf("admin %q printed %q and failed with %v, want %q", command, out, err, cause)
	}
}

func adminJSON[Answer any](s adminShell, command ...string) Answer {
	s.t.Helper()
	return tilecastJSON[Answer](s.t, s.args(command)...)
}

func folderOf(t testing.TB, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// playUntilEnded is a headless player who stays until the server or the test ends their game.
func playUntilEnded(t *testing.T, server, game string, flags ...string) <-chan playReport {
	ctx, cancel := context.WithCancel(t.Context())
	ended, done := make(chan playReport, 1), make(chan struct{})
	keys := filepath.Join(folderOf(t, map[string][]byte{"keys": []byte("0 down up\n")}), "keys")
	go func() {
		defer close(done)
		var out bytes.Buffer
		args := []string{"play", "--server", server, "--game", game, "--seconds", "3600", "--keys", keys, "--transport", "websocket", "--json"}
		var report playReport
		if err := execute(ctx, append(args, flags...), console{out: &out, err: io.Discard}); err != nil {
			report.EndDetail = err.Error()
		}
		_ = json.Unmarshal(out.Bytes(), &report) // A failure leaves End empty.
		ended <- report
	}()
	t.Cleanup(func() { cancel(); <-done })
	return ended
}

// awkwardTitles must stay text everywhere.
var awkwardTitles = []string{`<script>alert(1)</script><img src=x onerror=alert(1)>`, "=1+1", "two\nlines \x1b[2J"}

func TestAdminImportsAFolderAsOperatorsKeepIt(t *testing.T) {
	s := newAdminShell(t)
	zipped, err := zipOf(map[string][]byte{"scene/CUT.MRP": probe.Cutscene()})
	if err != nil {
		t.Fatal(err)
	}
	folder := folderOf(t, map[string][]byte{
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
	report := adminJSON[importReport](s, "games", "import", folder)
	var outcomes []string
	for _, file := range report.Files {
		outcomes = append(outcomes, filepath.Base(file.Path)+" "+file.Outcome)
	}
	if got := strings.Join(outcomes, ", "); got != "探针 #1.mrp added, b.mrp refused, c.mrp refused, scene.ZIP added" || report.Files[0].Verdict == "" {
		t.Fatalf("imported %+v", report)
	}
	s.wants([]string{"games", "show", report.Files[0].ID}, "title 探针", "resources 2", `settings {"heap_kb":4096}`)
	s.wants([]string{"games", "import", folder}, "b.mrp: "+report.Files[1].Reason, "c.json: ", "0 added, 2 known, 2 refused")

	s.fails("no game was taken", "games", "import", filepath.Join(folder, "b.mrp"))
	s.fails("no .mrp file", "games", "import", t.TempDir())
	s.fails("give an operator's token", "games", "import", folder, "--admin-token", fixedNodeToken)
}

func TestAdminTakesAGameThroughItsLife(t *testing.T) {
	s := newAdminShell(t)
	var cover bytes.Buffer
	if err := png.Encode(&cover, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	folder := folderOf(t, map[string][]byte{"one.mrp": probe.Package(), "two.mrp": probe.Cutscene(), "cover.png": cover.Bytes()})
	id := adminJSON[importReport](s, "games", "import", filepath.Join(folder, "one.mrp")).Files[0].ID

	s.wants([]string{"games", "edit", id, "--title", "雷电", "--tags", "射击，arcade", "--order", "3"}, "tags 射击, arcade", "order 3", "version 1")
	s.wants([]string{"games", "--tag", "arcade"}, "TAGS "+id+" 雷电 published 1")
	s.wants([]string{"games", "edit", id, "--tags", "", "--settings", `{"timer_floor_ms": 50}`}, "title 雷电", "version 2")
	s.wants([]string{"games", "list", "--tag", "arcade"}, "no games")
	s.wants([]string{"games", "update", id, filepath.Join(folder, "two.mrp")}, "version 3")
	s.wants([]string{"games", "rollback", id}, "version 2")
	s.wants([]string{"games", "rollback", id, "1"}, "version 1")
	s.wants([]string{"games", "versions", id}, "1 (current)", `{"timer_floor_ms":50}`)
	s.wants([]string{"games", "cover", id, filepath.Join(folder, "cover.png")}, "cover uploaded")
	s.wants([]string{"games", "cover", id, "--remove"}, "cover from the game")
	s.wants([]string{"games", "hide", id}, "status hidden")
	s.wants([]string{"games", "list", "--hidden"}, "TAGS "+id)
	s.wants([]string{"games", "publish", id}, "status published")

	for _, title := range awkwardTitles {
		if got := adminJSON[gameRecord](s, "games", "edit", id, "--title", title).Title; got != title {
			t.Errorf("the title %q became %q", title, got)
		}
		out, err := tilecast(t, s.args([]string{"games", "list"})...)
		shown := strings.NewReplacer("\n", "\ufffd", "\x1b", "\ufffd").Replace(title)
		if err != nil || !strings.Contains(out, shown) || strings.Count(out, "\n") != 4 {
			t.Errorf("with the title %q the list is (%v):\n%s", title, err, out)
		}
	}

	s.fails("not UTF-8", "games", "edit", id, "--title", "Pok\xe9mon")
	s.fails("nothing to change", "games", "edit", id)
	s.fails("JSON object", "games", "edit", id, "--settings", "heap=1")
	s.fails("add --yes", "games", "delete", id)
	s.fails("no such game", "games", "delete", "../games/"+id, "--yes")
	s.wants([]string{"games", "delete", id, "--yes"}, "deleted")
	s.fails("no such game", "games", "show", id)
	s.wants([]string{"games", "--deleted"}, id, "kept until")
	s.wants([]string{"games", "restore", id}, id)
	s.wants([]string{"games", "show", id}, id)
	s.wants([]string{"audit", "--search", "rollback"}, "POST /api/v1/admin/games/"+id+"/rollback 200")
}

func TestAdminManagesUsersAndTokens(t *testing.T) {
	s := newAdminShell(t)
	logsIn := func(name, password string) bool {
		credentials := map[string]string{"name": name, "password": password}
		return newCaller(t, s.server.URL, "").send(http.MethodPost, "/api/v1/login", credentials).status == http.StatusOK
	}
	user := adminJSON[userRecord](s, "users", "create", "小明")
	if !logsIn("小明", user.Password) {
		t.Error("the password that was shown does not log in")
	}
	s.wants([]string{"users", "edit", user.ID, "--name", "ming"}, "name ming role player")
	s.wants([]string{"users", "reset", user.ID, "--password", goodPassword}, "name ming")
	s.wants([]string{"users", "disable", user.ID}, "status disabled")
	s.wants([]string{"users", "--search", "MIN"}, user.ID+" ming player disabled")
	s.wants([]string{"users", "enable", user.ID}, "status active")
	if !logsIn("ming", goodPassword) {
		t.Error("the new name and password do not log in")
	}
	s.wants([]string{"users", "delete", user.ID, "--yes"}, "deleted")
	s.wants([]string{"users"}, "no users")

	token := adminJSON[tokenRecord](s, "tokens", "create", "deploy", "--role", "operator")
	s.wants([]string{"tokens", "--admin-token", token.Secret}, token.ID+" deploy operator")
	s.wants([]string{"tokens", "revoke", token.ID}, "revoked")
	s.fails("revoked", "tokens", "--admin-token", token.Secret)
	s.fails("set TILECAST_SERVER", "tokens", "--admin-token", "")

	admin := newCaller(t, s.server.URL, fixedAdminToken)
	for i := range 105 {
		admin.must(http.MethodPost, "/api/v1/admin/tokens", map[string]string{"name": fmt.Sprint("rack ", i), "role": "node"})
	}
	if all := adminJSON[struct{ Tokens []tokenRecord }](s, "tokens").Tokens; len(all) != 105 {
		t.Errorf("the list of 105 tokens has %d", len(all))
	}
	s.wants([]string{"audit", "--search", "rack"}, "100 of 105; --limit 0 shows all")
}

func TestAdminSeesAndEndsALiveSession(t *testing.T) {
	s := newAdminShell(t)
	id := newCaller(t, s.server.URL, "").enter("signup", "小明")
	ended := playUntilEnded(t, s.server.URL, "demo", "--user", "小明", "--password", goodPassword)
	live := func() []api.LiveSession {
		return adminJSON[struct{ Sessions []api.LiveSession }](s, "sessions").Sessions
	}
	awaitTrue(t, "the player is connected", func() bool { return len(live()) == 1 && live()[0].Path != "" })
	// A hidden game keeps its title here.
	s.wants([]string{"games", "hide", "demo"}, "hidden")
	s.wants([]string{"sessions"}, id+" 小明 "+adminJSON[gameRecord](s, "games", "show", "demo").Title, "busy", "websocket")
	if nodes := adminJSON[struct{ Nodes []api.AgentLink }](s, "nodes").Nodes; len(nodes) != 1 || !slices.Contains(nodes[0].Seats, "busy") {
		t.Errorf("the nodes are %v", nodes)
	}

	s.wants([]string{"sessions", "end", id}, "ending")
	if report := <-ended; report.End != "operator" {
		t.Errorf("the game ended with %q %s", report.End, report.EndDetail)
	}
	awaitTrue(t, "the seat is free", func() bool { return len(live()) == 0 })
	s.fails("no player", "sessions", "end", id)
}
