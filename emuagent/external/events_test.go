package external_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/sdkexample"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func sayEverything() *scripted {
	s := &scripted{}
	s.start = func(host *sdk.Host, _ sdk.Game) error { host.Pads(emupb.PadLayout_PAD_LAYOUT_GBA, 2); return nil }
	s.stop = func(host *sdk.Host) { host.Save("last", nil) }
	s.step = func(host *sdk.Host, _ sdk.Keys) error {
		host.Frame(sdk.Frame{Width: 1, Height: 2, Format: emupb.PixelFormat_PIXEL_FORMAT_RGB565, Pitch: 4, Pixels: []byte("\x34\x12..\x78\x56")})
		host.Frame(sdk.Frame{Width: 1, Height: 2, Format: emupb.PixelFormat_PIXEL_FORMAT_RGB565, Pitch: 4, Pixels: []byte("\x34\x12!!\x79\x56")})
		host.Frame(sdk.Frame{Width: 3, Height: 1, Format: emupb.PixelFormat_PIXEL_FORMAT_XRGB1555, Pixels: sdk.Bytes([]uint16{0xffff, 0x7c00, 0x21})})
		host.Frame(sdk.Frame{Width: 1, Height: 1, Format: emupb.PixelFormat_PIXEL_FORMAT_XRGB8888, Pixels: []byte{1, 2, 3, 0}})
		host.Frame(sdk.Frame{Width: 1, Height: 1, Format: emupb.PixelFormat_PIXEL_FORMAT_RGBX_BYTES, Pixels: []byte{1, 2, 3, 0xff}})
		host.Samples([]int16{1, -2}, 48000, 2)
		host.Sound(1, []byte("MThd"), true)
		host.Sound(2, nil, false)
		host.Volume(40)
		host.Vibrate(time.Second)
		host.Save("a/b", []byte("1"))
		host.Save("a/b", []byte("1"))
		host.RemoveSave("old")
		host.Log("\xff!")
		return nil
	}
	return s
}

var (
	gbaPad      = emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_GBA, Ports: 2}
	lastPicture = tile.Picture{Width: 1, Height: 1, XRGB: []uint32{0x010203}}
)

func TestEveryCallArrives(t *testing.T) {
	want := []emu.Event{
		gbaPad,
		emu.Frame{Picture: tile.Picture{Width: 1, Height: 2, RGB565: []uint16{0x1234, 0x5678}}},
		emu.Frame{Picture: tile.Picture{Width: 1, Height: 2, RGB565: []uint16{0x1234, 0x5679}}},
		emu.Frame{Picture: tile.Picture{Width: 3, Height: 1, RGB565: []uint16{0xffff, 0xf800, 0x41}}},
		emu.Frame{Picture: tile.Picture{Width: 1, Height: 1, XRGB: []uint32{0x030201}}},
		emu.Frame{Picture: lastPicture},
		emu.Samples{PCM: []int16{1, -2}, Rate: 48000, Channels: 2},
		emu.Sound{Channel: 1, Clip: []byte("MThd"), Loop: true}, emu.Sound{Channel: 2},
		emu.Volume{Percent: 40}, emu.Vibration{Duration: time.Second},
		emu.SavesChanged{}, emu.SavesChanged{}, emu.Log{Text: "\ufffd!"},
	}
	for language, runtime := range map[string]func(*testing.T) emu.Runtime{
		"Go": func(t *testing.T) emu.Runtime { return runtimeOf(t, sayEverything()) },
		"C": func(t *testing.T) emu.Runtime {
			return newRuntime(t, external.Command{Path: sdkexample.C(t, "../external/testdata/everything.c")})
		},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			g := start(t, runtime(t), emu.Files{"old": []byte("x")})
			if err := g.stepTo(0); err != nil || !reflect.DeepEqual(g.events, want) {
				t.Errorf("got %v and\n%+v, want\n%+v", err, g.events, want)
			}
			g.Close()
			if !reflect.DeepEqual(g.Saves(), emu.Files{"a/b": []byte("1"), "last": {}}) {
				t.Errorf("the saves are %q", g.Saves())
			}
		})
	}
}

func TestTheCHeaderHasTheProtocolsNumbers(t *testing.T) {
	header, err := os.ReadFile("../sdk/c/tilecast.h")
	testenv.Must(t, err)
	for name, numbers := range map[string]map[string]int32{
		"tc_key": emupb.Key_value, "tc_act": emupb.Act_value, "tc_file_kind": emupb.FileKind_value,
		"tc_pixel_format": emupb.PixelFormat_value, "tc_pad_layout": emupb.PadLayout_value,
	} {
		// Each enum there counts from 1, and leaves the unspecified value out.
		list := regexp.MustCompile(`enum \{\s*(\w+ = 1,[^}=]*)\} ` + name + ";").FindString(string(header))
		constants := regexp.MustCompile(`TC_(\w+)`).FindAllStringSubmatch(list, -1)
		if len(constants) != len(numbers)-1 {
			t.Errorf("%s has %d values, want %d", name, len(constants), len(numbers)-1)
		}
		for i, constant := range constants {
			if want := numbers[constant[1]]; int(want) != i+1 {
				t.Errorf("%s is %d, want %d", constant[0], i+1, want)
			}
		}
	}
}

func TestTheProgramGetsTheWholeGame(t *testing.T) {
	var got sdk.Game
	emulator := &scripted{free: free{start: func(_ *sdk.Host, game sdk.Game) error { got = game; return nil }}}
	game := emu.Game{Package: make([]byte, 3<<20), Resources: emu.Files{"游戏/a": {1}, "empty": {}}, Options: map[string]string{"b": "c"}}
	game.Settings.Screen.X, game.Settings.Screen.Y = 176, 220
	machine, err := runtimeOf(t, emulator).Start(game, emu.Files{"s": {2}}, func(emu.Event) {})
	testenv.Must(t, err)
	machine.Close()
	want := sdk.Game{Main: game.Package, Resources: game.Resources, Saves: emu.Files{"s": {2}}, Options: game.Options, Screen: game.Settings.Screen}
	if !reflect.DeepEqual(got, want) {
		got.Main = nil
		t.Errorf("got %+v", got)
	}
}

