package browser

import (
	"os"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

// A phone on the local network: an insecure origin, and the data channel.
func TestBrowserOnAPhone(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	p := openPlayer(t, browser.Phone())
	p.scripts = []string{stalledSocket}
	p.flags = []string{"--listen", testenv.LANAddress + ":0", "--games", e2e.GameFolder(t, probe.Package())}

	p.watch("a whole session by touch", testenv.LANAddress, playByTouch)
	p.watch("demo by keys", testenv.LANAddress, func(p playerPage) { playDemoByKeys(p, transport.Direct) })
	p.run("touch on the picture", touchPicture)
	p.run("layouts", checkLayouts)
	p.run("prompts", answerPrompts)
	p.run("sound", hearSound)
	p.run("notices and endings", meetEndings)
	p.run("a game that insists", refuseAGameThatInsists, "--games", e2e.GameFolder(t, shop.Package()))
	p.run("reload, drop and hide", comeBack)
	p.watch("second session", testenv.LANAddress, playAgain)
	p.run("silent switch before iOS 16.4", passSilentSwitch)
	p.run("keypad", useKeypad)
	p.run("rewind and fast-forward", rewindAndUndo)
}

// The first run: serve with no flags, and a browser with no flag for WebRTC, which then cannot use loopback.
func TestBrowserOnLoopback(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	p := openPlayer(t)
	withProbe := []string{"--games", e2e.GameFolder(t, probe.Package())}

	p.watch("demo by keys", "127.0.0.1", func(p playerPage) { playDemoByKeys(p, transport.WebSocket) })
	p.run("keyboard and mouse", useKeyboardAndMouse, withProbe...)
	p.run("soft keys in dialogs", answerBySoftKeys, withProbe...)
	p.run("turbo", holdWithTurbo, withProbe...)
	p.run("typing", typeWithoutIdling, withProbe...)
	p.run("a restart", outlastARestart, withProbe...)
	p.run("back", goBack, withProbe...)
	p.run("no downloads", saveWithoutDownloads, withProbe...)
	p.run("searching", searchLibrary, append([]string{"--games", e2e.GameFolder(t, probe.Package())}, e2e.TokenFlags...)...)
	p.run("library", browseLibrary, "--games", e2e.GameFolder(t, retitled(probe.Package(), markupTitle)))
	p.run("a press during a refresh", pressThroughARefresh)
	p.run("a small screen that turns", turnSmallScreen, "--games", e2e.GameFolder(t, probe.Corner()))
	p.watch("menu", "127.0.0.1", useMenu)
	p.run("tags and favourites", narrowLibrary, e2e.TokenFlags...)
	p.run("a thousand games", browseThousandGames)
	p.run("account", liveAnAccount, "--no-guests")
	p.run("remapping", remapOneGame, "--games", e2e.FolderOf(t, map[string][]byte{"a.mrp": probe.Package(), "b.mrp": retitled(probe.Package(), "Other")}))
	p.run("one address", shareOneAddress, "--seats-per-address", "1")
	p.run("one seat", shareOneSeat, "--seats", "1")
	p.run("the queue", standInQueue, append([]string{"--seats", "1"}, e2e.TokenFlags...)...)
	p.run("gamepad in menus", steerByGamepad, withProbe...)
	p.watch("without WebRTC, sound or storage", "127.0.0.1", playLockedDown)
}

func playByTouch(p playerPage) {
	p.Tap(p.pick("Skylark"))
	p.awaitState("playing")
	p.expect("isSecureContext", false)
	p.expectPath(transport.Direct)

	// Skylark stands still only when paused, and can be paused only once started.
	p.TouchDown(0, p.pixelAt(120, 160))
	p.TouchMove(0, p.pixelAt(60, 120))
	p.TouchUp(0)
	p.TouchDown(1, p.keyAt(playpb.Key_KEY_RIGHT))
	p.TouchDown(2, p.keyAt(playpb.Key_KEY_8))
	p.WaitFor(`document.querySelectorAll(".key.down").length === 2`)
	p.TouchUp(1)
	p.TouchUp(2)
	p.tapKey(playpb.Key_KEY_SOFT_RIGHT)
	p.viewer().awaitExactStill()

	p.Tap(".open-menu")
	p.tapInSheet("[name=quit]")
	p.awaitText(".recent", "Skylark")
}

func playDemoByKeys(p playerPage, path transport.Path) {
	p.Click(p.pick("Skylark"))
	p.awaitState("playing")
	p.expectPath(path)
	p.press("Enter")
	p.press("e")
	before := p.viewer().awaitExactStill()

	p.press("e")
	p.KeyDown("ArrowLeft")
	p.viewer().awaitChange(before)
	p.KeyUp("ArrowLeft")
	p.press("e")
	p.viewer().awaitExactStill()
}

func useMenu(p playerPage) {
	p.playProbe()
	p.KeyDown("ArrowUp")
	p.awaitHeld(playpb.Key_KEY_UP)
	beforePause := p.viewer().awaitExactStill()
	p.press("Escape")
	p.awaitProbe(func(s probe.State) bool { return s.Paused && s.Held == 0 })
	p.KeyUp("ArrowUp")
	p.awaitSheet()

	awaitDownload := p.allowDownloads()
	p.Click("[name=screenshot]")
	screenshot, err := os.ReadFile(awaitDownload("Probe*.png"))
	testenv.Must(p.t, err)
	if !sameImage(p.viewer().decodePNG(screenshot), beforePause) {
		p.t.Error("the screenshot is not the game's last frame before its pause")
	}

	p.Click("[name=figures]")
	p.Click(`[name=bytesPerSecond][value="1000"]`)
	p.WaitFor(`/WebSocket.*\d+ ms.*KB\/s/.test(document.querySelector(".figures").textContent)`)
	p.Click("[name=restart]")
	p.Click(confirmButton)
	p.awaitProbe(func(s probe.State) bool { return s.Boots == 2 && !s.Paused })

	p.reload()
	p.press("Escape")
	p.awaitText("[name=bytesPerSecond][aria-pressed=true]", "1")
	p.expect(`document.querySelector(".figures").hidden`, false)
}
