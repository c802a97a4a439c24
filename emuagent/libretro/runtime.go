package libretro

import (
	"context"
	"log/slog"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
)

// Subcommand is the first argument with which a runtime starts this very program for each game.
// The program must then pass the other arguments to Host.
const Subcommand = "libretro-core"

// Config sets a runtime up.
type Config struct {
	// Folders are where to look for cores, such as SystemFolders.
	Folders []string
	// HangTimeout is how long a core may take over a frame. The default is 5 seconds.
	HangTimeout time.Duration
	// Log gets the last output of a core that failed. The default is to drop that.
	Log *slog.Logger
}

// NewRuntime finds the console's core, and checks that it can be hosted. A game's Package is
// its ROM, and its Options are the core's.
func NewRuntime(ctx context.Context, console Console, config Config) (emu.Runtime, error) {
	core, err := FindCore(console, config.Folders)
	if err != nil {
		return nil, err
	}
	// This path outlasts an upgrade of the program's file.
	command := external.Command{Path: "/proc/self/exe", Args: []string{Subcommand, string(console), core}}
	runtime, err := external.NewRuntime(ctx, external.Config{Source: command, HangTimeout: config.HangTimeout, Log: config.Log})
	if err != nil {
		return nil, err
	}
	return runtime, nil
}
