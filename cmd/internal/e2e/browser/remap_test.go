package browser

import (
	"fmt"

	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/playpb"
)

// plugInPad stands in for a gamepad, which Chromium cannot emulate.
const plugInPad = `
	globalThis.pad = {connected: true, axes: [0, 0], buttons: Array.from({length: 16}, () => ({pressed: false}))};
	navigator.getGamepads = () => [pad];
	void dispatchEvent(new Event("gamepadconnected"))`

// Buttons of the standard gamepad layout.
const (
	padA, padB, padLeftBumper, padLeftTrigger, padStart = 0, 1, 4, 6, 9
	padUp, padDown, padRight                            = 12, 13, 15
)

// pressPad presses each button in turn, for long enough that the page has read it.
func (p playerPage) pressPad(buttons ...int) {
	p.t.Helper()
	for _, button := range buttons {
		for _, down := range []bool{true, false} {
			p.Eval(fmt.Sprintf(`pad.buttons[%d].pressed = %t;
				new Promise((read) => requestAnimationFrame(() => requestAnimationFrame(read)))`, button, down), nil)
		}
	}
}

// bind gives a phone key whatever press presses, and goes back to the game.
func (p playerPage) bind(key playpb.Key, label string, press func()) {
	p.t.Helper()
	row := fmt.Sprintf(".bindings [value=%s]", key)
	p.fromMenu("remap")
	p.Click(row)
	p.awaitText(row, "Press a key")
	press()
	p.WaitFor(fmt.Sprintf(`[...document.querySelectorAll("%s kbd")].some((cap) => cap.textContent.toLowerCase() === %q)`, row, label))
	p.press("Escape")
	p.press("Escape")
	p.awaitProbe(func(s probe.State) bool { return !s.Paused })
}

func (p playerPage) remap(key playpb.Key, to string) {
	p.t.Helper()
	p.bind(key, to, func() { p.press(to) })
}

func remapOneGame(p playerPage) {
	holding := func(name string, want playpb.Key) {
		p.t.Helper()
		p.awaitHeld()
		p.KeyDown(name)
		p.awaitHeld(want)
		p.KeyUp(name)
	}
	p.playProbe()
	p.remap(playpb.Key_KEY_DOWN, "w")
	holding("w", playpb.Key_KEY_DOWN)

	// 7 has no other key, so the sheet asks for one.
	p.bind(playpb.Key_KEY_SOFT_LEFT, "7", func() {
		p.press("7")
		p.awaitText(".remap .outcome", "only key for “7”")
		p.picture("stranded")
		p.press("u")
		p.awaitText(".bindings [value=KEY_7] kbd", "U")
	})
	holding("u", playpb.Key_KEY_7)

	p.Eval(plugInPad, nil)
	p.bind(playpb.Key_KEY_LEFT, "lt", func() { p.pressPad(padLeftTrigger) })
	p.Eval(fmt.Sprintf("pad.buttons[%d].pressed = true; pad.axes[1] = -1", padLeftTrigger), nil)
	p.awaitHeld(playpb.Key_KEY_LEFT, playpb.Key_KEY_UP)
	p.Eval("pad = null", nil)
	p.awaitHeld()

	p.Click(p.pick("Other"))
	holding("w", playpb.Key_KEY_UP)

	p.playProbe()
	p.fromMenu("remap")
	p.Click("[name=reset]")
	p.WaitFor(`document.querySelector("[name=reset]").hidden`)
	p.press("Escape")
	p.press("Escape")
	holding("w", playpb.Key_KEY_UP)
}

func steerByGamepad(p playerPage) {
	// Where each step leads depends on the layout.
	p.Do(chromedp.EmulateViewport(1280, 720))
	card := p.pick("Probe")
	p.Eval(plugInPad, nil)
	p.pressPad(padDown)
	p.expect(`document.activeElement.className`, "card")
	p.Eval(fmt.Sprintf(`document.querySelector(%q).focus()`, card), nil)
	p.pressPad(padA)
	before := p.awaitHeld()

	p.pressPad(padStart)
	p.awaitProbe(func(s probe.State) bool { return s.Paused })
	p.awaitSheet()
	p.pressPad(padUp)
	p.expect(`document.activeElement.matches(".tiles button")`, true)
	p.Eval(`document.querySelector("[name=remap]").focus()`, nil)
	p.pressPad(padA)
	p.awaitText(".remap h2", "Keys and pad")
	// B is taken for the chosen key, and closes the sheet only when it is pressed again.
	p.pressPad(padDown, padDown, padA, padB)
	p.awaitText(".bindings [value=KEY_UP]", "B")
	p.awaitText(".remap .outcome", "only button for “5”")
	p.pressPad(padB)
	p.expect(`document.activeElement.name`, "remap")
	p.pressPad(padDown, padDown, padDown, padDown, padA)
	if after := p.awaitProbe(func(s probe.State) bool { return !s.Paused }); after.Events != before.Events {
		p.t.Errorf("%d presses in the menu reached the game", after.Events-before.Events)
	}

	p.press("5")
	p.awaitText(".choices", probe.MenuItems()[1])
	p.pressPad(padDown, padA)
	p.awaitProbe(func(s probe.State) bool { return s.Answers == 1 && s.Item == 1 })
}
