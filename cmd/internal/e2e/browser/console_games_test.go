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
	"github.com/tilecast/tilecast/proto/api"
)

const adminGames = "/api/v1/admin/games"

func openConsole(t *testing.T) consolePage {
	p := consolePage{playerPage: openPlayer(t)}
	p.server = e2e.StartServe(t, e2e.TokenFlags...)
	p.api = e2e.NewCaller(t, p.server.URL, e2e.AdminToken)
	p.setUp()
	return p
}

func (p consolePage) wantGames(query string, want int) {
	p.t.Helper()
	if got := e2e.CallJSON[api.AdminGamePage](p.api, http.MethodGet, adminGames+"?"+query, nil).Total; got != want {
		p.t.Errorf("?%s lists %d games, want %d", query, got, want)
	}
}

// fitsAPhone checks that the page does not scroll sideways on the narrowest one.
func (p consolePage) fitsAPhone(name string) {
	p.t.Helper()
	for _, size := range [][2]int64{{320, 640}, {1280, 900}} {
		p.Do(chromedp.EmulateViewport(size[0], size[1]))
		p.WaitFor(fmt.Sprint("innerWidth === ", size[0]))
		p.expect(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, true)
		p.expect(`[...document.querySelectorAll("nav a")].filter((link) => link.getBoundingClientRect().right > innerWidth).join()`, "")
		p.picture(fmt.Sprint("console-", name, "-", size[0]))
	}
}

func TestAnOperatorCuratesManyGames(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	p := openConsole(t)
	// More than a page. Their emulator is missing, so they need no trials.
	const untriable = api.PageSize + 5
	for i := range untriable {
		zipped, err := e2e.ZipOf(map[string][]byte{"a.bin": fmt.Append(nil, i), "a.json": fmt.Appendf(nil, `{"program": "absent", "title": "Game %03d"}`, i)})
		testenv.Must(t, err)
		p.api.Upload(zipped)
	}
	p.open("games")

	// Three clicks hide every game of one verdict.
	p.Click(`.verdicts [value="not-tried"]`)
	p.sees(".selection", "Select all 105")
	p.Click(".selection [name=all]")
	p.Click(".selection .hide")
	p.sees(".selection", "105 hidden")
	p.wantGames("published=false&verdict=not-tried", untriable)
	p.wantGames("published=true", 2)
	if found := e2e.CallJSON[api.AuditPage](p.api, http.MethodGet, "/api/v1/admin/audit?q=hideGames+Game+104", nil); found.Total != 1 {
		t.Errorf("the audit log has %d entries for the last game that was hidden", found.Total)
	}
	p.Click(".selection .undo")
	p.sees(".selection", "105 published")
	p.wantGames("published=false", 0)

	p.Eval(`{ const menu = document.querySelector("[name=order_by]"); menu.value = "-added"; menu.dispatchEvent(new Event("change")); }`, nil)
	p.sees(".games tbody tr:first-child", "Game 104")
	p.Click(".games tr:nth-child(60) .tick")
	p.Click(".games tr:nth-child(61) .tick")
	const top = `Math.round(document.querySelector(".games tr:nth-child(61)").getBoundingClientRect().top)`
	var before int
	p.Center(".games tr:nth-child(61) a")
	p.Eval(top, &before)
	p.Click(".games tr:nth-child(61) a")
	p.sees("h1", "Game 044")
	p.Leave("history.back()")
	p.WaitFor(fmt.Sprintf(`Math.abs(%s - %d) <= 1 && scrollY > 0`, top, before))
	p.sees(".selection", "2 selected")
	p.fitsAPhone("selection")

	p.Click(".selection .retag")
	p.submit(".ask", "add", "射击、飞行；two words")
	p.sees(".selection", "2 changed")
	p.wantGames("tag=飞行&tag=two+words", 2)
	p.Click(".games tr:nth-child(60) .tick")
	p.Click(".selection .assign")
	p.Click(".ask [value=some]")
	p.submit(".ask", "nodes", "absent")
	p.sees(".games tr:nth-child(60)", "On no node")

	p.retryAHiddenUpload()
}

func (p consolePage) retryAHiddenUpload() {
	p.Eval(`{
		const works = fetch;
		fetch = (path, request) => {
			if (!(request.body instanceof FormData)) return works(path, request);
			fetch = works;
			return Promise.reject(new TypeError("the network is down"));
		};
	}`, nil)
	p.Click(".drop [name=hidden]")
	p.Do(chromedp.SetUploadFiles(".drop [multiple]", []string{e2e.FileWith(p.t, "probe.mrp", probe.Package())}))
	p.sees(".uploads", "0 refused · 1 failed")
	p.fitsAPhone("failed-upload")
	p.Click(".uploads .retry")
	p.sees(".uploads", "1 added")
	p.wantGames("published=false&kind=mrp", 1)

	p.Click(".uploads a")
	p.sees(".heading .play", "hidden")
	p.followPlayLink()
	p.awaitState("playing")
}

// followPlayLink opens in this tab what a game's page would open in a new one.
func (p consolePage) followPlayLink() {
	p.t.Helper()
	var link string
	p.Eval(`document.querySelector(".heading .play").href`, &link)
	p.Navigate(link)
}

