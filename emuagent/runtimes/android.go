package runtimes

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/android"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// AndroidConfig says which tools and devices a node uses. A package has no say in it.
type AndroidConfig struct {
	// ADB and GMTool are paths, or names to look for.
	ADB, GMTool string
	// Serials are devices that are on already, and ReadyMade are Genymotion devices to start.
	Serials, ReadyMade []string
	// Template is a Genymotion device to clone. Clones defaults to 1.
	Template string
	Clones   int
	// BootTimeout is how long a device may take to boot, and Beat is the unit of all pauses. Zero is the default.
	BootTimeout, Beat time.Duration
}

var apkFormat = gamepack.Format{Suffixes: []string{".apk"}, AppEntry: "AndroidManifest.xml"}

// androidDriver plays apps on a node's devices. It is its own Pool.
type androidDriver struct{ config android.Config }

// newAndroidDriver has a node fail at its start, and not at its first Android game.
func newAndroidDriver(config Config) (*androidDriver, error) {
	given := config.Android
	devices := android.Devices{
		ADB: given.ADB, GMTool: given.GMTool, Serials: deviceNames(given.Serials), ReadyMade: deviceNames(given.ReadyMade),
		Template: strings.TrimSpace(given.Template), Clones: given.Clones,
	}
	if devices.Template != "" && devices.Clones == 0 {
		devices.Clones = 1
	}
	if err := devices.Validate(); err != nil {
		return nil, fmt.Errorf("--android-device or --genymotion-...: %w", err)
	}
	if _, err := exec.LookPath(devices.ADB); err != nil && devices.Count() > 0 {
		return nil, fmt.Errorf("%w; install Android's platform tools, or give the path as --adb", err)
	}
	if _, err := exec.LookPath(devices.GMTool); err != nil && devices.Count() > len(devices.Serials) {
		return nil, fmt.Errorf("%w; it lies in Genymotion's folder, so give its path as --gmtool", err)
	}
	return &androidDriver{android.Config{Devices: devices, BootTimeout: given.BootTimeout, Beat: given.Beat, Log: config.Log}}, nil
}

// deviceNames allows for a space after each comma of a list, and for a comma at its end.
func deviceNames(given []string) (names []string) {
	for _, name := range given {
		if trimmed := strings.TrimSpace(name); trimmed != "" {
			names = append(names, trimmed)
		}
	}
	return names
}

func (d *androidDriver) Traits() Traits {
	return Traits{Kind: "android", Format: apkFormat, Settings: []string{"screen", "options", "activity", "remove_apps"}, Pool: d}
}

func (*androidDriver) Detect(p gamepack.Package) bool { return apkFormat.IsApp(p.Main) }

func (*androidDriver) Inspect(p gamepack.Package) (Info, error) {
	_, _, err := splitAndroid(p)
	return Info{Identity: android.PackageName(p.Main)}, err
}

func (d *androidDriver) Available(gamepack.Package) error {
	if d.config.Count() == 0 {
		return errors.New("this node has no Android devices; give it some (see docs/emulators.md), or assign the game to other nodes")
	}
	return nil
}

// Open is for a trial or a shared seat, neither of which has a device.
func (*androidDriver) Open(context.Context, gamepack.Package) (emu.Runtime, error) {
	return nil, errors.New("an Android game runs only on a node that has Android devices; see docs/emulators.md")
}

func (d *androidDriver) NewAgent(config emuagent.Config, fetch Fetch, dir string) (Agent, error) {
	pool := d.config
	pool.Dir = dir
	agent, err := android.NewAgent(config, pool, func(ctx context.Context, digest string) (*android.App, emu.Game, error) {
		p, _, err := fetch.decode(ctx, digest)
		if err != nil {
			return nil, emu.Game{}, err
		}
		app, game, err := splitAndroid(p)
		game.Package = []byte(digest) // The app has its own APK already.
		return app, game, err
	})
	if err != nil {
		return nil, err
	}
	return agent, nil
}

func (d *androidDriver) CleanUp(ctx context.Context, dir string) error {
	return android.DeleteClones(ctx, d.config.GMTool, dir)
}

// splitAndroid tells what is installed on a device from what is sent to the app for each player.
func splitAndroid(p gamepack.Package) (*android.App, emu.Game, error) {
	// A package does not keep the name of its main file.
	apks, game := map[string][]byte{"the first APK": p.Main}, Game(p)
	game.Resources = emu.Files{}
	for name, data := range p.Resources {
		if apkFormat.Names(name) {
			apks[name] = data
		} else {
			game.Resources[name] = data
		}
	}
	app, err := android.NewApp(apks, android.Parameters{Activity: p.Parameters.Activity, RemoveApps: p.Parameters.RemoveApps.List()})
	return app, game, err
}
