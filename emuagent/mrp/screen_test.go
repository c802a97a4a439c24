package mrp

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/emu/emutest"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/playpb"
)

func (r *rig) lastSize() image.Point {
	frames := take[emu.Frame](r)
	if len(frames) == 0 {
		r.t.Fatal("no picture came")
	}
	picture := frames[len(frames)-1].Picture
	return image.Pt(picture.Width, picture.Height)
}

func TestRotation(t *testing.T) {
	game := emu.Game{Package: probe.Package()}
	r := newRig(t, Config{}, game, nil)
	r.mustRun(time.Second)
	for _, turn := range []struct{ quarters, width, height int }{{1, 320, 240}, {2, 240, 320}, {3, 320, 240}, {0, 240, 320}} {
		size := image.Pt(turn.width, turn.height)
		// The touch is queued before the screen turns, and arrives after.
		corner := &playpb.Point{X: 1000, Y: 1000}
		r.Input(r.Now(), &playpb.Input{Kind: &playpb.Input_TouchDown{TouchDown: corner}})
		r.Input(r.Now(), &playpb.Input{Kind: &playpb.Input_TouchUp{TouchUp: corner}})
		r.want(ok, "plat", 101, turn.quarters)
		wantEqual(t, "the picture", r.lastSize(), size)

		r = restore(t, game, r.mustSnapshot())
		r.mustRun(r.Now() + time.Second)
		wantEqual(t, "the restored picture", r.lastSize(), size)
		r.wantBytes(bufferEvent, wordBytes(eventTouchUp, uint32(size.X-1), uint32(size.Y-1)))
		r.call("screenInfo", spare)
		r.wantBytes(spare, wordBytes(uint32(size.X), uint32(size.Y), 16))

		r.call("point", size.X-1, size.Y-1, 0x1234)
		r.call("flushScreen", 0, 0, size.X, size.Y)
		wantEqual(t, "the last pixel", r.display[len(r.display)-1], 0x1234)
	}
	r.want(ignored, "plat", 101, 4)
}

func TestALaunchedPackageStartsUpright(t *testing.T) {
	launch := slices.Concat(hostCallCode("plat", 101, 3), flushCode(), setName(varPackageName, "second.mrp"), storeCode(varAppState, appRestarting))
	second := buildGame(program{codeInit: flushCode()})
	r := newRig(t, Config{}, emu.Game{Package: buildGame(program{codeInit: launch}), Resources: emu.Files{"second.mrp": second}}, nil)
	r.mustRun(time.Second)
	wantEqual(t, "the picture", r.lastSize(), image.Pt(240, 320))
	r.wantBytes(varCanvasWidth, wordBytes(240, 320))
}

// clearCode fills from the top left with black, which it passes on the stack.
func clearCode(width, height uint32) []uint32 {
	const pushColour, popColour = 0xE92D0007, 0xE28DD00C // push {r0-r2}; add sp, #12
	black := slices.Concat(setRegister(0, 0), setRegister(1, 0), setRegister(2, 0), []uint32{pushColour})
	return slices.Concat(black, hostCallCode("fill", 0, 0, width, height), []uint32{popColour})
}

func dotCode(x, y uint32) []uint32 { return hostCallCode("point", x, y, 0xFFFF) }

// drawingGame notes the screen that it is told of at boot, and then draws every 100 ms from a time on.
func drawingGame(from time.Duration, drawing ...[]uint32) []byte {
	return buildGame(program{
		codeInit:  slices.Concat(hostCallCode("screenInfo", spare), hostCallCode("timerStart", uint32(from.Milliseconds()))),
		codeTimer: slices.Concat(slices.Concat(drawing...), hostCallCode("timerStart", 100)),
	})
}

func TestDetectsTheScreen(t *testing.T) {
	dot, flush := dotCode(5, 5), flushCode()
	usual, small := image.Pt(240, 320), image.Pt(176, 220)
	for name, c := range map[string]struct {
		game        []byte
		given, want image.Point
	}{
		"it clears a small one":      {game: drawingGame(0, clearCode(240, 320), clearCode(176, 220), dot, flush), want: small},
		"it flushes a small one":     {game: drawingGame(0, dot, hostCallCode("flushScreen", 0, 0, 176, 220)), want: small},
		"it flushes a wide one":      {game: drawingGame(0, dot, hostCallCode("flushScreen", 0, 0, 320, 240)), want: image.Pt(320, 240)},
		"it turns and clears":        {game: drawingGame(0, hostCallCode("plat", 101, 3), clearCode(480, 320), dot, flush), want: image.Pt(480, 320)},
		"the operator has chosen":    {game: drawingGame(0, clearCode(176, 220), dot, flush), given: usual, want: usual},
		"it also draws to the right": {game: drawingGame(0, clearCode(176, 220), dot, dotCode(176, 5), flush), want: usual},
		"it also draws below":        {game: drawingGame(0, clearCode(176, 220), dot, dotCode(5, 220), flush), want: usual},
		"it shows nothing":           {game: drawingGame(0, clearCode(176, 220), flush), want: usual},
		"it only uses a corner":      {game: drawingGame(0, clearCode(175, 220), dot, flush), want: usual},
		"it clears generously":       {game: drawingGame(0, clearCode(320, 480), dot, flush), want: usual},
		"it turns and flushes as before": {
			game: drawingGame(0, hostCallCode("plat", 101, 3), dot, hostCallCode("flushScreen", 0, 0, 240, 320)), want: image.Pt(320, 240),
		},
		"it flushes generously": {game: drawingGame(0, dot, hostCallCode("flushScreen", 0, 0, 320, 480)), want: usual},
		"it has been played":    {game: drawingGame(detectionTime, clearCode(176, 220), dot, flush), want: usual},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Config{}, emu.Game{Package: c.game, Settings: emu.Settings{Screen: c.given}}, nil)
			defer r.Close()
			for now := time.Second; len(r.events) == 0 && now < time.Minute; now += time.Second {
				r.mustRun(now)
			}
			wantEqual(t, "the picture", r.lastSize(), c.want)
			told := r.turned(c.want)
			r.wantBytes(spare, wordBytes(uint32(told.X), uint32(told.Y)))
		})
	}
}

func TestChangesOfScreenConform(t *testing.T) {
	pause := hostCallCode("sleep", 60)
	for name, game := range map[string][]byte{
		"detection": drawingGame(0, clearCode(176, 220), pause, dotCode(5, 5), flushCode(), pause),
		"rotation":  drawingGame(0, hostCallCode("plat", 101, 1), pause, dotCode(300, 5), flushCode(), hostCallCode("plat", 101, 0), pause, flushCode()),
	} {
		t.Run(name, func(t *testing.T) {
			emutest.Run(t, emutest.Subject{Runtime: New(Config{}), Game: emu.Game{Package: game}, Duration: time.Second})
		})
	}
}
