//go:build linux && (amd64 || arm64) && !nolibretro

package libretro_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func ignore(emu.Event) {}

func stripes(width, height int) tile.Picture {
	return tile.Picture{Width: width, Height: height, XRGB: slices.Repeat([]uint32{0xff0000, 0x00ff00, 0x0000ff, 0xffffff}, width*height/4)}
}

func TestEachPixelFormatAndSizeGivesTheSameColours(t *testing.T) {
	t.Parallel()
	runtime := testCore(t)
	for _, format := range []string{"0", "1", "2"} {
		// An option's value may be in any case.
		p := start(t, runtime, nesGame("format", format, "act", "Resize"), nil)
		p.play(moment)
		if !p.picture.Equal(stripes(4, 2)) {
			t.Errorf("format %s gave %x", format, p.picture)
		}
		p.down(playpb.Key_KEY_UP)
		p.play(moment)
		if !p.picture.Equal(stripes(8, 3)) {
			t.Errorf("format %s, at another size, gave %x", format, p.picture)
		}
	}
}

func TestTimeSoundAndRumbleAreTheCores(t *testing.T) {
	t.Parallel()
	p := start(t, testCore(t), nesGame(), nil)
	p.play(time.Second - 1)
	if s := p.sound; s.Rate != 8000 || s.Channels != 2 || len(s.PCM) != 2*8000 || !slices.Equal(s.PCM[:6], []int16{0, 0, 1, -1, 2, -2}) {
		t.Errorf("a second has %d samples, of %d channels at %d Hz", len(s.PCM), s.Channels, s.Rate)
	}
	if want := []emu.Event{emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_NES, Ports: 2}}; !slices.Equal(p.others, want) {
		t.Errorf("the other events are %#v", p.others)
	}
	p.press(playpb.Key_KEY_PAD_B)
	if !slices.Contains(p.others, emu.Event(emu.Vibration{Duration: 100 * time.Millisecond})) {
		t.Errorf("there is no vibration in %#v", p.others)
	}
}

func TestPhoneKeysAndPadKeysPressTheSameButtons(t *testing.T) {
	t.Parallel()
	runtime := testCore(t)
	// In the order of libretro's ids.
	for _, names := range [][]string{
		{"PAD_B", "PAD_Y", "PAD_SELECT", "PAD_START", "UP", "DOWN", "LEFT", "RIGHT", "PAD_A", "PAD_X", "PAD_L", "PAD_R"},
		{"5", "7", "STAR", "POUND", "2", "8", "4", "6", "0", "9", "1", "3"},
		{"5", "7", "SOFT_RIGHT", "SOFT_LEFT", "UP", "DOWN", "LEFT", "RIGHT", "SELECT"},
	} {
		p, want := start(t, runtime, nesGame(), nil), []byte{byte(2 * len(names)), 0}
		for id, name := range names {
			// Even a tap that takes no time is seen.
			key := playpb.Key(playpb.Key_value["KEY_"+name])
			p.down(key)
			p.up(key)
			p.play(moment)
			want = binary.LittleEndian.AppendUint32(want, 1<<id)
		}
		if got := p.quit()["game.srm"]; !bytes.HasPrefix(got, want) {
			t.Errorf("%v gave the buttons %x, want %x", names, got, want)
		}
	}
}

func TestSavesAreStoredOnlyOnceChangedAndLoseNothing(t *testing.T) {
	t.Parallel()
	runtime := testCore(t)
	p := start(t, runtime, nesGame(), nil)
	p.play(2 * time.Second)
	if len(p.quit()) > 0 {
		t.Errorf("a game that saved nothing has %q", p.Saves())
	}

	long := append(make([]byte, 64), "more than the core has"...)
	p = start(t, runtime, nesGame(), emu.Files{"game.srm": long, "game.rtc": {0, 7}})
	p.press(playpb.Key_KEY_PAD_B)
	p.play(time.Second)
	saves := p.Saves()
	if srm := saves["game.srm"]; srm[0] != 2 || !bytes.Equal(srm[64:], long[64:]) || !bytes.Equal(saves["game.rtc"], []byte{1, 7, 0, 0}) {
		t.Errorf("while the game runs, the saves are %q", saves)
	}
	p.others = nil
	p.play(2 * time.Second)
	if len(p.others) > 0 {
		t.Errorf("with no change, there came %#v", p.others)
	}
}

