package browser

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
)

// consolePage is the console in a browser. What it did is checked through the API.
type consolePage struct {
	playerPage
	api e2e.Caller
}

func TestAnOperatorRunsAServerFromTheConsole(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	p := consolePage{playerPage: openPlayer(t)}
	p.server = e2e.StartServe(t, e2e.TokenFlags...)
	p.api = e2e.NewCaller(t, p.server.URL, e2e.AdminToken)

	p.setUp()
	game := p.uploadGames()
	p.editGame(game)
	p.showAwkwardTitles(game)
	p.endSession(game)
	p.showCrash(game)
	p.findAndDelete(game)
	p.showCharges()
	p.manageUsersAndTokens()
	p.turnPages()

	p.Click(".log-out")
	p.Click(".gate .language")
	p.sees(".gate", "请以管理员身份登录")
	p.submit(".gate", "name", "老板", "password", "not the password")
	p.sees(".refusal", "名称或密码不正确")
	p.submit(".gate", "password", e2e.Password)
	p.sees("nav", "概览")
}

// sees waits for an element that holds the text.
func (p consolePage) sees(selector, text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`[...document.querySelectorAll(%q)].some((element) => element.textContent.includes(%q))`, selector, text))
}

func (p consolePage) open(view string) {
	p.t.Helper()
	link := fmt.Sprintf(`nav [href="#%s"]`, view)
	p.Center(link)
	// Until its answer comes, a form that was sent counts as unsaved.
	p.WaitFor(`!document.querySelector("form[aria-busy]")`)
	// A view of one thing has its list's link lit already, so only the change of view tells.
	p.Eval(fmt.Sprintf(`leaving = location.hash !== "#%s" && document.querySelector("main"); null`, view), nil)
	p.Click(link)
	p.WaitFor(fmt.Sprintf(`document.querySelector("main") !== leaving && document.querySelector('nav [aria-current=page]').hash === "#%s"`, view))
}

// submit types over a form's fields, given as name, value, name, value, and sends it.
func (p consolePage) submit(form string, fields ...string) {
	p.t.Helper()
	for pair := range slices.Chunk(fields, 2) {
		p.Click(fmt.Sprintf("%s [name=%s]", form, pair[0]))
		p.Eval(`document.activeElement.select()`, nil)
		p.Type(pair[1])
	}
	p.Click(form + " [type=submit]")
}

func (p consolePage) game(id string) api.AdminGame {
	p.t.Helper()
	return e2e.CallJSON[api.AdminGame](p.api, http.MethodGet, "/api/v1/admin/games/"+id, nil)
}

func (p consolePage) setUp() {
	p.Navigate(p.server.URL + "/admin#setup=" + e2e.AnnouncedSetupCode.FindStringSubmatch(p.server.Log.String())[1])
	p.WaitFor(`document.querySelector(".gate form") && location.hash === ""`)
	p.submit(".gate", "name", "老板", "password", e2e.Password)
	p.sees(".sessions", "Nobody is playing")
}

func (p consolePage) drop(paths ...string) {
	at := p.Center(".drop")
	files := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		p.Do(devtools(input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at.X, Y: at.Y, Data: files}))
	}
}

// uploadGames drops a folder with a game and its files, and a bad file.
func (p consolePage) uploadGames() (id string) {
	folder := e2e.FolderOf(p.t, map[string][]byte{
		"mine/探针.mrp":      probe.Package(),
		"mine/探针.json":     []byte(`{"title": "Dropped", "heap_kb": 4096}`),
		"mine/探针/地图.bin":   []byte("a resource"),
		"mine/read me.txt": []byte("no game"),
		"<b>bad.mrp":       []byte("not a game"),
	})
	p.open("games")
	p.drop(filepath.Join(folder, "mine"), filepath.Join(folder, "<b>bad.mrp"))
	p.sees(".uploads", "1 added · 0 already here · 1 refused")
	p.sees(".uploads [data-state=refused]", "<b>bad.mrp")
	p.sees(".list.games", "Dropped")

	game := p.game(p.api.AllGames()[2].ID)
	if game.Resources != 1 || game.Settings.HeapKB != 4096 {
		p.t.Errorf("the game has %d resources and the settings %+v", game.Resources, game.Settings)
	}
	p.sees(".uploads [data-state=taken]", game.Reason)
	return game.ID
}

