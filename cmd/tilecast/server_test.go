package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

// awaitTrue polls for what the server does in its own time.
func awaitTrue(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + what)
		}
	}
}

var announcedSetupCode = regexp.MustCompile(`/admin#setup=(\S+)\n`)

func TestARestartKeepsPeopleEditsAndSaves(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, database string) {
		games := gameFolder(t, probe.Package())
		if err := os.WriteFile(filepath.Join(games, "broken.mrp"), []byte("not a game"), 0o600); err != nil {
			t.Fatal(err)
		}
		flags := []string{"--data", t.TempDir(), "--db", database, "--games", games, "--node-token", fixedNodeToken}
		server := startServe(t, flags...)
		operator, player := newCaller(t, server.URL, ""), newCaller(t, server.URL, "")
		operator.must(http.MethodGet, "/healthz", nil)
		code := announcedSetupCode.FindStringSubmatch(server.Out.String())[1]
		operator.must(http.MethodPost, "/api/v1/setup", map[string]string{"code": code, "name": "老板", "password": goodPassword})
		before := operator.allGames()
		if len(before) != 3 || before[0].ID != "demo" || before[1].ID != "flash" {
			t.Fatalf("the games are %v", before)
		}
		game := before[2].ID
		operator.must(http.MethodPatch, "/api/v1/admin/games/"+game, map[string]any{"title": "Mine"})
		operator.must(http.MethodPatch, "/api/v1/admin/games/flash", map[string]any{"published": false})
		before = operator.allGames()

		id := player.enter("signup", "小明")
		tilecastJSON[playReport](t, "play", "--server", server.URL, "--game", game, "--seconds", "1", "--user", "小明", "--password", goodPassword,
			"--keys", fileWith(t, "keys", "100 down 0\n200 up 0\n"))
		server.Stop()

		server = startServe(t, flags...)
		operator.server = server.URL
		if announcedSetupCode.MatchString(server.Out.String()) {
			t.Errorf("there is an operator, and yet: %s", server.Out)
		}
		if after := operator.allGames(); !slices.Equal(after, before) {
			t.Errorf("the games went from %v to %v", before, after)
		}
		if stored := claimSaves(t, server.URL, server.Database, id, game).files(); len(stored) == 0 {
			t.Errorf("the player's save is gone: %v", stored)
		}
	})
}

func TestDeletingAnAccountEndsItsGameAndErasesItsSaves(t *testing.T) {
	server := startServe(t, append(fixedTokenFlags, "--seats", "1")...)
	player, admin := newCaller(t, server.URL, ""), newCaller(t, server.URL, fixedAdminToken)
	id := player.enter("signup", "ann")
	claimSaves(t, server.URL, server.Database, id, "demo").put(map[string][]byte{"best": {9}}, nil)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = tilecast(t, "play", "--server", server.URL, "--game", "flash", "--seconds", "3600", "--user", "ann", "--password", goodPassword)
	}()
	defer func() { server.Stop(); <-ended }()
	awaitTrue(t, "the game runs", func() bool { return server.LastFrame().Width > 0 })

	admin.must(http.MethodDelete, "/api/v1/admin/users/"+id, nil)
	awaitTrue(t, "the only seat is free", func() bool {
		return admin.send(http.MethodPost, "/api/v1/sessions", map[string]string{"game": "flash"}).status == http.StatusCreated
	})
	if stored := claimSaves(t, server.URL, server.Database, id, "demo").files(); len(stored) > 0 {
		t.Errorf("the deleted player still has %q", stored)
	}
}

func TestLoadNeedsOnlyTheAdminToken(t *testing.T) {
	server := startServe(t, append(fixedTokenFlags, "--no-guests", "--signup", "closed", "--seats-per-address", "1")...)
	load := []string{"load", "--server", server.URL, "--players", "3", "--seconds", "0.5", "--game", "flash"}
	if report := tilecastJSON[loadReport](t, append(load, "--admin-token", fixedAdminToken)...); report.Completed != 3 {
		t.Errorf("got %+v", report)
	}
	if _, err := tilecast(t, "play", "--server", server.URL, "--game", "flash"); err == nil || !strings.Contains(err.Error(), "log in") {
		t.Errorf("a stranger got %v", err)
	}
}

func TestControlAnswersInOneShape(t *testing.T) {
	stranger := newCaller(t, startControlPlane(t).URL, "")
	stranger.must(http.MethodHead, "/livez", nil)
	stranger.must(http.MethodGet, "/", nil)
	for route, want := range map[string]string{
		"GET /healthz": "unavailable", "GET /api/v1/games": "login_required", "GET /api/v2/games": "unknown_route", "DELETE /api/v1/games": "bad_method",
	} {
		method, path, _ := strings.Cut(route, " ")
		if reply := stranger.send(method, path, nil); reply.errorCode() != want {
			t.Errorf("%s gave %v, want %s", route, reply, want)
		}
	}
}

func TestServersThatCannotStartSayWhy(t *testing.T) {
	running, newer := startControlPlane(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(newer, "tilecast.version"), []byte("99\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, flags := range map[string][]string{
		"another address with --listen": {"--listen", strings.TrimPrefix(running.URL, "http://")},
		"another tilecast is using":     {"--data", running.Data},
		"newer tilecast":                {"--data", newer},
		"--games":                       {"--games", filepath.Join(newer, "nothing")},
		"not a database":                {"--db", fileWith(t, "notes.txt", strings.Repeat("Dear diary. ", 100))},
		"--db: cannot open":             {"--db", "postgres://ann:hunter2@/games?host=" + newer},
		"--store":                       {"--store", "gopher://ann:hunter2@localhost/games"},
		"not an address":                {"--trusted-proxies", "10.0.0.0/8,nginx"},
	} {
		for _, command := range []string{"serve", "control"} {
			out, err := tilecast(t, slices.Concat([]string{command, "--listen", "127.0.0.1:0", "--data", t.TempDir()}, flags)...)
			if out != "" || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s %v printed %q and %v, want only an error with %q", command, flags, out, err, want)
			}
		}
	}
}

func TestSettingsComeFromTheEnvironment(t *testing.T) {
	t.Setenv("TILECAST_TRUSTED_PROXIES", "::1, 10.0.0.0/8")
	t.Setenv("TILECAST_LOG_FORMAT", "json")
	t.Setenv("TILECAST_LOG_LEVEL", "warn")
	t.Setenv("TILECAST_GUESTS", "false")
	all, _, err := parse(t.Context(), []string{"serve"}, console{out: t.Output(), err: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	all.Serve.logger(&log).Info("hidden")
	all.Serve.logger(&log).Warn("shown")
	if proxies := fmt.Sprint(all.Serve.controlFlags.config(console{}).TrustedProxies); proxies != "[::1/128 10.0.0.0/8]" || all.Serve.Guests || !json.Valid(log.Bytes()) {
		t.Errorf("got the proxies %s, guests %v and the log %s", proxies, all.Serve.Guests, &log)
	}
}
