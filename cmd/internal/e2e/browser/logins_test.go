package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/proto/api"
)

// noCookiesInFrames is what a frame finds in a Safari that has no partitioned cookies.
const noCookiesInFrames = `if (top !== window) Object.defineProperty(document, "cookie", {get: () => "", set() {}})`

// formAlarm fails the test if a page ever shows a way to log in.
const formAlarm = `new MutationObserver(() => {
	if (document.querySelector(".wall, [type=password]")) throw new Error("the player met a login form");
}).observe(document, {subtree: true, childList: true})`

func TestBrowserCompanyLogins(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	c, p := startCompany(t, "oidc", "window", "operators"), openCompanyPlayer(t)
	with := func(test func(*company, playerPage)) func(playerPage) { return func(p playerPage) { test(c, p) } }

	c.run(p, "link", with(followLinkInFrame), "--no-guests")
	c.run(p, "cookieless", with(playWithoutCookies), "--no-guests")
	c.run(p, "stranger", with(sendStrangerAndBack), "--no-guests", "--login-url", c.site.URL+"/login?site=games")
	c.run(p, "sent", with(openSentLinks), "--login-url", c.site.URL+"/login")
	c.run(p, "oidc", with(logInThroughProvider), append([]string{"--no-guests"}, providerFlags...)...)
	c.run(p, "window", with(logInThroughWindow), append([]string{"--games", e2e.GameFolder(t, probe.Package())}, providerFlags...)...)
	c.run(p, "operators", with(operateByClaim), append([]string{"--oidc-operators", "groups=game-admins", "--oidc-scopes", "profile,groups"}, providerFlags...)...)
}

// Safari's own engine, over plain HTTP, where a frame of another site can keep no cookie.
func TestBrowserWebKitLogsInInAFrame(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	page, c := browser.OpenWebKit(t), &company{backEnd: e2e.NewCaller(t, "http://"+companyListen, e2e.AdminToken)}
	site := httptest.NewServer(c.pages(t))
	t.Cleanup(site.Close)
	e2e.StartServe(t, append([]string{
		"--listen", "0.0.0.0:8080", "--public-url", "http://" + testenv.LANAddress + ":8080", "--frame-sites", site.URL, "--no-guests",
	}, e2e.TokenFlags...)...)
	page.Navigate(site.URL + "/login?game=demo&framed=true")
	playerPage{t: t}.awaitSessionOf(playerName)
}

func (p playerPage) inFrame() playerPage {
	p.Page = p.InFrame()
	return p
}

// frame opens a page of the company's site that frames one of tilecast's.
func (c *company) frame(p playerPage, path string) playerPage {
	p.t.Helper()
	p.Navigate(c.site.URL + "/frame?src=" + url.QueryEscape(p.server.URL+path))
	return p.inFrame()
}

// awaitCompanyPlayer wants the server, too, to know who it is.
func (p playerPage) awaitCompanyPlayer() {
	p.t.Helper()
	p.awaitState("playing")
	p.WaitFor(fmt.Sprintf(`document.title.endsWith(%q) && location.hash === "" && location.pathname.startsWith("/games/play/")`, companyName))
	p.awaitSessionOf(playerName)
}

func (p playerPage) awaitSessionOf(name string) {
	p.t.Helper()
	backEnd := p.backEnd()
	testenv.Await(p.t, name+" has a session", func() bool {
		return strings.Contains(string(backEnd.Must(http.MethodGet, "/api/v1/admin/sessions", nil)), name)
	})
}

func (p playerPage) newLink() api.LoginLink {
	p.t.Helper()
	return e2e.CallJSON[api.LoginLink](p.backEnd(), http.MethodPost, "/api/v1/admin/logins", api.NewLoginLink{ExternalID: "oX7aB", DisplayName: playerName, Game: "demo"})
}

func (p playerPage) forgetCookies() { p.Do(devtools(cdpnetwork.ClearBrowserCookies, struct{}{})) }

