package browser

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
)

// watchStates keeps every state of the play screen, and whether any covered the picture.
const watchStates = `
	spy.states = [];
	spy.covered = false;
	new MutationObserver(([{target}]) => {
		const {state} = target.dataset;
		if (state !== spy.states.at(-1)) spy.states.push(state);
		spy.covered ||= state === "moving" && !document.querySelector(".status").hidden;
	}).observe(document.querySelector(".play"), {attributeFilter: ["data-state"]})`

// patientPage keeps a slow machine's move from being taken for a lost connection.
const patientPage = `{
	const {setTimeout} = window;
	window.setTimeout = (task, ms, ...rest) => setTimeout(task, ms === 3000 ? 120000 : ms, ...rest);
}`

// browserFleet is one browser before a control process and two nodes of one seat each.
type browserFleet struct {
	consolePage
	game string
}

func TestBrowserInAFleet(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	control := e2e.StartControl(t, "--listen", testenv.LANAddress+":0", "--scale", "publish", "--scale-min", "2", "--scale-every", "500ms", "--scale-settle", "1s")
	p := browserFleet{consolePage: consolePage{openPlayer(t), e2e.NewCaller(t, control.URL, e2e.AdminToken)}}
	p.server = control
	p.addScript(patientPage)
	p.game = e2e.CallJSON[api.AdminGame](p.api, http.MethodPost, "/api/v1/admin/games", e2e.FormFile(probe.Package())).ID

	p.setUp()
	for _, region := range []string{"east", "west"} {
		e2e.LaunchNode(t, control.URL, region, "--node-token", p.addNode(region), "--seats", "1", "--region", region)
	}
	p.WaitFor(`document.querySelectorAll(".list.nodes .badge.good").length === 2`)
	p.sees(`[data-key=west] .tag`, "region=west")
	p.Click(".create")
	p.submit(".ask", "name", "west")
	p.sees(".refusal", "A node with this name is running")
	p.Click(".ask .secondary")

	p.followMoves()
	p.waitInQueue()
	p.drainFromConsole()
	p.assignToALabel()
	p.readDecisions()
	p.seeABadPackage()
	// After two fingers at once, Chromium's emulated touch screen is dead on later pages.
	t.Run("console", func(t *testing.T) {
		playAConsole(consolePage{playerPage{Page: p.For(t), t: t, server: p.server}, p.api})
	})
}

func (p browserFleet) drain(node string, on bool) {
	p.t.Helper()
	p.api.Must(map[bool]string{true: http.MethodPut, false: http.MethodDelete}[on], "/api/v1/admin/nodes/"+node+"/drain", nil)
	testenv.Await(p.t, "the node has heard", func() bool {
		type agent struct {
			Name     string
			Draining bool
		}
		return slices.Contains(e2e.CallJSON[struct{ Nodes []agent }](p.api, http.MethodGet, "/api/v1/admin/nodes", nil).Nodes, agent{node, on})
	})
}

// awaitOnlySession waits until one game is held or played in all the fleet, on the node.
func (p browserFleet) awaitOnlySession(node string) {
	p.t.Helper()
	type session struct {
		Node string `json:"node_name"`
	}
	testenv.Await(p.t, "the only session is on "+node, func() bool {
		return slices.Equal(e2e.CallJSON[struct{ Sessions []session }](p.api, http.MethodGet, "/api/v1/admin/sessions", nil).Sessions, []session{{node}})
	})
}

// addNode returns the token that the console gives.
func (p browserFleet) addNode(name string) (token string) {
	p.open("nodes")
	p.Click(".create")
	p.submit(".ask", "name", name)
	p.sees(".ask .command", "export TILECAST_NODE_TOKEN && tilecast node --server "+p.server.URL+" --name="+name)
	return p.takeSecret()
}

func (p browserFleet) followMoves() {
	p.Navigate(p.server.URL + "/?region=west")
	for _, trip := range []struct {
		path   transport.Path
		script string
	}{
		{transport.Direct, `spy.WebSocket = WebSocket;` + stalledSocket},
		{transport.WebSocket, `globalThis.WebSocket = spy.WebSocket; delete globalThis.RTCPeerConnection;`},
	} {
		p.addScript(trip.script)
		p.play(p.game)
		p.awaitOnlySession("west")
		p.expectPath(trip.path)
		p.KeyDown("ArrowUp")
		before := p.awaitHeld(playpb.Key_KEY_UP)
		p.Eval(watchStates, nil)

		for i, hop := range [][2]string{{"west", "east"}, {"east", "west"}} {
			p.drain(hop[0], true)
			p.WaitFor(fmt.Sprintf(`spy.states.length >= %d`, 2*i+2))
			// Each move lets go of the key and presses it again.
			p.awaitProbe(func(s probe.State) bool {
				return s.Held == before.Held && s.Boots == before.Boots && s.Events == before.Events+2*(i+1)
			})
			p.awaitOnlySession(hop[1])
			p.drain(hop[0], false)
		}
		p.expect(`spy.states.join()`, "moving,playing,moving,playing")
		p.expect(`spy.covered || spy.toasts.some((toast) => toast.includes("could not"))`, false)
		p.expectPath(trip.path)
		p.KeyUp("ArrowUp")
		p.awaitHeld()
	}
}

