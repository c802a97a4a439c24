package browser

import (
	"fmt"
	"slices"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/proto/playpb"
)

// awaitButtons waits for the GBA test game's colour to say that just these buttons are held.
func (p playerPage) awaitButtons(want ...string) {
	p.t.Helper()
	slices.Sort(want)
	testenv.Eventually(p.t, func() error {
		colour := p.viewer().canvas().RGBAAt(120, 80)
		bits := int(colour.R>>3) | int(colour.G>>3)<<5
		var held []string
		for bit, name := range []string{"A", "B", "Select", "Start", "right", "left", "up", "down", "R", "L"} {
			if bits>>bit&1 == 1 {
				held = append(held, name)
			}
		}
		slices.Sort(held)
		if !slices.Equal(held, want) {
			return fmt.Errorf("the game holds %v, want %v", held, want)
		}
		return nil
	})
}

func (p playerPage) between(a, b playpb.Key) browser.Point {
	p.t.Helper()
	from, to := p.keyAt(a), p.keyAt(b)
	return browser.Point{X: (from.X + to.X) / 2, Y: (from.Y + to.Y) / 2}
}

func playAConsole(p consolePage) {
	e2e.InstalledCore(p.t, libretro.GameBoyAdvance)
	p.upload("Colours.GBA", string(testrom.GameBoyAdvance()))
	p.submit(".settings", "options", `mgba_skip_bios = "ON"`)
	p.sees(".versions tr", "Version 2")
	p.holdRequests("/api/v1/sessions")
	p.followPlayLink()
	p.WaitFor(`document.querySelector("[data-keys=gba]:not([data-state=playing])")`)
	p.Eval("spy.letIn()", nil)
	p.WaitFor(`document.querySelector("[data-state=playing][data-keys=gba] canvas").height === 160`)

	p.KeyDown("x")
	p.KeyDown("q")
	p.KeyDown("Enter")
	p.awaitButtons("A", "L", "Start")
	p.Eval(`dispatchEvent(new Event("blur"))`, nil)
	p.Eval(plugInPad, nil)
	p.Eval(fmt.Sprintf("pad.buttons[%d].pressed = true; pad.axes = [-0.7, 0.7]", padA), nil)
	p.awaitButtons("B", "left", "down")
	p.Eval("pad = null", nil)

	for _, size := range screenSizes {
		p.resize(size[0], size[1], 1)
		var misplaced string
		p.Eval(misplacedControls, &misplaced)
		if misplaced != "" {
			p.t.Errorf("the pad at %v misplaces: %s", size, misplaced)
		}
		p.picture(fmt.Sprintf("%dx%d-gba", size[0], size[1]))
	}

	const left, right = 1, 2
	p.TouchDown(left, p.between(playpb.Key_KEY_UP, playpb.Key_KEY_RIGHT))
	p.TouchDown(right, p.keyAt(playpb.Key_KEY_PAD_B))
	p.awaitButtons("up", "right", "B")
	p.TouchMove(left, p.keyAt(playpb.Key_KEY_RIGHT))
	p.TouchMove(right, p.between(playpb.Key_KEY_PAD_A, playpb.Key_KEY_PAD_B))
	p.awaitButtons("right", "A", "B")
	p.TouchUp(right)
	p.TouchDown(right, p.keyAt(playpb.Key_KEY_PAD_R))
	p.awaitButtons("right", "R")
	p.TouchUp(left)
	p.TouchUp(right)
	p.awaitButtons()
}
