package browser

import (
	"time"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
)

// rewindAndUndo also fast-forwards, so that the moments come sooner.
func rewindAndUndo(p playerPage) {
	p.playProbe()
	p.fromMenu(`speed][value="4"`)
	p.press("Escape")
	p.awaitText(".speed", "4×")
	saves := 0
	// How many moments have come in a given time depends on the machine.
	for moments := 0; moments < 3; p.press("Escape") {
		p.awaitSaves(saves)
		for range 4 {
			saves++
			p.saveInGame(saves)
			time.Sleep(250 * time.Millisecond)
		}
		p.fromMenu("rewind")
		p.WaitFor(`document.querySelector(".rewind output")?.textContent`)
		p.Eval(`-document.querySelector(".rewind input").min`, &moments)
		if saves > 100 {
			p.t.Fatal("no moments come")
		}
	}
	p.awaitSaves(saves)
	p.Click(".speed")
	p.WaitFor(`document.querySelector(".speed").hidden`)

	p.fromMenuWithUndo("rewind")
	p.awaitText(".rewind output", "s ago")
	p.expect(`(({offsetWidth, offsetHeight}) => offsetWidth > offsetHeight)(document.querySelector(".rewind output"))`, true)
	p.press("Home")
	// The oldest moment is the game's first picture.
	chosen := p.awaitProbe(func(s probe.State) bool { return s.Saves <= 1 })
	p.press("Enter")
	p.awaitToast("Rewound.")
	p.WaitFor(`document.querySelector(".toast [name=undo]")`)
	p.saveInGame(chosen.Saves + 1)

	p.agree(".toast [name=undo]", "Before a rewind")
	p.awaitSaves(saves)
	p.expect(`document.querySelector(".rewind") === null`, true)
}
