package mrp

import (
	"errors"
	"image"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack/packtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

// spare is memory that neither the host nor a test's game uses otherwise.
const spare = 0xF0000

// frameTimes returns the times of the frames since the last take, in whole milliseconds.
func frameTimes(r *rig) (times []int64) {
	for _, frame := range take[emu.Frame](r) {
		times = append(times, frame.Time.Milliseconds())
	}
	return times
}

func ticking(interval uint32) program {
	return program{codeInit: hostCallCode("timerStart", interval), codeTimer: slices.Concat(hostCallCode("timerStart", interval), flushCode())}
}

func TestTimer(t *testing.T) {
	for _, test := range []struct {
		interval uint32
		floor    time.Duration
		want     []int64
	}{
		{45, 0, []int64{45, 90}},
		{10, 0, []int64{30, 60, 90}},
		{10, 49 * time.Millisecond, []int64{49, 98}},
		{0x10050, 0, []int64{80}}, // Only 16 bits count.
	} {
		r := newRig(t, Config{}, emu.Game{Package: buildGame(ticking(test.interval)), Settings: emu.Settings{TimerFloor: test.floor}}, nil)
		r.mustRun(100 * time.Millisecond)
		wantEqual(t, "frames", frameTimes(r), test.want)

		r.call("timerStop")
		if next, _ := r.Step(time.Hour); next != emu.Never || r.Now() != time.Hour {
			t.Errorf("with no timer, the next step is at %v and the time is %v", next, r.Now())
		}
	}
}

func TestPauseHoldsTheTimer(t *testing.T) {
	r := booted(t, ticking(100))
	r.Input(150*time.Millisecond, paused(true))
	r.Input(time.Second, paused(false))
	r.mustRun(500 * time.Millisecond)
	wantEqual(t, "the app's state", r.memory.Word(varAppState), appPaused)
	r.mustRun(1450 * time.Millisecond)
	wantEqual(t, "frames", frameTimes(r), []int64{100, 1300, 1400})
}

func TestSleepWaitsForTheCallerAndHoldsInput(t *testing.T) {
	r := booted(t, program{codeInit: slices.Concat(flushCode(), hostCallCode("sleep", 500), flushCode()), codeEvent: flushCode()})
	r.Input(100*time.Millisecond, down(playpb.Key_KEY_1))
	r.mustRun(499 * time.Millisecond)
	wantEqual(t, "frames", frameTimes(r), []int64{0})
	r.mustRun(502 * time.Millisecond)
	wantEqual(t, "frames", frameTimes(r), []int64{500, 500})
}

func TestPollingTheClockCostsLittle(t *testing.T) {
	r := booted(t, program{codeInit: repeatCode(1<<30, hostCallCode("uptime"))})
	r.mustRun(time.Second)
	if work := r.App.Running.Work; work > 100_000 {
		t.Errorf("a second of polling took %d instructions", work)
	}
}

func TestBusyCallbackKeepsPaceWithTheCaller(t *testing.T) {
	r := booted(t, program{codeInit: {loopAlways}})
	if r.Now() < lookahead || r.Now() > lookahead+10*time.Millisecond {
		t.Errorf("the game ran to %v", r.Now())
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	jump := func(address uint32) []uint32 { return append(setRegister(0, address), 0xE12FFF30) } // blx r0
	for words, code := range map[string][]uint32{
		"jumped to 0x0":          jump(0),
		"slot 148":               jump(traps + 4*148),
		"slot 20 of the script":  jump(internalTraps + 4*20),
		"0x40000000":             storeCode(0x40000000, 1),
		"in the call memset":     hostCallCode("memset", heapBase, 0, 0xFFFFFFFF),
		"waited for 2m0s":        repeatCode(1000, hostCallCode("sleep", 0x7FFFFFFF)),
		"million instructions":   repeatCode(1<<30, hostCallCode("fill", 0, 0, 240, 320)),
		`launched "missing.mrp"`: slices.Concat(setName(varPackageName, "missing.mrp"), storeCode(varAppState, appRestarting)),
	} {
		r := newRig(t, Config{}, emu.Game{Package: buildGame(program{codeEvent: code})}, nil)
		r.Input(0, down(playpb.Key_KEY_1))
		if err := r.run(time.Millisecond); err == nil {
			r.App.Running.Work += callbackBudget - 5*sliceBudget // Saves the test some seconds.
		}
		wantError(t, r.run(time.Hour), "the game crashed", words)
	}
	r := newRig(t, Config{}, emu.Game{Package: packtest.Build("", member(codeMember, "MRPGCMAP"+string(wordBytes(0xE12FFF1E))))}, nil)
	wantError(t, r.run(time.Second), "without registering")
}

func setName(address uint32, name string) (code []uint32) {
	for i, letter := range []byte(name + "\x00") {
		code = slices.Concat(code, setRegister(0, uint32(letter)), setRegister(1, address+uint32(i)), []uint32{0xE5C10000}) // strb r0, [r1]
	}
	return code
}

func TestWaysToExit(t *testing.T) {
	for _, code := range [][]uint32{hostCallCode("exit"), hostCallCode("stop"), storeCode(varAppState, appStopped)} {
		r := newRig(t, Config{}, emu.Game{Package: buildGame(program{codeInit: code})}, nil)
		if err := r.run(time.Second); !errors.Is(err, emu.ErrExited) {
			t.Errorf("the error is %v", err)
		}
	}
}

func TestOnePackageLaunchesAnotherAndIsReturnedTo(t *testing.T) {
	paint := func(colour uint32) []uint32 { return slices.Concat(storeCode(screenBuffer, colour), flushCode()) }
	launcher := buildGame(program{codeInit: paint(1), codeEvent: slices.Concat(
		storeCode(spare, 1), setName(varLaunchParameter, "hi"), setName(varReturnPackage, "test.mrp"),
		setName(varPackageName, "more/second.mrp"), storeCode(varAppState, appRestarting))})
	second := buildGame(program{codeInit: paint(2), codeEvent: hostCallCode("exit")})
	r := newRig(t, Config{}, emu.Game{Package: launcher, Resources: emu.Files{"more/second.mrp": second}}, nil)

	r.Input(time.Second, down(playpb.Key_KEY_1))
	r.Input(2*time.Second, up(playpb.Key_KEY_1)) // The second never saw it go down.
	r.mustRun(3 * time.Second)
	if r.stringAt(varPackageName) != "more/second.mrp" || r.stringAt(varLaunchParameter) != "hi" || r.memory.Word(spare) != 0 {
		t.Error("the second package lacks its name, its parameter or fresh memory")
	}
	r.send(down(playpb.Key_KEY_2))
	r.mustRun(4 * time.Second)
	var colours []uint16
	for _, frame := range take[emu.Frame](r) {
		colours = append(colours, frame.Picture.RGB565[0])
	}
	wantEqual(t, "colours", colours, []uint16{1, 2, 1})
}

func TestHookComesBeforeTheHelper(t *testing.T) {
	for result, frames := range map[uint32]int{ok: 1, ignored: 2} {
		r := booted(t, program{codeEvent: flushCode()})
		hook := slices.Concat([]uint32{pushFrame}, flushCode(), setRegister(0, result), []uint32{popFrame})
		r.call("control", 0, 2, wordBytes(hook...))
		r.send(down(playpb.Key_KEY_1))
		wantEqual(t, "frames", len(take[emu.Frame](r)), frames)
	}
}

func TestCloseGivesABoundedChanceToSave(t *testing.T) {
	save := slices.Concat(hostCallCode("sleep", 5000), hostCallCode("open", varStartFile, modeCreate), hostCallCode("write", 1, bufferEvent, 1))
	for _, after := range [][]uint32{nil, {loopAlways}, repeatCode(1<<30, hostCallCode("sleep", 1))} {
		r := booted(t, program{codeInit: hostCallCode("sleep", 100), codeEvent: slices.Concat(save, after)})
		r.Close()
		wantEqual(t, "saves", r.Saves(), emu.Files{"start.mr": {eventClose}})
		_, err := r.Step(time.Hour)
		wantError(t, err, "closed")
	}
}

func TestStopHookComesAfterTheCloseEvent(t *testing.T) {
	create := func(name uint32) []uint32 { return hostCallCode("open", name, modeCreate) }
	r := booted(t, program{codeEvent: create(varStartFile), codeStop: create(varEntryName)})
	hook := slices.Concat([]uint32{pushFrame}, hostCallCode("write", 1, varStartFile, 4), setRegister(0, ignored), []uint32{popFrame})
	r.call("control", 0, 4, wordBytes(hook...))
	r.Close()
	wantEqual(t, "saves", r.Saves(), emu.Files{"start.mr": []byte("star")})
}

func startProbe(t *testing.T, settings emu.Settings) *rig {
	r := newRig(t, Config{}, emu.Game{Package: probe.Package(), Settings: settings}, nil)
	r.mustRun(100 * time.Millisecond)
	return r
}

func (r *rig) probeState() probe.State { return probe.ReadPicture(r.frame().Picture) }

func TestEveryScreenSize(t *testing.T) {
	for _, size := range screens {
		r := startProbe(t, emu.Settings{Screen: size})
		r.send(&playpb.Input{Kind: &playpb.Input_TouchDown{TouchDown: &playpb.Point{X: 9999, Y: 9999}}})
		picture, state := r.frame().Picture, r.probeState()
		wantEqual(t, "the picture", image.Pt(picture.Width, picture.Height), size)
		wantEqual(t, "a touch outside", image.Pt(state.X+1, state.Y+1), size)
	}
}

func TestGameSeesOnlyChangesOfKeys(t *testing.T) {
	const left, right = playpb.Key_KEY_LEFT, playpb.Key_KEY_SOFT_RIGHT
	r := startProbe(t, emu.Settings{})
	r.send(up(left), down(left), down(left), down(right))
	if state := r.probeState(); state.Events != 2 || state.Held != probe.KeysOf(left, right) {
		t.Errorf("after two presses: %+v", state)
	}
	r.send(paused(true), paused(true), down(playpb.Key_KEY_UP))
	if state := r.probeState(); state.Events != 4 || state.Held != 0 || !state.Paused || state.Pauses != 1 {
		t.Errorf("in a pause: %+v", state)
	}
	r.send(paused(false), up(left))
	if state := r.probeState(); state.Events != 4 || state.Paused {
		t.Errorf("after the pause: %+v", state)
	}
}

func TestReleaseWaitsForTheTimer(t *testing.T) {
	one, two := playpb.Key_KEY_1, playpb.Key_KEY_2
	taps := []*playpb.Input{down(one), up(one), down(one), up(one)}
	touch := []*playpb.Input{{Kind: &playpb.Input_TouchDown{}}, {Kind: &playpb.Input_TouchUp{}}}
	for name, test := range map[string]struct {
		interval uint32          // of the timer, if any
		burst    []*playpb.Input // all arrive at 70 ms
		want     []int64         // when the game gets them
	}{
		"a tick falls within each tap": {60, taps, []int64{70, 120, 120, 180}},
		"and within a touch":           {60, touch, []int64{70, 120}},
		"a slow timer gets 100 ms":     {1000, taps, []int64{70, 170, 170, 270}},
		"no timer, no wait":            {0, taps, []int64{70, 70, 70, 70}},
		"presses do not wait":          {60, []*playpb.Input{down(one), down(two)}, []int64{70, 70}},
		"nor does a pause":             {60, []*playpb.Input{down(one), paused(true)}, []int64{70, 70}},
	} {
		game := program{codeEvent: flushCode()}
		if test.interval > 0 {
			game[codeInit] = hostCallCode("timerStart", test.interval)
			game[codeTimer] = game[codeInit]
		}
		r := booted(t, game)
		for _, input := range test.burst {
			r.Input(70*time.Millisecond, input)
		}
		r.mustRun(80 * time.Millisecond)
		times := frameTimes(r)

		r = restore(t, emu.Game{Package: buildGame(game)}, r.mustSnapshot())
		r.mustRun(time.Second)
		shownAgain := 1
		wantEqual(t, name, append(times, frameTimes(r)[shownAgain:]...), test.want)
	}
}

func TestReleaseAfterATickIsPrompt(t *testing.T) {
	tick := hostCallCode("timerStart", 60)
	r := booted(t, program{codeInit: tick, codeTimer: tick, codeEvent: flushCode()})
	r.Input(50*time.Millisecond, down(playpb.Key_KEY_1))
	r.Input(65*time.Millisecond, down(playpb.Key_KEY_2))
	r.Input(70*time.Millisecond, up(playpb.Key_KEY_1))
	r.mustRun(time.Second)
	wantEqual(t, "events", frameTimes(r), []int64{50, 65, 70})
}

func TestFullQueueStillLetsGo(t *testing.T) {
	r := booted(t, nil)
	for range 3 * maxQueuedInputs {
		r.Input(0, down(playpb.Key_KEY_1))
		r.Input(0, down(playpb.Key_KEY_2))
	}
	for range 100 {
		r.Input(0, up(playpb.Key_KEY_1))
	}
	wantEqual(t, "queued", len(r.Inputs.Queue), maxQueuedInputs+1)
	r.mustRun(time.Second)
	wantEqual(t, "held", r.Inputs.Held, 1<<2)
}
