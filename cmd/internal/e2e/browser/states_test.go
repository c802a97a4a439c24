package browser

import (
	"fmt"
	"net/http"

	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func hearSound(p playerPage) {
	const audible, silent = "spy.loudness() > 0.005", "spy.loudness() < 0.0001"
	p.playProbe()
	p.WaitFor(silent)
	p.tapKey(probe.KeyLoopMIDI)
	p.WaitFor(audible)

	p.reload()
	p.tapKey(playpb.Key_KEY_UP)
	p.WaitFor(audible)

	p.choose("[name=sound]")
	p.WaitFor(`spy.output.context.state === "closed"`)
	p.choose("[name=sound]")
	p.WaitFor(`spy.output.context.state === "running" && ` + audible)
	p.tapKey(probe.KeyStopSound)
	p.WaitFor(silent)
}

func meetEndings(p playerPage) {
	p.playProbe()
	p.tapKey(probe.KeyVibrate)
	p.WaitFor(`spy.vibrated && !document.querySelector(".vibrating")`)
	p.tapKey(probe.KeySMS)
	p.Tap(declineButton)
	p.WaitFor(`!document.querySelector(".checkout")`)
	p.tapKey(probe.KeyNetwork)
	p.awaitToast("tried to go online")

	for i, ending := range []struct {
		key   playpb.Key
		words string
	}{{probe.KeyExit, "The game has ended"}, {probe.KeyCrash, "The game crashed"}} {
		p.tapKey(ending.key)
		p.awaitText(".status h2", ending.words)
		p.expect(`Boolean(document.querySelector(".status code"))`, ending.key == probe.KeyCrash)
		p.Tap(".status .primary")
		p.awaitProbe(func(s probe.State) bool { return s.Boots == 2+i && s.Held == 0 })
	}

	p.press("Escape")
	p.WaitFor(`document.querySelector(".menu [name=restart]")`)
	p.server.Stop()
	p.WaitFor(`!document.querySelector(".menu [name=restart]") && document.querySelector(".menu [name=quit]")`)
	p.tapInSheet("[name=resume]")
	p.awaitText(".status h2", "The server has stopped")
	p.Tap(".status .primary")
	p.awaitText(".status h2", "reach the server")
}

func comeBack(p playerPage) {
	sameGame := func(s probe.State) bool { return s.Boots == 1 && s.X == 50 && s.Y == 60 && s.Held == 0 && !s.Paused }
	p.playProbe()
	p.TouchDown(0, p.pixelAt(50, 60))
	p.TouchUp(0)
	p.KeyDown("ArrowUp")
	p.awaitHeld(playpb.Key_KEY_UP)
	p.reload()
	p.awaitToast("Back where you left off")
	p.awaitProbe(sameGame)

	p.KeyDown("ArrowDown")
	p.awaitHeld(playpb.Key_KEY_DOWN)
	p.Eval("spy.channel.close()", nil)
	p.awaitProbe(sameGame)

	// A headless browser has no other tab to hide this one behind.
	setHidden := func(hidden bool) {
		p.Eval(fmt.Sprintf(`Object.defineProperty(document, "hidden", {value: %t, configurable: true});
			document.dispatchEvent(new Event("visibilitychange"))`, hidden), nil)
	}
	p.KeyDown("ArrowLeft")
	p.awaitHeld(playpb.Key_KEY_LEFT)
	setHidden(true)
	p.awaitProbe(func(s probe.State) bool { return s.Paused && s.Held == 0 })
	setHidden(false)
	p.awaitProbe(sameGame)

	p.Leave("history.back()")
	p.Tap(".recent")
	p.awaitProbe(sameGame)
}

func playAgain(p playerPage) {
	p.play("demo")
	p.press("Enter")
	p.press("e")
	p.viewer().awaitExactStill()
	frame, _ := p.watched.LastFrame()
	uncached, err := tile.NewEncoder(tile.EncoderConfig{}).Encode(frame)
	if err != nil {
		p.t.Fatal(err)
	}
	p.reload()
	p.WaitFor("spy.stored")
	// On a busy machine the page may start without waiting for its cache to be read.
	testenv.Eventually(p.t, func() error {
		p.reload()
		p.viewer().awaitExactStill()
		if sent := p.pictureBytes(); sent == 0 || sent > len(uncached)/2 {
			return fmt.Errorf("a picture of %d bytes took %d after a reload", len(uncached), sent)
		}
		return nil
	})
}

func shareOneSeat(p playerPage) {
	p.Navigate(p.server.URL + "/play/missing")
	p.awaitText(".status h2", "No such game")
	p.Click(".status a")
	p.awaitText(".grid", "Skylark")

	p.play("flash")
	p.Eval(`void open(location.href, "other", "popup")`, nil)
	p.awaitText(".status h2", "Playing somewhere else")

	// Without its cookie this window is another player.
	p.Do(devtools(cdpnetwork.ClearBrowserCookies, struct{}{}), chromedp.Reload())
	p.awaitText(".status h2", "You are next")
	p.Eval(`open("", "other").close()`, nil)
	p.awaitState("playing")
}

func standInQueue(p playerPage) {
	operator := e2e.NewCaller(p.t, p.server.URL, e2e.AdminToken)
	awaitCounts := func(busy, line int) {
		p.t.Helper()
		testenv.Await(p.t, fmt.Sprintf("%d play and %d wait", busy, line), func() bool {
			activity := e2e.CallJSON[struct {
				Seats struct{ Busy int }
				Line  int
			}](operator, http.MethodGet, "/api/v1/admin/activity", nil)
			return activity.Seats.Busy == busy && activity.Line == line
		})
	}
	endGame := func() {
		type session struct{ Player string }
		playing := e2e.CallJSON[struct{ Sessions []session }](operator, http.MethodGet, "/api/v1/admin/sessions", nil).Sessions
		operator.Must(http.MethodDelete, "/api/v1/admin/sessions/"+playing[0].Player, nil)
	}
	for ahead := range 2 {
		e2e.PlayUntilEnded(p.t, p.server.URL, "flash", "--wait")
		awaitCounts(1, ahead)
	}

	p.Navigate(p.server.URL + "/selftest")
	p.Click("[name=start]")
	p.awaitText("[data-hop=allocation][data-state=untried]", "all its seats are taken")
	p.awaitText(".verdict[data-state=untried]", "needs a seat")
	p.picture("selftest-full")

	p.Click(p.pick("Skylark"))
	p.awaitText(".status h2", "You are number 2 in the queue")
	p.expect("document.title", "(2) Skylark 云雀 · tilecast")
	p.Click(".status a")
	p.Click(".card[href$=demo]")
	p.awaitText(".position", "2")

	endGame()
	p.awaitText(".status h2", "You are next")
	awaitCounts(1, 1)
	endGame()
	p.awaitState("playing")
	p.expect("document.title", "Skylark 云雀 · tilecast")
}

func shareOneAddress(p playerPage) {
	p.play("flash")
	p.Do(devtools(cdpnetwork.ClearBrowserCookies, struct{}{}))
	p.Eval(`void (globalThis.other = open(location.href, "other", "popup"))`, nil)
	p.WaitFor(`other.document.querySelector(".status h2").textContent === "Too many on this network"`)
	p.Eval(`other.close()`, nil)
}

func passSilentSwitch(p playerPage) {
	p.pick("Skylark")
	p.Eval(`navigator.standalone = false;
		delete Navigator.prototype.audioSession;
		void (globalThis.Audio = class extends Audio { constructor(url) { spy.audio = super(url) } })`, nil)
	p.Tap(".card")
	p.WaitFor("spy.audio.duration === 1 && !spy.audio.paused")
	p.choose("[name=sound]")
	p.WaitFor("spy.audio.paused")
}

// playLockedDown takes away what Safari's Lockdown Mode and blocked cookies do, for good.
func playLockedDown(p playerPage) {
	p.addScript(`
		for (const name of ["RTCPeerConnection", "AudioContext", "indexedDB"]) delete window[name];
		delete Navigator.prototype.getGamepads;
		Object.defineProperty(window, "localStorage", {get() { throw new DOMException("blocked", "SecurityError") }});`)
	p.play("demo")
	p.press("Enter")
	p.press("e")
	p.viewer().awaitExactStill()
}

func outlastARestart(p playerPage) {
	p.playProbe()
	p.touchAt(50, 60)
	p.server.Stop()
	p.awaitState("shutdown")
	p.server.Start()
	p.server.AwaitReady()
	p.awaitState("playing")
	p.touchAt(70, 80)
	p.awaitProbe(func(s probe.State) bool { return s.Boots == 1 })
}
