//go:build linux && (amd64 || arm64) && !nolibretro

package libretro_test

import (
	"bytes"
	"math"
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

// pitch counts how often the left channel's last half second rises through its mean.
func pitch(sound emu.Samples) (hertz int) {
	var left []float64
	var mean float64
	for pair := range slices.Chunk(sound.PCM[len(sound.PCM)-sound.Rate/2*2:], 2) {
		left = append(left, float64(pair[0]))
		mean += float64(pair[0]) / float64(sound.Rate/2)
	}
	for i := range len(left) - 1 {
		if left[i] < mean && left[i+1] >= mean {
			hertz += 2
		}
	}
	return hertz
}

func TestInstalledCores(t *testing.T) {
	for console, test := range map[libretro.Console]struct {
		rom           []byte
		width, height int
		pad           emu.Pad
	}{
		libretro.NES:            {testrom.NES(), 256, 224, emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_NES, Ports: 2}},
		libretro.GameBoy:        {testrom.GameBoy(), 160, 144, emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_GAME_BOY}},
		libretro.GameBoyAdvance: {testrom.GameBoyAdvance(), 240, 160, emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_GBA}},
	} {
		t.Run(string(console), func(t *testing.T) {
			t.Parallel()
			runtime, game := installedCore(t, console), emu.Game{Package: test.rom}
			p := start(t, runtime, game, nil)
			p.play(time.Second)
			if p.picture.Width != test.width || p.picture.Height != test.height || !slices.Contains(p.others, emu.Event(test.pad)) {
				t.Errorf("the picture is %dx%d, and the events are %#v", p.picture.Width, p.picture.Height, p.others)
			}
			if got := pitch(p.sound); math.Abs(float64(got-testrom.ToneHz)) > 4 {
				t.Errorf("the tone has %d Hz", got)
			}

			p.press(playpb.Key_KEY_PAD_A)
			snapshot := p.snapshot()
			// Gambatte repeats a frame now and then, by a count that is not in its state.
			var next []tile.Picture
			for range 3 {
				p.play(time.Second / 60)
				next = append(next, p.picture.CopyTo(tile.Picture{}))
			}
			first := p.quit()
			count := first["game.srm"][0]
			if sizes, _ := libretro.Battery(test.rom); !slices.Contains(sizes, len(first["game.srm"])) {
				t.Errorf("the save has %d bytes, and an import would take %d", len(first["game.srm"]), sizes)
			}
			if clock := first["game.rtc"]; len(clock) != 0 && len(clock) != 8 {
				t.Errorf("the clock has %d bytes, and an import would take 8", len(clock))
			}

			restored := restore(t, runtime, game, snapshot)
			restored.play(2 * time.Second / 60)
			if !slices.ContainsFunc(next, restored.picture.Equal) {
				t.Error("the restored game goes on to another picture")
			}
			for how, p := range map[string]*player{"restoring": restored, "booting": start(t, runtime, game, first)} {
				p.play(time.Second / 2)
				p.press(playpb.Key_KEY_PAD_A)
				p.play(time.Second / 2)
				if saves := p.quit(); saves["game.srm"][0] != count+1 || !bytes.Equal(saves["game.rtc"], first["game.rtc"]) {
					t.Errorf("after %s, a press took the count from %d to %d, and the clock from %x to %x",
						how, count, saves["game.srm"][0], first["game.rtc"], saves["game.rtc"])
				}
			}
			if hasClock := len(first["game.rtc"]) > 0; hasClock != (console == libretro.GameBoy) {
				t.Errorf("the clock is %x", first["game.rtc"])
			}
		})
	}
}

