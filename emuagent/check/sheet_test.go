package check

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
)

func TestSheetShowsPicturesAndFilters(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewRGBA(image.Rect(0, 0, 240, 320))); err != nil {
		t.Fatal(err)
	}
	report := reportOf(
		Game{Title: "free", Verdict: Plays, PNG: picture.Bytes()},
		Game{Title: "trial", Verdict: Plays, Billing: true},
		Game{Title: "torn", Verdict: Damaged},
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err := report.WriteSheet(w); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()

	page := browser.Open(t)
	page.Navigate(server.URL)
	page.WaitFor(`document.querySelector("img").naturalWidth === 240`)
	const shown = `[...document.querySelectorAll("h2")].filter(h => h.offsetParent).map(h => h.textContent).join()`
	page.WaitFor(shown + ` === "free,trial,torn"`)
	page.Click(`label[data-verdict="plays"]`)
	page.WaitFor(shown + ` === "free,trial"`)
	page.Click(`[name="free"]`)
	page.WaitFor(shown + ` === "free"`)
}
