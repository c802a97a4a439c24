package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// runtimes is all that this machine can play: an emu.Chooser, which by itself is the MRP runtime.
type runtimes struct {
	emu.Runtime
	coreFolders []string
	// confined is set for control, which must not run a ROM with its own rights.
	confined func() bool
	// programs has the operator's aliases. The source of one that connects is nil where nothing listens.
	programs map[string]sdk.Source
	log      *slog.Logger

	// met keeps an emu.Runtime for each console and program that has been met, since that takes a process.
	met sync.Map
}

var errNeedsAndroid = errors.New("an Android game runs only on a node that has Android devices; see docs/android.md")

// opener meets a game's emulator. Games whose openers have equal keys share a runtime.
type opener struct {
	key  any
	open func(context.Context) (emu.Runtime, error)
}

// find says why this machine has no emulator for a game, as far as that shows without starting one.
func (r *runtimes) find(game emu.Game) (opener, error) {
	switch kindOf(game) {
	case consoleGame:
		return r.findConsole(game.Package)
	case programGame:
		return r.findProgram(game.Program)
	case androidGame:
		return opener{}, errNeedsAndroid
	default:
		return opener{mrpGame, func(context.Context) (emu.Runtime, error) { return r.Runtime, nil }}, nil
	}
}

func (r *runtimes) findConsole(rom []byte) (opener, error) {
	machine, err := libretro.Inspect(rom)
	if err != nil {
		return opener{}, err
	}
	if r.confined != nil && !r.confined() {
		return opener{}, errors.New("control tries a ROM only where the kernel can confine its core")
	}
	config := libretro.Config{Folders: r.coreFolders, Log: r.log}
	_, err = libretro.FindCore(machine, config.Folders)
	return opener{machine, func(ctx context.Context) (emu.Runtime, error) {
		return libretro.NewRuntime(ctx, machine, config)
	}}, err
}

func (r *runtimes) findProgram(alias string) (opener, error) {
	source, known := r.programs[alias]
	if !known {
		return opener{}, fmt.Errorf("this machine has no program %q; a node gets one from --program or --program-token", alias)
	}
	return opener{alias, func(ctx context.Context) (emu.Runtime, error) {
		if source == nil {
			return nil, fmt.Errorf("the program %q connects, and its copies are kept for players", alias)
		}
		runtime, err := sdk.NewRuntime(ctx, sdk.Config{Source: source, Log: r.log})
		if err != nil {
			return nil, fmt.Errorf("the program %q: %w", alias, err)
		}
		return runtime, nil
	}}, nil
}

// For implements emu.Chooser. A failure is not kept, so an emulator that is installed later is found.
func (r *runtimes) For(ctx context.Context, game emu.Game) (emu.Runtime, error) {
	found, err := r.find(game)
	if err != nil {
		return nil, err
	}
	if source, connects := r.programs[game.Program].(connecting); connects {
		if err := source.awaitCopy(ctx); err != nil {
			return nil, err
		}
	}
	if runtime, met := r.met.Load(found.key); met {
		return runtime.(emu.Runtime), nil
	}
	runtime, err := found.open(ctx)
	if err == nil {
		r.met.Store(found.key, runtime)
	}
	return runtime, err
}

// runnable says why this machine cannot play a package. It is quick, and starts no process.
func runnable(_ context.Context, games emu.Runtime, p gamepack.Package) error {
	if _, err := (inspector{games}).vet(p); err != nil {
		return err
	}
	all, isAll := games.(*runtimes)
	if !isAll {
		return nil
	}
	_, err := all.find(gamefile.FromPackage(p).Game)
	return err
}
