package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// gameKind says what runs a game, in words for messages.
type gameKind string

const (
	mrpGame     gameKind = "an MRP game"
	consoleGame gameKind = "a console game"
	androidGame gameKind = "an Android game"
	programGame gameKind = "a game that names a program"
)

// kindOf goes by content, so that a file's name is no part of its package. What is nothing else is left to MRP to refuse.
func kindOf(game emu.Game) gameKind {
	if game.Program != "" {
		return programGame
	}
	if bytes.HasPrefix(game.Package, []byte("MRPG")) {
		return mrpGame
	}
	if _, err := libretro.Inspect(game.Package); !errors.Is(err, libretro.ErrNotROM) {
		return consoleGame
	}
	if gamepack.IsAPK(game.Package) {
		return androidGame
	}
	return mrpGame
}

// describe tells what a package says of itself, or what is wrong with it. It needs no emulator, and runs nothing.
func describe(p gamepack.Package) (found catalog.Inspection, err error) {
	game := gamefile.FromPackage(p).Game
	kind := kindOf(game)
	switch kind {
	case mrpGame:
		var info mrp.Info
		info, err = mrp.Inspect(p.Main)
		found = catalog.Inspection{Title: info.Title, Vendor: info.Vendor, Description: info.Description, Kind: "mrp"}
	case consoleGame:
		var machine libretro.Console
		machine, err = libretro.Inspect(p.Main)
		found.Kind = string(machine)
	case androidGame:
		found.Kind, err = "android", inspectAndroid(p)
	case programGame:
		if found.Kind = "program"; len(p.Main) == 0 {
			err = errors.New("the file is empty")
		}
	}
	if err != nil {
		return catalog.Inspection{}, explainUnknown(p.Main, err)
	}
	if s := p.Parameters; kind != androidGame && (s.Activity != "" || s.RemoveApps != gamepack.Names{}) {
		return found, fmt.Errorf("%s has no setting activity or remove_apps; see docs/games.md", kind)
	}
	return found, vetSettings(game)
}

// explainUnknown keeps a broken ROM or APK from being called only a bad MRP package.
func explainUnknown(main []byte, err error) error {
	if !errors.Is(err, mrp.ErrNotMRP) || len(main) == 0 {
		return err
	}
	return fmt.Errorf("%w; nor is it a whole ROM or APK, and no parameters name a program for it", err)
}

// vetSettings refuses a setting that would be silently without effect.
func vetSettings(game emu.Game) error {
	kind, s := kindOf(game), game.Settings
	var idle []string
	note := func(key string, isSet, applies bool) {
		if isSet && !applies {
			idle = append(idle, key)
		}
	}
	note("timer_floor_ms", s.TimerFloor != 0, kind == mrpGame)
	note("heap_kb", s.HeapBytes != 0, kind == mrpGame)
	note("date", !s.Date.IsZero(), kind == mrpGame)
	note("screen", s.Screen != image.Point{}, kind != consoleGame)
	note("options", len(game.Options) > 0, kind != mrpGame)
	if idle != nil {
		return fmt.Errorf("%s has no setting %s; see docs/games.md", kind, strings.Join(idle, " or "))
	}
	return nil
}

// inspectGame is for check.Config.
func inspectGame(game emu.Game) (found check.Package) {
	switch kindOf(game) {
	case mrpGame:
		found = inspectMRP(game.Package)
	case consoleGame:
		if _, err := libretro.Inspect(game.Package); err != nil {
			found.Verdict, found.Reason = check.Damaged, err.Error()
		}
	}
	if err := vetSettings(game); err != nil && found.Verdict == "" {
		found.Verdict, found.Reason = check.Unreadable, err.Error()
	}
	return found
}

func inspectMRP(data []byte) check.Package {
	info, err := mrp.InspectDeeply(data)
	found := check.Package{Title: info.Title, Vendor: info.Vendor, Billing: len(info.Billing) > 0}
	switch {
	case err == nil:
		return found
	case errors.Is(err, mrp.ErrScriptOnly):
		found.Verdict = check.ScriptOnly
	case errors.Is(err, mrp.ErrNotMRP), errors.Is(err, mrp.ErrNoGame):
		found.Verdict = check.NotAGame
	case errors.Is(err, mrp.ErrTooLarge):
		found.Verdict = check.TooLarge
	default:
		found.Verdict = check.Damaged
	}
	found.Reason = explainUnknown(data, err).Error()
	return found
}
