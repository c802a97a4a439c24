//go:build linux && (amd64 || arm64) && !nolibretro

package libretro

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tilecast/tilecast/emuagent/libretro/internal/confine"
	"github.com/tilecast/tilecast/emuagent/libretro/internal/core"
	"github.com/tilecast/tilecast/emuagent/sdk"
)

var errUnsupported error

// restarted is the last argument of a host that has restricted its files.
const restarted = "restarted"

// Confined reports whether the kernel can keep a core from reading this user's files.
// The rest of its confinement does not depend on that.
func Confined() bool { return confine.HasLandlock() }

// Host confines this process for good, and plays one game for the runtime that started it.
// The caller must exit afterwards.
func Host(args []string) error {
	if len(args) < 2 {
		return errors.New("this command is for tilecast itself to start")
	}
	console, path := Console(args[0]), args[1]
	var err error
	if !slices.Equal(args[2:], []string{restarted}) {
		err = restart(console, path)
	}
	socket, socketErr := sdk.Inherited()
	if socketErr != nil {
		return socketErr
	}
	var romFile *os.File
	if err == nil {
		setTimerSlack(usualSlack)
		romFile, err = seal()
	}
	if err != nil {
		return sdk.Refuse(socket, fmt.Errorf("a core cannot be confined on this machine: %w", err))
	}
	return core.OnThread(func() error { return serve(socket, console, path, romFile) })
}

// seal leaves the process one file in memory. No limit would count further ones.
func seal() (*os.File, error) {
	fd, err := unix.MemfdCreate("rom", 0)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "rom"), confine.Seal()
}

func restart(console Console, path string) error {
	setTimerSlack(monitorSlack)
	args := []string{"tilecast", Subcommand, string(console), path, restarted}
	return confine.Restart(args, []string{"GOMAXPROCS=1"}, []string{path, systemFolder(path)})
}

// Go's monitor thread wakes every 20 µs while C code runs, and takes the processor from a thread that waits for
// its next step. That costs a third as much as a game, and serves nothing in a process with one job. A thread's
// sleeps may overrun by its slack, so the runtime starts with much, and the core's thread with the usual.
const (
	monitorSlack = 250 * time.Millisecond
	usualSlack   = 50 * time.Microsecond
)

// setTimerSlack ties the caller to its thread, and passes to the threads and programs that this starts.
func setTimerSlack(slack time.Duration) {
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0) // Without it, a game only costs more.
}

// systemFolder is where a core's BIOS files go.
func systemFolder(corePath string) string { return filepath.Join(filepath.Dir(corePath), "system") }

func serve(socket io.ReadWriter, console Console, path string, romFile *os.File) error {
	opened, err := core.Open(path, romFile)
	if err != nil {
		return sdk.Refuse(socket, fmt.Errorf("the core %s cannot be hosted: %w", filepath.Base(path), err))
	}
	// No core is deterministic: cartridges have clocks, and a state leaves out the sound that is under way.
	identity := sdk.Identity{Name: opened.Name, StateVersion: fmt.Sprintf("libretro %q %q", opened.Name, opened.Version)}
	return sdk.Serve(socket, identity, &emulator{console: console, core: opened, systemFolder: systemFolder(path)})
}
