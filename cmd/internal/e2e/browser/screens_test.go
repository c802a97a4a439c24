package browser

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/webclient/headless"
)

var screenSizes = [][2]int{{320, 568}, {568, 320}, {430, 932}, {932, 430}, {1280, 720}, {720, 1280}, {664, 390}, {390, 664}}

const seriousViolations = `axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
	.filter(({impact}) => impact === "serious" || impact === "critical")
	.map(({id, nodes}) => id + " at " + nodes.map(({target}) => target)).join("; "))`

// awkwardControls names what is too small for a finger, or is off the screen with no way to scroll to it.
const awkwardControls = `[...document.querySelectorAll("a, button, input")].filter((control) => {
	if (!control.getClientRects().length || control.closest("[inert]")) return false;
	control.scrollIntoView({block: "nearest", inline: "nearest"});
	const box = control.getBoundingClientRect();
	return Math.min(control.offsetWidth, control.offsetHeight) < 44 || document.documentElement.scrollWidth > innerWidth ||
		Math.min(box.left, box.top) < -1 || box.right > innerWidth + 1 || box.bottom > innerHeight + 1;
}).map((control) => control.ariaLabel || control.name || control.textContent).join()`

const rewind = `document.querySelectorAll("html, .sheet-body, .filters").forEach((element) => element.scrollTo(0, 0))`

// screenTour shows every screen in one language and theme.
type screenTour struct {
	playerPage
	language, theme string
	sizes           [][2]int
}

func TestBrowserScreensAreAccessible(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile(e2e.InRepository("webclient/node_modules/axe-core/axe.min.js"))
	if err != nil {
		testenv.Missing(t, "webclient/node_modules")
	}
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	p := openPlayer(t, browser.Phone())
	p.scripts = []string{string(axe), faultScript}
	p.runFaulty("progress en", func(p faultyServer) { screenTour{p.playerPage, "en", "light", screenSizes[:2]}.showProgress(p) })
	p.runFaulty("progress zh", func(p faultyServer) { screenTour{p.playerPage, "zh", "dark", screenSizes[7:]}.showProgress(p) })
	p.flags = append([]string{"--games", e2e.GameFolder(t, probe.Package())}, e2e.TokenFlags...)
	company := []string{"--passwords", "operators", "--oidc-issuer", "http://127.0.0.1:1", "--oidc-client-id", "games", "--oidc-operators", "role=boss"}
	p.run("company en", func(p playerPage) { screenTour{p, "en", "light", screenSizes[4:5]}.showCompany() }, company...)
	p.run("company zh", func(p playerPage) { screenTour{p, "zh", "dark", screenSizes[:1]}.showCompany() }, company...)
	p.run("en", func(p playerPage) { screenTour{p, "en", "light", screenSizes}.showAll() })
	p.run("zh", func(p playerPage) { screenTour{p, "zh", "dark", screenSizes[:1]}.showAll() })
}

func (p screenTour) open(server string) {
	p.t.Helper()
	p.Navigate(server)
	p.Eval(fmt.Sprintf(`localStorage["tilecast.v1.language"] = '%q'; localStorage["tilecast.v1.theme"] = '%q'`, p.language, p.theme), nil)
	p.Navigate(server)
}

// showCompany has a provider that is down.
func (p screenTour) showCompany() {
	p.open(p.server.URL)
	p.Navigate(p.server.URL + "/play/demo#login=used")
	p.Click(".wall [name=company]")
	p.inspect("company-wall", ".company-login .failed")
	p.Click("[name=stay]")
	p.awaitState("playing")
	asked := api.NewLoginLink{ExternalID: "7", DisplayName: playerName}
	p.Navigate(e2e.CallJSON[api.LoginLink](e2e.NewCaller(p.t, p.server.URL, e2e.AdminToken), http.MethodPost, "/api/v1/admin/logins", asked).URL)
	p.inspect("company-link", ".wall [name=accept][aria-disabled=false]")
	p.Navigate(p.server.URL + "/admin")
	p.WaitFor(`document.querySelector(".gate .provider") && document.querySelector("[type=password]")`)
	p.picture("company-gate-" + p.language)
}

