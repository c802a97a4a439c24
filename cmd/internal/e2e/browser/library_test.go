package browser

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

const markupTitle = "<script>x()</script>"

// retitled returns a package with another title in its header.
func retitled(game []byte, title string) []byte {
	const titleOffset = 28
	game = slices.Clone(game)
	copy(game[titleOffset:], title+"\x00")
	return game
}

func browseLibrary(p playerPage) {
	const titles = `[...document.querySelectorAll(".card strong")].map((title) => title.textContent).join()`
	card := p.pick(markupTitle)
	p.Click(".search input")
	p.Type("ＳＣＲＩＰＴ")
	p.expect(titles, markupTitle)

	p.Click(card)
	p.awaitState("playing")
	p.expect("document.title", markupTitle+" · tilecast")
	p.press("Escape")
	p.awaitText(".sheet h2", markupTitle)
	p.expect(`document.querySelectorAll("body script").length`, 0.0)
	p.back()
	p.awaitSheets(0)
	p.back()
	p.WaitFor(fmt.Sprintf("%s === %q", titles, markupTitle))

	p.Click(".search input")
	p.Type(" nothing")
	p.awaitText(".library-foot", "No game matches")

	p.Click(".language")
	p.Click(".theme")
	p.Navigate(p.server.URL)
	p.awaitText(".recents h2", "继续游戏")
	p.expect(`document.documentElement.lang + " " + getComputedStyle(document.body).colorScheme`, "zh-Hans dark")
}

// pressThroughARefresh holds the mouse on a button while the library is drawn again, as it is when a late answer comes in.
func pressThroughARefresh(p playerPage) {
	hold := func(selector string) {
		p.t.Helper()
		at := p.Center(selector)
		button := []chromedp.MouseOption{chromedp.ButtonLeft, chromedp.ClickCount(1)}
		p.Do(chromedp.MouseEvent("mousePressed", at.X, at.Y, button...))
		p.Eval(`new Promise((drawn) => {
			new MutationObserver(drawn).observe(document.querySelector(".grid").parentNode, {subtree: true, childList: true});
			document.querySelector(".search input").dispatchEvent(new Event("input"));
		}).then(() => {})`, nil)
		p.Do(chromedp.MouseEvent("mouseReleased", at.X, at.Y, button...))
	}
	p.pick("Skylark")
	hold(".who")
	p.awaitSheets(1)

	p.addScript(failingGames)
	p.Navigate(p.server.URL)
	p.Center(".library-foot .primary")
	p.Eval(`addEventListener("click", ({target}) => { spy.clicked = target.textContent })`, nil)
	hold(".library-foot .primary")
	p.WaitFor(`spy.clicked === "Try again"`)
}

// failingGames keeps the list of games from loading.
const failingGames = `{
	const {fetch} = globalThis;
	globalThis.fetch = (path, init) => path.includes("/games?page") ? Promise.reject(new TypeError()) : fetch(path, init);
}`

// stalledSaves keeps the list of the player's games from ever coming, and makes one game a console's.
const stalledSaves = `{
	const {fetch} = globalThis;
	globalThis.fetch = async (path, init) => {
		if (path.includes("/me/saves?")) return new Promise(() => {});
		if (!path.includes("/games?page")) return fetch(path, init);
		const page = await (await fetch(path, init)).json();
		page.games.find((game) => game.id === "demo").kind = "nes";
		return Response.json(page);
	};
}`

func searchLibrary(p playerPage) {
	const cards = `[...document.querySelectorAll(".card strong")].map((title) => title.textContent).join()`
	search := func(query, want string) {
		p.t.Helper()
		p.Eval(`document.querySelector(".search input").select()`, nil)
		p.Type(query)
		p.WaitFor(fmt.Sprintf(`%s === %q`, cards, want))
	}
	edit := map[string]any{"title": "三国志", "tags": []string{"策略"}}
	e2e.NewCaller(p.t, p.server.URL, e2e.AdminToken).Must(http.MethodPatch, "/api/v1/admin/games/"+p.probeID(), edit)
	p.addScript(stalledSaves)
	p.pick("三国志")
	p.Click(`.filters [value="kind:nes"]`)
	p.expect(cards, "Skylark 云雀")

	p.Click(`.filters [value="tag:策略"]`)
	p.Click(".search input")
	search("yunque", "Skylark 云雀")
	p.expect(`document.querySelector(".widened").hidden`, false)
	p.picture("widened")
	search("sgz", "三国志")
	p.expect(`document.querySelector(".widened").hidden`, true)
	search("雲雀", "Skylark 云雀")
}

// thousandGames answers for the server, where adding so many would take minutes.
const thousandGames = `if (location.hash === "#thousand") {
	const {fetch} = globalThis;
	globalThis.fetch = async (path, init) => {
		const page = Number(/games\?page=(\d+)/.exec(path)?.[1]);
		if (!page) return fetch(path, init);
		const games = Array.from({length: 100}, (_, i) => ({id: page + "-" + i, title: "游戏 " + (page * 100 - i), tags: [],
			cover: "/api/v1/games/demo/cover?v=" + page + "-" + i}));
		return Response.json({games, total: 1000, next_page: page < 10 ? page + 1 : undefined});
	};
}`

func browseThousandGames(p playerPage) {
	const cards = `document.querySelectorAll(".card").length`
	p.addScript(thousandGames)
	p.Navigate(p.server.URL + "/#thousand")
	p.awaitText("h2 span", "1000")
	p.expect(cards+" < 100", true)
	const covers = `performance.getEntriesByType("resource").filter(({name}) => name.includes("/cover"))`
	p.WaitFor(covers + ".length > 0")
	p.expect(covers+`.every(({name}) => name.endsWith("size=small")) && `+covers+".length <= 24", true)
	p.WaitFor(`(scrollTo(0, document.body.scrollHeight), ` + cards + ` > 100)`)
	p.Click(".search input")
	p.Type("1000")
	p.expect(cards, 1.0)
}
