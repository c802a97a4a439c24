package main

import (
	"fmt"
	"os"
	"slices"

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

// folders are where to look for cores, in order.
func (f libretroFlags) folders() []string { return slices.Concat(f.Cores, libretro.SystemFolders()) }

// libretroCoreCommand is the process of one console game.
type libretroCoreCommand struct {
	Args []string `arg:""`
}

func (c *libretroCoreCommand) Run() error { return libretro.Host(c.Args) }
