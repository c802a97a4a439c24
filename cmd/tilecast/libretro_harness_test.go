package main

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// installedCore skips the test unless this machine plays the console's games.
func installedCore(t *testing.T, console libretro.Console) (path string) {
	t.Helper()
	path, err := libretro.FindCore(console, libretro.SystemFolders())
	if err != nil {
		testenv.Missing(t, "a libretro core for the "+console.String())
	}
	return path
}

func compileC(t *testing.T, output string, args ...string) {
	t.Helper()
	command := exec.Command(testenv.Tool(t, "cc", "gcc", "clang"), slices.Concat([]string{"-o", output}, args)...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// serveROM starts a server with the fixed tokens and one NES game, and returns that game's id.
func serveROM(t *testing.T, name string, rom []byte, flags ...string) (server *testServer, game string) {
	t.Helper()
	installedCore(t, libretro.NES)
	server = startServe(t, slices.Concat(fixedTokenFlags, []string{"--games", folderOf(t, map[string][]byte{name: rom})}, flags)...)
	return server, addedGame(t, server.URL)
}

// addedGame waits for a server's --games, and returns the id of the only one.
func addedGame(t *testing.T, server string) string {
	t.Helper()
	admin := newCaller(t, server, fixedAdminToken)
	awaitTrue(t, "the games are imported", func() bool { return admin.send(http.MethodGet, "/healthz", nil).status == http.StatusOK })
	added := slices.DeleteFunc(admin.allGames(), func(game storedGame) bool { return game.ID == "demo" || game.ID == "flash" })
	if len(added) != 1 || !added[0].Published {
		t.Fatalf("the added games are %v", added)
	}
	return added[0].ID
}

// watchedVisit is a headless player who stays until told to leave, and notes something of each picture.
type watchedVisit[Note any] struct {
	t *testing.T
	// leave drops the connection.
	leave func()
	ended chan struct{}
	// These are set once ended is closed.
	result headless.Result
	err    error

	mu         sync.Mutex
	seen       []Note
	connection int
}

func watchVisit[Note any](t *testing.T, config headless.Config, note func(tile.Picture) Note) *watchedVisit[Note] {
	ctx, cancel := context.WithCancel(t.Context())
	v := &watchedVisit[Note]{t: t, ended: make(chan struct{})}
	v.leave = func() { cancel(); <-v.ended }
	t.Cleanup(v.leave)
	config.Duration, config.Patience = time.Hour, time.Minute
	config.Watch = func(connection int, picture tile.Picture) {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.seen, v.connection = append(v.seen, note(picture)), connection
	}
	go func() {
		defer close(v.ended)
		v.result, v.err = headless.Play(ctx, config)
	}()
	return v
}

// until returns the notes so far. The connection is that of the last picture, from 1.
func (v *watchedVisit[Note]) until(what string, done func(seen []Note, connection int) bool) (seen []Note) {
	v.t.Helper()
	awaitTrue(v.t, what, func() bool {
		select {
		case <-v.ended:
			v.t.Fatalf("the visit ended before %s: %v %v", what, v.result.End, v.err)
		default:
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		seen = slices.Clone(v.seen)
		return len(seen) > 0 && done(seen, v.connection)
	})
	return seen
}

func keyScript(t *testing.T, text string) keyscript.Script {
	t.Helper()
	script, err := keyscript.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return script
}

// countingVisit keeps tapping A in our NES game, and notes the count that each picture shows.
type countingVisit struct{ *watchedVisit[byte] }

func startCounting(t *testing.T, config headless.Config) countingVisit {
	var taps strings.Builder
	for ms := 0; ms < 600_000; ms += 200 {
		fmt.Fprintf(&taps, "%d down select\n%d up select\n", ms, ms+100)
	}
	config.Keys = keyScript(t, taps.String())
	return countingVisit{watchVisit(t, config, func(picture tile.Picture) byte { return testrom.ReadLamps(picture).Count })}
}

// goesOn waits until the count has risen on the given connection or a later one, and returns it.
// The count must never have fallen below from, nor below what it was: a boot shows no lamps at first.
func (v countingVisit) goesOn(connection int, from byte) byte {
	v.t.Helper()
	before := v.until("a picture comes", func(_ []byte, now int) bool { return now >= connection })
	seen := v.until("the count rises", func(seen []byte, _ int) bool { return int8(seen[len(seen)-1]-before[len(before)-1]) >= 2 })
	for _, count := range seen {
		if int8(count-from) < 0 {
			v.t.Fatalf("the count fell from %d to %d", from, count)
		}
		from = count
	}
	return from
}
