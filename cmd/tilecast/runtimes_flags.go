package main

import (
	"fmt"
	"log/slog"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/emuagent/mrp"
)

// emulatorFlags are for the emulators that are tilecast's own. Control has them too, to try uploads.
type emulatorFlags struct {
	System    string `placeholder:"DIR" help:"Folder of your own plugins and fonts, laid out like a phone's mythroad folder. All games see it."`
	Translate bool   `default:"true" negatable:"" help:"Compile the hot code of MRP games, which takes a fraction of the CPU. Games play the same without."`
	libretroFlags
}

// runtimeFlags belong to every command that runs games.
type runtimeFlags struct {
	emulatorFlags
	programFlags
}

func (f emulatorFlags) emulators(config mrp.Config) (*runtimes, error) {
	if !f.Translate {
		config.Translation = mrp.TranslateNever
	}
	if f.System != "" {
		var err error
		if config.System, err = gamefile.LoadFolder(f.System); err != nil {
			return nil, fmt.Errorf("--system: %w", err)
		}
	}
	return &runtimes{Runtime: mrp.New(config), coreFolders: f.folders()}, nil
}

// runtime is for control, which starts no program and no core that it cannot confine.
func (f emulatorFlags) runtime() (emu.Runtime, error) {
	games, err := f.emulators(mrp.Config{})
	if err != nil {
		return nil, err
	}
	games.confined = libretro.Confined
	return games, nil
}

// runtime is for judging and trying packages. It opens no port, and so has no program that connects.
func (f runtimeFlags) runtime() (emu.Runtime, error) {
	games, _, err := f.withPrograms(mrp.Config{})
	if err != nil {
		return nil, err
	}
	return games, nil
}

func (f runtimeFlags) withPrograms(config mrp.Config) (*runtimes, programs, error) {
	games, err := f.emulators(config)
	if err != nil {
		return nil, programs{}, err
	}
	outside, err := f.programs()
	games.programs = outside.sources
	return games, outside, err
}

// runtimeForSeats also accepts the programs that connect, until stop.
func (f runtimeFlags) runtimeForSeats(log *slog.Logger) (games emu.Runtime, stop func(), err error) {
	return f.listening(mrp.Config{Log: log}, log)
}

// runtimeForFiles is for run and check. It compiles within steps, so that this counts as emulation.
func (f runtimeFlags) runtimeForFiles() (games emu.Runtime, stop func(), err error) {
	return f.listening(mrp.Config{Translation: mrp.TranslateInStep}, slog.New(slog.DiscardHandler))
}

func (f runtimeFlags) listening(config mrp.Config, log *slog.Logger) (emu.Runtime, func(), error) {
	games, outside, err := f.withPrograms(config)
	if err != nil {
		return nil, nil, err
	}
	games.log = log
	stop, err := outside.listen(f.ProgramListen, log)
	return games, stop, err
}