func (p screenTour) showAll() {
	p.open(e2e.StartServe(p.t, "--no-guests").URL)
	p.WaitFor(`document.querySelector(".wall")`)
	p.fill("name", "nobody")
	p.inspect("wall", ".outcome.failed")

	e2e.NewCaller(p.t, p.server.URL, e2e.AdminToken).Must(http.MethodPatch, "/api/v1/admin/games/demo", map[string]any{"tags": []string{"射击", "arcade"}})
	p.open(p.server.URL)
	game := p.probeID()
	p.Click(".who")
	p.inspect("log-in", ".login-forms")
	p.Click(".login-forms [value=signup]")
	p.inspect("sign-up", ".login-forms")
	p.fill("name", playerName, "password", e2e.Password)
	p.WaitFor(`document.querySelector(".library:not([inert]) .who b") && document.querySelector(".card")`)
	p.Click(".who")
	p.inspect("account", ".choices")
	p.Click("[name=wallet]")
	p.inspect("wallet", ".wallet .balance")
	p.press("Escape")
	p.Click("[name=change-password]")
	p.inspect("password", ".form")
	p.press("Escape")
	p.Click("[name=erase]")
	p.inspect("erase", ".form")

	p.play(game)
	p.inspect("play", "canvas")
	p.press("4")
	p.inspect("entry", ".entry input")
	p.press("Escape")
	p.WaitFor(`!document.querySelector(".sheet")`)
	p.press("8")
	p.inspect("checkout", ".checkout:has(.price) [name=decline][aria-disabled=false]")
	p.press("Escape")
	p.WaitFor(`!document.querySelector(".sheet")`)
	p.useSlot("save", map[string]string{"en": "Saved", "zh": "已存档"}[p.language])
	p.WaitFor(`!document.querySelector(".toast p")`)
	p.Click(".open-menu")
	p.inspect("menu", ".menu")
	p.Click("[name=rewind]")
	p.inspect("rewind", ".rewind output:not(:empty)")
	p.press("Escape")
	p.Click(".open-menu")
	p.awaitSheet()
	p.Click("[name=slots]")
	p.inspect("slots", ".slots time")
	p.press("Escape")
	p.Click("[name=remap]")
	p.inspect("keys", ".bindings")
	p.press("Escape")
	p.Click("[name=turbo]")
	p.inspect("turbo", ".turbo-keys")
	p.press("Escape")
	p.Click("[name=invite]")
	p.inspect("invite", ".together [name=make]")
	link := p.makeLink("player")
	friend := e2e.WatchPlayer(p.t, headless.Config{Server: p.server.URL, Join: link, Transport: headless.WebSocket}, probe.ReadPicture)
	p.inspect("together", ".together [name=hand-over]")
	friend.Leave()
	p.press("Escape")
	p.press("Escape")
	p.WaitFor(`!document.querySelector(".toast p")`)
	p.press("#")
	p.inspect("crashed", ".status code")
	p.Navigate(p.server.URL)
	p.Navigate(link)
	p.inspect("invite-ended", "[data-state=inviteEnded]")

	p.play(game)
	p.saveInGame(1)
	p.quit()
	p.openDetails(game)
	p.Click(".heart")
	p.inspect("details", ".heart[aria-pressed=true]")
	p.press("Escape")
	p.inspect("library", ".recent")
}

// showProgress goes through the screens that ask or tell about a player's progress.
func (p screenTour) showProgress(server faultyServer) {
	p.open(p.server.URL)
	p.pick("Probe")
	server.becomeGuestWithRival()
	p.inspect("invitation", ".invitation:not([hidden])")
	p.Click(".who")
	p.fill("name", playerName, "password", e2e.Password)
	p.inspect("offer", ".offer [aria-disabled=false]")
	p.press("Escape")
	p.inspect("offered", ".offered")
	p.Click(".recent")
	p.Click(".offer [name=keep]")
	p.awaitState("playing")
	p.useSlot("save", "")
	p.useSlot("load", "")
	p.Click(".toast [name=undo]")
	p.inspect("undo", ".confirm [aria-disabled=false]")
	p.press("Escape")
	p.Click("[name=slots]")
	p.inspect("kept", ".kept .row")
	p.press("Escape")
	p.press("Escape")

	server.exec(`INSERT INTO saves (player, game, lease, played_at) SELECT player, 'flash', 0, played_at FROM saves`)
	server.fillStorage()
	p.saveInGame(2)
	p.inspect("no-room", ".unsaved")
	p.Click(".open-menu")
	p.inspect("no-room-menu", ".menu .outcome")
	p.Click("[name=quit]")
	p.inspect("no-room-quit", ".status .trouble")
	p.Click(".status [name=makeRoom]")
	p.inspect("storage", ".storage .row")
	p.Click(fmt.Sprintf(".storage [value=%q]", server.game))
	p.Click("[name=delete]")
	p.inspect("delete", ".confirm [aria-disabled=false]")
	p.Click(confirmButton)
	p.inspect("deleted", "[name=undo]")

	server.changePasswordElsewhere()
	p.Navigate(p.server.URL)
	p.inspect("login-ended", ".wall [name=guest]")
}

// inspect waits for a screen to stand still, and checks it at each size.
func (p screenTour) inspect(name, selector string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelector(%q) && !document.querySelector(".busy") && document.getAnimations().length === 0`, selector))
	var faults string
	for _, size := range p.sizes {
		p.resize(size[0], size[1], 1)
		p.Eval(awkwardControls, &faults)
		if faults != "" {
			p.t.Errorf("%s at %v has awkward controls: %s", name, size, faults)
		}
		p.Eval(rewind, nil)
		p.picture(fmt.Sprintf("%dx%d-%s-%s", size[0], size[1], p.language, name))
	}
	p.Eval(seriousViolations, &faults)
	if faults != "" {
		p.t.Errorf("%s: axe finds %s", name, faults)
	}
}

func (p playerPage) resize(width, height int, scale float64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(int64(width), int64(height), chromedp.EmulateScale(scale), chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.WaitFor(fmt.Sprintf("innerWidth === %d", width))
	p.Eval("new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))", nil)
}
