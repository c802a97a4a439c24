package browser

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

const webKitPort = "4444"

// OpenWebKit starts WebKitGTK, which has Safari's engine but no WebRTC, or skips the test.
func OpenWebKit(t testing.TB) *Remote {
	t.Helper()
	path := testenv.Tool(t, "WebKitWebDriver")
	browsers, _ := filepath.Glob("/usr/lib/*/webkit2gtk-*/MiniBrowser")
	if len(browsers) == 0 {
		testenv.Missing(t, "WebKitGTK's MiniBrowser")
	}
	home := scratchHome(t)
	program := command(t, home, path, "--port="+webKitPort)
	program.Env = append(program.Env, "DISPLAY="+startDisplay(t, home), "GDK_BACKEND=x11",
		"WEBKIT_DISABLE_COMPOSITING_MODE=1", "NO_AT_BRIDGE=1", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	start(t, program)
	awaitListener(t, "127.0.0.1:"+webKitPort)

	session := &classicSession{url: "http://127.0.0.1:" + webKitPort + "/session"}
	options := object{"webkitgtk:browserOptions": object{"binary": browsers[0], "args": []string{"--automation"}}}
	var created struct{ SessionID string }
	if err := session.call(http.MethodPost, "", object{"capabilities": object{"alwaysMatch": options}}, &created); err != nil {
		t.Fatalf("start WebKit: %v", err)
	}
	session.url += "/" + created.SessionID
	t.Cleanup(func() { _ = session.call(http.MethodDelete, "", object{}, new(any)) })
	return &Remote{t: t, driver: session}
}

// startDisplay gives the name of a new X display, since WebKitGTK has no headless mode.
func startDisplay(t testing.TB, home string) string {
	t.Helper()
	// Its only socket is the abstract one, which belongs to the test's network namespace.
	server := command(t, home, testenv.Tool(t, "Xvfb"), "-displayfd", "1", "-nolisten", "unix", "-screen", "0", "1024x768x24")
	output, err := server.StdoutPipe()
	testenv.Must(t, err)
	start(t, server)
	number, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatalf("start Xvfb: %v", err)
	}
	return ":" + strings.TrimSpace(number)
}

// classicSession speaks WebDriver over HTTP.
type classicSession struct{ url string }

func (s *classicSession) navigate(url string) error {
	return s.call(http.MethodPost, "/url", object{"url": url}, new(any))
}

func (s *classicSession) evaluate(expression string) (value string, err error) {
	err = s.call(http.MethodPost, "/execute/sync", object{"script": "return " + expression, "args": []any{}}, &value)
	return value, err
}

func (s *classicSession) perform(actions []any) error {
	return s.call(http.MethodPost, "/actions", object{"actions": actions}, new(any))
}

func (s *classicSession) call(method, path string, parameters object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
	defer cancel()
	body, err := json.Marshal(parameters)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, reply.Value)
	}
	return json.Unmarshal(reply.Value, result)
}
