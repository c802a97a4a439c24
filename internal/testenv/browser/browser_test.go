package browser

import (
	"context"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestPage(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	page := OpenModule(t, "testdata/recorder.ts", Phone())
	page.KeyDown("ArrowUp")
	page.KeyUp("ArrowUp")
	page.Click("button")
	page.TouchDown(1, Point{10, 10})
	page.TouchDown(2, Point{200, 10})
	page.TouchMove(1, Point{90, 10})
	page.TouchUp(1)
	page.TouchUp(2)
	want := []string{
		"keydown ArrowUp", "keyup ArrowUp", "click",
		"touchstart 1 at 10, 1 down", "touchstart 2 at 200, 2 down", "touchmove 1 at 90, 2 down",
		"touchend 1 at 90, 1 down", "touchend 2 at 200, 0 down",
	}
	page.WaitFor(`events.some(event => event.endsWith("0 down"))`)
	var got []string
	page.Eval("Promise.resolve(events)", &got)
	if !slices.Equal(got, want) {
		t.Errorf("the page saw %q, want %q", got, want)
	}

	path := filepath.Join(t.TempDir(), "page.png")
	page.Screenshot(path)
	file, err := os.Open(path)
	testenv.Must(t, err)
	defer file.Close()
	if size, err := png.DecodeConfig(file); err != nil || size.Width != 390*3 {
		t.Errorf("the screenshot is %d wide (error %v), want an iPhone's 1170", size.Width, err)
	}
}

// errorCatcher takes the errors meant for a test.
type errorCatcher struct {
	testing.TB
	errors string
}

func (c *errorCatcher) Errorf(format string, args ...any) { c.errors += fmt.Sprintf(format, args...) }

func TestClosingReportsExceptionsAndLeavesNoFiles(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	var catcher errorCatcher
	var profile string
	t.Run("page", func(t *testing.T) {
		catcher.TB = t
		page := Open(&catcher)
		page.Eval(`new Promise(done => { setTimeout(() => { throw new Error("oops") }); setTimeout(done) })`, nil)
		started := run(page, "read the command line", func(ctx context.Context, target *chromedp.Target) (cdpbrowser.GetBrowserCommandLineResult, error) {
			return cdp.Call(ctx, target, cdpbrowser.GetBrowserCommandLine, cdp.Empty{})
		})
		for _, argument := range started.Arguments {
			if folder, found := strings.CutPrefix(argument, "--user-data-dir="); found {
				profile = folder
			}
		}
		if _, err := os.Stat(profile); err != nil {
			t.Fatal(err)
		}
	})
	if profile == "" {
		t.Skip("the browser did not start")
	}
	if !strings.Contains(catcher.errors, "Error: oops") {
		t.Errorf("the test was told %q, want the page's exception", catcher.errors)
	}
	if _, err := os.Stat(profile); !os.IsNotExist(err) {
		t.Errorf("the profile %s is still there (error %v)", profile, err)
	}
}

func TestAClickFollowsItsElement(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	const move, replace = `document.querySelector("p").hidden = false`, `wanted.replaceWith(wanted.cloneNode(true))`
	page := Open(t)
	page.Eval(`addEventListener("click", ({target}) => clicked.push(target.id))`, nil)
	for _, change := range []struct{ event, script string }{{"pointerover", move}, {"mousedown", move}, {"mousedown", replace}} {
		page.Eval(fmt.Sprintf(`
			clicked = [];
			document.body.innerHTML = "<p hidden><button id=late>Late</button></p><p><button id=wanted>Wanted</button></p>";
			addEventListener(%q, () => { %s }, {once: true});`, change.event, change.script), nil)
		page.Click("#wanted")
		var clicked string
		if page.Eval(`clicked.join()`, &clicked); clicked != "wanted" {
			t.Errorf("with %s at %s, the clicks went to %q", change.script, change.event, clicked)
		}
	}
}
