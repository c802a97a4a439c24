package browser

import (
	"errors"
	"fmt"
	"image"
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/debugger"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// openTogether opens the host's sheet, over the menu.
func (p playerPage) openTogether() {
	p.t.Helper()
	p.Click(".open-menu")
	p.awaitSheet()
	p.Click("[name=invite]")
	p.WaitFor(`document.querySelector(".together .segments") && !document.querySelector(".busy")`)
}

func (p playerPage) makeLink(role string) (link string) {
	p.t.Helper()
	p.Click(".together [value=" + role + "]")
	p.Click(".together [name=make]")
	p.WaitFor(`document.querySelector(".together img").naturalWidth > 0 && !document.querySelector(".busy")`)
	p.Eval(`document.querySelector(".together input").value`, &link)
	return link
}

func (p playerPage) closeTogether() {
	p.t.Helper()
	p.Click(".together [name=close]")
	p.Click(".menu [name=resume]")
	p.WaitFor(`!document.querySelector(".sheet")`)
}

func (p playerPage) confirmIn(selector string) {
	p.t.Helper()
	p.Click(selector)
	p.WaitFor(`document.querySelector(".confirm [name=confirm][aria-disabled=false]")`)
	p.Click(".confirm [name=confirm]")
	p.WaitFor(`!document.querySelector(".confirm, .busy")`)
}

func (p playerPage) awaitKeysShown(shown bool) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`[...document.querySelectorAll("[data-key]")].some((key) => key.getClientRects().length) === %t`, shown))
}

func (p playerPage) awaitPads(first, second byte) {
	p.t.Helper()
	testenv.Eventually(p.t, func() error {
		canvas := p.viewer().canvas()
		picture := tile.Picture{Width: canvas.Rect.Dx(), Height: canvas.Rect.Dy()}
		for i := 0; i < len(canvas.Pix); i += 4 {
			picture.XRGB = append(picture.XRGB, uint32(canvas.Pix[i])<<16|uint32(canvas.Pix[i+1])<<8|uint32(canvas.Pix[i+2]))
		}
		if lamps := testrom.ReadLamps(picture); lamps.Buttons != first || lamps.Second != second {
			return fmt.Errorf("the pads hold %08b and %08b, want %08b and %08b", lamps.Buttons, lamps.Second, first, second)
		}
		return nil
	})
}

// changingPictures returns so many pictures of a NES game, each unlike the one before.
func (p playerPage) changingPictures(count int) (pictures []*image.RGBA) {
	p.t.Helper()
	testenv.Eventually(p.t, func() error {
		// The canvas is transparent until its first picture.
		picture := p.viewer().canvas()
		if picture.Opaque() && picture.Rect.Dx() == 256 && (pictures == nil || !sameImage(picture, pictures[len(pictures)-1])) {
			pictures = append(pictures, picture)
		}
		if len(pictures) < count {
			return errors.New("the canvas does not keep changing")
		}
		return nil
	})
	return pictures
}

func TestBrowsersPlayTheNESTogetherWhileAThirdWatches(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	server, game := e2e.ServeROM(t, "lamps.nes", testrom.NES(), "--listen", testenv.LANAddress+":0")
	host, second, third := openPlayer(t), openPlayer(t), openPlayer(t)
	host.server = server
	host.play(game)
	host.openTogether()
	toPlay, toWatch := host.makeLink("player"), host.makeLink("viewer")

	third.addScript(faultScript)
	third.Navigate(toWatch)
	third.awaitText(".toast", "The host has paused the game.")
	third.expectPath(transport.WebSocket)
	third.picture("together-viewer")
	host.closeTogether()
	wantTheCoresFrames(t, e2e.FileWith(t, "lamps.nes", string(testrom.NES())), third.changingPictures(6))
	toggleScrolling := func(firstPad, secondPad byte) {
		host.KeyDown(" ")
		host.awaitPads(firstPad|testrom.NESSelect, secondPad)
		host.KeyUp(" ")
	}
	toggleScrolling(0, 0)

	second.addScript(stalledSocket)
	second.Navigate(toPlay)
	second.awaitToast("You have pad 2.")
	second.expectPath(transport.Direct)
	second.awaitKeysShown(true)
	third.awaitKeysShown(false)
	third.KeyDown("ArrowUp")
	host.KeyDown("ArrowLeft")
	second.KeyDown("ArrowRight")
	second.KeyDown("x")
	allSee := func(secondPad byte) {
		for _, p := range []playerPage{host, second, third} {
			p.awaitPads(testrom.NESLeft, secondPad)
			if !sameImage(p.viewer().canvas(), host.viewer().canvas()) {
				t.Error("they do not all see the same picture")
			}
		}
	}
	allSee(testrom.NESRight | testrom.NESA)

	// The viewer's page stands still, and reads nothing, while the picture scrolls again.
	third.Do(devtools(debugger.Enable, debugger.EnableParams{}), devtools(debugger.Pause, struct{}{}))
	second.KeyUp("x")
	toggleScrolling(testrom.NESLeft, testrom.NESRight)
	host.changingPictures(8)
	second.changingPictures(8)
	toggleScrolling(testrom.NESLeft, testrom.NESRight)
	second.KeyDown("z")
	host.awaitPads(testrom.NESLeft, testrom.NESRight|testrom.NESB)
	third.Do(devtools(debugger.Disable, struct{}{}))
	allSee(testrom.NESRight | testrom.NESB)

	host.openTogether()
	host.picture("together-host")
	host.confirmIn(".together [name=end]")
	third.WaitFor(`["removed", "inviteEnded"].includes(document.querySelector(".play").dataset.state)`)
	third.Leave("location.reload()")
	third.awaitText(".status", "This invite has ended")
	host.closeTogether()
	second.KeyUp("z")
	second.awaitPads(0, testrom.NESRight)
}