func (p consolePage) editGame(id string) {
	p.Click(".uploads a")
	p.submit(".details", "title", "雷电", "tags", "射击，arcade", "order", "2")
	p.sees("h1", "雷电")
	p.submit(".settings", "timer_floor_ms", "5000")
	p.sees(".settings .refusal", "timer")
	p.submit(".settings", "timer_floor_ms", "50")
	p.sees(".versions tr", "Version 2")
	game := p.game(id)
	if got := fmt.Sprint(game.Tags, game.Order, game.Settings.TimerFloorMS, game.Settings.HeapKB); got != "[射击 arcade] 2 50 4096" {
		p.t.Errorf("the edits gave %s", got)
	}
	p.Click(`.versions [data-key="1"] .use`)
	p.sees(".ask .changes", "50 → none")
	p.submit(".ask")
	p.WaitFor(`document.querySelector('.versions [data-key="2"] .use') && document.querySelector("[name=timer_floor_ms]").value === ""`)

	p.Eval(`new Promise((resolve) => document.createElement("canvas").toBlob(resolve)).then((picture) => {
		const chooser = document.querySelector(".cover-box input"), files = new DataTransfer();
		files.items.add(new File([picture], "cover.png"));
		chooser.files = files.files;
		chooser.dispatchEvent(new Event("change"));
	})`, nil)
	const canvasWidth = "300"
	p.WaitFor(`document.querySelector(".cover-box img").naturalWidth === ` + canvasWidth)
}

func (p consolePage) showAwkwardTitles(id string) {
	for i, title := range e2e.AwkwardTitles {
		p.api.Must(http.MethodPatch, "/api/v1/admin/games/"+id, map[string]string{"title": title})
		p.open("audit")
		p.showsAsText(".entries", "<b>bad.mrp")
		p.open("games")
		p.showsAsText(".game", title)
		p.Click(fmt.Sprintf(`.game[href="#games/%s"]`, id))
		p.showsAsText("h1", title)

		// Saving another field must leave the title as it is.
		vendor := fmt.Sprint("vendor ", i)
		p.submit(".details", "vendor", vendor)
		testenv.Await(p.t, "the vendor is saved", func() bool { return p.game(id).Vendor == vendor })
		if got := p.game(id).Title; got != title {
			p.t.Errorf("the title %q became %q", title, got)
		}
	}
}

func (p consolePage) showsAsText(selector, text string) {
	p.t.Helper()
	p.sees(selector, text)
	var injected int
	p.Eval(`document.querySelectorAll("body script, img[src=x], td b").length`, &injected)
	if injected > 0 {
		p.t.Errorf("%q became markup", text)
	}
}

func (p consolePage) endSession(game string) {
	p.api.Must(http.MethodPatch, "/api/v1/admin/games/"+game, map[string]string{"title": e2e.AwkwardTitles[0]})
	ended := e2e.PlayUntilEnded(p.t, p.server.URL, game)
	p.open("nodes")
	p.WaitFor(`document.querySelector(".seats [data-state=busy]")`)
	p.open("overview")
	p.sees(".sessions td", "WebSocket")
	p.showsAsText(".sessions td", e2e.AwkwardTitles[0])
	p.sees(".chart", "Peak 1")
	p.Click(".sessions .end")
	p.submit(".ask")
	if report := <-ended; report.End != "operator" {
		p.t.Errorf("the game ended with %q %s", report.End, report.EndDetail)
	}
	p.sees(".sessions", "Nobody is playing")
}

func (p consolePage) showCrash(game string) {
	session := e2e.NewCaller(p.t, p.server.URL, "").PlayProbe(game)
	session.Send(&playpb.Up{Kind: &playpb.Up_Input{Input: &playpb.Input{Number: 1, Kind: &playpb.Input_KeyDown{KeyDown: probe.KeyCrash}}}})
	session.AwaitEnd()
	testenv.Await(p.t, "the recording is stored", func() bool {
		return e2e.CallJSON[api.RecordingsPage](p.api, http.MethodGet, "/api/v1/admin/recordings", nil).Total > 0
	})
	p.Eval(fmt.Sprintf(`location.hash = "#games/%s"`, game), nil)
	p.sees(".recordings td", "the game crashed")
	p.expect(`fetch(document.querySelector(".recordings a.export").href).then((answer) => answer.text()).then((file) => file.slice(0, 8))`, "TCRECORD")
}

