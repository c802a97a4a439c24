package main

import (
	"context"
	"errors"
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

const (
	// trialDuration is the default of the check command, so that both give a game the same verdict.
	trialDuration = 30 * time.Second
	// realTimeTrial is for an emulator that cannot be hurried, since an upload waits for it.
	realTimeTrial = 5 * time.Second
	// trialLimit is real time. It keeps a slow emulator from holding up every later upload.
	trialLimit = 4 * time.Minute
)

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
}

func (i inspector) inspect(ctx context.Context, p catalog.Package, trial bool) (catalog.Inspection, error) {
	file := gamefile.FromPackage(p)
	found, err := i.vet(p)
	found.Saves = saveRules(file.Game)
	if err != nil {
		return found, err
	}
	if trial {
		return i.try(ctx, file, found)
	}
	// Only a core knows its options. Without this, a slip in the console would become the version that players get.
	if kindOf(file.Game) == consoleGame && len(file.Game.Options) > 0 {
		if core, missing := emu.For(ctx, i.runtime, file.Game); missing == nil {
			err = loads(core, file.Game)
		}
	}
	return found, err
}

// vet finds what is wrong with a package, as far as that shows without starting a process.
func (i inspector) vet(p catalog.Package) (catalog.Inspection, error) {
	found, err := describe(p)
	if game := gamefile.FromPackage(p).Game; err == nil && kindOf(game) == mrpGame && game.Settings != (emu.Settings{}) {
		err = loads(i.runtime, game)
	}
	return found, err
}

// loads has a runtime judge a game's settings, and runs none of the game.
func loads(runtime emu.Runtime, game emu.Game) error {
	machine, err := runtime.Start(game, nil, func(emu.Event) {})
	if err == nil {
		machine.Close()
	}
	return err
}

func trialLength(runtime emu.Runtime) time.Duration {
	if runtime.Capabilities().RunsFreely {
		return realTimeTrial
	}
	return trialDuration
}

// try adds what only playing shows.
func (i inspector) try(ctx context.Context, file gamefile.File, found catalog.Inspection) (catalog.Inspection, error) {
	var cover coverPicker
	config := check.Config{
		Runtime: i.runtime, InspectGame: inspectGame, Shows: screentext.Shows, Duration: trialDuration, Keys: keyscript.Random(1),
		Observe: func(event emu.Event) {
			if frame, ok := event.(emu.Frame); ok {
				cover.see(frame)
			}
		},
	}
	if runtime, err := emu.For(ctx, i.runtime, file.Game); err == nil {
		config.Duration = trialLength(runtime)
	}
	limited, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	result := config.Try(limited, file)
	switch {
	case ctx.Err() != nil:
		return found, nil // The fault is not the game's. Without a verdict, it is tried again later.
	case limited.Err() != nil:
		result.Verdict, result.Reason = check.NotTried, "its trial was given up after "+trialLimit.String()
	case result.Outcome == "" && result.Verdict != check.NotTried:
		return found, errors.New(result.Reason)
	}
	found.Verdict, found.Reason, found.Cover = string(result.Verdict), result.Reason, cover.png()
	if info, err := mrp.Inspect(file.Game.Package); err == nil && ownFolder(info.FileName) != "" {
		found.SaveNames = []string{ownFolder(info.FileName) + "/"}
	}
	found.SaveNames = append(found.SaveNames, result.SaveNames...)
	if found.Saves.Unpacks {
		found.Unpacked = i.unpacked(limited, file.Game, result.Saves)
	}
	return found, nil
}

// ownFolder is where most games save: their file name on the phone, without its suffix.
func ownFolder(fileName string) string {
	name, _, _ := strings.Cut(fileName, ".")
	if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '/' }) {
		return ""
	}
	return name
}
