package demo_test

import (
	"image"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func TestHeaders(t *testing.T) {
	titles := map[string]string{"demo": "Skylark 云雀", "flash": "Flash 闪光", "probe": "Probe 探针", "cutscene": "Cutscene 过场"}
	for name, title := range titles {
		info, err := mrp.InspectDeeply(packages[name])
		if err != nil || info.Title != title || info.Vendor != "tilecast" || !strings.HasSuffix(info.Description, "。") {
			t.Errorf("%s: %+v, %v", name, info, err)
		}
	}
}

func TestOnlyBundledGamesHaveAName(t *testing.T) {
	for _, name := range []string{"", "probe", "demo.mrp"} {
		if demo.Package(name) != nil {
			t.Errorf("%q is a package", name)
		}
	}
}

func TestFlashChangesOnceForEachInputAndIsOtherwiseStill(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size image.Point) {
		p := boot(t, "flash", size, nil)
		onCounter := image.Pt(size.X/2-62, 28)
		inputs := []*playpb.Input{touchDown(onCounter), touchMove(size.Div(2)), touchUp(size.Div(2))}
		for key := playpb.Key_KEY_0; key <= playpb.Key_KEY_SOFT_RIGHT; key++ {
			inputs = append(inputs, down(key), up(key))
		}
		for _, input := range inputs {
			p.machine.Input(p.now, input)
			if n := p.changesDuring(5 * time.Millisecond); n != 1 {
				t.Errorf("%v changed the picture %d times", input, n)
			}
		}
		if next, err := p.machine.Step(p.now); next != emu.Never || err != nil || len(all[emu.Sound](p)) > 0 {
			t.Errorf("next step at %v, error %v, events %v", next, err, p.events)
		}
	})
}

func changedOutside(area image.Rectangle, old, fresh tile.Picture) bool {
	for i, pixel := range fresh.RGB565 {
		if pixel != old.RGB565[i] && !image.Pt(i%fresh.Width, i/fresh.Width).In(area) {
			return true
		}
	}
	return false
}

func TestCutsceneLeavesThePlayAreaOnlyInItsScene(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size image.Point) {
		area := probe.CutsceneArea()
		area.Max = area.Max.Add(size.Sub(portrait))
		p := boot(t, "cutscene", size, nil)
		var frames []byte
		p.onFrame = func(old, fresh tile.Picture) {
			switch {
			case changedOutside(area, old, fresh):
				frames = append(frames, 'S')
			case fresh.Equal(old):
				frames = append(frames, '=')
			default:
				frames = append(frames, 'p')
			}
		}
		p.press(playpb.Key_KEY_UP)
		p.press(playpb.Key_KEY_SELECT)
		p.wait(probe.CutsceneLength + time.Second)

		// Two ticks and a key; then the scene, and the frame that returns from it.
		want := "ppp" + strings.Repeat("S", 61) + "pppp"
		if got := string(frames); !strings.HasPrefix(got, want) || strings.Trim(got[len(want):], "p") != "" {
			t.Errorf("play (p) and scene (S) frames:\n got %s\nwant %s...", got, want)
		}
	})
}
