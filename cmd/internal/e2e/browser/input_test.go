package browser

import (
	"fmt"
	"image"
	"slices"

	cdpinput "github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
)

func useKeypad(p playerPage) {
	const thumb, finger = 1, 2
	p.playProbe()
	for _, key := range []playpb.Key{
		playpb.Key_KEY_UP, playpb.Key_KEY_DOWN, playpb.Key_KEY_SELECT, playpb.Key_KEY_SOFT_LEFT, playpb.Key_KEY_SOFT_RIGHT,
	} {
		p.TouchDown(thumb, p.keyAt(key))
		p.awaitHeld(key)
		p.TouchUp(thumb)
	}

	p.TouchDown(thumb, p.keyAt(playpb.Key_KEY_LEFT))
	p.TouchDown(finger, p.keyAt(playpb.Key_KEY_3))
	before := p.awaitHeld(playpb.Key_KEY_LEFT, playpb.Key_KEY_3)
	p.expect(`[...document.querySelectorAll(".key.down")].map((key) => key.dataset.key).join()`, "KEY_LEFT,KEY_3")

	p.TouchMove(thumb, p.keyAt(playpb.Key_KEY_SELECT))
	p.awaitHeld(playpb.Key_KEY_3)
	p.TouchMove(thumb, p.keyAt(playpb.Key_KEY_RIGHT))
	p.TouchMove(finger, p.keyAt(playpb.Key_KEY_2))
	after := p.awaitHeld(playpb.Key_KEY_RIGHT, playpb.Key_KEY_2)
	if events := after.Events - before.Events; events != 4 {
		p.t.Errorf("two slides made %d key events, want 4", events)
	}

	cancel := cdpinput.DispatchTouchEventParams{Type: cdpinput.DispatchTouchEventTypeTouchCancel, TouchPoints: []*cdpinput.TouchPoint{}}
	p.Do(devtools(cdpinput.DispatchTouchEvent, cancel))
	p.awaitHeld()
}

func (p playerPage) awaitTouch(phase probe.Phase, x, y int) {
	p.t.Helper()
	p.awaitProbe(func(s probe.State) bool { return s.Touch == phase && s.X == x && s.Y == y })
}

func touchPicture(p playerPage) {
	p.playProbe()
	p.TouchDown(0, p.pixelAt(31, 47))
	p.awaitTouch(probe.TouchDown, 31, 47)
	p.TouchMove(0, p.pixelAt(200, 301))
	p.awaitTouch(probe.TouchMove, 200, 301)
	// Off the picture and over the keys, the finger stays at the picture's edge and presses none.
	p.TouchMove(0, p.pixelAt(5, 400))
	p.TouchUp(0)
	p.awaitTouch(probe.TouchUp, 5, 319)
	p.awaitHeld()
}

func turnSmallScreen(p playerPage) {
	awaitDot := func(size image.Point, x, y int) {
		testenv.Eventually(p.viewer().t, func() error {
			if canvas := p.viewer().canvas(); canvas.Rect.Max != size || canvas.RGBAAt(x, y).R != 0xFF {
				return fmt.Errorf("the canvas is %v, want %v with a dot at %d,%d", canvas.Rect.Max, size, x, y)
			}
			return nil
		})
	}
	p.Click(p.pick("Corner"))
	p.awaitState("playing")
	for _, size := range []image.Point{{176, 220}, {220, 176}} {
		awaitDot(size, 0, 0)
		at := p.pixelAt(size.X-2, size.Y-3)
		p.Do(chromedp.MouseClickXY(at.X, at.Y))
		awaitDot(size, size.X-2, size.Y-3)
		p.press("Enter")
	}
}

func useKeyboardAndMouse(p playerPage) {
	p.playProbe()
	p.KeyDown("ArrowRight")
	p.KeyDown("q")
	p.KeyDown("3")
	p.awaitHeld(playpb.Key_KEY_RIGHT, playpb.Key_KEY_SOFT_LEFT, playpb.Key_KEY_3)
	p.KeyUp("q")
	p.awaitHeld(playpb.Key_KEY_RIGHT, playpb.Key_KEY_3)
	p.Eval(`dispatchEvent(new Event("blur"))`, nil)
	before := p.awaitHeld()

	p.Click("[data-key=KEY_SOFT_RIGHT]")
	at := p.pixelAt(239, 0)
	p.Do(chromedp.MouseClickXY(at.X, at.Y))
	p.awaitTouch(probe.TouchUp, 239, 0)
	// A click on a key must not take the keyboard's Enter away from the game.
	p.KeyDown("Enter")
	if events := p.awaitHeld(playpb.Key_KEY_SELECT).Events - before.Events; events != 5 {
		p.t.Errorf("two clicks and a press made %d events, want 5", events)
	}
	p.KeyUp("Enter")
}

// misplacedControls names what is off the screen, under 44 px, or over the picture.
const misplacedControls = `[...document.querySelectorAll(".phone button, canvas")].filter((element) => {
	const box = element.getBoundingClientRect(), picture = document.querySelector("canvas").getBoundingClientRect();
	const covers = box.left < picture.right && box.right > picture.left && box.top < picture.bottom && box.bottom > picture.top;
	return element.getClientRects().length && (
		Math.min(box.width, box.height) < 44 || (covers && !element.matches("canvas")) ||
		box.left < 0 || box.top < 0 || box.right > innerWidth + 0.1 || box.bottom > innerHeight + 0.1);
}).map((element) => element.ariaLabel).join()`