func followLinkInFrame(c *company, p playerPage) {
	p.addScript(formAlarm)
	p.Navigate(c.site.URL)
	p.Click("#play")
	frame := p.inFrame()
	frame.awaitCompanyPlayer()
	frame.expect(`localStorage["tilecast.v1.secret"] ?? "in a cookie"`, "in a cookie")
	frame.WaitFor(`((canvas) => new Set(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data).size > 8)(document.querySelector("canvas"))`)
	p.picture("company-frame")

	frame = c.frame(p, "/")
	frame.awaitText(".recent", "Skylark")
	frame.awaitText("h1", companyName)
	frame.WaitFor(`getComputedStyle(document.querySelector(".who b")).backgroundColor === "rgb(0, 48, 144)"`)
}

func playWithoutCookies(c *company, p playerPage) {
	p.addScript(noCookiesInFrames)
	p.backEnd().AwaitTrials()
	p.Navigate(c.site.URL + "/login?game=demo&framed=true")
	p.inFrame().awaitCompanyPlayer()

	p.forgetCookies()
	frame := c.frame(p, "/")
	frame.awaitText(".recent", "Skylark")
	frame.WaitFor(`document.querySelector(".card img").naturalWidth > 0`)
	frame.Click(".who")
	frame.awaitSheet()
	frame.expect(`document.querySelector("[name=change-password]")`, nil)
	frame.Click("[name=erase]")
	frame.WaitFor(`document.querySelector(".form") && document.getAnimations().length === 0`)
	frame.fill()
	frame.awaitText(".wall", "open the games from the site")
	if left := e2e.CallJSON[api.UserPage](p.backEnd(), http.MethodGet, "/api/v1/admin/users", nil).Users; len(left) != 0 {
		p.t.Errorf("the deletion left %+v", left)
	}
}

func sendStrangerAndBack(c *company, p playerPage) {
	// A preview loads the link out of sight, and does not use it up.
	link, preview := p.newLink(), p.inTab(p.t)
	preview.addScript(`Object.defineProperty(document, "hidden", {value: true})`)
	preview.Navigate(link.URL)
	preview.awaitText(".arrival", "Logging in")
	e2e.NewCaller(p.t, "http://"+companyListen, "").Must(http.MethodPost, "/api/v1/login", map[string]string{"code": link.Code})

	p = p.inTabWithServer()
	p.Navigate(link.URL)
	p.awaitText(".wall .failed", "has been used")
	p.Navigate(p.server.URL + "/")
	p.awaitText(".who", "小")
	p.Click(".who")
	p.awaitSheet()
	p.Click("[name=log-out]")
	p.WaitFor(`document.querySelector(".wall [name=company]")`)

	p = p.inTabWithServer()
	p.Navigate(p.server.URL + "/play/demo")
	p.awaitCompanyPlayer()
	// The used link still opens the game for its own player, also in a page that is open.
	p.Leave(fmt.Sprintf(`{ document.querySelector(".play").remove(); location.href = %q }`, link.URL))
	p.awaitCompanyPlayer()

	c.frame(p, "/play/demo").Click(".wall [name=company]")
	p.WaitFor(`location.search.includes("site=games&return_to=https%3A%2F%2Fstranger.test%3A8443%2Fgames%2Fplay%2Fdemo&game=demo")`)
	p.inFrame().awaitCompanyPlayer()
}

func openSentLinks(_ *company, p playerPage) {
	openAnothers := func(warning string) {
		asked := api.NewLoginLink{ExternalID: "another", DisplayName: "小红"}
		p.Navigate("about:blank")
		p.Navigate(e2e.CallJSON[api.LoginLink](p.backEnd(), http.MethodPost, "/api/v1/admin/logins", asked).URL)
		p.awaitText(".wall .whose", "小红")
		p.awaitText(".wall .hint", warning)
	}
	p.Navigate(p.server.URL + "/")
	p.awaitText(".grid", "Skylark")
	p.expect(`performance.getEntriesByType("resource").filter((asked) => asked.responseStatus >= 400).map(({name}) => name).join()`, "")
	p.play("demo")
	p.quit()
	openAnothers("your progress as a guest")
	p.Click("[name=stay]")
	p.awaitText(".recent", "Skylark")

	// The link that a player has gone to fetch needs no question.
	p.Click(".who")
	p.awaitSheet()
	p.Click("[name=company]")
	p.awaitText(".who", "小")
	p.awaitText(".recent", "Skylark")

	openAnothers("logs you out")
	p.Click("[name=accept][aria-disabled=false]")
	p.WaitFor(`document.querySelector(".card") && !document.querySelector(".recent")`)
}

