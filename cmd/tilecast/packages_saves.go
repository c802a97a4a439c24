package main

import (
	"bytes"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/internal/keyscript"
)

const (
	// largestMRPSave is twice the largest real save among 271 games, deflated.
	largestMRPSave = 8 << 10
	// leastUnpackedBytes spares the second run to a game that wrote next to nothing.
	leastUnpackedBytes = 256
)

func saveRules(game emu.Game) catalog.SaveRules {
	switch kindOf(game) {
	case mrpGame:
		return catalog.SaveRules{Unpacks: true, LargestSave: largestMRPSave}
	case programGame:
		return catalog.SaveRules{Unpacks: true}
	case consoleGame:
		sizes, hasClock := libretro.Battery(game.Package)
		return catalog.SaveRules{Cartridge: &catalog.Cartridge{SaveSizes: sizes, HasClock: hasClock}}
	default:
		return catalog.SaveRules{}
	}
}

// packageParts is for catalog.Config: each of a package's files, and the members of those that are MRP packages.
func packageParts(p catalog.Package) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, file := range slices.AppendSeq([][]byte{p.Main}, maps.Values(p.Resources)) {
			if !yield(file) {
				return
			}
			for member := range mrp.Members(file) {
				if !yield(member) {
					return
				}
			}
		}
	}
}

// unpacked plays a game again with other keys, and returns those files of the first run that are the same.
func (i inspector) unpacked(ctx context.Context, game emu.Game, first emu.Files) emu.Files {
	size := 0
	for _, data := range first {
		size += len(data)
	}
	runtime, err := emu.For(ctx, i.runtime, game)
	if err != nil || size < leastUnpackedBytes {
		return nil
	}
	second, err := trial.Play(ctx, game, trial.Config{Runtime: runtime, Duration: trialLength(runtime), Keys: keyscript.Random(2)})
	if err != nil {
		return nil // Its time is up, or it is being stopped: it has loaded once.
	}
	maps.DeleteFunc(second.Saves, func(name string, data []byte) bool { return !bytes.Equal(first[name], data) })
	return second.Saves
}
