package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/tilecast/tilecast/internal/testenv"
)

const firefoxPort = "9222"

// quietFirefox turns off telemetry, updates, mDNS and the other things that Firefox does unasked.
const quietFirefox = `
user_pref("app.normandy.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("browser.newtab.preload", false);
user_pref("browser.region.network.url", "");
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("extensions.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("media.peerconnection.ice.obfuscate_host_addresses", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("toolkit.telemetry.enabled", false);
`

// OpenFirefox starts a headless Firefox with a fresh profile, or skips the test.
// The script runs at the start of every page.
func OpenFirefox(t testing.TB, script string) *Remote {
	t.Helper()
	path := testenv.Tool(t, "firefox-esr", "firefox")
	home := scratchHome(t)
	testenv.Must(t, os.WriteFile(filepath.Join(home, "user.js"), []byte(quietFirefox), 0o600))
	start(t, command(t, home, path, "--headless", "--no-remote", "--profile", home, "--remote-debugging-port", firefoxPort))

	session := &bidiSession{}
	err := testenv.Poll(stepTimeout, func() (err error) {
		session.socket, _, err = websocket.Dial(t.Context(), "ws://127.0.0.1:"+firefoxPort+"/session", nil) //nolint:bodyclose // Dial closes it.
		return err
	})
	if err != nil {
		t.Fatalf("reach Firefox: %v", err)
	}
	t.Cleanup(func() {
		_ = session.call("browser.close", object{}, new(any))
		_ = session.socket.CloseNow()
	})
	if err := session.begin(script); err != nil {
		t.Fatalf("start Firefox: %v", err)
	}
	return &Remote{t: t, driver: session}
}

// bidiSession speaks WebDriver BiDi, for which Firefox needs no driver program.
type bidiSession struct {
	socket *websocket.Conn
	tab    string
}

func (s *bidiSession) begin(script string) error {
	s.socket.SetReadLimit(-1)
	if err := s.call("session.new", object{"capabilities": object{}}, new(any)); err != nil {
		return err
	}
	var tab struct{ Context string }
	if err := s.call("browsingContext.create", object{"type": "tab"}, &tab); err != nil {
		return err
	}
	s.tab = tab.Context
	return s.call("script.addPreloadScript", object{"functionDeclaration": "() => {" + script + "}"}, new(any))
}

func (s *bidiSession) navigate(url string) error {
	return s.call("browsingContext.navigate", object{"context": s.tab, "url": url, "wait": "complete"}, new(any))
}

func (s *bidiSession) evaluate(expression string) (string, error) {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := s.call("script.evaluate", object{"expression": expression, "target": object{"context": s.tab}, "awaitPromise": false}, &outcome)
	if outcome.ExceptionDetails != nil {
		return "", errors.New(outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value, err
}

func (s *bidiSession) perform(actions []any) error {
	return s.call("input.performActions", object{"context": s.tab, "actions": actions}, new(any))
}

// call takes the next message for its answer, since the session subscribes to no events.
func (s *bidiSession) call(method string, parameters object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
	defer cancel()
	if err := wsjson.Write(ctx, s.socket, object{"id": 1, "method": method, "params": parameters}); err != nil {
		return err
	}
	var reply struct {
		Error, Message string
		Result         json.RawMessage
	}
	if err := wsjson.Read(ctx, s.socket, &reply); err != nil {
		return err
	}
	if reply.Error != "" {
		return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
	}
	return json.Unmarshal(reply.Result, result)
}
