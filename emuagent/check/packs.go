package check

import (
	"regexp"
	"strings"

	"github.com/tilecast/tilecast/emuagent/emu"
)

// packName is how most games name their resource packs.
var packName = regexp.MustCompile(`(?i)^[^/]+/(\d{6}|[^/]+zy)\.mrp$`)

// packWatcher finds the package that a game needs, among those that it looks for in vain.
type packWatcher struct {
	missing string
	// last is the package that the game would download if it went online now.
	last string
}

func (w *packWatcher) observe(event emu.Event) {
	switch event := event.(type) {
	case emu.FileMissing:
		// Many games look for other languages at boot, and never download them.
		if name := strings.ToLower(event.Name); strings.HasSuffix(name, ".mrp") && !strings.HasSuffix(name, "/mul_lan.mrp") {
			w.last = event.Name
		}
		if packName.MatchString(event.Name) {
			w.missing = event.Name
		}
	case emu.Notice:
		if event.Kind == networkRefused && w.last != "" && !isExtra(w.last) {
			w.missing = w.last
		}
	}
}

// isExtra reports whether a game plays without a package: another game, or a plugin such as the browser behind "more games".
func isExtra(name string) bool {
	name = strings.ToLower(name)
	isPlugin, isGame := strings.HasPrefix(name, "plugins/"), name != "" && !strings.Contains(name, "/")
	return isGame || isPlugin && name != "plugins/flaengine.mrp"
}
