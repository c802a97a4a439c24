package runtimes

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
)

const token = "sixteen-or-more-characters"

var withConnectingPen = Config{Programs: ProgramConfig{Tokens: []string{"pen=" + token}, Listen: "127.0.0.1:0"}}

func newRegistry(t *testing.T, config Config) *Registry {
	games, err := New(config)
	testenv.Must(t, err)
	return games
}

func TestWhatThisMachineCanRun(t *testing.T) {
	node := newRegistry(t, withConnectingPen)
	with := func(main []byte, settings gamepack.Settings) gamepack.Package {
		return gamepack.Package{Main: main, Parameters: gamepack.Parameters{Settings: settings}}
	}
	pen := with([]byte("any"), gamepack.Settings{Program: "pen"})
	if kind, err := node.Validate(t.Context(), pen); kind != "" || err != nil {
		t.Errorf("a program's game: %q, %v", kind, err)
	}
	if found, err := node.Inspect(t.Context(), pen, true); err != nil || !strings.Contains(found.Reason, "kept for players") {
		t.Errorf("its trial: %+v, %v", found, err)
	}
	for cause, p := range map[string]gamepack.Package{
		`no program "java"`:               with([]byte("any"), gamepack.Settings{Program: "java"}),
		"the file is empty":               with(nil, pen.Parameters.Settings),
		"kind nes has no setting heap_kb": with(testrom.NES(), gamepack.Settings{HeapKB: 512}),
		"kind mrp has no setting options": with(Bundled()[0].Package.Main, gamepack.Settings{Options: gamepack.NewOptions(map[string]string{"a": "b"})}),
		"the Game Boy ROM is cut short":   {Main: testrom.GameBoy()[:1000]},
		"nor is it a whole ROM or APK":    {Main: testrom.GameBoy()[:100]},
	} {
		_, err := node.Validate(t.Context(), p)
		testenv.WantError(t, err, cause)
	}
}

func TestControlTakesAROMThatItCannotTry(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux hosts cores")
	}
	for reason, deprive := range map[string]func(*consoleDriver){
		"install Debian's libretro-nestopia": func(d *consoleDriver) { d.config.Folders = nil },
		"where the kernel can confine":       func(d *consoleDriver) { d.canConfine = func() bool { return false } },
	} {
		control := newRegistry(t, Config{ConfinedOnly: true})
		deprive(control.driverOf(gamepack.Package{Main: testrom.NES()}).(*consoleDriver))
		found, err := control.Inspect(t.Context(), gamepack.Package{Main: testrom.NES()}, true)
		if err != nil || found.Verdict != "not-tried" || !strings.Contains(found.Reason, reason) || found.Kind != "nes" {
			t.Errorf("got %+v, %v; want it not tried, and %q", found, err, reason)
		}
		if _, err := control.Inspect(t.Context(), gamepack.Package{Main: testrom.NES()[:100]}, true); err == nil {
			t.Error("a ROM that is cut short was taken")
		}
	}
}

func TestEachKindOfGameHasItsWord(t *testing.T) {
	for want, p := range map[string]gamepack.Package{
		"mrp":     Bundled()[0].Package,
		"nes":     {Main: testrom.NES()},
		"gb":      {Main: testrom.GameBoy()},
		"gba":     {Main: testrom.GameBoyAdvance()},
		"android": {Main: androidbed.APK("one")},
		"program": {Main: testrom.NES(), Parameters: gamepack.Parameters{Settings: gamepack.Settings{Program: "pen"}}},
	} {
		if found, err := newRegistry(t, Config{}).Inspect(t.Context(), p, false); err != nil || found.Kind != want {
			t.Errorf("got %q, %v; want %q", found.Kind, err, want)
		}
	}
}

func TestANodeWithNoFreeCopyRefusesTheGame(t *testing.T) {
	games := newRegistry(t, withConnectingPen)
	stop, err := games.Listen()
	testenv.Must(t, err)
	defer stop()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	pen := gamepack.Package{Parameters: gamepack.Parameters{Settings: gamepack.Settings{Program: "pen"}}}
	_, _, err = games.Open(ctx, pen)
	testenv.WantError(t, err, "no free copy")
}

func TestProgramFlags(t *testing.T) {
	pen := filepath.Join(t.TempDir(), "my pen.exe")
	testenv.Must(t, os.WriteFile(pen, nil, 0o700))
	games := newRegistry(t, Config{Programs: ProgramConfig{Commands: []string{` Pen = "` + pen + `"  -a 'b "c' "" d=$e \f "\n" g>(h)&`, ""}}})
	command := games.programs.programs["pen"].command
	if command.Path != pen || !slices.Equal(command.Args, []string{"-a", `b "c`, "", "d=$e", `\f`, `\n`, "g>(h)&"}) {
		t.Errorf("got %+v", command)
	}
	for cause, config := range map[string]ProgramConfig{
		"an equals sign":   {Tokens: []string{token}},
		"no alias":         {Commands: []string{"a/b=c"}},
		"in quotes":        {Commands: []string{"pen=" + pen}},
		"not closed":       {Commands: []string{`pen="` + pen}},
		"given twice":      {Commands: []string{`pen="` + pen + `"`}, Tokens: []string{"PEN=" + token}},
		"16 characters":    {Tokens: []string{"pen=short"}},
		"different tokens": {Tokens: []string{"a=" + token, "b=" + token}},
		"need each other":  {Tokens: []string{"pen=" + token}},
	} {
		if _, err := New(Config{Programs: config}); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
