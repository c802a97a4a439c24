//go:build unix

package autoscale

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/testenv"
)

const (
	// folderVariable makes the test binary act as a node, which lasts no longer than its input.
	folderVariable = "TILECAST_TEST_NODE_FOLDER"
	hungVariable   = "TILECAST_TEST_NODE_HANGS"
)

func TestMain(m *testing.M) {
	folder := os.Getenv(folderVariable)
	if folder == "" {
		m.Run()
		return
	}
	if os.Getenv(hungVariable) != "" {
		signal.Ignore(syscall.SIGTERM)
	}
	for {
		// The test's own looks at the lock may be in the way.
		if release, err := datadir.Claim(folder); err == nil {
			defer release()
			break
		}
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func openProcesses(t *testing.T, dir string, env ...string) *Processes {
	input, lifeline, err := os.Pipe()
	testenv.Must(t, err)
	t.Cleanup(func() { _, _ = input.Close(), lifeline.Close() })
	p, err := OpenProcesses(t.Context(), dir, func(_, dataDir string) *exec.Cmd {
		cmd := exec.Command(os.Args[0])
		cmd.Stdin, cmd.Env = input, append(slices.Clip(env), folderVariable+"="+dataDir)
		return cmd
	})
	testenv.Must(t, err)
	return p
}

func claimed(dir, number string) bool {
	inUse, _ := datadir.InUse(filepath.Join(dir, number))
	return inUse
}

func TestProcessesPassFromOneReplicaToTheNext(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second := openProcesses(t, dir), openProcesses(t, dir)
	testenv.Must(t, first.Add(t.Context(), 2))
	both := names(t, second)
	testenv.Await(t, "both run", func() bool { return claimed(dir, "1") && claimed(dir, "2") })
	testenv.Must(t, first.Close(t.Context()))
	if left := names(t, second); len(both) != 2 || !slices.Equal(left, both) {
		t.Fatalf("%q are left of %q", left, both)
	}

	testenv.Must(t, second.Remove(t.Context(), []string{both[0], "another's"}))
	testenv.Await(t, "the first has ended", func() bool { return slices.Equal(names(t, second), both[1:]) })
	testenv.Must(t, second.Add(t.Context(), 1))
	testenv.Await(t, "its folder is used again", func() bool { return claimed(dir, "1") })

	testenv.Must(t, second.Close(t.Context()))
	if claimed(dir, "1") || claimed(dir, "2") {
		t.Error("a node outlived the last replica")
	}
}

func TestAHungProcessIsKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := openProcesses(t, dir, hungVariable+"=1")
	testenv.Must(t, p.Add(t.Context(), 2))
	testenv.Await(t, "both run", func() bool { return claimed(dir, "1") && claimed(dir, "2") })
	hung := names(t, p)[:1]
	testenv.Must(t, p.Remove(t.Context(), hung))
	testenv.Must(t, p.Remove(t.Context(), hung))
	testenv.Await(t, "one is left", func() bool { return len(names(t, p)) == 1 })

	overdue, cancel := context.WithCancel(t.Context())
	cancel()
	testenv.Must(t, p.Close(overdue))
	testenv.Await(t, "none is left", func() bool { return len(names(t, p)) == 0 })
}

func TestAProcessIDThatWasGivenOutAgainIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stale := record{Version: recordVersion, Name: "old", PID: os.Getpid(), Started: time.Now().Add(-time.Hour), dataDir: filepath.Join(dir, "1")}
	testenv.Must(t, stale.write())
	p := openProcesses(t, dir)
	testenv.Must(t, p.Remove(t.Context(), []string{"old"}))
	if left := names(t, p); len(left) > 0 {
		t.Errorf("%q run", left)
	}
}
