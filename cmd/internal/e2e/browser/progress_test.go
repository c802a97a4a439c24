package browser

import (
	"net/http"
	"testing"

	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

// The page says what became of a player's progress, and of their login.
func TestBrowserTellsOfProgress(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	p := openFaultyPhone(t)
	p.runFaulty("a guest logs in", bringGuestProgress)
	p.runFaulty("a login ends", endLogin, "--password-help", "Write to <b>us")
	p.runFaulty("an autosave fails", meetDamagedAutosave)
	p.runFaulty("a replay differs", meetOtherReplay)
	p.runFaulty("the store fails", meetFailingStore)
	p.runFaulty("storage is full", makeRoom)
	p.runFaulty("reasons", hearTrueReasons)
}

// playAndQuit leaves the probe game with a count of saves.
func (p faultyServer) playAndQuit(saves int) {
	p.t.Helper()
	p.playProbe()
	for count := range saves {
		p.saveInGame(count + 1)
	}
	p.quit()
}

// becomeGuestWithRival leaves an account with one save, and this browser a guest with two.
func (p faultyServer) becomeGuestWithRival() {
	p.t.Helper()
	p.enter("signup")
	p.playAndQuit(1)
	p.Tap(".who")
	p.Tap("[name=log-out]")
	p.WaitFor(`document.querySelector(".who svg")`)
	p.playAndQuit(2)
}

func bringGuestProgress(p faultyServer) {
	const invited = `!document.querySelector(".invitation").hidden`
	p.expect(invited, false)
	p.becomeGuestWithRival()
	p.awaitText(".invitation", "WeChat")
	p.Tap(".invitation [name=signup]")
	p.awaitText(".login-forms [aria-pressed=true]", "Sign up")
	p.press("Escape")
	p.Tap(".invitation [name=later]")
	p.pick("Probe")
	p.expect(invited, false)

	p.Tap(".who")
	p.awaitText(".login-forms [aria-pressed=true]", "Log in")
	p.awaitText(".forgotten", "Ask the server’s operator")
	p.fill("name", playerName, "password", e2e.Password)
	p.awaitText(".offer", "both as a guest and with your account")
	p.expect(`new Set([...document.querySelectorAll(".offer time")].map((time) => time.dateTime)).size`, 2.0)
	p.press("Escape")
	p.awaitText(".grid .offered", "Probe")
	p.Center(".recents .offered .offer-mark")

	p.doubleTap(".recent", ".offer [name=take]")
	p.expect(`document.querySelector(".play").dataset.state`, "connecting")
	p.Tap(".offer [name=take]")
	p.awaitSaves(2)
	p.quit()
	p.WaitFor(`!document.querySelector(".offered")`)
	p.openDetails(p.game)
	p.agree(".kept [data-reason=restore] [name=restore]")
	p.awaitText(".save-files .outcome", "Restored")
	p.play(p.game)
	p.awaitSaves(1)
}

// changePasswordElsewhere ends the browser's login.
func (p faultyServer) changePasswordElsewhere() {
	other := e2e.NewCaller(p.t, p.server.URL, "")
	other.Enter("login", playerName)
	other.Must(http.MethodPost, "/api/v1/me/password", map[string]string{"password": e2e.Password, "new_password": e2e.Password})
}

func endLogin(p faultyServer) {
	const ended = "Your login has ended"
	p.enter("signup")
	p.playProbe()
	p.saveInGame(1)
	p.useSlot("save", "Saved.")

	p.failRequests("GET /api/v1/me/saves/")
	p.fromMenu("slots")
	p.awaitText(".slots", "could not be shown")
	p.expect(`document.querySelectorAll(".slots .row").length`, 0.0)
	p.failRequests("")
	p.Tap(".slots [name=retry]")
	p.Center(".slots [name=load]")
	p.press("Escape")
	p.press("Escape")

	p.changePasswordElsewhere()
	p.awaitText(".status h2", ended)
	p.Tap(".status [name=logIn]")
	p.awaitText(".wall h2", ended)
	p.awaitText(".forgotten", "Write to <b>us")
	p.fill("name", playerName, "password", e2e.Password)
	p.awaitSaves(1)
	p.quit()

	// A cookie that expires is simply gone.
	p.Do(devtools(cdpnetwork.ClearBrowserCookies, struct{}{}))
	p.Navigate(p.server.URL + "/play/" + p.game)
	p.awaitText(".wall h2", ended)
	p.fill("name", playerName, "password", e2e.Password)
	p.awaitSaves(1)
	p.quit()

	p.changePasswordElsewhere()
	p.Navigate(p.server.URL + "/play/" + p.game)
	p.Tap(".wall [name=guest]")
	p.awaitSaves(0)

	p.Tap(".open-menu")
	p.reload()
	p.Tap(".toast [name=signup]")
	p.awaitText(".login-forms [aria-pressed=true]", "Sign up")
	p.reload()
	p.awaitToast("Back where you left off")
	p.expect(`spy.toasts.some((toast) => toast.includes("guest"))`, false)
}

func meetOtherReplay(p faultyServer) {
	p.playAndQuit(1)
	// Two marks, between which the game is said to have drawn 127 frames in no time.
	p.exec(`UPDATE save_snapshots SET journal = x'0a0212000a041202087f'`)
	p.play(p.game)
	p.awaitToast("could not be brought back")
	p.saveInGame(2)
	p.quit()
}

func meetDamagedAutosave(p faultyServer) {
	p.playAndQuit(1)
	p.exec(`UPDATE save_snapshots SET data = x'00', digest = ''`)
	p.play(p.game)
	p.awaitToast("The autosave is kept")
	p.quit()

	p.Eval(`sessionStorage.stall = "GET /api/v1/me/saves/"`, nil)
	p.play(p.game)
	p.Eval(`sessionStorage.stall = ""; spy.release()`, nil)
	p.Tap(".toast [name=choose]")
	p.awaitText(".offer", "did not load last time")
	p.Tap(".offer [name=keep]")
	p.WaitFor(`!document.querySelector(".offer")`)
	p.Tap("[name=slots]")
	p.awaitText(".kept [data-reason=unrestorable]", "Kept until")
}

func meetFailingStore(p faultyServer) {
	p.playProbe()
	mendStore, mendDisk := p.breakStore(), p.breakDisk()
	p.saveInGame(1)
	p.awaitToast("cannot store your newest save")
	mendDisk()
	p.awaitToast("not stored yet")
	p.Center(".unsaved")
	mendStore()
	p.awaitToast("stored now")
	p.expect(`document.querySelector(".unsaved")`, nil)

	mendStore = p.breakStore()
	p.saveInGame(2)
	p.fromMenu("quit")
	p.awaitText(".status .trouble", "not stored yet")
	mendStore()
	p.Tap(".status a")
	p.refuseSeats("saves_waiting")
	p.Tap(".recent")
	p.awaitText(".status h2", "Waiting for your newest save")
	p.failRequests("")
	p.awaitSaves(2)
}

func makeRoom(p faultyServer) {
	p.enter("signup")
	p.play("flash")
	p.quit()
	p.fillStorage()
	p.Navigate(p.server.URL + "/play/" + p.game)
	p.awaitText(".status h2", "Your storage is full")
	p.Center(".status [name=makeRoom]")

	p.exec(`UPDATE saves SET bytes = 0`)
	p.Tap(".status [name=tryAgain]")
	p.awaitHeld()
	// Otherwise what the game writes as it starts is refused, and the news moves the menu under the finger.
	p.awaitFirstSave()
	p.fillStorage()
	p.useSlot("save", "The slot was not saved")
	p.saveInGame(1)
	p.awaitToast("Your storage is full")
	p.fromMenu("make-room")
	p.Tap(".storage [value=flash]")
	p.agree("[name=delete]")
	p.WaitFor(`!document.querySelector(".storage [value=flash]")`)
	p.Navigate(p.server.URL + "/play/" + p.game)
	p.awaitSaves(1)
	p.useSlot("save", "Saved.")
}

func hearTrueReasons(p faultyServer) {
	p.playAndQuit(1)
	p.exec(`UPDATE save_leases SET ended = FALSE`)
	p.play(p.game)
	p.awaitToast("gone back to its last save")

	p.Eval(`fetch("/api/v1/me/saves/`+p.game+`", {method: "DELETE", headers: {"Content-Type": "application/json"}}).then(() => {})`, nil)
	p.awaitText(".status h2", "Your saves were changed")
	p.Tap(".status .primary")
	p.awaitSaves(0)

	p.operator.Must(http.MethodDelete, "/api/v1/admin/games/"+p.game, nil)
	p.awaitText(".status h2", "This game was removed")

	p.refuseSeats("server_full")
	p.Navigate(p.server.URL + "/play/flash")
	p.awaitText(".status h2", "no room for a new game")
	p.failRequests("")

	// The guests of this address now hold all that they may.
	p.exec(`UPDATE saves SET kept_bytes = 1024 * 1024 * 1024`)
	p.Navigate(p.server.URL + "/play/flash")
	p.Tap(".status [name=signUp]")
	p.fill("name", playerName, "password", e2e.Password)
	p.awaitState("playing")
}
