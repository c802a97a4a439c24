package faults

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestAKilledServerReplaysItsGames(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, slices.Concat(e2e.TokenFlags, []string{"--games", e2e.GameFolder(t, probe.Package()), "--log-level", "info"})...)
	var lines strings.Builder
	for ms := 0; ms < 120_000; ms += 200 {
		fmt.Fprintf(&lines, "%d down left\n%d up left\n", ms, ms+100)
	}
	keys, err := keyscript.Parse(lines.String())
	testenv.Must(t, err)
	player := e2e.WatchPlayer(t, headless.Config{Server: server.URL, Game: e2e.AddedGame(t, server.URL), Keys: keys}, probe.ReadPicture)
	player.Until("she has played a while", func(seen []probe.State, _ int) bool { return len(seen) > 0 && seen[len(seen)-1].Events > 50 })
	server.Restart()
	seen := player.Until("she is back", func(seen []probe.State, connection int) bool { return connection > 1 && len(seen) > 0 })
	// How far a game goes back depends on the machine's load, and is for BenchmarkCrash to say.
	if last := seen[len(seen)-1]; last.Boots != 1 {
		t.Errorf("the game began again: %+v", last)
	}
	server.AwaitLog(replayedLine)
}

func TestAnOperatorReplaysACrash(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, slices.Concat(e2e.TokenFlags, []string{"--games", e2e.GameFolder(t, probe.Package())})...)
	game, admin, shell := e2e.AddedGame(t, server.URL), e2e.NewCaller(t, server.URL, e2e.AdminToken), e2e.ShellOn(t, server)
	keys, err := keyscript.Parse("0 down 0\n50 up 0\n100 down #\n")
	testenv.Must(t, err)
	result, err := headless.Play(t.Context(), headless.Config{Server: server.URL, Game: game, Keys: keys, Duration: time.Minute})
	testenv.Must(t, err)
	var page api.RecordingsPage
	testenv.Await(t, "the recording is stored", func() bool {
		page = e2e.CallJSON[api.RecordingsPage](admin, http.MethodGet, "/api/v1/admin/recordings", nil)
		return len(page.Recordings) > 0
	})
	recording, file := page.Recordings[0], filepath.Join(t.TempDir(), "crash.recording")
	shell.Wants([]string{"recordings", "--game", game}, recording.ID, "the game crashed")
	shell.Wants([]string{"recordings", "download", recording.ID, file}, "--replay")
	shell.Fails("no such recording", "recordings", "download", "none", file)

	type report struct{ Outcome, Error string }
	if got := e2e.RunJSON[report](t, "run", e2e.FileWith(t, "probe.mrp", probe.Package()), "--replay", file); got != (report{"fault", result.End.GetDetail()}) {
		t.Errorf("the replay gave %+v, and the game %q", got, result.End.GetDetail())
	}
	if _, err := e2e.Run(t, "run", e2e.FileWith(t, "demo.mrp", demo.Package("demo")), "--replay", file); err == nil || !strings.Contains(err.Error(), "another package") {
		t.Errorf("with another game: %v", err)
	}
}
