// Package androidbed stands in for adb, gmtool and the devices behind them, by their documented output and exit codes.
//
// Each tool is the test binary under another name, which hands its arguments to the Bed in the test's process.
// Apps are real processes that speak the emulator protocol, and reversed ports really forward. A serial is never dialed.
package androidbed

import (
	"embed"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

//go:embed apks/*.apk
var apks embed.FS

// APK returns one of the files that apks/make.sh builds, by its name without the suffix.
func APK(name string) []byte {
	data, err := apks.ReadFile("apks/" + name + ".apk")
	if err != nil {
		panic(err)
	}
	return data
}

// Bed is one machine's Genymotion and adb server.
type Bed struct {
	// ADB and GMTool are the stand-ins' paths.
	ADB, GMTool string

	t   testing.TB
	dir string

	mu      sync.Mutex
	devices []*Device
	made    int
	calls   []string
	faults  map[string]reply
}

type request struct {
	Tool string
	Args []string
}

type reply struct {
	Exit   int
	Output string
}

func say(format string, args ...any) reply { return reply{0, fmt.Sprintf(format, args...)} }
func fail(exit int, format string, args ...any) reply {
	return reply{exit, fmt.Sprintf(format, args...)}
}

const addressFile = "address"

// New makes a bed with no devices.
func New(t testing.TB) *Bed {
	t.Helper()
	b := &Bed{t: t, dir: t.TempDir(), faults: map[string]reply{}}
	b.ADB, b.GMTool = filepath.Join(b.dir, "adb"), filepath.Join(b.dir, "gmtool")
	self, err := os.Executable()
	b.must(err)
	for _, name := range []string{"adb", "gmtool", appProgram} {
		b.must(os.Symlink(self, filepath.Join(b.dir, name)))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b.must(os.WriteFile(filepath.Join(b.dir, addressFile), []byte(listener.Addr().String()), 0o600))
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() { b.answer(conn) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
		defer b.lock()()
		for _, d := range b.devices {
			d.turnOff()
		}
	})
	return b
}

func (b *Bed) must(err error) {
	if err != nil {
		b.t.Errorf("the Android bed: %v", err)
	}
}

func (b *Bed) lock() (unlock func()) {
	b.mu.Lock()
	return b.mu.Unlock
}

func (b *Bed) answer(conn net.Conn) {
	defer conn.Close()
	var r request
	// A tool may be killed at any moment.
	if json.NewDecoder(conn).Decode(&r) == nil {
		_ = json.NewEncoder(conn).Encode(b.handleRequest(r))
	}
}

func (b *Bed) handleRequest(r request) reply {
	defer b.lock()()
	call := strings.ReplaceAll(r.Tool+" "+strings.Join(r.Args, " "), "'", "")
	b.calls = append(b.calls, call)
	for part, fault := range b.faults {
		if strings.Contains(call, part) {
			return fault
		}
	}
	if r.Tool == "gmtool" {
		return b.gmtool(r.Args)
	}
	return b.adb(r.Args)
}

// Fail gives this answer to each command whose line, without quotes, contains part.
func (b *Bed) Fail(part string, exit int, output string) (mend func()) {
	defer b.lock()()
	b.faults[part] = reply{exit, output + "\n"}
	return func() {
		defer b.lock()()
		delete(b.faults, part)
	}
}

// Calls counts the commands so far whose line, without quotes, contains part.
func (b *Bed) Calls(part string) int {
	defer b.lock()()
	return len(slices.DeleteFunc(slices.Clone(b.calls), func(call string) bool { return !strings.Contains(call, part) }))
}

// This comes before the test binary's own main, so no TestMain need know of it.
func init() {
	var err error
	switch name := filepath.Base(os.Args[0]); name {
	case "adb", "gmtool":
		err = relay(request{name, os.Args[1:]})
	case appProgram:
		err = runApp(os.Args[1:])
	default:
		return
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func relay(r request) error {
	address, err := os.ReadFile(filepath.Join(filepath.Dir(os.Args[0]), addressFile))
	if err != nil {
		return err
	}
	conn, err := net.Dial("tcp", string(address))
	if err != nil {
		return err
	}
	var answer reply
	if err = json.NewEncoder(conn).Encode(r); err == nil {
		err = json.NewDecoder(conn).Decode(&answer)
	}
	if err != nil {
		return err
	}
	if answer.Exit == 0 {
		fmt.Print(answer.Output)
	} else {
		fmt.Fprint(os.Stderr, answer.Output)
	}
	// Under the race detector, os.Exit sleeps for a second.
	syscall.Exit(answer.Exit)
	return nil
}