func TestAGamesPageDoesNoHarm(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	p := openConsole(t)
	zipped, err := e2e.ZipOf(map[string][]byte{"probe.mrp": probe.Package(), "probe/map.bin": []byte("a map")})
	testenv.Must(t, err)
	id := p.api.Upload(zipped).ID
	player := e2e.NewCaller(t, p.server.URL, "")
	player.Enter("signup", "小明")
	player.PlayProbe(id).Quit()
	p.Navigate(p.server.URL + "/admin#games/" + id)
	p.sees(".players", "小明")

	p.reviewVersions(id)
	p.meetAnotherOperator(id)

	p.sees(".behind", "another version: 1")
	p.fitsAPhone("game")
	p.Click(".behind .move")
	p.api.Must(http.MethodPost, adminGames+"/"+id+"/rollback", nil)
	p.submit(".ask")
	p.sees(".ask .refusal", "somebody else")
	p.Click(".ask [name=close]")
	p.Click(".behind .move")
	p.sees(".ask", "version 3")
	p.submit(".ask")
	p.sees(".news", "Players moved: 1")
	p.WaitFor(`!document.querySelector(".behind")`)
	if saves := e2e.CallJSON[api.Saves](player, http.MethodGet, "/api/v1/me/saves/"+id, nil); saves.HasAutosave || saves.Offers != 1 {
		t.Errorf("the player who was moved has %+v", saves)
	}
	p.leaveUnsavedText()
}

func (p consolePage) leaveUnsavedText() {
	p.Click(".details [name=description]")
	p.Type("half a thought")
	for _, way := range []string{`nav [href="#users"]`, ".log-out"} {
		p.Click(way)
		p.sees(".ask", "Leave without saving?")
		p.Click(".ask [name=close]")
		p.expect(`location.hash.startsWith("#games/") && document.querySelector("[name=description]").value.includes("half a thought")`, true)
	}
	p.Click(`nav [href="#brand"]`)
	p.submit(".ask")
	p.submit(".brand-editor", "color", "blue")
	p.sees(".refusal", "not a colour")
	p.Click("header .language")
	p.submit(".ask")
	p.WaitFor(`!document.querySelector(".ask")`)
	p.submit(".brand-editor", "color", "blue")
	p.sees(".refusal", "颜色的写法")
}

func (p consolePage) reviewVersions(id string) {
	const chooser = ".history [multiple]"
	p.Do(chromedp.SetUploadFiles(chooser, []string{e2e.FileWith(p.t, "other.mrp", probe.Cutscene())}))
	p.sees(".ask .alarm", "another game")
	p.Click(".ask [name=close]")

	folder := e2e.FolderOf(p.t, map[string][]byte{"probe.mrp": retitled(probe.Package(), "Probe 2"), "probe.json": []byte(`{"title": "Second"}`)})
	p.Do(chromedp.SetUploadFiles(chooser, []string{filepath.Join(folder, "probe.json"), filepath.Join(folder, "probe.mrp")}))
	p.sees(".ask .changes", "probe/map.bin")
	p.fitsAPhone("review")
	if version := p.game(id).Version; version != 1 {
		p.t.Fatalf("the game is at version %d before any answer", version)
	}
	p.Click(".ask .keep-files")
	p.WaitFor(`document.querySelector(".ask .changes") && !document.querySelector(".ask .alarm")`)
	p.submit(".ask")
	p.WaitFor(`document.querySelector("[name=title]").value === "Second"`)
	if game := p.game(id); game.Version != 2 || game.Resources != 1 {
		p.t.Errorf("version %d has %d resources", game.Version, game.Resources)
	}
}

func (p consolePage) meetAnotherOperator(id string) {
	path := adminGames + "/" + id
	summary := func() string {
		game := p.game(id)
		return fmt.Sprintln(game.Title, game.Vendor, game.Settings.HeapKB, game.Settings.TimerFloorMS)
	}
	p.api.Must(http.MethodPatch, path, map[string]any{"vendor": "Theirs", "settings": map[string]int{"heap_kb": 4096}})
	p.Click(".details [name=title]")
	p.Eval(`document.activeElement.select()`, nil)
	p.Type("Mine")
	p.sees(".details", "Not saved yet")
	p.submit(".settings", "timer_floor_ms", "50")
	p.sees(".versions tr", "Version 4")
	p.expect(`document.querySelector("[name=vendor]").value + document.querySelectorAll(".not-saved").length`, "Theirs0")
	if got := summary(); got != "Mine Theirs 4096 50\n" {
		p.t.Errorf("the two operators' edits gave %s", got)
	}

	p.api.Must(http.MethodPatch, path, map[string]any{"title": "Their title"})
	p.submit(".details", "title", "My title")
	p.sees(".details .refusal", "Title: Their title")
	if got := p.game(id).Title; got != "Their title" {
		p.t.Errorf("a stale form made the title %q", got)
	}
	p.submit(".details")
	p.sees("h1", "My title")

	p.api.Must(http.MethodPut, path+"/assignment", api.NodeChoice{Nodes: []string{"theirs"}})
	p.Click(".assignment [value=some]")
	p.submit(".assignment", "nodes", "mine")
	p.sees(".assignment .refusal", "(theirs)")
	p.submit(".assignment")
	p.sees(".cover-box .verdict", "On no node")
}

func TestTheConsoleTakesACollection(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	p := openConsole(t)
	several, err := e2e.ZipOf(map[string][]byte{"a.mrp": probe.Package(), "b.mrp": probe.Cutscene(), "c.nes": []byte("a dump")})
	testenv.Must(t, err)
	folder := e2e.FolderOf(t, map[string][]byte{
		"all.zip": several, "more/pen.bin": []byte("ink"), "more/pen.json": []byte(`{"program": "pen"}`), "#recycle/old.zip": several,
		"gamelist.xml":      []byte("<gameList><game><path>./more/pen.bin</path><name>Quill</name></game></gameList>"),
		"more/misnamed.dat": retitled(probe.Package(), "Probe 2"), "more/notes.dat": []byte("no game"),
	})
	p.open("games")
	p.drop(folder)
	p.sees(".uploads", "4 added · 0 already here · 1 refused")
	p.sees(".uploads li", "all.zip/c.nes: the NES dump has no iNES header")
	p.wantGames("q=quill", 1)
}
