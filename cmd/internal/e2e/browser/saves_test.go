package browser

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
	"github.com/tilecast/tilecast/proto/playpb"
)

func openFaultyPhone(t *testing.T) playerPage {
	p := openPlayer(t, browser.Phone())
	p.scripts = []string{faultScript}
	return p
}

// Nothing is replaced or deleted by accident, and all of it can be undone.
func TestBrowserAsksAndUndoes(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	p := openFaultyPhone(t)
	p.runFaulty("accidents", pressByAccident)
	p.runFaulty("accidents with accounts", deleteByAccident)
	p.runFaulty("in the game", undoInGame)
	p.runFaulty("in the library", manageSaves)
	p.runFaulty("a dying connection", requestAsConnectionDies)
	p.runFaulty("preferences", keepPreferences)
}

const confirmButton = ".confirm [name=confirm]"

// tapAtOnce does not wait for a guarded button to be ready.
func (p playerPage) tapAtOnce(selector string) {
	p.t.Helper()
	var at browser.Point
	p.WaitFor(fmt.Sprintf("document.querySelector(%q)", selector))
	p.Eval(fmt.Sprintf(`(({x, y, width, height}) => ({x: x + width / 2, y: y + height / 2}))(document.querySelector(%q).getBoundingClientRect())`, selector), &at)
	p.TouchDown(0, at)
	p.TouchUp(0)
}

// doubleTap taps a button, and then the guarded one that it brings up, which must not act. The page's wait
// for a pause is stretched meanwhile, so the second tap is a quick one however busy the machine is.
func (p playerPage) doubleTap(first, second string) {
	p.t.Helper()
	p.Eval("spy.hurried = true", nil)
	p.Tap(first)
	p.tapAtOnce(second)
	p.Eval("spy.hurried = false", nil)
	p.tapAtOnce(second)
	p.expect(fmt.Sprintf("document.querySelector(%q) !== null", second), true)
}

// agree double-taps a button, reads the question, and says yes.
func (p playerPage) agree(selector string, question ...string) {
	p.t.Helper()
	p.doubleTap(selector, confirmButton)
	for _, words := range question {
		p.awaitText(".confirm", words)
	}
	p.Tap(confirmButton)
}

func (p playerPage) awaitSaves(count int) {
	p.t.Helper()
	p.awaitState("playing")
	p.awaitProbe(func(s probe.State) bool { return s.Saves == count && !s.Paused })
}

func pressByAccident(p faultyServer) {
	p.playProbe()
	p.Eval(plugInPad+"; spy.hurried = true", nil)
	p.fromMenu("restart")
	p.KeyRepeat("Enter")
	p.KeyRepeat(" ")
	// By now the dialog no longer ignores all taps, so it is the button that refuses.
	p.Eval("new Promise((done) => setTimeout(done, 1000))", nil)
	p.press("Tab")
	p.tapAtOnce(confirmButton)
	p.expect("document.activeElement.name", "confirm")
	p.press("Enter")
	p.press(" ")
	p.Eval("spy.hurried = false", nil)
	p.pressPad(padA)

	// Even once it is ready, a game's keys only cancel.
	p.Center(confirmButton)
	p.KeyRepeat("Enter")
	for _, key := range []string{"5", "ArrowDown", "ArrowDown", "ArrowUp", "ArrowRight"} {
		p.press(key)
		p.expect(`document.activeElement.name === "confirm"`, key == "5")
	}
	p.press("Enter")
	p.WaitFor(`!document.querySelector(".confirm")`)
	p.press("Escape")
	p.awaitProbe(func(s probe.State) bool { return s.Boots == 1 && !s.Paused })
	p.expect(`spy.toasts.join()`, "")

	p.fromMenu("restart")
	p.Center(confirmButton)
	// A gamepad confirms only by holding A after a pause.
	p.pressPad(padRight, padA)
	p.expect(`document.activeElement.name`, "confirm")
	p.Eval(fmt.Sprintf("new Promise((done) => setTimeout(done, 1000)).then(() => { pad.buttons[%d].pressed = true })", padA), nil)
	p.awaitProbe(func(s probe.State) bool { return s.Boots == 2 })
	p.Eval(fmt.Sprintf("pad.buttons[%d].pressed = false", padA), nil)
}

