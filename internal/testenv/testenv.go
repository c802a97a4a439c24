// Package testenv gives tests the outside tools that they need, or skips them by name.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Tool returns the path of the first of the named programs that is installed, or skips the test.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[0])
	return ""
}

// Missing skips the test for want of something, and lists it in the file that `make test`
// prints at the end and fails on in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if path := os.Getenv("TILECAST_TEST_SKIPS"); path != "" {
		Must(t, appendLine(path, fmt.Sprintf("%s (needs %s)", t.Name(), what)))
	}
	t.Skipf("needs %s", what)
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(file, line); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}
