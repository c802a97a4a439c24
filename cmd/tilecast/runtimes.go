package main

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/tilecast/tilecast/emuagent/runtimes"
)

// emulatorFlags are for the emulators that are tilecast's own. Control has them too, to try uploads.
type emulatorFlags struct {
	System    string      `placeholder:"DIR" help:"Folder of your own plugins and fonts, laid out like a phone's mythroad folder. All games see it."`
	Translate bool        `default:"true" negatable:"" help:"Compile the hot code of MRP games, which takes a fraction of the CPU. Games play the same without."`
	Cores     coreFolders `placeholder:"DIR" help:"Folders of libretro cores for console games, searched before the system's."`
}

func (f emulatorFlags) emulators(log *slog.Logger) runtimes.Config {
	return runtimes.Config{System: f.System, Interpret: !f.Translate, Cores: f.Cores, Log: log}
}

type coreFolders []string

func (folders coreFolders) Validate() error {
	for _, folder := range folders {
		if !isFolder(folder) {
			return fmt.Errorf("%q is no folder; give the one that holds files such as nestopia_libretro.so", folder)
		}
	}
	return nil
}

// runtimeFlags belong to every command that runs games.
type runtimeFlags struct {
	emulatorFlags
	Program       []string `sep:";" placeholder:"ALIAS=COMMAND" help:"An emulator to start for each game whose parameters name the alias. Repeat it, or use semicolons. See docs/emulators.md."`
	ProgramToken  []string `sep:";" placeholder:"ALIAS=TOKEN" help:"Like --program, for emulators that connect to --program-listen and show the token. Prefer the environment."`
	ProgramListen string   `placeholder:"HOST:PORT" help:"Where such emulators connect. The connection is not encrypted."`
}

func (f runtimeFlags) runtimes(log *slog.Logger) runtimes.Config {
	config := f.emulators(log)
	config.Programs = runtimes.ProgramConfig{Commands: f.Program, Tokens: f.ProgramToken, Listen: f.ProgramListen}
	// The rest of the environment may hold secrets.
	for _, name := range []string{"PATH", "LANG", "LC_ALL", "TZ"} {
		if value, set := os.LookupEnv(name); set {
			config.Programs.Env = append(config.Programs.Env, name+"="+value)
		}
	}
	return config
}

// openForFiles is for run and check.
func (f runtimeFlags) openForFiles() (games *runtimes.Registry, stop func(), err error) {
	config := f.runtimes(nil)
	config.TranslateInStep = true
	if games, err = runtimes.New(config); err != nil {
		return nil, nil, err
	}
	stop, err = games.Listen()
	return games, stop, err
}

// androidFlags belong to a node.
type androidFlags struct {
	AndroidDevice      []string      `placeholder:"SERIAL" help:"An Android device to run apps on, by its name in adb or as HOST:PORT."`
	GenymotionDevice   []string      `placeholder:"NAME" help:"A ready-made Genymotion device to start and run apps on, by name or UUID."`
	GenymotionTemplate string        `placeholder:"NAME" help:"A Genymotion device to clone. Cloning needs a paid licence."`
	GenymotionClones   int           `placeholder:"N" help:"How many clones of the template to run. The default is 1."`
	ADB                string        `name:"adb" default:"adb" placeholder:"PATH" help:"Android's adb, if it is not on the PATH."`
	GMTool             string        `name:"gmtool" default:"gmtool" placeholder:"PATH" help:"Genymotion's gmtool, if it is not on the PATH."`
	AndroidBootLimit   time.Duration `positive:"" default:"5m" help:"How long an Android device may take to boot."`
	AndroidBeat        time.Duration `positive:"" default:"1s" hidden:"" help:"The unit of the pauses between checks and tries."`
}

func (f androidFlags) android() runtimes.AndroidConfig {
	return runtimes.AndroidConfig{
		ADB: f.ADB, GMTool: f.GMTool, Serials: f.AndroidDevice, ReadyMade: f.GenymotionDevice,
		Template: f.GenymotionTemplate, Clones: f.GenymotionClones, BootTimeout: f.AndroidBootLimit, Beat: f.AndroidBeat,
	}
}

// libretroCoreCommand is the process of one console game.
type libretroCoreCommand struct {
	Args []string `arg:""`
}

func (c *libretroCoreCommand) Run() error { return runtimes.HostCore(c.Args) }