func deleteByAccident(p faultyServer) {
	const yes = ".sheet [type=submit]"
	p.enter("signup")
	p.Tap(".who")
	p.doubleTap("[name=erase]", yes)
	p.awaitText(".form", "cannot be undone")
	p.Center(yes)
	p.expect(`document.querySelector(".form .outcome").textContent`, "")

	operator := consolePage{p.playerPage, p.operator}
	operator.setUp()
	p.operator.Must(http.MethodPost, "/api/v1/admin/tokens", map[string]string{"name": "deploy", "role": "operator"})
	operator.open("tokens")
	p.doubleTap(".tokens .delete", yes)
	p.Center(yes)
	p.Center(".tokens .delete")
}

func undoInGame(p faultyServer) {
	slot := func(action string) string {
		p.fromMenu("slots")
		return fmt.Sprintf(`.slots .row:nth-child(2) [name=%s]`, action)
	}
	p.playProbe()
	p.saveInGame(1)
	p.useSlot("save", "Saved.")
	p.saveInGame(2)

	p.agree(slot("save"), "Replace slot 2?", "undo this for 14 days")
	p.agree(".toast [name=undo]", "slot 2")
	p.awaitToast("Restored.")
	p.agree(slot("load"), "Load slot 2?", "save files")
	p.awaitSaves(1)
	p.agree(".toast [name=undo]", "Before a slot was loaded", "Kept until")
	p.awaitSaves(2)

	p.Tap(".open-menu")
	p.awaitSheet()
	p.agree("[name=restart]", "since the game last saved", "undo this")
	p.awaitProbe(func(s probe.State) bool { return s.Boots == 2 })
	p.agree(".toast [name=undo]", "Before a restart")
	p.awaitProbe(func(s probe.State) bool { return s.Boots == 1 && s.Saves == 2 && !s.Paused })

	p.agree(slot("empty"), "Empty slot 2?")
	p.awaitText(".slots .row:nth-child(2)", "Empty")
	p.Tap(".kept [name=more]")
	p.WaitFor(`document.querySelectorAll(".kept .row").length === 4`)
	p.agree(".slots [name=undo]")
	p.Center(".slots [name=load]")
}

func manageSaves(p faultyServer) {
	news := func(text string) {
		p.t.Helper()
		p.awaitText(".save-files .outcome", text)
	}
	playAndSave := func(found int) {
		p.play(p.game)
		p.awaitSaves(found)
		p.saveInGame(found + 1)
		p.quit()
		p.openDetails(p.game)
	}
	importFile := func(path string) {
		p.Do(chromedp.SetUploadFiles(".save-files input", []string{path}))
		p.awaitText(".confirm", filepath.Base(path))
		p.awaitText(".confirm", "your autosave")
		p.Tap(confirmButton)
	}
	p.play(p.game)
	p.useSlot("save", "Saved.")
	playAndSave(0)

	p.failRequests("/export")
	p.Tap("[name=export]")
	news("The export failed")
	p.failRequests("")
	p.Eval(`sessionStorage.stall = "/export"`, nil)
	awaitDownload := p.allowDownloads()
	p.Tap("[name=export]")
	p.agree("[name=delete]")
	news("That was not done")
	p.Eval(`sessionStorage.stall = ""; spy.release()`, nil)
	export := awaitDownload("Probe*-saves.zip")

	p.agree("[name=delete]", "save files", "autosave", "slots", "An export holds only the save files", "undo this")
	news("deleted")
	p.WaitFor(`document.querySelector(".recents").hidden`)
	p.awaitText(".kept [data-reason=delete]", "save files, autosave, slot 2")
	p.agree("[name=undo]")
	p.Center(`.save-files [name=empty][value="2"]`)
	playAndSave(1)

	p.expect(`[".zip", ".sav", ".srm"].every((type) => document.querySelector(".save-files input").accept.includes(type))`, true)
	importFile(e2e.FileWith(p.t, "bad.zip", "not a zip"))
	news("the file is not a zip")
	importFile(e2e.FileWith(p.t, "photos.zip", string(ziptest.Make(p.t, "DCIM/a.jpg", "\xff\xd8\xff\xe0"))))
	news("No saves of this game were recognised")
	importFile(export)
	news("Imported 1 file.")
	p.Center("[name=undo]")
	p.awaitText(".kept [data-reason=import]", "autosave")
	p.agree(".save-files .row:nth-child(2) [name=restore]", "Restore these save files?")
	news("Restored")
	playAndSave(2)
}

