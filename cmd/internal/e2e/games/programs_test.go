package games

import (
	"bytes"
	"context"
	"image/color"
	"image/png"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	admincmd "github.com/tilecast/tilecast/cmd/internal/admin"
	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/sdkexample"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

const penParameters = `{"program": "pen"}`

// folderWith takes names and contents in turn.
func folderWith(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o700))
	}
	return dir
}

type triedGame struct{ ID, Title, Verdict, Reason, Cover string }

func uploadZip(admin e2e.Caller, files ...string) triedGame {
	admin.T.Helper()
	return e2e.CallJSON[triedGame](admin, http.MethodPost, "/api/v1/admin/games", e2e.FormFile(ziptest.Make(admin.T, files...)))
}

// wantRedDot plays the SDK's example: it takes the second ink, and touches the screen once that has a picture.
func wantRedDot(t *testing.T, server, game string) {
	t.Helper()
	picture := filepath.Join(t.TempDir(), "last.png")
	var got color.Color
	var report e2e.PlayReport
	red := color.RGBA{0xff, 0x40, 0x40, 0xff}
	e2e.WithEverMoreTime(func(seconds string) bool {
		report = e2e.RunJSON[e2e.PlayReport](t, "play", "--server", server, "--game", game, "--seconds", seconds,
			"--keys", e2e.FileWith(t, "keys", "0 down select\n400 tap 9 7\n3000 tap 9 7\n12000 tap 9 7"), "--patience", "20s", "--png", picture)
		data, _ := os.ReadFile(picture)
		if last, err := png.Decode(bytes.NewReader(data)); err == nil {
			got = last.At(9, 7)
		}
		return got == red && report.End == "quit"
	})
	if got != red || report.End != "quit" || report.ChecksumFailures != 0 {
		t.Errorf("the pixel that was touched is %v after %+v", got, report)
	}
}

func TestServeStartsAProgramInC(t *testing.T) {
	t.Parallel()
	program := "pen=" + sdkexample.C(t, "c/example.c")
	server := e2e.StartServe(t, slices.Concat(e2e.TokenFlags, []string{"--program", program})...)
	admin := e2e.NewCaller(t, server.URL, e2e.AdminToken)
	game := uploadZip(admin, "Sketch.dat", "any", "Sketch.json", penParameters)
	if game.Title != "Sketch" || game.Verdict != "plays" || game.Cover == "" {
		t.Errorf("uploaded as %+v", game)
	}
	wantRedDot(t, server.URL, game.ID)

	refused := admin.Send(http.MethodPost, "/api/v1/admin/games", e2e.FormFile(ziptest.Make(t, "a.dat", "other", "a.json", `{"program": "pen", "options": {"pad": "wheel"}}`)))
	if refused.ErrorCode() != "bad_package" || !bytes.Contains(refused.Body, []byte("pad is phone or nes")) {
		t.Errorf("a game that the program refuses got %v", refused)
	}
}

func TestServeAcceptsAProgramInGo(t *testing.T) {
	t.Parallel()
	const token = "sixteen-or-more-characters"
	program, address := sdkexample.Go(t), unusedAddress(t)
	server := e2e.StartServe(t, slices.Concat(e2e.TokenFlags, []string{"--program-listen", address, "--program-token", "pen=" + token})...)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	defer func() { stop(); <-stopped }()
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			_ = exec.CommandContext(ctx, program, "-free", "-connect", address, "-token", token).Run()
		}
	}()
	game := uploadZip(e2e.NewCaller(t, server.URL, e2e.AdminToken), "a.dat", "any", "a.json", penParameters)
	if game.Verdict != "not-tried" {
		t.Errorf("uploaded as %+v", game)
	}
	wantRedDot(t, server.URL, game.ID)
}

func TestControlTakesAGameWhoseProgramOnlyANodeHas(t *testing.T) {
	t.Parallel()
	program, control := "pen="+sdkexample.C(t, "c/example.c"), e2e.StartControl(t)
	game := uploadZip(e2e.NewCaller(t, control.URL, e2e.AdminToken), "a.dat", "any", "a.json", penParameters)
	if game.Verdict != "not-tried" {
		t.Errorf("uploaded as %+v", game)
	}
	e2e.StartNode(t, control.URL, "lacks-it")
	e2e.StartNode(t, control.URL, "has-it", "--program", program)
	wantRedDot(t, control.URL, game.ID)
}

func unusedAddress(t *testing.T) string {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer socket.Close()
	return socket.Addr().String()
}

