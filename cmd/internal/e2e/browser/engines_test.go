package browser

import (
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/transport"
)

func TestBrowserWebKit(t *testing.T) {
	t.Parallel()
	if testenv.Isolated(t) {
		playExactly(t, browser.OpenWebKit(t), transport.WebSocket)
	}
}

func TestBrowserFirefox(t *testing.T) {
	t.Parallel()
	if testenv.Isolated(t) {
		playExactly(t, browser.OpenFirefox(t, stalledSocket), transport.Direct)
	}
}

// playExactly compares the canvas with the agent's frame, before and after a stretch of play.
func playExactly(t *testing.T, page *browser.Remote, want transport.Path) {
	t.Helper()
	v := viewer{t: t, page: page, server: e2e.StartWatched(t, testenv.LANAddress+":0", "", 0)}
	page.Navigate(v.server.URL)
	page.WaitFor(`document.querySelector(".card")`)
	page.Navigate(v.server.URL + "/play/demo")
	page.WaitFor(`!isSecureContext && document.querySelector(".play").dataset.state === "playing"`)
	var path transport.Path
	page.Eval(`document.querySelector(".play").dataset.path`, &path)
	if path != want {
		t.Errorf("the path is %q, want %q", path, want)
	}

	const start, pause = " ", "e"
	page.Press(start)
	page.Press(pause)
	before := v.awaitExactStill()
	page.Press(pause)
	v.awaitChange(before)
	page.Press(pause)
	v.awaitExactStill()
}
