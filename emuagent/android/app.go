package android

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/tilecast/tilecast/emuagent/android/internal/apk"
)

// MaxCopies is the most APKs that a package may hold.
const MaxCopies = 32

const internetPermission = "android.permission.INTERNET"

// Parameters are what a package says of its app.
type Parameters struct {
	// Activity is the one to start. It defaults to that which the home screen would.
	Activity string
	// RemoveApps names system apps to take off each device.
	RemoveApps []string
}

// App is one version of an Android game, checked. Nobody changes it.
type App struct {
	// copies are in the order of their files' names.
	copies     []appCopy
	removeApps []string
}

// appCopy is one APK. It serves one player at a time on each device.
type appCopy struct {
	// name is its Android package name.
	name     string
	activity string
	apk      []byte
}

var (
	packageName = regexp.MustCompile(`^[A-Za-z]\w*(\.[A-Za-z]\w*)+$`)
	className   = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)+$`)
	// Without any of these a device would not boot, or not obey adb.
	vitalApps = []string{
		"android", "com.android.shell", "com.android.systemui", "com.android.providers.settings",
		"com.android.packageinstaller", "com.google.android.packageinstaller",
		"com.android.permissioncontroller", "com.google.android.permissioncontroller",
	}
)

func isPackageName(name string) bool { return len(name) <= 223 && packageName.MatchString(name) }

// NewApp checks a package's APKs, which are given by file name, and its parameters.
func NewApp(apks map[string][]byte, parameters Parameters) (*App, error) {
	if len(apks) == 0 || len(apks) > MaxCopies {
		return nil, fmt.Errorf("an Android package has from 1 to %d APKs, not %d", MaxCopies, len(apks))
	}
	app, fileOf := &App{removeApps: parameters.RemoveApps}, map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(apks)) {
		c, err := readCopy(apks[file], parameters.Activity)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if other, taken := fileOf[c.name]; taken {
			return nil, fmt.Errorf("%s and %s are both the app %s; build each copy under a package name of its own", other, file, c.name)
		}
		app.copies, fileOf[c.name] = append(app.copies, c), file
	}
	for _, name := range app.removeApps {
		switch {
		case slices.Contains(vitalApps, name):
			return nil, fmt.Errorf("remove_apps: a device cannot do without %s", name)
		case !isPackageName(name):
			return nil, fmt.Errorf("remove_apps: %.60q is not a package name like com.android.browser", name)
		case fileOf[name] != "":
			return nil, fmt.Errorf("remove_apps: %s is the game itself", name)
		}
	}
	return app, nil
}

// PackageName is that of an APK, or "" if it cannot be read.
func PackageName(data []byte) string {
	manifest, err := apk.Read(data)
	if err != nil {
		return ""
	}
	return manifest.Package
}

func readCopy(data []byte, activity string) (appCopy, error) {
	manifest, err := apk.Read(data)
	if err != nil {
		return appCopy{}, err
	}
	if activity == "" {
		activity = manifest.Launcher
	} else {
		activity = manifest.Class(activity)
	}
	switch {
	case !isPackageName(manifest.Package) || slices.Contains(vitalApps, manifest.Package):
		err = fmt.Errorf("%.60q cannot be an app's package name", manifest.Package)
	case manifest.Split != "":
		err = errors.New("it is only a part of an app; build a universal APK")
	case !slices.Contains(manifest.Permissions, internetPermission):
		err = fmt.Errorf("it lacks the permission %s, so it could not reach the node", internetPermission)
	case activity == "":
		err = errors.New(`it has no launcher activity; name one with the parameter "activity"`)
	case !slices.Contains(manifest.Activities, activity) || !className.MatchString(activity):
		err = fmt.Errorf("it has no activity %.100q", activity)
	}
	return appCopy{name: manifest.Package, activity: activity, apk: data}, err
}

func (a *App) has(name string) bool {
	return slices.ContainsFunc(a.copies, func(c appCopy) bool { return c.name == name })
}