func checkLayouts(p playerPage) {
	p.play("flash")
	for layout, keys := range map[string]int{"full": 19, "compact": 8, "touch": 2} {
		p.choose("[value=" + layout + "]")
		for _, size := range screenSizes {
			p.resize(size[0], size[1], 3)
			var misplaced string
			p.Eval(misplacedControls, &misplaced)
			if misplaced != "" {
				p.t.Errorf("the %s layout at %v misplaces: %s", layout, size, misplaced)
			}
		}
		p.expect(`[...document.querySelectorAll(".key")].filter((key) => key.getClientRects().length).length`, float64(keys))
		var share float64
		p.Eval(`(({width, height}) => width * height / innerWidth / innerHeight)(document.querySelector("canvas").getBoundingClientRect())`, &share)
		if share < 0.45 {
			p.t.Errorf("at 390x664 the %s layout gives the picture %.0f%% of the screen, want 45%%", layout, 100*share)
		}
	}
}

func answerPrompts(p playerPage) {
	answered := func(count int) probe.State {
		p.WaitFor(`!document.querySelector(".sheet")`)
		return p.awaitProbe(func(s probe.State) bool { return s.Answers == count })
	}
	const fieldText = `document.querySelector(".sheet input").value`
	p.playProbe()

	p.tapKey(probe.KeyTextEntry)
	p.awaitText(".sheet h2", probe.EntryTitle)
	p.Tap(".sheet input")
	p.press("End")
	// The pinyin is longer than the field's limit, and Escape is for the input method.
	const pinyin = "zhong hua ren min"
	p.Do(devtools(cdpinput.ImeSetComposition, cdpinput.ImeSetCompositionParams{Text: pinyin, SelectionStart: 17, SelectionEnd: 17}))
	p.press("Escape")
	p.expect(fieldText, probe.EntryText+pinyin)
	p.Type("中华人民")
	p.press("5")

	p.Eval("spy.channel.close()", nil)
	p.WaitFor(`spy.channel.readyState === "open" && document.querySelector(".sheet input")`)
	p.expect(fieldText, "abc中华人民5")
	p.Type("一二三四五六七八九十")
	p.tapInSheet(".primary")
	if got, want := answered(1).Text, "abc中华人民5一二三四五六七八"; got != want {
		p.t.Errorf("the game was given %q, want %q", got, want)
	}

	p.tapKey(probe.KeyMenu)
	p.awaitText(".choices li:nth-child(2)", probe.MenuItems()[1])
	p.tapInSheet(".choices li:nth-child(2)")
	if got := answered(2); !got.Accepted || got.Item != 1 {
		p.t.Errorf("after choosing item 1: %+v", got)
	}

	p.tapKey(probe.KeyDialog)
	p.awaitText(".message", probe.DialogText)
	p.tapInSheet(".secondary")
	if got := answered(3); got.Accepted {
		p.t.Errorf("after cancelling: %+v", got)
	}
}

func answerBySoftKeys(p playerPage) {
	answers := 0
	answer := func(opener string, press func()) probe.State {
		p.t.Helper()
		p.press(opener)
		p.awaitSheets(1)
		press()
		p.awaitSheets(0)
		answers++
		return p.awaitProbe(func(s probe.State) bool { return s.Answers == answers && s.Held == 0 })
	}
	p.playProbe()
	p.Eval(plugInPad, nil)
	for name, c := range map[string]struct {
		press    func()
		accepted bool
	}{
		"Q":           {func() { p.press("q") }, true},
		"E":           {func() { p.press("e") }, false},
		"left bumper": {func() { p.pressPad(padLeftBumper) }, true},
		"right key":   {func() { p.Click("[data-key=KEY_SOFT_RIGHT]") }, false},
	} {
		if got := answer("6", c.press); got.Accepted != c.accepted {
			p.t.Errorf("%s: accepted is %t", name, got.Accepted)
		}
	}
	if got := answer("5", func() { p.press("ArrowDown"); p.press("q") }); !got.Accepted || got.Item != 1 {
		p.t.Errorf("after choosing item 1: %+v", got)
	}
	if got := answer("4", func() { p.press("End"); p.press("q"); p.press("F1") }); got.Text != probe.EntryText+"q" {
		p.t.Errorf("the game was given %q", got.Text)
	}
}

func holdWithTurbo(p playerPage) {
	p.playProbe()
	p.fromMenu("turbo")
	p.Click(".turbo-keys [value=KEY_SELECT]")
	p.WaitFor(`document.querySelector(".turbo-keys [value=KEY_SELECT]").ariaPressed === "true"`)
	p.reload()
	p.WaitFor(`document.querySelector(".key.turbo")`)
	p.Eval(plugInPad, nil)
	for _, hold := range []func(down bool){
		func(down bool) { map[bool]func(string){true: p.KeyDown, false: p.KeyUp}[down]("Enter") },
		func(down bool) { p.Eval(fmt.Sprintf("pad.buttons[%d].pressed = %t", padA, down), nil) },
	} {
		before := p.awaitHeld().Events
		hold(true)
		p.awaitProbe(func(s probe.State) bool { return s.Events >= before+8 })
		hold(false)
	}
	p.awaitHeld()
}

func typeWithoutIdling(p playerPage) {
	p.addScript(`spy.sent = [];
		WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {apply(send, socket, [data]) {
			spy.sent.push(btoa(String.fromCharCode(...data)));
			send.call(socket, data);
		}})`)
	p.playProbe()
	p.press("4")
	p.awaitSheets(1)
	p.Eval("spy.sent = []", nil)
	p.Type("中")
	var datagrams [][]byte
	p.Eval("spy.sent", &datagrams)
	if !slices.ContainsFunc(datagrams, func(datagram []byte) bool {
		var piece playpb.Piece
		var up playpb.Up
		p.unmarshal(datagram, &piece)
		p.unmarshal(piece.GetData(), &up)
		return up.GetActive() != nil
	}) {
		p.t.Error("the agent was not told that the player is there")
	}
}