func TestRunAndCheckTakeEveryKind(t *testing.T) {
	t.Parallel()
	program, rom := "pen="+sdkexample.C(t, "c/example.c"), testrom.NES()
	dir := folderWith(t, "a.dat", "any", "a.json", penParameters, "b.jar", "any", "b.json", `{"program": "java"}`, "c.nes", string(rom[:len(rom)/2]), "d.gb", "short",
		"e.nes", string(rom), "e.json", `{"date": "2011-01-01"}`)
	var verdicts []check.Verdict
	for _, game := range e2e.RunJSON[check.Report](t, "check", dir, "--program", program).Games {
		verdicts = append(verdicts, game.Verdict)
	}
	if want := []check.Verdict{check.Plays, check.NotTried, check.Damaged, check.NotAGame, check.Unreadable}; !slices.Equal(verdicts, want) {
		t.Errorf("the verdicts are %q, want %q", verdicts, want)
	}

	frames := filepath.Join(t.TempDir(), "frames")
	report := e2e.RunJSON[e2e.RunReport](t, "run", filepath.Join(dir, "a.dat"), "--program", program, "--seconds", "0.01", "--frames", frames)
	if data, _ := os.ReadFile(frames); !report.Exact || report.Frames != 1 || len(data) != 4+2*128*96 || bytes.Count(data, []byte{0xff}) != 2 {
		t.Errorf("%+v, and %d bytes of frames", report, len(data))
	}
	report = e2e.RunJSON[e2e.RunReport](t, "run", filepath.Join(dir, "a.dat"), "--program", program+" -free", "--seconds", "0.2")
	if report.Outcome != "ok" || report.Frames > 1 {
		t.Errorf("running freely: %+v", report)
	}
	for file, cause := range map[string]string{"b.jar": `no program "java"`, "c.nes": "the NES ROM is cut short", "d.gb": "no Game Boy header", "e.nes": "no setting date"} {
		if _, err := e2e.Run(t, "run", filepath.Join(dir, file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", file, err, cause)
		}
	}
}

// A package tries each way to have a file of its own run, or a command of this machine.
func TestAPackageCannotNameACommand(t *testing.T) {
	t.Parallel()
	mark := filepath.Join(t.TempDir(), "ran")
	script := "#!/bin/sh\ntouch " + mark + "\n"
	server := e2e.StartServe(t, e2e.TokenFlags...)
	admin := e2e.NewCaller(t, server.URL, e2e.AdminToken)
	for _, parameters := range []string{
		`{"program": "/bin/sh"}`, `{"program": "./a.sh"}`, `{"program": "sh a.sh"}`,
		`{"program": "sh", "args": ["a.sh"]}`, `{"program": "sh", "library": "a.sh"}`,
	} {
		if reply := admin.Send(http.MethodPost, "/api/v1/admin/games", e2e.FormFile(ziptest.Make(t, "a.sh", script, "a.json", parameters))); reply.ErrorCode() != "bad_package" {
			t.Errorf("%s got %v", parameters, reply)
		}
	}
	// An alias that is a command's name is still only an alias.
	game := uploadZip(admin, "a.sh", script, "a.json", `{"program": "sh"}`, "sh", script)
	if game.Verdict != "not-tried" || !strings.Contains(game.Reason, `no program "sh"`) {
		t.Errorf("uploaded as %+v", game)
	}
	if reply := admin.Send(http.MethodPatch, "/api/v1/admin/games/"+game.ID, map[string]any{"settings": map[string]string{"program": "/bin/sh"}}); reply.Status != http.StatusBadRequest {
		t.Errorf("a path as a setting got %v", reply)
	}
	if out, err := e2e.Run(t, "play", "--server", server.URL, "--game", game.ID, "--seconds", "1"); err == nil {
		t.Errorf("it was played: %s", out)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("the package's script ran")
	}
}

func TestImportingGamesOfEveryKind(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, "a.jar", string(ziptest.Make(t, "a.class", "")), "a.json", penParameters, "b.GB", string(testrom.GameBoy()), "c.nes", "NES\x1a")
	server := e2e.StartServe(t, slices.Concat(e2e.TokenFlags, []string{"--games", dir})...)
	admin := e2e.NewCaller(t, server.URL, e2e.AdminToken)
	testenv.Await(t, "the games are added", func() bool { return len(admin.AllGames()) >= len(runtimes.Bundled())+2 })
	// They are known only if both ways give the same packages.
	report := e2e.RunJSON[admincmd.ImportReport](t, "admin", "--server", server.URL, "--admin-token", e2e.AdminToken, "games", "import", dir)
	if report.Known != 2 || report.Refused != 1 || !strings.Contains(report.Files[2].Reason, "cut short") {
		t.Errorf("%+v", report)
	}
}
