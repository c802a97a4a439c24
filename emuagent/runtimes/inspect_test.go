package runtimes

import (
	"bytes"
	"image/png"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestInspectingAPackage(t *testing.T) {
	inspect := newRegistry(t, Config{}).Inspect
	game := gamepack.Package{Main: demo.Package("demo")}
	if found, err := inspect(t.Context(), game, false); err != nil || !strings.HasPrefix(found.Title, "Skylark") || found.Verdict != "" {
		t.Errorf("at once: %+v, %v", found, err)
	}
	found, err := inspect(t.Context(), game, true)
	if err != nil || found.Verdict != "plays" || len(found.SaveNames) == 0 || found.SaveNames[0] != "demo/" {
		t.Errorf("with a trial: %q, %q, %v", found.Verdict, found.SaveNames, err)
	}
	if size, err := png.DecodeConfig(bytes.NewReader(found.Cover)); err != nil || size.Width != 240 || size.Height != 320 {
		t.Errorf("the cover: %+v, %v", size, err)
	}

	starved := game
	starved.Parameters.HeapKB = 1
	for cause, p := range map[string]gamepack.Package{
		"not an MRP": {Main: []byte("<html>")}, "damaged": {Main: game.Main[:len(game.Main)/2]}, "heap": starved,
	} {
		_, err := inspect(t.Context(), p, false)
		testenv.WantError(t, err, cause)
	}
}

func TestATrialTellsWhatEveryPlayerGets(t *testing.T) {
	game := gamepack.Package{Main: demo.Package("demo"), Resources: emu.Files{"pack.mrp": demo.Package("flash"), "plain": []byte("text")}}
	found, err := withMRP(t, func(r emu.Runtime) emu.Runtime { return unpackingRuntime{r} }).Inspect(t.Context(), gamepack.Package{Main: demo.Package("flash")}, true)
	if err != nil || !found.Saves.Unpacks || len(found.Unpacked) != 1 || found.Unpacked["art"] == nil {
		t.Errorf("%+v, with %d unpacked files, %v", found.Saves, len(found.Unpacked), err)
	}
	parts := slices.Collect(newRegistry(t, Config{}).Parts(game))
	songs := slices.IndexFunc(parts, func(part []byte) bool { return bytes.HasPrefix(part, []byte("MThd")) })
	members := len(slices.Collect(mrp.Members(game.Main))) + len(slices.Collect(mrp.Members(game.Resources["pack.mrp"])))
	if songs < 0 || len(parts) != 3+members {
		t.Errorf("there are %d parts of 3 files with %d members, and the first inflated song is at %d", len(parts), members, songs)
	}
}

// unpackingRuntime's games save one file that is always the same, and one that lists the times of the inputs.
type unpackingRuntime struct{ emu.Runtime }

type unpackingMachine struct {
	emu.Machine
	times []byte
}

func (r unpackingRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	machine, err := r.Runtime.Start(game, saves, emit)
	return &unpackingMachine{Machine: machine}, err
}

func (m *unpackingMachine) Input(at time.Duration, _ *playpb.Input) {
	m.times = append(m.times, at.String()...)
}

func (m *unpackingMachine) Saves() emu.Files {
	return emu.Files{"art": make([]byte, leastUnpackedBytes), "save": m.times}
}

// buggyRuntime's machines panic at their first step.
type buggyRuntime struct{ emu.Runtime }

type buggyMachine struct{ emu.Machine }

func (r buggyRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	machine, err := r.Runtime.Start(game, saves, emit)
	return buggyMachine{machine}, err
}

func (buggyMachine) Step(time.Duration) (time.Duration, error) { panic("a bug") }

func TestAPanicInATrialIsAVerdict(t *testing.T) {
	inspect := withMRP(t, func(r emu.Runtime) emu.Runtime { return buggyRuntime{r} }).Inspect
	found, err := inspect(t.Context(), gamepack.Package{Main: demo.Package("flash")}, true)
	if err != nil || found.Verdict != "fault" || !strings.Contains(found.Reason, "a bug") || found.Cover != nil {
		t.Errorf("got %+v, %v", found, err)
	}
}

// withMRP returns a registry whose MRP runtime is wrapped.
func withMRP(t *testing.T, wrap func(emu.Runtime) emu.Runtime) *Registry {
	games := newRegistry(t, Config{})
	driver := games.fallback.(*mrpDriver)
	driver.runtime = wrap(driver.runtime)
	return games
}
