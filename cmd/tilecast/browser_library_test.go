package main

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
