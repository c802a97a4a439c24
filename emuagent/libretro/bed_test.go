//go:build linux && (amd64 || arm64) && !nolibretro

package libretro_test

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func TestMain(m *testing.M) {
	if slices.Index(os.Args, libretro.Subcommand) != 1 {
		m.Run()
	} else if err := libretro.Host(os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func compile(t *testing.T, output string, args ...string) {
	t.Helper()
	command := exec.Command(testenv.Tool(t, "cc", "gcc", "clang"), slices.Concat([]string{"-o", output}, args)...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// buildCore returns a folder in which testdata/core.c is the NES's core.
func buildCore(t *testing.T, args ...string) string {
	t.Helper()
	folder := t.TempDir()
	compile(t, filepath.Join(folder, "nestopia_libretro.so"), append(args, "-shared", "-fPIC", "testdata/core.c")...)
	return folder
}

func config(t *testing.T, folders ...string) libretro.Config {
	return libretro.Config{Folders: folders, HangTimeout: time.Minute, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func newRuntime(t *testing.T, console libretro.Console, config libretro.Config) emu.Runtime {
	t.Helper()
	runtime, err := libretro.NewRuntime(t.Context(), console, config)
	testenv.Must(t, err)
	return runtime
}

func testCore(t *testing.T, args ...string) emu.Runtime {
	t.Helper()
	return newRuntime(t, libretro.NES, config(t, buildCore(t, args...)))
}

func installedCore(t *testing.T, console libretro.Console) emu.Runtime {
	t.Helper()
	if _, err := libretro.FindCore(console, libretro.SystemFolders()); err != nil {
		testenv.Missing(t, "a libretro core for the "+console.String())
	}
	return newRuntime(t, console, config(t, libretro.SystemFolders()...))
}

// nesGame takes options in pairs of name and value.
func nesGame(options ...string) emu.Game {
	game := emu.Game{Package: testrom.NES(), Options: map[string]string{}}
	for option := range slices.Chunk(options, 2) {
		game.Options[option[0]] = option[1]
	}
	return game
}

// player steps a machine on a virtual clock, and keeps what it emits.
type player struct {
	emu.Machine
	t   *testing.T
	now time.Duration

	picture tile.Picture
	sound   emu.Samples
	log     []string
	others  []emu.Event
}

func start(t *testing.T, runtime emu.Runtime, game emu.Game, saves emu.Files) *player {
	t.Helper()
	p := &player{t: t}
	p.take(runtime.Start(game, saves, p.observe))
	return p
}

func restore(t *testing.T, runtime emu.Runtime, game emu.Game, snapshot []byte) *player {
	t.Helper()
	p := &player{t: t}
	p.take(runtime.Restore(game, snapshot, p.observe))
	return p
}

func (p *player) take(machine emu.Machine, err error) {
	p.t.Helper()
	testenv.Must(p.t, err)
	p.Machine, p.now = machine, machine.Now()
	p.t.Cleanup(machine.Close)
}

func (p *player) observe(event emu.Event) {
	switch event := event.(type) {
	case emu.Frame:
		p.picture = event.Picture.CopyTo(p.picture)
	case emu.Samples:
		event.PCM = append(p.sound.PCM, event.PCM...)
		p.sound = event
	case emu.Log:
		p.log = append(p.log, event.Text)
	default:
		p.others = append(p.others, event)
	}
}

func (p *player) try(length time.Duration) error {
	for p.now += length; ; {
		if next, err := p.Step(p.now); err != nil || next > p.now {
			return err
		}
	}
}

func (p *player) play(length time.Duration) {
	p.t.Helper()
	testenv.Must(p.t, p.try(length))
}

// moment is long enough for each game to show what a key does.
const moment = 100 * time.Millisecond

func (p *player) down(key playpb.Key) {
	p.Input(p.now, &playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}})
}

func (p *player) up(key playpb.Key) {
	p.Input(p.now, &playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}})
}

func (p *player) press(key playpb.Key) {
	p.t.Helper()
	p.down(key)
	p.play(moment)
	p.up(key)
	p.play(moment)
}

func (p *player) snapshot() []byte {
	p.t.Helper()
	snapshot, err := p.Snapshot()
	testenv.Must(p.t, err)
	return snapshot
}

// quit returns the saves.
func (p *player) quit() emu.Files {
	p.Close()
	return p.Saves()
}
