package main

import (
	"fmt"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/playpb"
)

// plugInPad stands in for a gamepad, which Chromium cannot emulate.
const plugInPad = `
	globalThis.pad = {connected: true, axes: [0, 0], buttons: Array.from({length: 16}, () => ({pressed: false}))};
	navigator.getGamepads = () => [pad];
	void dispatchEvent(new Event("gamepadconnected"))`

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

	p.Eval(plugInPad, nil)
	p.bind(playpb.Key_KEY_LEFT, "lt", func() { p.Eval("pad.buttons[6].pressed = true", nil) })
	p.Eval("pad.axes[1] = -1", nil)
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