func (p consolePage) takeSecret() (secret string) {
	p.t.Helper()
	p.WaitFor(`document.querySelector(".secret")`)
	p.KeyDown("Enter")
	p.KeyUp("Enter")
	p.Eval(`document.querySelector(".secret").value`, &secret)
	p.submit(".ask")
	return secret
}

func (p consolePage) manageUsersAndTokens() {
	p.open("users")
	p.Click(".create")
	p.submit(".ask", "name", "小明")
	credentials := map[string]string{"name": "小明", "password": p.takeSecret()}
	player := e2e.NewCaller(p.t, p.server.URL, "")
	id := e2e.CallJSON[api.User](player, http.MethodPost, "/api/v1/login", credentials).ID
	row := fmt.Sprintf(`[data-key=%q] `, id)
	p.Click(row + ".reset")
	p.submit(".ask")
	credentials["password"] = p.takeSecret()
	player.Must(http.MethodPost, "/api/v1/login", credentials)
	p.Click(".users tr:last-child .toggle")
	p.sees(".caution", "your own account")
	p.Click(".ask .secondary")
	p.Click(row + ".toggle")
	p.submit(".ask")
	p.sees(row, "Disabled")
	p.Click(row + ".delete")
	p.submit(".ask")
	p.WaitFor(`document.querySelectorAll(".users tbody tr").length === 1`)

	p.open("tokens")
	p.Click(".create")
	p.submit(".ask", "name", "deploy")
	script := e2e.NewCaller(p.t, p.server.URL, p.takeSecret())
	script.Must(http.MethodGet, "/metrics", nil)
	p.Click(".tokens .delete")
	p.submit(".ask")
	p.sees(".tokens", "No tokens")
	if reply := script.Send(http.MethodGet, "/metrics", nil); reply.ErrorCode() != "bad_token" {
		p.t.Errorf("a revoked token got %v", reply)
	}

	p.open("audit")
	p.Click(".search input")
	p.Type("disable an acc")
	p.WaitFor(`document.querySelectorAll(".entries tbody tr").length === 1`)
	p.sees(".entries", "Disable an account · "+id)
}

func (p consolePage) findAndDelete(id string) {
	// Rows that come late must not take the focus from the search.
	p.Eval(`{
		const send = fetch, searching = new Promise((go) => addEventListener("focusin", ({target}) => target.type === "search" && go()));
		globalThis.fetch = (path, init) => path.includes("admin/games?") ? searching.then(() => send(path, init)) : send(path, init);
		null
	}`, nil)
	p.open("games")
	p.Click(".search input")
	p.WaitFor(`document.querySelector(".game")`)
	p.expect("document.activeElement.type", "search")
	p.Type("射击")
	p.WaitFor(`document.querySelectorAll(".game").length === 1`)
	p.Click(".game")
	p.Click(".heading .delete")
	p.submit(".ask")
	p.sees(".list.games", "Nothing matches")
	if reply := p.api.Send(http.MethodGet, "/api/v1/admin/games/"+id, nil); reply.Status != http.StatusNotFound {
		p.t.Errorf("the deleted game is %v", reply)
	}
	p.Click(".heading .segments > :last-child")
	p.sees(".list.games", "Kept until")
	p.Click(".list.games .restore")
	p.sees(".list.games", "Nothing matches")
	p.api.Must(http.MethodGet, "/api/v1/admin/games/"+id, nil)
}

func (p consolePage) showCharges() {
	game := e2e.CallJSON[e2e.Game](p.api, http.MethodPost, "/api/v1/admin/games", e2e.FormFile(shop.Package()))
	p.Eval(fmt.Sprintf(`location.hash = "#games/%s"`, game.ID), nil)
	p.sees(".charges", "Charges through the billing plugin.")
	p.sees(".charges", "Charges by SMS.")
}

// turnPages empties the last page, which must lead back to the first.
func (p consolePage) turnPages() {
	p.open("nodes")
	for i := range 101 {
		p.api.Must(http.MethodPost, "/api/v1/admin/tokens", map[string]string{"name": fmt.Sprint("rack ", i), "role": "node"})
	}
	p.open("tokens")
	p.sees(".pager", "1–100 of 101")
	p.Click(`[aria-label="Next page"]`)
	p.sees(".pager", "101–101 of 101")
	p.Click(".tokens .delete")
	p.submit(".ask")
	p.WaitFor(`document.querySelectorAll(".tokens tbody tr").length === 100 && document.querySelector(".pager").hidden`)
}
