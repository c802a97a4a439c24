package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/nodemgr/android"
)

// androidKind names the agent that plays all of a node's Android games.
const androidKind = "android"

// androidFlags are a node's own say in which tools and devices it uses.
type androidFlags struct {
	AndroidDevice      []string      `placeholder:"SERIAL" help:"An Android device to run apps on, by its name in adb or as HOST:PORT."`
	GenymotionDevice   []string      `placeholder:"NAME" help:"A ready-made Genymotion device to start and run apps on, by name or UUID."`
	GenymotionTemplate string        `placeholder:"NAME" help:"A Genymotion device to clone. Cloning needs a paid licence."`
	GenymotionClones   int           `placeholder:"N" help:"How many clones of the template to run. The default is 1."`
	ADB                string        `name:"adb" default:"adb" placeholder:"PATH" help:"Android's adb, if it is not on the PATH."`
	GMTool             string        `name:"gmtool" default:"gmtool" placeholder:"PATH" help:"Genymotion's gmtool, if it is not on the PATH."`
	AndroidBootLimit   time.Duration `default:"5m" help:"How long an Android device may take to boot."`
	AndroidBeat        time.Duration `default:"1s" hidden:"" help:"The unit of the pauses between checks and tries."`
}

func (f androidFlags) androidDevices() android.Devices {
	devices := android.Devices{
		ADB: f.ADB, GMTool: f.GMTool, Serials: deviceNames(f.AndroidDevice), ReadyMade: deviceNames(f.GenymotionDevice),
		Template: strings.TrimSpace(f.GenymotionTemplate), Clones: f.GenymotionClones,
	}
	if devices.Template != "" && devices.Clones == 0 {
		devices.Clones = 1
	}
	return devices
}

// deviceNames allows for a space after each comma of a list, and for a comma at its end.
func deviceNames(given []string) (names []string) {
	for _, name := range given {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// checkAndroid lets a node fail at its start, and not at the first Android game.
func (f androidFlags) checkAndroid() error {
	devices := f.androidDevices()
	if err := devices.Validate(); err != nil {
		return fmt.Errorf("--android-device or --genymotion-...: %w", err)
	}
	if f.AndroidBootLimit <= 0 || f.AndroidBeat <= 0 {
		return errors.New("--android-boot-limit and --android-beat must be above 0")
	}
	if _, err := exec.LookPath(f.ADB); err != nil && devices.Count() > 0 {
		return fmt.Errorf("%w; install Android's platform tools, or give the path as --adb", err)
	}
	if _, err := exec.LookPath(f.GMTool); err != nil && devices.Count() > len(devices.Serials) {
		return fmt.Errorf("%w; it lies in Genymotion's folder, so give its path as --gmtool", err)
	}
	return nil
}

// sweepAndroid cleans up after a crash beside the node's start, which may no longer have an Android game to start a pool for.
func (f androidFlags) sweepAndroid(ctx context.Context, dataDir string, log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var sweeping sync.WaitGroup
	sweeping.Go(func() {
		if err := android.DeleteClones(ctx, f.GMTool, filepath.Join(dataDir, "agents", androidKind)); err != nil && ctx.Err() == nil {
			log.Warn("looking for Genymotion clones that a crash left", "error", err)
		}
	})
	return func() {
		cancel()
		sweeping.Wait()
	}
}

// judgeAndroid says why a node cannot play an Android package.
func (f androidFlags) judgeAndroid(p gamepack.Package) error {
	if f.androidDevices().Count() == 0 {
		return errors.New("this node has no Android devices; give it some (see docs/android.md), or assign the game to other nodes")
	}
	return inspectAndroid(p)
}

// inspectAndroid says what is wrong with a package. It needs no device.
func inspectAndroid(p gamepack.Package) error {
	_, _, err := splitAndroid(p)
	return err
}

// splitAndroid tells what is installed on a device from what is sent to the app for each player.
func splitAndroid(p gamepack.Package) (*android.App, emu.Files, error) {
	// A package does not keep the name of its main file.
	apks, resources := map[string][]byte{"the first APK": p.Main}, emu.Files{}
	for name, data := range p.Resources {
		if gamepack.IsAPKName(name) {
			apks[name] = data
		} else {
			resources[name] = data
		}
	}
	app, err := android.NewApp(apks, android.Parameters{Activity: p.Parameters.Activity, RemoveApps: p.Parameters.RemoveApps.List()})
	return app, resources, err
}
