// Package sdkexample builds the examples of the emulator SDK for tests.
package sdkexample

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func sdkFolder(t testing.TB) string {
	t.Helper()
	folder, err := exec.Command(testenv.Tool(t, "go"), "list", "-f", "{{.Dir}}", "github.com/tilecast/tilecast/emuagent/sdk").Output()
	testenv.Must(t, err)
	return strings.TrimSpace(string(folder))
}

// Go builds the Go example, and returns its path.
func Go(t testing.TB) string {
	t.Helper()
	return build(t, testenv.Tool(t, "go"), "build", "-buildvcs=false", "-ldflags=-s -w", "./example")
}

// C builds a C file that is named relative to emuagent/sdk, and returns the program's path.
func C(t testing.TB, source string) string {
	t.Helper()
	return build(t, testenv.Tool(t, "cc", "gcc", "clang"), "-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-pthread", "-Ic", source)
}

// build names the output before the last argument, which is the source.
func build(t testing.TB, tool string, args ...string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		testenv.Missing(t, "a system on which an agent starts programs")
	}
	program, last := filepath.Join(t.TempDir(), "pen"), len(args)-1
	command := exec.Command(tool, append(args[:last:last], "-o", program, args[last])...)
	command.Dir = sdkFolder(t)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return program
}
