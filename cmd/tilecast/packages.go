package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/screentext"
	"github.com/tilecast/tilecast/internal/keyscript"
)

// trialDuration is the default of the check command, so that both give a game the same verdict.
const trialDuration = 30 * time.Second

// bundledGames is for catalog.AddBundled.
func bundledGames() []catalog.Bundled {
	var games []catalog.Bundled
	for _, id := range []string{"demo", "flash"} {
		games = append(games, catalog.Bundled{ID: id, Package: catalog.Package{Main: demo.Package(id)}})
	}
	return games
}

// inspector's inspect is for catalog.Config.
type inspector struct {
	runtime emu.Runtime
	log     *slog.Logger
}

func (i inspector) inspect(ctx context.Context, p catalog.Package, trial bool) (catalog.Inspection, error) {
	describe := mrp.Inspect
	if trial {
		describe = mrp.InspectDeeply
	}
	info, err := describe(p.Main)
	if err != nil {
		return catalog.Inspection{}, err
	}
	found := catalog.Inspection{Title: info.Title, Vendor: info.Vendor, Description: info.Description}
	game := gamefile.FromPackage(p).Game
	if game.Settings != (emu.Settings{}) {
		// Start judges the settings, and runs none of the game.
		if _, err := i.runtime.Start(game, nil, func(emu.Event) {}); err != nil {
			return found, err
		}
	}
	if !trial {
		return found, nil
	}

	watched := &watchedRuntime{Runtime: i.runtime, game: game}
	result, err := watched.check(ctx)
	if err != nil {
		// The fault is not the game's. Without a verdict, it is tried again later.
		if ctx.Err() == nil {
			i.log.Warn("cannot try a game", "title", info.Title, "error", err)
		}
		return found, nil
	}
	if watched.machine == nil {
		return found, errors.New(result.Reason)
	}
	found.Verdict, found.Reason, found.Cover = string(result.Verdict), result.Reason, watched.cover.png()
	found.SaveNames = slices.Sorted(maps.Keys(watched.machine.Saves()))
	if folder := ownFolder(p.Main); folder != "" {
		found.SaveNames = slices.Insert(found.SaveNames, 0, folder+"/")
	}
	return found, nil
}

// ownFolder is where most games save: the file name in the package's header, without its suffix.
func ownFolder(main []byte) string {
	name, _, _ := strings.Cut(string(main[16:28]), ".")
	if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '/' }) {
		return ""
	}
	return name
}

// watchedRuntime starts one game, and keeps what a trial's result leaves out: its best picture and its saves.
type watchedRuntime struct {
	emu.Runtime
	game    emu.Game
	machine emu.Machine
	cover   coverPicker
}

// check judges the game. Package check reads only files, so it gets the main one, and Start adds the rest.
func (w *watchedRuntime) check(ctx context.Context) (check.Game, error) {
	dir, err := os.MkdirTemp("", "tilecast-trial-")
	if err != nil {
		return check.Game{}, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "game.mrp")
	if err := os.WriteFile(path, w.game.Package, 0o600); err != nil {
		return check.Game{}, err
	}
	report, err := check.Run(ctx, []string{path}, check.Config{
		Runtime: w, Inspect: inspectMRP, Shows: screentext.Shows, Duration: trialDuration, Keys: keyscript.Random(1),
	})
	if err != nil {
		return check.Game{}, err
	}
	return report.Games[0], nil
}

func (w *watchedRuntime) Start(_ emu.Game, saves emu.Files, emit func(emu.Event)) (_ emu.Machine, err error) {
	defer faultOnPanic(&err)
	w.machine, err = w.Runtime.Start(w.game, saves, func(event emu.Event) {
		if frame, ok := event.(emu.Frame); ok {
			w.cover.see(frame)
		}
		emit(event)
	})
	return containedMachine{w.machine}, err
}

// containedMachine keeps a bug in the runtime from ending the server, again at each start.
type containedMachine struct{ emu.Machine }

func (m containedMachine) Step(now time.Duration) (_ time.Duration, err error) {
	defer faultOnPanic(&err)
	return m.Machine.Step(now)
}

func faultOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the runtime failed: %v", cause)
	}
}
