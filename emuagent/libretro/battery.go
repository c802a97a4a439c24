//go:build linux && (amd64 || arm64) && !nolibretro

package libretro

import (
	"bytes"
	"slices"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/libretro/internal/core"
)

// battery keeps what a cartridge's battery does. The files hold what RetroArch's of the same extension do.
type battery struct {
	core  *core.Core
	parts []batteryPart
}

type batteryPart struct {
	file   string
	memory core.Memory
	// stored is the player's file, if there is one, and seen is the core's memory when it was last looked at.
	stored, seen []byte
}

// loadBattery gives a core its saves. Their sizes may differ from its own: mGBA offers the largest
// kind of memory until it has seen which the game uses.
func loadBattery(c *core.Core, saves emu.Files) battery {
	b := battery{c, []batteryPart{{file: "game.srm", memory: core.BatteryRAM}, {file: "game.rtc", memory: core.Clock}}}
	for i := range b.parts {
		part := &b.parts[i]
		memory := c.Memory(part.memory)
		copy(memory, saves[part.file])
		part.stored, part.seen = saves[part.file], bytes.Clone(memory)
	}
	return b
}

// store saves all parts if any has changed. A clock holds the moment when it was started,
// so it never changes by itself, and yet must last as long as the game's progress.
func (b battery) store(save func(file string, data []byte)) {
	changed := func(part batteryPart) bool { return !bytes.HasPrefix(part.seen, b.core.Memory(part.memory)) }
	if !slices.ContainsFunc(b.parts, changed) {
		return
	}
	for i := range b.parts {
		part := &b.parts[i]
		if memory := b.core.Memory(part.memory); len(memory) > 0 {
			// The end of a longer file is kept, as the core may yet find that the game has more memory.
			part.stored = slices.Concat(memory, part.stored[min(len(memory), len(part.stored)):])
			part.seen = part.stored
			save(part.file, part.stored)
		}
	}
}
