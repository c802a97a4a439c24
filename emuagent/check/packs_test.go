package check

import (
	"strings"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
)

func TestOnlyNeededPackagesAreMissing(t *testing.T) {
	for acts, want := range map[string]string{
		"a/500055.mrp":                      "a/500055.mrp",
		"a/AZY.mrp plugins/embrw.mrp dial":  "a/AZY.mrp",
		"a/levels.mrp a/save.dat dial":      "a/levels.mrp",
		"plugins/flaengine.mrp dial":        "plugins/flaengine.mrp",
		"a/levels.mrp":                      "",
		"a/mul_lan.mrp dial":                "",
		"Plugins/embrw.mrp dial":            "",
		"a/rmdres.mrp anothergame.mrp dial": "",
	} {
		var w packWatcher
		for act := range strings.FieldsSeq(acts) {
			if act == "dial" {
				w.observe(emu.Notice{Kind: networkRefused})
			} else {
				w.observe(emu.FileMissing{Name: act})
			}
		}
		if w.missing != want {
			t.Errorf("after %s, %q is missing, want %q", acts, w.missing, want)
		}
	}
}