// waitInQueue drains the player's node when there is no other.
func (p browserFleet) waitInQueue() {
	before := p.awaitHeld()
	p.drain("east", true)
	p.drain("west", true)
	p.awaitState("full")
	p.awaitText(".status h2", "You are next")
	p.awaitText(".status p", "Your game is safe")
	p.drain("east", false)
	p.awaitState("playing")
	p.KeyDown("ArrowLeft")
	if after := p.awaitHeld(playpb.Key_KEY_LEFT); after.Boots != before.Boots || after.Events != before.Events+1 {
		p.t.Errorf("the stored game went from %+v to %+v", before, after)
	}
	p.KeyUp("ArrowLeft")
	p.quit()
}

func (p browserFleet) drainFromConsole() {
	p.Navigate(p.server.URL + "/admin#overview")
	p.sees(".totals", "1 drained")
	p.sees(".totals", "/ 1")
	p.Navigate(p.server.URL + "/admin#nodes")
	p.sees("[data-key=west]", "Drained")
	p.Click("[data-key=east] .drain")
	p.sees(".caution", "No other node can run")
	p.Click(".ask .secondary")
	p.Click("[data-key=west] .undrain")
	p.sees("[data-key=west]", "Serving")
	p.Click("[data-key=east] a")
	p.sees(".agents", "Running")
	p.sees(".packages tr", "Probe")
	p.Click(".node-title .drain")
	p.submit(".ask")
	p.sees(".node-title", "Drained")
	p.sees(".drain-order", "Drain ordered by")
	p.Click(".node-title .undrain")
	p.sees(".node-title", "Serving")
}

func (p browserFleet) assignToALabel() {
	p.Navigate(p.server.URL + "/admin#games/" + p.game)
	p.sees(".reach", "2 of the 2 nodes")
	p.Click(".assignment [value=some]")
	p.sees(".reach", "none of the nodes")
	p.Click(`.suggestions [value="region=east"]`)
	p.sees(".reach", "1 of the 2 nodes")
	p.submit(".assignment")
	p.sees(".news", "Saved")

	// The page still asks for the west.
	p.play(p.game)
	p.awaitOnlySession("east")
}

func (p browserFleet) readDecisions() {
	p.Navigate(p.server.URL + "/admin#scaling")
	p.sees(".heading", "Published only")
	p.sees(".totals", "Seats in use1/ 2")
	type decision struct{ Reason string }
	var decisions []decision
	testenv.Await(p.t, "there is a decision", func() bool {
		decisions = e2e.CallJSON[struct{ Decisions []decision }](p.api, http.MethodGet, "/api/v1/admin/scaling/decisions", nil).Decisions
		return len(decisions) > 0
	})
	p.sees(".decisions td", decisions[0].Reason)
}

// upload chooses one game's files, given as name, content, name, content, and opens its page.
func (p consolePage) upload(files ...string) {
	p.t.Helper()
	p.Navigate(p.server.URL + "/admin#games")
	p.WaitFor(`document.querySelector(".drop")`)
	script := `{const chooser = document.querySelector(".drop input"), files = new DataTransfer();`
	for file := range slices.Chunk(files, 2) {
		script += fmt.Sprintf(`files.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt())], %q));`,
			base64.StdEncoding.EncodeToString([]byte(file[1])), file[0])
	}
	p.Eval(script+`chooser.files = files.files; void chooser.dispatchEvent(new Event("change"))}`, nil)
	p.sees(".uploads li:last-child a", files[0])
	p.Click(".uploads li:last-child a")
}

// seeABadPackage uploads a game for a program that no node has.
func (p browserFleet) seeABadPackage() {
	p.upload("snake.jar", "a game", "snake.json", `{"program": "j2me"}`)
	p.sees(".alarm", "on east and 1 more")
	p.sees(".alarm bdi", "j2me")
	p.open("nodes")
	p.sees("[data-key=west] .badge.bad", "1 bad")
	p.Click("[data-key=west] a")
	p.sees(".packages td", "It cannot be played there")
}
