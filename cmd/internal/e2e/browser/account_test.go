package browser

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
)

const playerName = "小明"

// Progress outlives both the device and the server's process.
func TestBrowserContinuesOnAnotherDevice(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	flags := append([]string{"--data", t.TempDir()}, e2e.TokenFlags...)
	first := openPlayer(t)
	first.server = e2e.StartServe(t, flags...)
	operator := consolePage{playerPage: first, api: e2e.NewCaller(t, first.server.URL, e2e.AdminToken)}
	operator.setUp()
	game := operator.uploadGames()
	first.Click(".log-out")
	first.WaitFor(`document.querySelector(".gate")`)

	// The first save is made as a guest.
	first.Click(first.pick("Dropped"))
	first.awaitHeld()
	first.saveInGame(1)
	first.touchAt(10, 20)
	first.useSlot("save", "Saved.")
	first.remap(playpb.Key_KEY_UP, "j")
	first.quit()
	first.enter("signup")
	first.openDetails(game)
	first.Click(".heart")
	first.WaitFor(`document.querySelector(".grid .favourite")`)
	first.Click(".details a.primary")
	first.awaitProbe(func(s probe.State) bool { return s.X == 10 })
	first.saveInGame(2)
	first.touchAt(50, 60)

	first.server.Stop()
	second := openPlayer(t)
	second.server = e2e.StartServe(t, flags...)
	second.pick("Dropped")
	second.expect(`document.querySelector(".recents").hidden`, true)
	second.enter("login")
	second.awaitText(".grid .favourite", "Dropped")
	second.Click(".recent")
	second.awaitProbe(func(s probe.State) bool { return s.Boots == 1 && s.Saves == 2 && s.X == 50 })
	second.KeyDown("j")
	second.awaitHeld(playpb.Key_KEY_UP)
	second.KeyUp("j")
	second.useSlot("load", "Loaded.")
	second.awaitProbe(func(s probe.State) bool { return s.Saves == 1 && s.X == 10 && !s.Paused })
}

func (p playerPage) saveInGame(count int) {
	p.t.Helper()
	p.press("0")
	p.awaitProbe(func(s probe.State) bool { return s.Saves == count })
}

func (p playerPage) touchAt(x, y int) {
	p.t.Helper()
	at := p.pixelAt(x, y)
	p.Do(chromedp.MouseClickXY(at.X, at.Y))
	p.awaitTouch(probe.TouchUp, x, y)
}

func (p playerPage) fromMenu(item string) {
	p.t.Helper()
	p.Click(".open-menu")
	p.awaitSheet()
	p.Click(".menu [name=" + item + "]")
}

// fromMenuWithUndo also waits until the page has learnt how the saves stand, without which it offers no Undo.
func (p playerPage) fromMenuWithUndo(item string) {
	p.t.Helper()
	p.Eval(`performance.clearResourceTimings()`, nil)
	p.fromMenu(item)
	p.WaitFor(`performance.getEntriesByType("resource").some(({name}) => name.includes("/me/saves/"))`)
}

func (p playerPage) useSlot(action, news string) {
	p.t.Helper()
	p.fromMenu("slots")
	p.Click(fmt.Sprintf(`.slots [name=%s][value="2"]`, action))
	if action == "load" {
		p.Click(confirmButton)
	}
	p.awaitToast(news)
}

func (p playerPage) quit() {
	p.t.Helper()
	p.fromMenu("quit")
	p.WaitFor(`document.querySelector(".card")`)
}

func (p playerPage) openDetails(game string) {
	p.t.Helper()
	p.Click(fmt.Sprintf(`.card[href="/play/%s"] ~ .more`, game))
	p.WaitFor(`document.querySelector(".saves:not(.busy) .tiles")`)
}

// fill types over the fields of the uppermost form, given as name, value, name, value, and sends it.
func (p playerPage) fill(fields ...string) {
	p.t.Helper()
	for pair := range slices.Chunk(fields, 2) {
		p.Click(fmt.Sprintf(".form [name=%s]", pair[0]))
		p.Eval(`document.activeElement.select()`, nil)
		p.Type(pair[1])
	}
	p.Click(".form [type=submit]")
}

// enter signs up or logs in from the library.
func (p playerPage) enter(mode string) {
	p.t.Helper()
	p.Click(".who")
	p.Click(".login-forms [value=" + mode + "]")
	p.fill("name", playerName, "password", e2e.Password)
	p.WaitFor(`document.querySelector(".library:not([inert]) .who b") && document.querySelector(".card")`)
}

// liveAnAccount goes from the wall that a link to a game meets, to the account's deletion.
func liveAnAccount(p playerPage) {
	const newPassword = "another good password"
	p.Navigate(p.server.URL + "/play/demo")
	p.Click(".wall [value=signup]")
	p.fill("name", playerName, "password", "short")
	p.awaitText(".outcome", "8 to 256 characters")
	p.fill("password", e2e.Password)
	p.awaitState("playing")
	p.quit()

	p.holdRequests("/api/v1/me")
	p.Navigate(p.server.URL)
	p.Click(".who")
	p.awaitSheet()
	p.expect(`document.querySelector(".login-forms")`, nil)
	p.picture("account-unknown")
	p.Eval("spy.letIn()", nil)
	p.Click("[name=change-password]")
	p.fill("password", e2e.Password, "replacement", newPassword)
	p.awaitText(".outcome", "The password is changed")
	p.Click("[name=log-out]")
	p.WaitFor(`document.querySelector(".wall")`)
	p.Click(".language")
	p.fill("name", playerName, "password", e2e.Password)
	p.awaitText(".outcome", "用户名或密码不正确")
	p.fill("password", newPassword)
	p.awaitText(".recent", "Skylark")

	p.Click(".who")
	p.Click("[name=erase]")
	p.fill("password", newPassword)
	p.WaitFor(`document.querySelector(".wall")`)
	p.fill("name", playerName, "password", newPassword)
	p.awaitText(".outcome", "用户名或密码不正确")
}

func (p playerPage) probeID() string {
	p.t.Helper()
	return strings.TrimSuffix(strings.TrimPrefix(p.pick("Probe"), `.card[href="/play/`), `"]`)
}

func narrowLibrary(p playerPage) {
	const cards = `[...document.querySelectorAll(".card")].map((card) => card.pathname).join()`
	operator := e2e.NewCaller(p.t, p.server.URL, e2e.AdminToken)
	game := operator.Upload(probe.Package()).ID
	operator.Must(http.MethodPatch, "/api/v1/admin/games/"+game, map[string]any{"tags": []string{"<b>测试"}})
	p.pick("Probe")
	p.Click(`.filters [value="tag:<b>测试"]`)
	p.expect(cards, "/play/"+game)
	p.Click(`.filters [value=all]`)
	p.openDetails("demo")
	p.Click(".heart")
	p.WaitFor(`document.querySelector(".heart").ariaPressed === "true"`)

	p.pick("Probe")
	p.Click(`.filters [value=favourites]`)
	p.expect(cards, "/play/demo")
	p.openDetails("demo")
	p.Click(".heart")
	p.WaitFor(cards + ` === "/play/demo,/play/` + game + `"`)
}
