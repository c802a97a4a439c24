package webclient_test

import (
	"fmt"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
)

func TestSoundOfALiveSpeaker(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	page := browser.OpenModule(t, soundHarness, browser.Flags("--mute-audio"))
	// The music is 440 Hz for ten minutes, then 880 Hz, then 1760 Hz. The page's clock can be put forward.
	page.Eval(`
		live = new Listener();
		speaker = live.speaker;
		navigator.audioSession = {type: "auto"};
		skipped = 0;
		performance.now = () => Performance.prototype.now.call(performance) + skipped;
		live.send(1, song(program(0, 78), ...[69, 81, 93].map((key, i) => note(600000 * i, 600000, key))));
		live.send(2, wavFile(8000, 0.5, sine(3000)));
		live.play(0, 1, 300000);
		skipped += 300000;`, nil)
	expect := func(condition string) {
		t.Helper()
		var holds bool
		page.Eval(condition, &holds)
		if !holds {
			t.Fatalf("want %s", condition)
		}
	}

	t.Log("Music asked for before the first tap joins where the game has got to.")
	expect(`live.contexts.length === 0`)
	page.Click("button")
	page.WaitFor(`live.hears(880) && !live.hears(440)`)
	expect(`navigator.audioSession.type === "playback"`)

	t.Log("Channels play side by side, and stop one by one.")
	page.Eval(`live.play(1, 2)`, nil)
	page.WaitFor(`live.hears(880) && live.hears(3000)`)
	page.Eval(`speaker.play({channel: 1})`, nil)
	page.WaitFor(`live.hears(880) && !live.hears(3000)`)

	t.Log("The game's volume.")
	page.Eval(`speaker.setGameVolume(0)`, nil)
	page.WaitFor(`!live.hears(880)`)
	page.Eval(`speaker.setGameVolume(100)`, nil)
	page.WaitFor(`live.hears(880)`)

	t.Log("The music goes on unheard while muted.")
	page.Eval(`speaker.setMuted(true); skipped += 600000`, nil)
	page.Click("button")
	page.WaitFor(`live.contexts.every(context => context.state === "closed") && navigator.audioSession.type === "auto"`)
	page.Eval(`speaker.setMuted(false)`, nil)
	page.WaitFor(`live.hears(1760)`)

	t.Log("A tap ends an interruption.")
	page.Eval(`live.contexts.at(-1).suspend().then(() => new Promise(done => setTimeout(done, 250))).then(() => { skipped += 600000 })`, nil)
	page.Click("button")
	page.WaitFor(`live.hears(440)`)

	t.Log("A hidden page gives the phone's audio back, whatever is tapped.")
	const setHidden = `Object.defineProperty(document, "hidden", {value: %t, configurable: true}); document.dispatchEvent(new Event("visibilitychange"))`
	page.Eval(fmt.Sprintf(setHidden, true), nil)
	page.Click("button")
	page.WaitFor(`live.contexts.at(-1).state === "suspended" && navigator.audioSession.type === "auto"`)
	page.Eval(fmt.Sprintf(setHidden, false), nil)
	page.WaitFor(`live.hears(440) && navigator.audioSession.type === "playback"`)

	t.Log("A tap replaces a context that says it runs while its clock stands still.")
	page.Eval(`stuck = Object.defineProperty(live.contexts.at(-1), "currentTime", {value: 1})`, nil)
	page.WaitFor(`stuck.state === "running" && !live.audible && !live.hears(440)`)
	page.Click("button")
	page.WaitFor(`stuck.state === "closed" && live.hears(440)`)

	t.Log("A lost connection stops all, and whole clips are kept.")
	page.Eval(`speaker.silence(); live.play(1, 2)`, nil)
	page.WaitFor(`live.hears(3000) && !live.hears(440)`)

	page.Eval(`speaker.close()`, nil)
	page.Click("button")
	page.WaitFor(`live.contexts.every(context => context.state === "closed")`)
}

func TestSoundWithoutWebAudio(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	page := browser.OpenModule(t, soundHarness)
	page.Eval(`live = new Listener(); delete window.AudioContext; delete window.OfflineAudioContext`, nil)
	page.Click("button")
	// An exception or a rejected promise fails the test.
	var contexts int
	page.Eval(`
		live.send(1, song(note(0, 100, 60)));
		live.send(2, new Uint8Array(240).map((_, i) => [0xff, 0xf3, 0x14, 0xc0][i % 24] ?? 0));
		[1, 2, 3].forEach(name => live.play(name, name));
		live.speaker.setGameVolume(50);
		live.speaker.setMuted(true);
		live.speaker.setMuted(false);
		new Promise(done => setTimeout(done, 300)).then(() => (live.speaker.close(), live.contexts.length))`, &contexts)
	if contexts != 0 {
		t.Errorf("%d contexts were made, so Web Audio was not missing", contexts)
	}
}