func TestBrowserHandsTheKeypadOverAndRemovesAJoiner(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	host, friend := openPlayer(t), openPlayer(t, browser.Phone())
	host.server = e2e.StartServe(t, "--games", e2e.GameFolder(t, probe.Package()))
	host.addScript(faultScript)
	friend.addScript(faultScript)
	host.playProbe()
	host.openTogether()
	// The second half of a double tap comes as End invite takes the button's place.
	host.Eval(`new MutationObserver((_, observer) => {
		const end = document.querySelector(".together [name=end]");
		if (end) observer.disconnect(), end.click();
	}).observe(document.body, {subtree: true, childList: true})`, nil)
	link := host.makeLink("player")
	host.expect(`document.querySelector(".confirm") === null`, true)
	friend.Navigate(link)
	friend.awaitToast("once the host hands over")
	friend.awaitKeysShown(false)

	host.Click(".together [name=hand-over]")
	host.closeTogether()
	host.awaitKeysShown(false)
	friend.awaitKeysShown(true)
	host.KeyDown("ArrowUp")
	friend.TouchDown(0, friend.keyAt(playpb.Key_KEY_LEFT))
	host.awaitHeld(playpb.Key_KEY_LEFT)
	host.KeyUp("ArrowUp")
	host.picture("together-handed-over")
	friend.picture("together-player")
	host.Click(".toast [name=take-back]")
	friend.awaitKeysShown(false)
	friend.awaitHeld()
	friend.TouchUp(0)
	host.awaitKeysShown(true)

	// What the host types is theirs alone.
	host.press("4")
	host.WaitFor(`document.querySelector(".entry input")`)
	friend.awaitText(".toast", "The host has paused the game.")
	friend.expect(`document.querySelector(".sheet") === null`, true)
	host.press("Escape")
	host.WaitFor(`!document.querySelector(".sheet")`)

	friend.Tap(".open-menu")
	friend.awaitSheet()
	friend.expect(`[...document.querySelectorAll(".menu .tiles button")].map(({name}) => name).join()`, "people,screenshot,quit")
	friend.picture("together-menu")
	friend.tapInSheet("[name=resume]")

	// The host's page goes, and comes back with a link that it can no longer show.
	var game string
	host.Eval("location.href", &game)
	host.Navigate("about:blank")
	friend.awaitText(".toast", "waits for the host’s connection")
	host.Navigate(game)
	host.awaitState("playing")
	host.openTogether()
	host.Click(".together [value=player]")
	host.awaitText(".together", "A link that you made earlier still works.")
	host.confirmIn(".together [name=remove]")
	friend.WaitFor(`document.querySelector(".play").dataset.state === "removed"`)
	host.awaitText(".together .outcome", "was removed")
	friend.Navigate("about:blank")
	friend.Do(devtools(cdpnetwork.ClearBrowserCookies, struct{}{}))
	friend.Navigate(link)
	friend.awaitText(".status", "This invite has ended")

	friend.Navigate(host.makeLink("player"))
	friend.awaitState("playing")
	host.Click(".together [name=close]")
	host.Click(".menu [name=quit]")
	friend.awaitState("hostLeft")
}

func TestBrowserKeepsAnInviteThroughALoginElsewhere(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	server := e2e.StartServe(t, append([]string{"--no-guests"}, e2e.TokenFlags...)...).URL
	ann := e2e.NewCaller(t, server, "")
	ann.Enter("signup", "ann")
	host := e2e.WatchPlayer(t, headless.Config{Server: server, Game: "demo", User: "ann", Password: e2e.Password}, func(tile.Picture) bool { return true })
	host.Until("she plays", func([]bool, int) bool { return true })
	invite := e2e.CallJSON[api.NewInvite](ann, http.MethodPost, "/api/v1/me/session/invites", api.InviteRequest{Role: api.InviteViewer})
	login := e2e.CallJSON[struct{ URL string }](e2e.NewCaller(t, server, e2e.AdminToken), http.MethodPost, "/api/v1/admin/logins",
		map[string]string{"external_id": "7", "display_name": "<b>Bob</b>", "game": "demo"})

	p := openPlayer(t)
	p.addScript(faultScript)
	p.Navigate(invite.URL)
	p.WaitFor(`document.querySelector(".wall")`)
	p.Navigate("about:blank")
	p.Navigate(login.URL)
	p.awaitToast("You are watching. ann has the controls.")
	p.Click(".open-menu")
	p.awaitSheet()
	p.Click("[name=people]")
	p.awaitText(".people", "<b>Bob</b> (you)")
}
