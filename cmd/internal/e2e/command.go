// Package e2e is the harness of the end-to-end tests, which are in the folders below it, one for each subject.
// They run the real program, and know it as its users do: by its commands, its API and its pages.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/emuagent/runtimes"
)

const (
	// ProgramVariable names a tilecast that has been built, to spare each subject the building.
	ProgramVariable = "TILECAST_TEST_PROGRAM"
	// testsAtOnce is the default of -parallel. The tests mostly wait, so it may be more than the cores.
	testsAtOnce = 4
)

// Main is the TestMain of each subject.
func Main(m *testing.M) {
	// An agent in a test's process starts that same program for each console game.
	if len(os.Args) > 1 && os.Args[1] == libretro.Subcommand {
		if err := runtimes.HostCore(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	_ = flag.Set("test.parallel", strconv.Itoa(max(testsAtOnce, runtime.GOMAXPROCS(0))))
	if os.Getenv(ProgramVariable) == "" {
		dir, err := build()
		if err != nil {
			log.Fatal(err)
		}
		defer os.RemoveAll(dir)
	}
	m.Run()
}

func build() (dir string, err error) {
	if dir, err = os.MkdirTemp("", "e2e"); err != nil {
		return "", err
	}
	program := filepath.Join(dir, "tilecast")
	if out, err := exec.Command("go", "build", "-o", program, InRepository("cmd/tilecast")).CombinedOutput(); err != nil {
		return "", errors.Join(fmt.Errorf("%w: %s", err, out), os.RemoveAll(dir))
	}
	return dir, os.Setenv(ProgramVariable, program)
}

// InRepository returns the absolute form of a path that starts at the repository's root.
func InRepository(path string) string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(dir, path)
}

// Command returns tilecast with arguments. It is killed when ctx ends, or the test's process does.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, os.Getenv(ProgramVariable), args...)
	endWithParent(cmd)
	return cmd
}

// Run runs a command, and returns its standard output. Its error has the last line of its standard error.
func Run(t testing.TB, args ...string) (string, error) {
	t.Helper()
	var logged bytes.Buffer
	cmd := Command(t.Context(), args...)
	cmd.Stderr = io.MultiWriter(&logged, t.Output())
	out, err := cmd.Output()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(logged.String()), "\n")
		err = fmt.Errorf("%s (%w)", strings.TrimPrefix(lines[len(lines)-1], "tilecast: "), err)
	}
	return string(out), err
}

// RunJSON runs a command that must succeed, with --json.
func RunJSON[Report any](t testing.TB, args ...string) Report {
	t.Helper()
	out, err := Run(t, append(args, "--json")...)
	if err != nil {
		t.Fatalf("tilecast %v: %v", args, err)
	}
	var report Report
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatalf("tilecast %v printed %q: %v", args, out, err)
	}
	return report
}

// syncBuffer is a buffer that one goroutine may read while another writes.
type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
