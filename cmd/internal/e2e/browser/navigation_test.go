package browser

import (
	"fmt"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
)

func (p playerPage) back() {
	p.t.Helper()
	p.Leave("history.back()")
}

func (p playerPage) awaitSheets(count int) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelectorAll(".sheet").length === %d`, count))
}

func goBack(p playerPage) {
	const outside = `location.pathname === "/selftest"`
	fromOutside := func(open func()) {
		p.Navigate(p.server.URL + "/selftest")
		open()
	}

	p.t.Log("Back closes one sheet at a time, and then the screen.")
	fromOutside(p.playProbe)
	p.fromMenu("remap")
	p.awaitSheets(2)
	p.back()
	p.awaitSheets(1)
	p.back()
	p.awaitProbe(func(s probe.State) bool { return !s.Paused })
	p.press("6")
	p.awaitSheets(1)
	p.back()
	p.awaitProbe(func(s probe.State) bool { return s.Answers == 1 && !s.Accepted })
	p.back()
	p.Click(".who")
	p.awaitSheets(1)
	p.back()
	p.awaitSheets(0)

	p.t.Log("A sheet that was closed by hand costs no Back.")
	p.Click(".who")
	p.Click("[name=close]")
	p.back()
	p.WaitFor(outside)

	p.t.Log("Back after Quit does not start the game again.")
	for _, open := range []func(){p.playProbe, func() { p.play("demo") }} {
		fromOutside(open)
		p.fromMenu("quit")
		p.WaitFor(`document.querySelector(".card")`)
		p.back()
		p.WaitFor(outside)
	}
}
