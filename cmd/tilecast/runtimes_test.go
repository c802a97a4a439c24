package main

import (
	"context"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
)

func TestWhatThisMachineCanRun(t *testing.T) {
	flags := runtimeFlags{programFlags: programFlags{ProgramToken: []string{"pen=sixteen-or-more-characters"}, ProgramListen: "127.0.0.1:0"}}
	node, err := flags.runtime()
	if err != nil {
		t.Fatal(err)
	}
	control, err := flags.emulatorFlags.runtime()
	if err != nil {
		t.Fatal(err)
	}
	with := func(main []byte, settings gamepack.Settings) gamepack.Package {
		return gamepack.Package{Main: main, Parameters: gamepack.Parameters{Settings: settings}}
	}
	pen := with([]byte("any"), gamepack.Settings{Program: "pen"})
	if onNode, inControl := runnable(t.Context(), node, pen), runnable(t.Context(), control, pen); onNode != nil || inControl == nil {
		t.Errorf("a program's game: %v on a node, and %v in control", onNode, inControl)
	}
	for cause, p := range map[string]gamepack.Package{
		`no program "java"`:                     with([]byte("any"), gamepack.Settings{Program: "java"}),
		"the file is empty":                     with(nil, pen.Parameters.Settings),
		"a console game has no setting heap_kb": with(testrom.NES(), gamepack.Settings{HeapKB: 512}),
		"an MRP game has no setting options":    with(bundledGames()[0].Package.Main, gamepack.Settings{Options: gamepack.NewOptions(map[string]string{"a": "b"})}),
		"the Game Boy ROM is cut short":         {Main: testrom.GameBoy()[:1000]},
		"nor is it a whole ROM or APK":          {Main: testrom.GameBoy()[:100]},
	} {
		if err := runnable(t.Context(), node, p); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestControlTakesAROMThatItCannotTry(t *testing.T) {
	installedCore(t, libretro.NES)
	for reason, deprive := range map[string]func(*runtimes){
		"install Debian's libretro-nestopia": func(r *runtimes) { r.coreFolders, r.confined = nil, nil },
		"where the kernel can confine":       func(r *runtimes) { r.confined = func() bool { return false } },
	} {
		control, err := emulatorFlags{}.runtime()
		if err != nil || control.(*runtimes).confined == nil {
			t.Fatalf("control does not ask whether a core is confined: %v", err)
		}
		deprive(control.(*runtimes))
		found, err := inspector{control}.inspect(t.Context(), gamepack.Package{Main: testrom.NES()}, true)
		if err != nil || found.Verdict != "not-tried" || !strings.Contains(found.Reason, reason) || found.Kind != "nes" {
			t.Errorf("got %+v, %v; want it not tried, and %q", found, err, reason)
		}
		if _, err := (inspector{control}).inspect(t.Context(), gamepack.Package{Main: testrom.NES()[:100]}, true); err == nil {
			t.Error("a ROM that is cut short was taken")
		}
	}
}

func TestEachKindOfGameHasItsWord(t *testing.T) {
	for want, p := range map[string]gamepack.Package{
		"mrp":     bundledGames()[0].Package,
		"nes":     {Main: testrom.NES()},
		"gb":      {Main: testrom.GameBoy()},
		"gba":     {Main: testrom.GameBoyAdvance()},
		"android": {Main: androidbed.APK("one")},
		"program": {Main: testrom.NES(), Parameters: gamepack.Parameters{Settings: gamepack.Settings{Program: "pen"}}},
	} {
		if found, err := describe(p); err != nil || found.Kind != want {
			t.Errorf("got %q, %v; want %q", found.Kind, err, want)
		}
	}
}

func TestANodeWithNoFreeCopyRefusesTheGame(t *testing.T) {
	flags := runtimeFlags{programFlags: programFlags{ProgramToken: []string{"pen=sixteen-or-more-characters"}, ProgramListen: "127.0.0.1:0"}}
	games, stop, err := flags.runtimeForFiles()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := emu.For(ctx, games, emu.Game{Program: "pen"}); err == nil || !strings.Contains(err.Error(), "no free copy") {
		t.Errorf("got %v", err)
	}
}

func TestProgramFlags(t *testing.T) {
	pen := filepath.Join(folderWith(t, "my pen", ""), "my pen")
	got, err := programFlags{Program: []string{` Pen = "` + pen + `"  -a 'b "c' "" d=$e`, ""}}.programs()
	if err != nil {
		t.Fatal(err)
	}
	command := got.sources["pen"].(sdk.Command)
	if command.Path != pen || !reflect.DeepEqual(command.Args, []string{"-a", `b "c`, "", "d=$e"}) {
		t.Errorf("got %+v", command)
	}
	const token = "sixteen-or-more-characters"
	for cause, flags := range map[string]programFlags{
		"an equals sign":   {ProgramToken: []string{token}},
		"no alias":         {Program: []string{"a/b=c"}},
		"in quotes":        {Program: []string{"pen=" + pen}},
		"not closed":       {Program: []string{`pen="` + pen}},
		"given twice":      {Program: []string{`pen="` + pen + `"`}, ProgramToken: []string{"PEN=" + token}},
		"16 characters":    {ProgramToken: []string{"pen=short"}},
		"different tokens": {ProgramToken: []string{"a=" + token, "b=" + token}},
		"need each other":  {ProgramToken: []string{"pen=" + token}},
	} {
		if _, err := flags.programs(); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