func TestEachOfTheNESPadsHasItsOwnButtons(t *testing.T) {
	t.Parallel()
	runtime := installedCore(t, libretro.NES)
	p := start(t, runtime, nesGame(), emu.Files{"game.srm": {0}})
	p.play(3 * moment)
	p.down(playpb.Key_KEY_LEFT)
	for port, key := range []playpb.Key{playpb.Key_KEY_UP, playpb.Key_KEY_PAD_A, playpb.Key_KEY_PAD_B} {
		p.Input(p.now, &playpb.Input{Port: uint32(port), Kind: &playpb.Input_KeyDown{KeyDown: key}})
	}
	p.Input(p.now, &playpb.Input{Port: 1, Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_LEFT}})
	p.play(moment)
	want := testrom.Lamps{Buttons: testrom.NESLeft | testrom.NESUp, Second: testrom.NESLeft | testrom.NESA}
	if lamps := testrom.ReadLamps(p.picture); lamps != want {
		t.Errorf("it shows %+v, want %+v", lamps, want)
	}

	p = restore(t, runtime, nesGame(), p.snapshot())
	p.Input(p.now, &playpb.Input{Port: 1, Kind: &playpb.Input_KeyUp{KeyUp: playpb.Key_KEY_LEFT}})
	p.Input(p.now, &playpb.Input{Port: 1, Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_PAD_START}})
	p.play(moment)
	want.Second = testrom.NESA | testrom.NESStart
	if lamps := testrom.ReadLamps(p.picture); lamps != want {
		t.Errorf("restored, it shows %+v, want %+v", lamps, want)
	}
}

func TestNestopiaTakesAnOptionAndShowsTheButtons(t *testing.T) {
	t.Parallel()
	p := start(t, installedCore(t, libretro.NES), nesGame("nestopia_overscan_v", "disabled"), emu.Files{"game.srm": {40}})
	p.play(3 * moment)
	p.down(playpb.Key_KEY_PAD_A)
	p.down(playpb.Key_KEY_LEFT)
	p.play(moment)
	if lamps := testrom.ReadLamps(p.picture); p.picture.Height != 240 || lamps != (testrom.Lamps{Buttons: testrom.NESA | testrom.NESLeft, Count: 41}) {
		t.Errorf("a picture of %d rows shows %+v", p.picture.Height, lamps)
	}
}

func TestEachModelOfNESRunsAtItsOwnSpeed(t *testing.T) {
	t.Parallel()
	runtime := installedCore(t, libretro.NES)
	// What was saved at 60 Hz goes on at any speed.
	before := start(t, runtime, nesGame(), emu.Files{"game.srm": {40}})
	before.play(3 * moment)
	snapshot, err := before.Snapshot()
	testenv.Must(t, err)
	for name, test := range map[string]struct {
		header  string
		options []string
		hertz   time.Duration
	}{
		"a PAL header": {"\x00\x00\x01", nil, 50}, "a Dendy header": {"\x08\x00\x00\x00\x00\x03", nil, 50}, "a ripper's name": {"DiskDude!", nil, 60},
		"the option": {"", []string{"region", "PAL"}, 50}, "the option over the header": {"\x00\x00\x01", []string{"region", "ntsc"}, 60},
	} {
		game := nesGame(test.options...)
		game.Package = patched(game.Package, 7, test.header)
		players := []*player{start(t, runtime, game, nil)}
		if test.header == "" {
			players = append(players, restore(t, runtime, game, snapshot))
			players[1].play(moment)
			if lamps := testrom.ReadLamps(players[1].picture); lamps != testrom.ReadLamps(before.picture) {
				t.Errorf("%s: a restored game shows %+v", name, lamps)
			}
		}
		for _, p := range players {
			first, _ := p.Step(p.now)
			second, err := p.Step(first)
			if err != nil || (second-first-time.Second/test.hertz).Abs() > time.Millisecond {
				t.Errorf("%s: a frame takes %v, %v", name, second-first, err)
			}
		}
	}
}

func TestAnNESProgramOfHalfABankPlays(t *testing.T) {
	t.Parallel()
	const header, half = 16, 8 << 10
	game := nesGame()
	rom := game.Package
	// Its code is at the start of the bank, and its vectors are at the end.
	game.Package = patched(slices.Concat(rom[:header+half-6], rom[header+2*half-6:]), 4, "\x34\x01\x02\x08\x00\x0f\x70")
	p := start(t, installedCore(t, libretro.NES), game, nil)
	p.play(3 * moment)
	p.down(playpb.Key_KEY_PAD_A)
	p.play(moment)
	if lamps := testrom.ReadLamps(p.picture); lamps.Buttons != testrom.NESA {
		t.Errorf("it shows %+v", lamps)
	}
}