func requestAsConnectionDies(p faultyServer) {
	const checking = "Finding out what happened"
	drop := func(wantNews string) {
		p.t.Helper()
		p.Eval("spy.toasts = []; spy.socket.close()", nil)
		p.awaitToast(checking)
		p.awaitText(".toast", wantNews)
		p.awaitState("playing")
	}
	awaitStored := func(condition string) {
		p.t.Helper()
		p.WaitFor(fmt.Sprintf(`fetch("/api/v1/me/saves/%s", {}).then((answer) => answer.json()).then((saves) => %s)`, p.game, condition))
	}
	// The fault comes with the tap, so that the connection has no time to be given up.
	tapWith := func(fault, selector string) {
		p.Center(selector)
		p.Eval(fmt.Sprintf(`addEventListener("click", () => { spy.socket.%s = true }, {capture: true, once: true})`, fault), nil)
		p.Tap(selector)
	}
	p.playProbe()
	p.fromMenu("slots")
	tapWith("mute", ".slots [name=save]")
	drop("The slot was not saved")

	p.fromMenu("slots")
	tapWith("deaf", ".slots [name=save]")
	awaitStored("saves.slots.length === 1")
	drop("Saved.")

	p.fromMenu("slots")
	p.Tap(".slots [name=load]")
	tapWith("mute", confirmButton)
	drop("The slot was not loaded")

	p.fromMenuWithUndo("restart")
	tapWith("deaf", confirmButton)
	awaitStored(`saves.kept[0].reason === "restart"`)
	drop("Restarted.Undo")

	p.Tap(".open-menu")
	p.awaitSheet()
	tapWith("mute", "[name=quit]")
	p.Eval("spy.socket.close()", nil)
	p.awaitText(".status", "may not be saved yet")
}

func keepPreferences(p faultyServer) {
	const loading = "GET /api/v1/me/preferences"
	p.playProbe()
	p.remap(playpb.Key_KEY_DOWN, "j")
	p.quit()
	p.openDetails(p.game)
	p.Tap(".heart")
	p.WaitFor(`document.querySelector(".grid .favourite")`)

	p.failRequests(loading)
	p.play(p.game)
	p.fromMenu("remap")
	p.Tap(".bindings [value=KEY_LEFT]")
	p.press("k")
	p.awaitText(".remap .outcome", "try again")
	p.failRequests("")
	p.Tap(".bindings [value=KEY_LEFT]")
	p.press("k")
	p.awaitText(".bindings [value=KEY_LEFT]", "K")

	// A heart that shows as empty asks for a favourite, whatever is stored.
	p.failRequests(loading)
	p.pick("Probe")
	p.openDetails(p.game)
	p.Tap(".heart")
	p.WaitFor(`document.querySelector(".heart").ariaPressed === "true"`)
	p.failRequests("")
	p.pick("Probe")
	p.awaitText(".grid .favourite", "Probe")
	p.playProbe()
	p.KeyDown("j")
	p.KeyDown("k")
	p.awaitHeld(playpb.Key_KEY_DOWN, playpb.Key_KEY_LEFT)
}