func TestASnapshotIsForOneVersionOfOneCore(t *testing.T) {
	t.Parallel()
	runtime := testCore(t)
	p := start(t, runtime, nesGame(), nil)
	p.play(moment)
	snapshot := p.snapshot()
	p = restore(t, runtime, nesGame(), snapshot)
	if p.try(0) != nil || !p.picture.Equal(stripes(4, 2)) {
		t.Errorf("the restored game shows %x", p.picture)
	}
	_, err := testCore(t, `-DVERSION="2"`).Restore(nesGame(), snapshot, ignore)
	testenv.WantError(t, err, "another version")

	p = start(t, runtime, nesGame("act", "stateless"), nil)
	_, err = p.Snapshot()
	testenv.WantError(t, err, "the core Tester gives no snapshot")
	p.play(moment)
}

func TestACoreMayWantAFileOrPreferOpenGL(t *testing.T) {
	t.Parallel()
	p := start(t, testCore(t, "-DNEEDS_FILE=true"), nesGame("act", "prefer opengl"), nil)
	p.play(moment)
	if !p.picture.Equal(stripes(4, 2)) {
		t.Errorf("the game shows %x", p.picture)
	}
}

func TestACoreMayCallBackFromACoroutine(t *testing.T) {
	t.Parallel()
	p := start(t, testCore(t), nesGame("act", "switch stacks"), nil)
	p.press(playpb.Key_KEY_PAD_A)
	if !slices.Contains(p.log, "back") {
		t.Errorf("the log is %q", p.log)
	}
}

func TestFindCoreTakesTheFirstFolderThatHasOne(t *testing.T) {
	empty, own, system := t.TempDir(), t.TempDir(), t.TempDir()
	want := filepath.Join(own, "fceumm_libretro.so")
	for _, path := range []string{want, filepath.Join(system, "nestopia_libretro.so")} {
		testenv.Must(t, os.WriteFile(path, nil, 0o600))
	}
	folders := []string{empty, own, system}
	if got, err := libretro.FindCore(libretro.NES, folders); got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	_, err := libretro.FindCore(libretro.GameBoy, folders)
	testenv.WantError(t, err, "install Debian's libretro-gambatte")
}

func TestWhatIsNoUsableCoreIsRefused(t *testing.T) {
	t.Parallel()
	text := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(text, "nestopia_libretro.so"), []byte("Not Found"), 0o600))
	for want, folder := range map[string]string{
		"install Debian's libretro-nestopia":                      t.TempDir(),
		"nestopia_libretro.so cannot be hosted: it does not load": text,
		"it has no retro_run":                                     buildCore(t, "-Dretro_run=walk"),
		"made for version 2 of libretro":                          buildCore(t, "-DAPI=2"),
	} {
		_, err := libretro.NewRuntime(t.Context(), libretro.NES, config(t, folder))
		testenv.WantError(t, err, want)
	}
}

func TestAGameThatCannotRunIsRefused(t *testing.T) {
	t.Parallel()
	runtime := testCore(t)
	for want, game := range map[string]emu.Game{
		"the core Tester cannot run this game: it needs OpenGL": nesGame("act", "opengl"),
		"or of a kind that it lacks (mapper 77 is unknown)":     nesGame("act", "reject"),
		"it runs at 0 frames": nesGame("act", "timeless"),
		"pixel format 3":      nesGame("format", "3"),
		`it has no option "colour"; it has act, format`:            nesGame("colour", "red"),
		`its option format cannot be "../a"; it can be 0, 1, 2, 3`: nesGame("format", "../a"),
		"the NES ROM is cut short":                                 {Package: testrom.NES()[:9000]},
		"this is no NES":                                           {Package: []byte("NE")},
		"is for the Game Boy, not the NES":                         {Package: testrom.GameBoy()},
	} {
		_, err := runtime.Start(game, nil, ignore)
		testenv.WantError(t, err, want)
	}
}

func TestAFailureEndsOnlyThatGame(t *testing.T) {
	t.Parallel()
	settings := config(t, buildCore(t))
	runtime := newRuntime(t, libretro.NES, settings)
	bystander := start(t, runtime, nesGame(), nil)
	fail := func(runtime emu.Runtime, act string) error {
		p := start(t, runtime, nesGame("act", act), nil)
		p.down(playpb.Key_KEY_PAD_A)
		return p.try(moment)
	}
	for act, want := range map[string]string{
		"crash": "crashed", "abort": "crashed", "exit": "exit status 3",
		"huge": "it draws 1024x768 pixels",
	} {
		testenv.WantError(t, fail(runtime, act), want)
	}
	if err := fail(runtime, "shut down"); !errors.Is(err, emu.ErrExited) {
		t.Errorf("a core that shut itself down gave %v", err)
	}
	settings.HangTimeout = 200 * time.Millisecond
	testenv.WantError(t, fail(newRuntime(t, libretro.NES, settings), "hang"), "stopped answering")

	bystander.play(moment)
	if !bystander.picture.Equal(stripes(4, 2)) {
		t.Errorf("the other game shows %x", bystander.picture)
	}
}
