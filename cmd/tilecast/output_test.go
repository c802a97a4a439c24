package main

import (
	"bytes"
	"runtime"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
)

func TestNoCommandPrintsTheEscapesInAName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no such name")
	}
	const name = "a\x1b[2J\u009b\u202e\ab.mrp"
	bad, good := fileWith(t, name, "no game"), fileWith(t, name, probe.Package())
	for _, args := range [][]string{
		{"run", bad},
		{"run", bad + ".missing"},
		{"run", good, "--keys", bad},
		{"check", bad, good, "--seconds", "1"},
		{"restore", bad, "--data", t.TempDir()},
		{"backup", bad + ".zip", "--data", startControlPlane(t).Data},
		{"serve", "--games", bad + ".missing"},
		{"admin", "--server", "http://127.0.0.1:1", "--admin-token", "a", "games", "import", bad + ".missing"},
		{name},
	} {
		var printed bytes.Buffer
		con := console{&printed, &printed}
		if err := execute(t.Context(), args, con); err != nil {
			con.warn("%v", err)
		}
		if got := printed.String(); strings.ContainsAny(got, "\x1b\u009b\u202e\a") || !strings.Contains(got, "b.mrp") {
			t.Errorf("%q printed %q", args, got)
		}
	}
}
