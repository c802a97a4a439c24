package server

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestARestartKeepsPeopleEditsAndSaves(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, restartKeepsAll)
	t.Run("pgbouncer", func(t *testing.T) { restartKeepsAll(t, dbtest.BehindPgBouncer(t, dbtest.PostgresURL(t))) })
}

func restartKeepsAll(t *testing.T, database string) {
	games := e2e.GameFolder(t, probe.Package())
	testenv.Must(t, os.WriteFile(filepath.Join(games, "broken.mrp"), []byte("not a game"), 0o600))
	flags := []string{"--data", t.TempDir(), "--db", database, "--games", games, "--node-token", e2e.NodeToken}
	server := e2e.StartServe(t, flags...)
	operator, player := e2e.NewCaller(t, server.URL, ""), e2e.NewCaller(t, server.URL, "")
	operator.Must(http.MethodGet, "/healthz", nil)
	code := e2e.AnnouncedSetupCode.FindStringSubmatch(server.Log.String())[1]
	operator.Must(http.MethodPost, "/api/v1/setup", map[string]string{"code": code, "name": "老板", "password": e2e.Password})
	operator.AwaitTrials()
	before := operator.AllGames()
	if len(before) != 3 || before[0].ID != "demo" || before[1].ID != "flash" {
		t.Fatalf("the games are %v", before)
	}
	game := before[2].ID
	operator.Must(http.MethodPatch, "/api/v1/admin/games/"+game, map[string]any{"title": "Mine"})
	operator.Must(http.MethodPatch, "/api/v1/admin/games/flash", map[string]any{"published": false})
	before = operator.AllGames()

	id := player.Enter("signup", "小明")
	e2e.RunJSON[e2e.PlayReport](t, "play", "--server", server.URL, "--game", game, "--seconds", "1", "--user", "小明", "--password", e2e.Password,
		"--keys", e2e.FileWith(t, "keys", "100 down 0\n200 up 0\n"))
	server.Stop()

	server = e2e.StartServe(t, flags...)
	operator.Server = server.URL
	if e2e.AnnouncedSetupCode.MatchString(server.Log.String()) {
		t.Errorf("there is an operator, and yet: %s", server.Log)
	}
	if after := operator.AllGames(); !slices.Equal(after, before) {
		t.Errorf("the games went from %v to %v", before, after)
	}
	if stored := e2e.ClaimSaves(t, server.URL, server.Database, id, game).Files(); len(stored) == 0 {
		t.Errorf("the player's save is gone: %v", stored)
	}
}

func TestDeletingAnAccountEndsItsGameAndErasesItsSaves(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, append(e2e.TokenFlags, "--seats", "1")...)
	player, admin := e2e.NewCaller(t, server.URL, ""), e2e.NewCaller(t, server.URL, e2e.AdminToken)
	id := player.Enter("signup", "ann")
	e2e.ClaimSaves(t, server.URL, server.Database, id, "demo").Put(map[string][]byte{"best": {9}}, nil)
	e2e.PlayUntilEnded(t, server.URL, "flash", "--user", "ann", "--password", e2e.Password)
	testenv.Await(t, "the game runs", func() bool {
		return strings.Contains(string(admin.Must(http.MethodGet, "/api/v1/admin/sessions", nil)), `"busy"`)
	})

	admin.Must(http.MethodDelete, "/api/v1/admin/users/"+id, nil)
	testenv.Await(t, "the only seat is free", func() bool {
		return admin.Send(http.MethodPost, "/api/v1/sessions", map[string]string{"game": "flash"}).Status == http.StatusCreated
	})
	if stored := e2e.ClaimSaves(t, server.URL, server.Database, id, "demo").Files(); len(stored) > 0 {
		t.Errorf("the deleted player still has %q", stored)
	}
}

func TestLoadNeedsOnlyTheAdminToken(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, append(e2e.TokenFlags, "--no-guests", "--signup", "closed", "--seats-per-address", "1")...)
	load := []string{"load", "--server", server.URL, "--players", "3", "--seconds", "0.5", "--game", "flash"}
	if report := e2e.RunJSON[e2e.LoadReport](t, append(load, "--admin-token", e2e.AdminToken)...); report.Completed != 3 {
		t.Errorf("got %+v", report)
	}
	_, err := e2e.Run(t, "play", "--server", server.URL, "--game", "flash")
	testenv.WantError(t, err, "log in")
}

func TestControlAnswersInOneShape(t *testing.T) {
	t.Parallel()
	anonymous := e2e.NewCaller(t, e2e.StartControl(t, "--no-guests").URL, "")
	anonymous.Must(http.MethodHead, "/livez", nil)
	anonymous.Must(http.MethodGet, "/", nil)
	for route, want := range map[string]string{
		"GET /healthz": "unavailable", "GET /api/v1/games": "login_required", "GET /api/v2/games": "unknown_route", "DELETE /api/v1/games": "bad_method",
	} {
		method, path, _ := strings.Cut(route, " ")
		if reply := anonymous.Send(method, path, nil); reply.ErrorCode() != want {
			t.Errorf("%s gave %v, want %s", route, reply, want)
		}
	}
}

func TestServersThatCannotStartSayWhy(t *testing.T) {
	t.Parallel()
	running, newer := e2e.StartControl(t), t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(newer, "tilecast.version"), []byte("99\n"), 0o600))
	for want, flags := range map[string][]string{
		"another address with --listen": {"--listen", strings.TrimPrefix(running.URL, "http://")},
		"another tilecast is using":     {"--data", running.Data},
		"newer tilecast":                {"--data", newer},
		"--games":                       {"--games", filepath.Join(newer, "nothing")},
		"not a database":                {"--db", e2e.FileWith(t, "notes.txt", strings.Repeat("Dear diary. ", 100))},
		"--db: cannot open":             {"--db", "postgres://ann:hunter2@/games?host=" + newer},
		"--store":                       {"--store", "gopher://ann:hunter2@localhost/games"},
		"not an address":                {"--trusted-proxies", "10.0.0.0/8,nginx"},
	} {
		for _, command := range []string{"serve", "control"} {
			out, err := e2e.Run(t, slices.Concat([]string{command, "--listen", "127.0.0.1:0", "--data", t.TempDir()}, flags)...)
			if out != "" || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s %v printed %q and %v, want only an error with %q", command, flags, out, err, want)
			}
		}
	}
}
