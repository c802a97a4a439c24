package runtimes

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// trialDuration is the default of the check command, so that both give a game the same verdict.
	trialDuration = 30 * time.Second
	// realTimeTrial is for an emulator that cannot be hurried, since an upload waits for it.
	realTimeTrial = 5 * time.Second
	// trialTimeout is real time. It keeps a slow emulator from holding up every later upload.
	trialTimeout = 4 * time.Minute
	// leastUnpackedBytes spares the second run to a game that wrote next to nothing.
	leastUnpackedBytes = 256
)

// Inspect describes a package for the catalog: at once, or with a trial run. Its error tells an operator what is wrong with it.
func (r *Registry) Inspect(ctx context.Context, p gamepack.Package, withTrial bool) (gamepack.Inspection, error) {
	driver := r.driverOf(p)
	info, err := describe(driver, p)
	found := gamepack.Inspection{
		Kind: driver.Traits().Kind, Title: info.Title, Vendor: info.Vendor, Description: info.Description, Saves: info.Saves,
		Identity: info.Identity,
	}
	switch {
	case err != nil:
	case withTrial && info.NoTrial != "":
		found.Verdict, found.Reason = string(check.NotTried), info.NoTrial
	case withTrial:
		found.SaveNames = info.SaveNames
		return r.try(ctx, p, found)
	case info.LoadToValidate:
		// Without this, a slip in the console would become the version that players get.
		if runtime, missing := driver.Open(ctx, p); missing == nil {
			err = loads(runtime, Game(p))
		}
	}
	return found, err
}

// loads has a runtime validate a game's settings, and runs none of the game.
func loads(runtime emu.Runtime, game emu.Game) error {
	machine, err := runtime.Start(game, nil, func(emu.Event) {})
	if err == nil {
		machine.Close()
	}
	return err
}

// try adds what only playing shows.
func (r *Registry) try(ctx context.Context, p gamepack.Package, found gamepack.Inspection) (gamepack.Inspection, error) {
	var cover trial.CoverPicker
	config := check.Config{Emulators: r, Duration: trialDuration, Keys: keyscript.Explore(1), Observe: cover.Observe}
	runtime, game, missing := r.Open(ctx, p)
	if missing == nil && runtime.Capabilities().RunsFreely {
		config.Duration = realTimeTrial
	}
	limited, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	result := config.Try(limited, p)
	switch {
	case ctx.Err() != nil:
		return found, nil // The fault is not the game's. Without a verdict, it is tried again later.
	case limited.Err() != nil:
		result.Verdict, result.Reason = check.NotTried, "its trial was given up after "+trialTimeout.String()
		result.Charges = api.GameCharges{NotSold: result.Reason}
	case result.Outcome == "" && result.Verdict != check.NotTried:
		return found, errors.New(result.Reason)
	}
	found.Verdict, found.Reason, found.Cover = string(result.Verdict), result.Reason, cover.PNG()
	found.Charges = result.Charges
	found.SaveNames = append(found.SaveNames, result.SaveNames...)
	if found.Saves.Unpacks && missing == nil {
		again := trial.Config{Runtime: runtime, Duration: config.Duration, Keys: keyscript.Random(2)}
		found.Unpacked = unpacked(limited, game, again, result.Saves)
	}
	return found, nil
}

// unpacked plays a game again with other keys, and returns those files of the first run that are the same.
func unpacked(ctx context.Context, game emu.Game, again trial.Config, first emu.Files) emu.Files {
	size := 0
	for _, data := range first {
		size += len(data)
	}
	if size < leastUnpackedBytes {
		return nil
	}
	second, err := trial.Play(ctx, game, again)
	if err != nil {
		return nil // Its time is up, or it is being stopped: it has loaded once.
	}
	maps.DeleteFunc(second.Saves, func(name string, data []byte) bool { return !bytes.Equal(first[name], data) })
	return second.Saves
}

// Parts yields all that a game could copy out of its package: each file, and what is packed inside it.
func (r *Registry) Parts(p gamepack.Package) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, file := range slices.AppendSeq([][]byte{p.Main}, maps.Values(p.Resources)) {
			if !yield(file) {
				return
			}
			// Every driver is asked, since an outside emulator's package may hold games of any kind.
			for _, driver := range r.drivers {
				members := driver.Traits().Members
				if members == nil {
					continue
				}
				for member := range members(file) {
					if !yield(member) {
						return
					}
				}
			}
		}
	}
}

// Examine implements check.Emulators.
func (r *Registry) Examine(p gamepack.Package) (found check.Package) {
	traits := r.driverOf(p).Traits()
	if traits.Examine != nil {
		found = traits.Examine(p)
	}
	if err := validateSettings(traits, p.Parameters.Settings); err != nil && found.Verdict == "" {
		found.Verdict, found.Reason = check.Unreadable, err.Error()
	}
	return found
}

// Measure is trial.Measure for a package. It supplies config.Runtime.
func (r *Registry) Measure(ctx context.Context, p gamepack.Package, config trial.Config, framesPath string) (m trial.Measurement, err error) {
	driver := r.driverOf(p)
	if _, err := describe(driver, p); err != nil {
		return m, err
	}
	if config.Runtime, err = driver.Open(ctx, p); err != nil {
		return m, err
	}
	return trial.Measure(ctx, Game(p), config, framesPath)
}
