package runtimes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// consoleDriver plays one console's ROMs on a libretro core.
type consoleDriver struct {
	console libretro.Console
	config  libretro.Config
	// With confinedOnly, this process starts a core only if canConfine. That is a field for tests.
	confinedOnly bool
	canConfine   func() bool
	runtime      sharedRuntime
}

func newConsoleDrivers(config Config) (drivers []Driver) {
	cores := libretro.Config{Folders: slices.Concat(config.Cores, libretro.SystemFolders()), Log: config.Log}
	for _, console := range libretro.Consoles() {
		drivers = append(drivers, &consoleDriver{console: console, config: cores, confinedOnly: config.ConfinedOnly, canConfine: libretro.Confined})
	}
	return drivers
}

// HostCore is the body of a console game's process, which this very program starts with the subcommand libretro-core.
func HostCore(args []string) error { return libretro.Host(args) }

func (d *consoleDriver) Traits() Traits {
	format := gamepack.Format{
		Suffixes: d.console.Suffixes(),
		Begins:   func(start []byte) bool { return d.Detect(gamepack.Package{Main: start}) },
		Explain:  func(main []byte) error { return libretro.WhyNoROM(d.console, main) },
	}
	if d.console == libretro.NES {
		format.Implies = impliedRegion
	}
	return Traits{Kind: string(d.console), Format: format, Settings: []string{"options"}, Examine: examineROM}
}

func impliedRegion(name string, rom []byte) map[string]string {
	if region := libretro.RegionOfName(name, rom); region != "" {
		return map[string]string{libretro.RegionOption: region}
	}
	return nil
}

func (d *consoleDriver) Detect(p gamepack.Package) bool {
	console, _ := libretro.Inspect(p.Main)
	return console == d.console
}

func (d *consoleDriver) Inspect(p gamepack.Package) (Info, error) {
	_, err := libretro.Inspect(p.Main)
	forCore, _, optionErr := libretro.SplitOptions(d.console, p.Main, p.Parameters.Options.Map())
	sizes, hasClock := libretro.Battery(p.Main)
	return Info{
		Identity:       headerTitle(d.console, p.Main),
		Saves:          gamepack.SaveRules{Cartridge: &gamepack.Cartridge{SaveSizes: sizes, HasClock: hasClock}},
		LoadToValidate: len(forCore) > 0,
	}, cmp.Or(err, optionErr)
}

// headerTitle is "" for an NES ROM, whose header has none.
func headerTitle(console libretro.Console, rom []byte) string {
	field := map[libretro.Console][2]int{libretro.GameBoy: {0x134, 0x13f}, libretro.GameBoyAdvance: {0xa0, 0xac}}[console]
	if len(rom) < field[1] {
		return ""
	}
	return strings.Trim(string(rom[field[0]:field[1]]), "\x00 ")
}

func (d *consoleDriver) Available(gamepack.Package) error {
	if d.confinedOnly && !d.canConfine() {
		return errors.New("control tries a ROM only where the kernel can confine its core")
	}
	_, err := libretro.FindCore(d.console, d.config.Folders)
	return err
}

func (d *consoleDriver) Open(ctx context.Context, p gamepack.Package) (emu.Runtime, error) {
	_, damage := libretro.Inspect(p.Main)
	if err := cmp.Or(damage, d.Available(p)); err != nil {
		return nil, err
	}
	return d.runtime.get(func() (emu.Runtime, error) { return libretro.NewRuntime(ctx, d.console, d.config) })
}

func examineROM(p gamepack.Package) check.Package {
	if _, err := libretro.Inspect(p.Main); err != nil {
		return check.Package{Verdict: check.Damaged, Reason: err.Error()}
	}
	return check.Package{}
}