func TestInputsThatReachASteppedProgram(t *testing.T) {
	var heard []string
	emulator := &scripted{}
	emulator.input = func(in *emupb.Input) { heard = append(heard, fmt.Sprint(in.GetAct(), in.GetX(), in.GetY())) }
	emulator.step = func(host *sdk.Host, keys sdk.Keys) error {
		heard = append(heard, fmt.Sprint("step ", keys.Has(emupb.Key_KEY_5)))
		host.Frame(sdk.Frame{Width: 4, Height: 3, Format: emupb.PixelFormat_PIXEL_FORMAT_RGB565, Pixels: make([]byte, 24)})
		return nil
	}
	g := start(t, runtimeOf(t, emulator), nil)
	down, up := &playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_5}}, &playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: playpb.Key_KEY_5}}
	for _, input := range []*playpb.Input{up, down, up, up, {Kind: &playpb.Input_TouchDown{TouchDown: &playpb.Point{X: 1, Y: 999}}}} {
		g.Input(1, input)
	}
	g.Input(3*frameTime, &playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
	g.Input(time.Hour, &playpb.Input{Kind: &playpb.Input_Paused{Paused: false}})
	testenv.Must(t, g.stepTo(time.Hour))
	g.Close()
	want := []string{
		"step false", "ACT_KEY_DOWN 0 0", "step true", "ACT_KEY_UP 0 0", "ACT_TOUCH_DOWN 1 2", "step false",
		"ACT_PAUSE 0 0", "ACT_RESUME 0 0", "step false",
	}
	if !slices.Equal(heard, want) {
		t.Errorf("the program heard\n%q, want\n%q", heard, want)
	}
}

func TestSavesHaveAQuota(t *testing.T) {
	emulator := &scripted{step: func(host *sdk.Host, _ sdk.Keys) error {
		host.Save("huge", make([]byte, emupb.MaxSavesBytes+1))
		host.Save("kept", make([]byte, emupb.MaxSavesBytes))
		host.Save("more", []byte{1})
		host.Save("more", []byte{2})
		return nil
	}}
	g := start(t, runtimeOf(t, emulator), emu.Files{"kept": {1}})
	full := emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_SAVES_FULL}
	if err := g.stepTo(0); err != nil || !slices.Equal(g.events, []emu.Event{full, emu.SavesChanged{}, full}) || len(g.Saves()) != 1 {
		t.Errorf("got %v, %+v and %d files", err, g.events, len(g.Saves()))
	}
}

func TestASlowFrameDoesNotHoldTheSeat(t *testing.T) {
	finish := make(chan struct{})
	g := start(t, runtimeOf(t, &scripted{step: func(*sdk.Host, sdk.Keys) error { <-finish; return nil }}), nil)
	if next, err := g.Step(0); next != 0 || err != nil {
		t.Errorf("within the frame, got %v, %v", next, err)
	}
	close(finish)
	if _, err := g.Snapshot(); err != nil {
		t.Fatal(err)
	}
	if next, err := g.Step(0); next != frameTime || err != nil {
		t.Errorf("after the frame, got %v, %v", next, err)
	}
}

func TestAFailedSnapshotDoesNotEndTheGame(t *testing.T) {
	g := start(t, runtimeOf(t, &scripted{snapshotErr: errors.New("not\nnow")}), nil)
	_, err := g.Snapshot()
	testenv.WantError(t, err, "not now")
	if err := g.stepTo(time.Second); err != nil {
		t.Error(err)
	}
}

var record = flag.Bool("record", false, "write testdata/v1.snapshot, which must then never change")

func TestAStoredSnapshotRestores(t *testing.T) {
	const fixture = "testdata/v1.snapshot"
	if *record {
		g := start(t, runtimeOf(t, sayEverything(), "1"), nil)
		err := g.stepTo(frameTime)
		snapshot, snapshotErr := g.Snapshot()
		testenv.Must(t, errors.Join(err, snapshotErr, os.WriteFile(fixture, snapshot, 0o644)))
	}
	snapshot, err := os.ReadFile(fixture)
	testenv.Must(t, err)
	g, emulator := &game{}, &scripted{}
	g.Machine, err = runtimeOf(t, emulator, "1").Restore(penGame, snapshot, g.emit)
	testenv.Must(t, err)
	err = g.stepTo(frameTime)
	g.Close()
	want := []emu.Event{
		emu.Pad{Layout: gbaPad.Layout}, emu.Volume{Percent: 40}, emu.Sound{Channel: 1, Clip: []byte("MThd"), Loop: true, Start: frameTime},
		emu.Frame{Picture: lastPicture, Time: frameTime},
	}
	if err != nil || !reflect.DeepEqual(g.events, want) || emulator.restored != "state" || string(g.Saves()["a/b"]) != "1" {
		t.Errorf("got %v, %+v, the state %q and the saves %q", err, g.events, emulator.restored, g.Saves())
	}

	newer := runtimeOf(t, &scripted{}, "2")
	_, err = newer.Restore(penGame, []byte(strings.Replace(string(snapshot), "\x01", "\x02", 1)), nil)
	testenv.WantError(t, err, "upgrade tilecast")
	_, err = newer.Restore(penGame, snapshot, nil)
	testenv.WantError(t, err, "another version of the emulator")
}
