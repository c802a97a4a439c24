package browser

import (
	"fmt"
	"slices"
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
	p.Eval("history.back()", nil)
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

// thousandGames answers for the server, where adding so many would take minutes.
const thousandGames = `if (location.hash === "#thousand") {
	const {fetch} = globalThis;
	globalThis.fetch = async (path, init) => {
		const page = Number(/games\?page=(\d+)/.exec(path)?.[1]);
		if (!page) return fetch(path, init);
		const games = Array.from({length: 100}, (_, i) => ({id: page + "-" + i, title: "游戏 " + (page * 100 - i), tags: []}));
		return Response.json({games, total: 1000, next_page: page < 10 ? page + 1 : undefined});
	};
}`

func browseThousandGames(p playerPage) {
	const cards = `document.querySelectorAll(".card").length`
	p.addScript(thousandGames)
	p.Navigate(p.server.URL + "/#thousand")
	p.awaitText("h2 span", "1000")
	p.expect(cards+" < 100", true)
	p.WaitFor(`(scrollTo(0, document.body.scrollHeight), ` + cards + ` > 100)`)
	p.Click(".search input")
	p.Type("1000")
	p.expect(cards, 1.0)
}
