package main

import (
	"fmt"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/mrp"
)

// seconds is the value of a --seconds flag.
type seconds float64

const maxSeconds = 7 * 24 * 60 * 60

func (s seconds) Validate() error {
	if !(s > 0 && s <= maxSeconds) {
		return fmt.Errorf("must be above 0 and at most %d", maxSeconds)
	}
	return nil
}

func (s seconds) duration() time.Duration {
	return time.Duration(float64(s) * float64(time.Second))
}

// runtimeFlags belong to every command that runs games.
type runtimeFlags struct {
	System string `placeholder:"DIR" help:"Folder of your own plugins and fonts, laid out like a phone's mythroad folder. All games see it."`
}

func (f runtimeFlags) runtime() (emu.Runtime, error) {
	var config mrp.Config
	if f.System != "" {
		var err error
		if config.System, err = gamefile.LoadFolder(f.System); err != nil {
			return nil, fmt.Errorf("--system: %w", err)
		}
	}
	return mrp.New(config), nil
}
