package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/libretro"
)

// libretroFlags belong to every command that runs games.
type libretroFlags struct {
	Cores coreFolders `placeholder:"DIR" help:"Folders of libretro cores for console games, searched before the system's."`
}

type coreFolders []string

func (folders coreFolders) Validate() error {
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("%q is no folder; give the one that holds files such as nestopia_libretro.so", folder)
		}
	}
	return nil
}

// consoleRuntime fails if this machine cannot play the console's games, and says how to mend that.
func (f libretroFlags) consoleRuntime(ctx context.Context, console string, log *slog.Logger) (emu.Runtime, error) {
	folders := slices.Concat(f.Cores, libretro.SystemFolders())
	return libretro.NewRuntime(ctx, consoleNamed(console), libretro.Config{Folders: folders, Log: log})
}

// inspectROM needs no core, so a server that runs no games can refuse a ROM that is cut short.
func inspectROM(console string, rom []byte) (title string, err error) {
	cartridge, err := libretro.InspectAs(consoleNamed(console), rom)
	return cartridge.Title, err
}

// consolesConfined reports whether a ROM that took its core over would still find no file to read.
func consolesConfined() bool { return libretro.Confined() }

func consoleNamed(name string) libretro.Console {
	if name == "gbc" {
		return libretro.GameBoy
	}
	return libretro.Console(name)
}

// libretroCoreCommand is the process of one console game.
type libretroCoreCommand struct {
	Args []string `arg:""`
}

func (c *libretroCoreCommand) Run() error { return libretro.Host(c.Args) }
