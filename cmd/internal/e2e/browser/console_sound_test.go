package browser

import (
	"context"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/internal/testenv/tone"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/webclient/headless"
)

const toneTitle = "Tuning fork"

func TestHeadlessClientHearsAConsole(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	server, game := e2e.ServeROM(t, "tone.nes", testrom.NES())
	for _, transport := range []headless.Transport{headless.Direct, headless.WebSocket} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var pitch float64
		var inTune int
		// Packets are judged one by one, since a busy machine leaves gaps between them.
		hear := func(sound headless.Sound) {
			pitch = tone.Pitch(sound.PCM, sound.Rate)
			if math.Abs(pitch/testrom.ToneHz-1) < 0.015 && sound.OnTrack == (transport == headless.Direct) {
				inTune++
				if inTune == 10 {
					cancel()
				}
			}
		}
		_, err := headless.Play(ctx, headless.Config{
			Server: server.URL, Game: game, Duration: time.Minute,
			Transport: transport, Patience: time.Minute, Sound: headless.SoundConfig{Hear: hear},
		})
		if inTune < 10 {
			t.Errorf("%s: %d packets were in tune, and the last had %.0f Hz; %v", transport, inTune, pitch, err)
		}
	}
}

// earScript tells the pitch of what the page sends to the sound card, and what its track has received.
const earScript = `
	spy.pitch = () => {
		const ear = Object.assign(spy.output, {fftSize: 16384, smoothingTimeConstant: 0});
		const decibels = new Float32Array(ear.frequencyBinCount);
		ear.getFloatFrequencyData(decibels);
		const peak = Math.max(...decibels);
		return peak > -60 ? decibels.indexOf(peak) * ear.context.sampleRate / ear.fftSize : 0;
	};
	const {addTransceiver} = RTCPeerConnection.prototype;
	RTCPeerConnection.prototype.addTransceiver = function (...args) {
		const transceiver = addTransceiver.apply(this, args);
		setInterval(async () => {
			(await transceiver.receiver.getStats()).forEach((each) => { if (each.type === "inbound-rtp") spy.track = each });
		}, 100);
		return transceiver;
	};`

func TestBrowserHearsAConsole(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	p := openPlayer(t, browser.Flags("--mute-audio"))
	p.addScript(earScript)
	p.addScript(stalledSocketUnlessAsked)
	p.server, _ = e2e.ServeROM(t, toneTitle+".nes", testrom.NES(), "--listen", testenv.LANAddress+":0")

	t.Log("Opus on a track.")
	p.hearTone(transport.Direct)
	p.WaitFor(`spy.track.packetsReceived > 5`)

	t.Log("Muting and unmuting.")
	p.press("Escape")
	p.Click("[name=sound]")
	p.WaitFor(`spy.output.context.state === "closed"`)
	p.Click("[name=sound]")
	p.press("Escape")
	p.awaitTone()

	t.Log("A new connection gets a new track.")
	p.Eval(`spy.channel.dispatchEvent(new Event("close")); spy.dropped = spy.channel`, nil)
	p.WaitFor(`spy.channel !== spy.dropped`)
	p.awaitState("playing")
	p.awaitTone()

	t.Run("the browser asks for lost packets", func(t *testing.T) {
		// The first two bytes of RTP give its version and Opus's payload type.
		nft := exec.Command(testenv.Tool(t, "nft", "/usr/sbin/nft"), "-f", "-")
		nft.Stdin = strings.NewReader(`table ip loss { chain in { type filter hook input priority 0
			meta l4proto udp @th,64,16 0x806f numgen inc mod 5 0 drop; }; }`)
		if out, err := nft.CombinedOutput(); err != nil {
			t.Fatalf("nft: %v: %s", err, out)
		}
		p.For(t).WaitFor(`spy.track.nackCount >= 3`)
	})

	t.Log("ADPCM on a WebSocket.")
	p.addScript(`globalThis.RTCPeerConnection = undefined`)
	p.hearTone(transport.WebSocket)
}

// stalledSocketUnlessAsked is stalledSocket for as long as the page has WebRTC.
const stalledSocketUnlessAsked = `
	const RealSocket = WebSocket;
	globalThis.WebSocket = function (url) {
		return globalThis.RTCPeerConnection ? Object.assign(new EventTarget(), {close() {}}) : new RealSocket(url);
	};
	WebSocket.OPEN = RealSocket.OPEN;`

func (p playerPage) hearTone(path transport.Path) {
	p.t.Helper()
	p.Click(p.pick(toneTitle))
	p.awaitState("playing")
	p.expectPath(path)
	p.awaitTone()
}

func (p playerPage) awaitTone() {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`spy.output.context.state === "running" && Math.abs(spy.pitch() - %d) < 6`, testrom.ToneHz))
}
