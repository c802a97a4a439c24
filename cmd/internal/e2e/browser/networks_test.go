package browser

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/testenv/natbed"
	"github.com/tilecast/tilecast/internal/transport"
)

var picturesFolder = flag.String("pictures", "", "a folder for screenshots of the pages")

func TestBrowserAcrossNetworks(t *testing.T) {
	t.Parallel()
	if !natbed.Enter(t) {
		return
	}
	page := openPlayer(t, browser.Phone())
	withoutUDP := natbed.Open(t)
	withoutUDP.Rules("filter hook input priority 0", `iifname "wan" `+e2e.AllUDP+" drop")
	e2e.ServeOn(t, withoutUDP)
	blocked := "http://" + withoutUDP.Address + ":8080"
	run := func(name string, test func(playerPage)) {
		t.Run(name, func(t *testing.T) { test(page.inTab(t)) })
	}

	run("self-test with an agent behind a NAT", func(p playerPage) {
		// The direct hop has no relay to lean on, so it works only if the agent is told where to knock.
		p.selftestHops(e2e.StartNATFleet(p.t, 1, natbed.Behind(p.t, natbed.Masquerade), e2e.OwnTURN).URL, "http allocation direct relay relay websocket")
		p.awaitText(".verdict", "fastest")
		p.trySenses()
	})
	run("self-test without UDP", func(p playerPage) {
		p.selftestHops(blocked, "http allocation !direct !relay relay websocket")
		p.awaitText(".verdict", "through the relay")
		p.picture("en")
		p.scrollAndTap("[name=language]")
		p.awaitText(".verdict", "中继")
		p.picture("zh")
		p.scrollAndTap("[name=language]")
	})
	run("a game moves up, and down again when large packets are lost", func(p playerPage) {
		machine := natbed.Open(p.t)
		e2e.ServeOn(p.t, machine)
		p.Navigate("http://" + machine.Address + ":8080/play/demo")
		p.expectPath(transport.Direct)
		p.viewer().awaitChange(p.viewer().canvas())
		machine.Rules("filter hook output priority 0", "meta l4proto udp meta length > 130 drop")
		p.expectPath(transport.WebSocket)
		p.viewer().awaitChange(p.viewer().canvas())
	})
	run("the site is blamed when it lets no WebSocket through", func(p playerPage) {
		p.addScript(`delete globalThis.RTCPeerConnection;
			globalThis.WebSocket = class extends WebSocket { constructor(url) { super(new URL("/livez", url)) } }`)
		p.Navigate(blocked + "/play/demo")
		p.awaitState("noPath")
		p.awaitText(".status", "blocks WebSockets")
		p.picture("no-path")
	})
	run("a game through the relay", func(p playerPage) {
		p.addScript(stalledSocket)
		p.Navigate(blocked + "/play/demo")
		p.awaitState("playing")
		p.expectPath(transport.Relay)
		p.WaitFor(`spy.datagrams.length > 10`)
		p.viewer().awaitChange(p.viewer().canvas())
	})
}

func (p playerPage) selftestHops(server, want string) {
	p.t.Helper()
	p.Navigate(server + "/selftest")
	p.expect("isSecureContext", false)
	p.scrollAndTap("[name=start]")
	p.WaitFor(`document.querySelector(".verdict")`)
	var got, report string
	p.Eval(`[...document.querySelectorAll(".hops li")].map(({dataset}) => (dataset.state === "ok" ? "" : "!") + dataset.hop).join(" ")`, &got)
	p.Eval(`document.querySelector("textarea").value`, &report)
	p.t.Log(report)
	if got != want || strings.Count(report, "BROKEN") != strings.Count(want, "!") {
		p.t.Errorf("the hops are %q, want %q", got, want)
	}
}

func (p playerPage) trySenses() {
	p.t.Helper()
	p.Eval(`setInterval(() => { spy.sounded ||= spy.output && spy.loudness() > 0.05 }, 10)`, nil)
	// On a busy machine the chime can be over before the page is next given the processor.
	testenv.Await(p.t, "the chime sounds", func() (sounded bool) {
		p.scrollAndTap("[name=chime]")
		p.Eval(`new Promise((heard) => setTimeout(() => heard(Boolean(spy.sounded)), 500))`, &sounded)
		return sounded
	})
	p.scrollAndTap("[name=yes]")

	p.Eval(`document.querySelector(".pads").scrollIntoView({block: "center"})`, nil)
	p.TouchDown(0, p.Center(".pad:first-child"))
	p.TouchDown(1, p.Center(".pad:last-child"))
	p.WaitFor(`/sound: heard\ntouch: 2 of 2/.test(document.querySelector("textarea").value)`)
	p.picture("senses")
	p.TouchUp(0)
	p.TouchUp(1)
	p.scrollAndTap("[name=copy]")
	p.awaitText("[name=copy]", "Copied")
}

func (p playerPage) picture(name string) {
	if *picturesFolder != "" {
		p.Screenshot(filepath.Join(*picturesFolder, name+".png"))
	}
}

func (p playerPage) scrollAndTap(selector string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`(document.querySelector(%q).scrollIntoView({block: "center"}), true)`, selector))
	p.Tap(selector)
}
