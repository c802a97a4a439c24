// Package libretro plays console games on libretro cores. Each game runs in a confined child
// process, which speaks the emulator protocol to the agent. See docs/games.md.
package libretro

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tilecast/tilecast/proto/emupb"
)

// Console is a kind of machine, by the usual extension of its ROMs.
type Console string

// The consoles whose games can be played. GameBoy includes the Game Boy Color.
const (
	NES            Console = "nes"
	GameBoy        Console = "gb"
	GameBoyAdvance Console = "gba"
)

var consoles = map[Console]struct {
	name string
	pad  emupb.PadLayout
	// ports is as in emu.Pad.
	ports int
	// cores are in order of preference. The first is in Debian, as libretro-NAME.
	cores    []string
	suffixes []string
}{
	NES:            {"NES", emupb.PadLayout_PAD_LAYOUT_NES, 2, []string{"nestopia", "fceumm", "quicknes"}, []string{".nes"}},
	GameBoy:        {"Game Boy", emupb.PadLayout_PAD_LAYOUT_GAME_BOY, 0, []string{"gambatte", "mgba"}, []string{".gb", ".gbc"}},
	GameBoyAdvance: {"Game Boy Advance", emupb.PadLayout_PAD_LAYOUT_GBA, 0, []string{"mgba", "vba_next"}, []string{".gba"}},
}

// Consoles lists them all.
func Consoles() []Console { return slices.Sorted(maps.Keys(consoles)) }

// String is the console's name for people.
func (c Console) String() string { return consoles[c].name }

// Suffixes are those of its ROM files.
func (c Console) Suffixes() []string { return consoles[c].suffixes }

// SystemFolders are where Linux distributions install cores.
func SystemFolders() []string {
	machine := "x86_64"
	if runtime.GOARCH == "arm64" {
		machine = "aarch64"
	}
	return []string{"/usr/local/lib/libretro", "/usr/lib/" + machine + "-linux-gnu/libretro", "/usr/lib64/libretro", "/usr/lib/libretro"}
}

// FindCore returns the path of the console's core in the first of the folders that has one.
// Its error says what to install, or that this build can host no core.
func FindCore(console Console, folders []string) (string, error) {
	if errUnsupported != nil {
		return "", errUnsupported
	}
	cores := consoles[console].cores
	if len(cores) == 0 {
		return "", fmt.Errorf("there is no console %q", string(console))
	}
	for _, folder := range folders {
		for _, core := range cores {
			path := filepath.Join(folder, core+"_libretro.so")
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return filepath.Abs(path)
			}
		}
	}
	return "", fmt.Errorf("this machine has no core for %v games: install Debian's libretro-%s, or give --cores a folder that has %[2]s_libretro.so", console, cores[0])
}
