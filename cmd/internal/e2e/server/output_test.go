package server

import (
	"runtime"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
)

func TestNoCommandPrintsTheEscapesInAName(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no such name")
	}
	const name = "a\x1b[2J\u009b\u202e\ab.mrp"
	bad, good := e2e.FileWith(t, name, "no game"), e2e.FileWith(t, name, probe.Package())
	for _, args := range [][]string{
		{"run", bad},
		{"run", bad + ".missing"},
		{"run", good, "--keys", bad},
		{"check", bad, good, "--seconds", "1"},
		{"restore", bad, "--data", t.TempDir()},
		{"backup", bad + ".zip", "--data", e2e.StartControl(t).Data},
		{"serve", "--listen", "127.0.0.1:0", "--games", bad + ".missing"},
		{"admin", "--server", "http://127.0.0.1:1", "--admin-token", "a", "games", "import", bad + ".missing"},
		{name},
	} {
		printed, _ := e2e.Command(t.Context(), args...).CombinedOutput()
		if got := string(printed); strings.ContainsAny(got, "\x1b\u009b\u202e\a") || !strings.Contains(got, "b.mrp") {
			t.Errorf("%q printed %q", args, got)
		}
	}
}
