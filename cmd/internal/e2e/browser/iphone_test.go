package browser

import (
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
)

// noDownloads fails the test if the page tries one.
const noDownloads = `HTMLAnchorElement.prototype.click = () => { throw new Error("the page began a download") };`

// saveWithoutDownloads plays WeChat's browser and a Home Screen app, by what the page knows them by.
func saveWithoutDownloads(p playerPage) {
	p.addScript(noDownloads)
	game := p.probeID()
	p.play(game)
	p.saveInGame(1)
	p.Eval(`navigator.standalone = true`, nil)
	p.fromMenu("screenshot")
	p.WaitFor(`document.querySelector(".screenshot img").naturalWidth === 240`)
	p.picture("screenshot")
	p.press("Escape")
	p.press("Escape")
	p.awaitProbe(func(s probe.State) bool { return !s.Paused })
	p.quit()

	p.openDetails(game)
	p.Eval(`void (navigator.canShare = undefined)`, nil)
	p.Click("[name=export]")
	p.awaitText(".saves .outcome", "Open the site in Safari")

	p.Eval(`navigator.canShare = () => true; void (navigator.share = async ({files}) => { spy.shared = files[0] })`, nil)
	p.Click("[name=export]")
	p.Click("[name=share]")
	p.WaitFor(`spy.shared.name.endsWith(".zip") && spy.shared.size > 0`)

	p.Eval(`void Object.defineProperty(navigator, "userAgent", {value: "Mobile MicroMessenger/8.0"})`, nil)
	p.Click("[name=export]")
	p.awaitText(".saves .outcome", "WeChat cannot save files")
}
