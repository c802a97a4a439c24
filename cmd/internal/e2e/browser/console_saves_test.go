package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
)

func TestBrowserImportsABareConsoleSave(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	server, game := e2e.ServeROM(t, "count.nes", testrom.NES())
	p := openPlayer(t)
	p.server = server
	p.Navigate(server.URL)
	p.openDetails(game)
	importSave := func(bytes int, news string) {
		p.WaitFor(`document.querySelector(".save-files input") && !document.querySelector(".saves.busy")`)
		p.Do(chromedp.SetUploadFiles(".save-files input", []string{e2e.FileWith(t, "Count (USA).sav", strings.Repeat("x", bytes))}))
		p.awaitText(".confirm", "Nothing is replaced")
		p.Click(confirmButton)
		p.awaitText(".save-files .outcome", news)
	}
	importSave(100, "8192")
	importSave(8192, "Imported 1 file.")
	p.awaitText(".save-files .row", "Imported · 9 KB")
}