// inTabWithServer is a stranger in a new tab.
func (p playerPage) inTabWithServer() playerPage {
	tab := p.inTab(p.t)
	tab.server = p.server
	return tab
}

func logInThroughProvider(c *company, p playerPage) {
	// The provider does not know the player yet, and must not be shown in the frame.
	frame := c.frame(p, "/play/demo#login=oidc")
	frame.WaitFor(`document.querySelector(".wall [name=company]") && !document.querySelector(".failed")`)

	p.Navigate(p.server.URL + "/play/demo")
	p.Click("#cancel")
	p.awaitText(".wall .failed", "not completed")
	p.Click("[name=company]")
	p.Click("#ming")
	p.awaitCompanyPlayer()
	p.quit()

	p.addScript(formAlarm)
	c.frame(p, "/play/demo#login=oidc").awaitCompanyPlayer()
	users := e2e.CallJSON[api.UserPage](p.backEnd(), http.MethodGet, "/api/v1/admin/users", nil).Users
	if len(users) != 1 || users[0].ExternalID != "Ming/7" || users[0].Issuer != providerURL {
		p.t.Errorf("two logins of one player made %+v", users)
	}
}

func logInThroughWindow(c *company, p playerPage) {
	p.addScript(noCookiesInFrames)
	p.Navigate(p.server.URL + "/#login=oidc")
	p.Click("#ming")
	p.awaitText(".who", "小")
	game := p.probeID()

	// The frame is a guest, whose save comes along.
	frame := c.frame(p, "/play/"+game[strings.LastIndex(game, "/")+1:])
	frame.awaitState("playing")
	frame.touchAt(10, 20)
	frame.saveInGame(1)
	frame.quit()
	askForWindow := func() {
		frame.Click(".who")
		frame.awaitSheet()
		frame.Click("[name=company]")
	}
	askForWindow()
	frame.awaitText(".who", "小")
	frame.Click(".recent")
	frame.awaitProbe(func(s probe.State) bool { return s.Saves == 1 })
	frame.awaitCompanyPlayer()
	frame.quit()

	// A window that is cut off from its frame logs itself in.
	frame.Click(".who")
	frame.awaitSheet()
	frame.Click("[name=log-out]")
	frame.WaitFor(`document.querySelector(".who svg")`)
	p.Navigate(p.server.URL + "/")
	p.awaitText(".who", "小")
	p.Eval(`fetch("api/v1/logout", {method: "POST"}).then(() => localStorage.clear())`, nil)
	c.tellProvider(p.t, "cut-windows-off")
	frame = c.frame(p, "/")
	askForWindow()
	outside := p.NewTab(p.t)
	outside.Navigate(p.server.URL + "/")
	outside.WaitFor(fmt.Sprintf(`fetch("api/v1/me").then((answer) => answer.json()).then((me) => me.name === %q)`, playerName))
}

func operateByClaim(c *company, p playerPage) {
	p.newLink()
	p.Navigate(p.server.URL + "/admin#users")
	p.Click(".provider [type=submit]")
	p.Click("#boss")
	p.WaitFor(`["老板", "小明", "oX7aB"].every((text) => document.querySelector(".console main").textContent.includes(text))`)
	p.picture("company-users")

	c.tellProvider(p.t, "demote")
	p.Click(".log-out")
	p.Click(".provider [type=submit]")
	p.awaitText(".gate", "老板 is not an operator")
	p.expect(`document.querySelector("[type=password]")`, nil)
}
