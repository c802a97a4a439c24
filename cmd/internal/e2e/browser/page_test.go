package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

// spyScript runs before the player's own. It watches the page from outside, and keeps
// what is too brief to poll for.
const spyScript = `
	const spy = globalThis.spy = {datagrams: [], toasts: [], vibrated: false};
	addEventListener("securitypolicyviolation", (event) => {
		throw new Error("the policy blocked " + event.violatedDirective + " " + event.blockedURI);
	});
	new MutationObserver(() => {
		spy.vibrated ||= Boolean(document.querySelector(".vibrating"));
		const toast = document.querySelector(".toast")?.textContent;
		if (toast) spy.toasts.push(toast);
	}).observe(document, {subtree: true, childList: true, attributeFilter: ["class"]});

	const {createDataChannel} = RTCPeerConnection.prototype;
	RTCPeerConnection.prototype.createDataChannel = function (...args) {
		spy.channel = createDataChannel.apply(this, args);
		spy.datagrams = [];
		spy.channel.addEventListener("message", ({data}) => spy.datagrams.push(btoa(String.fromCharCode(...new Uint8Array(data)))));
		return spy.channel;
	};
	const {put} = IDBObjectStore.prototype;
	IDBObjectStore.prototype.put = function (...args) {
		this.transaction.addEventListener("complete", () => { spy.stored = true });
		return put.apply(this, args);
	};
	const {connect} = AudioNode.prototype;
	AudioNode.prototype.connect = function (target, ...args) {
		if (target === this.context.destination) connect.call(this, spy.output = this.context.createAnalyser());
		return connect.call(this, target, ...args);
	};
	spy.loudness = () => {
		const samples = new Float32Array(spy.output.fftSize);
		spy.output.getFloatTimeDomainData(samples);
		return Math.max(...samples);
	};`

// stalledSocket leaves the data channel as the only carrier, from the first frame on.
const stalledSocket = `globalThis.WebSocket = class extends EventTarget { close() {} };`

// playerPage is the web player in a browser, with the server that it plays on.
type playerPage struct {
	*browser.Page
	t      *testing.T
	server *e2e.Process
	// watched is set where the test sees the server's frames. Then server has only its URL.
	watched *e2e.WatchedServer
	// flags are given to the server of each subtest, and scripts to its tab.
	flags, scripts []string
}

func openPlayer(t *testing.T, options ...browser.Option) playerPage {
	t.Helper()
	p := playerPage{Page: browser.Open(t, append(options, browser.Flags("--accept-lang=en-US"))...), t: t}
	p.addScript(spyScript)
	return p
}

// addScript runs a script at the start of every later page.
func (p playerPage) addScript(source string) {
	p.t.Helper()
	p.Do(devtools(cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: source}))
}

// holdRequests makes every later page's requests for a path wait until spy.letIn.
func (p playerPage) holdRequests(path string) {
	p.t.Helper()
	p.addScript(fmt.Sprintf(`{
		const {fetch} = globalThis, gate = new Promise((resolve) => { spy.letIn = resolve });
		globalThis.fetch = async (...args) => {
			if (args[0] === %q) await gate;
			return fetch(...args);
		};
	}`, path))
}

func devtools[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, command, params)
		return err
	})
}

// inTab gives a subtest a tab of its own, so that it inherits no script, finger or cookie. The browser is shared, since it is slow to start.
func (p playerPage) inTab(t *testing.T) playerPage {
	t.Helper()
	tab := playerPage{Page: p.NewTab(t), t: t}
	tab.Do(devtools(cdpnetwork.ClearBrowserCookies, struct{}{}))
	for _, script := range append([]string{spyScript}, p.scripts...) {
		tab.addScript(script)
	}
	return tab
}

// run is a subtest with a tab and a server of its own, whose new port gives the page empty storage.
func (p playerPage) run(name string, test func(p playerPage), flags ...string) {
	p.t.Run(name, func(t *testing.T) {
		server := e2e.StartServe(t, slices.Concat(p.flags, flags)...)
		tab := p.inTab(t)
		tab.server = server
		test(tab)
	})
}

// watch is run for a subtest that compares the canvas with the agent's frames. Its server has the probe game.
func (p playerPage) watch(name, host string, test func(p playerPage)) {
	p.t.Run(name, func(t *testing.T) {
		watched := e2e.StartWatched(t, host+":0", e2e.GameFolder(t, probe.Package()), 0)
		tab := p.inTab(t)
		tab.server, tab.watched = &e2e.Process{URL: watched.URL}, watched
		test(tab)
	})
}

// pick opens the library and returns the selector of the card that shows a text.
func (p playerPage) pick(text string) string {
	p.t.Helper()
	p.Navigate(p.server.URL)
	card := fmt.Sprintf(`[...document.querySelectorAll(".card")].find((card) => card.textContent.includes(%q))`, text)
	p.WaitFor(card)
	var link string
	p.Eval(card+`.getAttribute("href")`, &link)
	return fmt.Sprintf(`.card[href=%q]`, link)
}

// play opens a game by its link.
func (p playerPage) play(game string) {
	p.t.Helper()
	p.Navigate(p.server.URL + "/play/" + game)
	p.awaitState("playing")
}

