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
	"github.com/tilecast/tilecast/proto/keyscript"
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
	file := gamefile.FromPackage(p)
	if file.Game.Settings != (emu.Settings{}) {
		// Start judges the settings, and runs none of the game.
		if _, err := i.runtime.Start(file.Game, nil, func(emu.Event) {}); err != nil {
			return found, err
		}
	}
	if !trial {
		return found, nil
	}

	var cover coverPicker
	config := check.Config{
		Runtime: i.runtime, Inspect: inspectMRP, Shows: screentext.Shows, Duration: trialDuration, Keys: keyscript.Random(1),
		Observe: func(event emu.Event) {
			if frame, ok := event.(emu.Frame); ok {
				cover.see(frame)
			}
		},
	}
	result := config.Try(ctx, file)
	if ctx.Err() != nil {
		return found, nil //nolint:nilerr // The fault is not the game's. Without a verdict, it is tried again later.
	}
	if result.Outcome == "" {
		return found, errors.New(result.Reason)
	}
	found.Verdict, found.Reason, found.Cover = string(result.Verdict), result.Reason, cover.png()
	if folder := ownFolder(info.FileName); folder != "" {
		found.SaveNames = []string{folder + "/"}
	}
	found.SaveNames = append(found.SaveNames, result.SaveNames...)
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
