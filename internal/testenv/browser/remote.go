package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
)

// Remote is a page in an engine other than Chromium, driven over WebDriver. It can do less than a Page.
// Its browser listens on a fixed port, so each needs a testenv.Isolated of its own.
type Remote struct {
	t      testing.TB
	driver driver
}

// driver is what the two WebDriver protocols have in common.
type driver interface {
	navigate(url string) error
	// evaluate gives the value of an expression that is a string.
	evaluate(expression string) (string, error)
	perform(actions []any) error
}

// Navigate opens the URL and waits for its load event.
func (r *Remote) Navigate(url string) {
	r.t.Helper()
	r.check("open "+url, r.driver.navigate(url))
}

// Eval decodes the value of an expression as JSON into result.
func (r *Remote) Eval(expression string, result any) {
	r.t.Helper()
	value, err := r.driver.evaluate("JSON.stringify(" + expression + ")")
	if err == nil {
		err = json.Unmarshal([]byte(value), result)
	}
	r.check("evaluate "+abridge(expression), err)
}

// WaitFor waits until an expression is truthy. One that throws is tried again.
func (r *Remote) WaitFor(condition string) {
	r.t.Helper()
	r.check("wait for "+abridge(condition), testenv.Poll(stepTimeout, func() error {
		value, err := r.driver.evaluate("String(Boolean(" + condition + "))")
		if err == nil && value != "true" {
			return fmt.Errorf("it stayed %s", value)
		}
		return err
	}))
}

// Press presses and releases the key that types a character.
func (r *Remote) Press(character string) {
	r.t.Helper()
	strokes := []object{{"type": "keyDown", "value": character}, {"type": "keyUp", "value": character}}
	r.check("press "+character, r.driver.perform([]any{object{"type": "key", "id": "keyboard", "actions": strokes}}))
}

func (r *Remote) check(what string, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%s: %v", what, err)
	}
}

type object = map[string]any

// scratchHome is a home folder for a browser. It is not t.TempDir, which fails the test if a
// browser's last process is still writing there.
func scratchHome(t testing.TB) string {
	t.Helper()
	home, err := os.MkdirTemp("", "browser") //nolint:usetesting // See above.
	testenv.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	return home
}

// start runs a program until the test ends.
func start(t testing.TB, program *exec.Cmd) {
	t.Helper()
	testenv.Must(t, program.Start())
	t.Cleanup(func() {
		// Asked politely, it takes its own processes and lock files with it.
		_ = program.Process.Signal(syscall.SIGTERM)
		watchdog := time.AfterFunc(20*time.Second, func() { _ = program.Process.Kill() })
		defer watchdog.Stop()
		_ = program.Wait()
	})
}

func awaitListener(t testing.TB, address string) {
	t.Helper()
	err := testenv.Poll(stepTimeout, func() error {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	if err != nil {
		t.Fatalf("the browser did not start: %v", err)
	}
}

// command prepares a program that keeps its files in home. It outlives t.Context, so that a cleanup can close it in good order.
func command(t testing.TB, home, path string, args ...string) *exec.Cmd {
	program := exec.CommandContext(context.WithoutCancel(t.Context()), path, args...)
	program.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=")
	return program
}