func (p playerPage) playProbe() {
	p.t.Helper()
	p.Click(p.pick("Probe"))
	p.awaitHeld()
}

func (p playerPage) reload() {
	p.t.Helper()
	p.Do(chromedp.Reload())
	p.awaitState("playing")
}

func (p playerPage) awaitState(state string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelector(".play").dataset.state === %q`, state))
}

func (p playerPage) expectPath(path transport.Path) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelector(".play").dataset.path === %q`, path))
}

func (p playerPage) awaitText(selector, text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`document.querySelector(%q).textContent.includes(%q)`, selector, text))
}

func (p playerPage) awaitToast(text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`spy.toasts.some((toast) => toast.includes(%q))`, text))
}

func (p playerPage) expect(script string, want any) {
	p.t.Helper()
	var got any
	p.Eval(script, &got)
	if got != want {
		p.t.Errorf("%s = %v, want %v", script, got, want)
	}
}

func (p playerPage) press(key string) {
	p.t.Helper()
	p.KeyDown(key)
	p.KeyUp(key)
}

// keyAt is where a finger presses a key of the keypad.
func (p playerPage) keyAt(key playpb.Key) browser.Point {
	p.t.Helper()
	return p.Center(fmt.Sprintf(`[data-key=%s] :is(svg, .cap:not(:has(svg)))`, key))
}

func (p playerPage) tapKey(key playpb.Key) {
	p.t.Helper()
	p.TouchDown(0, p.keyAt(key))
	p.TouchUp(0)
}

// awaitSheet waits for a dialog to open and stop sliding.
func (p playerPage) awaitSheet() {
	p.t.Helper()
	p.WaitFor(`document.querySelector(".sheet").getAnimations().length === 0`)
}

func (p playerPage) tapInSheet(selector string) {
	p.t.Helper()
	p.awaitSheet()
	p.Tap(".sheet " + selector)
}

// choose opens the menu, taps one of its settings, and goes back to the game.
func (p playerPage) choose(selector string) {
	p.t.Helper()
	p.Tap(".open-menu")
	p.tapInSheet(selector)
	p.tapInSheet("[name=resume]")
	p.WaitFor(`!document.querySelector(".sheet")`)
}

// allowDownloads gives a function that waits for a whole file whose name matches, and returns its path.
func (p playerPage) allowDownloads() func(pattern string) string {
	p.t.Helper()
	folder := p.t.TempDir()
	p.Do(devtools(cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}))
	return func(pattern string) (path string) {
		p.t.Helper()
		testenv.Await(p.t, pattern+" is downloaded", func() bool {
			files, _ := filepath.Glob(filepath.Join(folder, pattern))
			if len(files) == 0 {
				return false
			}
			path = files[0]
			// An empty file holds the name until the download is moved there.
			info, err := os.Stat(path)
			return err == nil && info.Size() > 0
		})
		return path
	}
}

// pixelAt is where the middle of one of the game's pixels is on the page.
func (p playerPage) pixelAt(x, y int) (at browser.Point) {
	p.t.Helper()
	p.Eval(fmt.Sprintf(`((canvas, box = canvas.getBoundingClientRect()) => ({
		x: box.x + (%d + 0.5) * box.width / canvas.width,
		y: box.y + (%d + 0.5) * box.height / canvas.height,
	}))(document.querySelector("canvas"))`, x, y), &at)
	return at
}

// awaitProbe waits for the canvas to show the probe game in a wanted state.
func (p playerPage) awaitProbe(wanted func(probe.State) bool) (state probe.State) {
	p.t.Helper()
	testenv.Eventually(p.t, func() error {
		state = probe.Read(p.viewer().canvas())
		if !state.Valid || !wanted(state) {
			return fmt.Errorf("the probe stayed at %+v", state)
		}
		return nil
	})
	return state
}

func (p playerPage) awaitHeld(keys ...playpb.Key) probe.State {
	p.t.Helper()
	return p.awaitProbe(func(s probe.State) bool { return s.Held == probe.KeysOf(keys...) })
}

// pictureBytes is the size of all frames that came over the newest data channel.
func (p playerPage) pictureBytes() (total int) {
	p.t.Helper()
	var datagrams [][]byte
	p.Eval("spy.datagrams", &datagrams)
	pieces := map[uint32]*playpb.Piece{}
	for _, datagram := range datagrams {
		piece := &playpb.Piece{}
		p.unmarshal(datagram, piece)
		if piece.GetGreeting() == nil && piece.GetSwitch() == nil {
			pieces[piece.GetNumber()] = piece
		}
	}
	var message []byte
	for number := uint32(0); pieces[number] != nil; number++ {
		parts := append(pieces[number].GetBefore(), pieces[number].GetData())
		for i, part := range parts {
			message = append(message, part...)
			if i < len(parts)-1 || !pieces[number].GetMore() {
				var down playpb.Down
				p.unmarshal(message, &down)
				total, message = total+len(down.GetFrame().GetData()), nil
			}
		}
	}
	return total
}

func (p playerPage) unmarshal(data []byte, message proto.Message) {
	p.t.Helper()
	testenv.Must(p.t, proto.Unmarshal(data, message))
}
