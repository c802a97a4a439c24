package mrp

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/emu/emutest"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/proto/playpb"
)

var (
	gamesFolder = flag.String("games", "", "a `folder` of .mrp files to use in place of our own games")
	playTime    = flag.Duration("play", 5*time.Second, "how long to play each of those games")
)

type namedGame struct {
	name string
	game emu.Game
}

// library is the games of the -games flag, or else our own.
func library(tb testing.TB) []namedGame {
	if *gamesFolder == "" {
		return []namedGame{
			{"demo", emu.Game{Package: demo.Package("demo")}},
			{"flash", emu.Game{Package: demo.Package("flash")}},
			{"cutscene", emu.Game{Package: probe.Cutscene()}},
		}
	}
	paths, err := filepath.Glob(filepath.Join(*gamesFolder, "*.mrp"))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no .mrp files in %s (%v)", *gamesFolder, err)
	}
	var games []namedGame
	for _, path := range paths {
		games = append(games, namedGame{filepath.Base(path), emu.Game{Package: readFile(tb, path)}})
	}
	return games
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestLibraryConforms(t *testing.T) {
	for _, g := range library(t) {
		t.Run(g.name, func(t *testing.T) {
			emutest.Run(t, emutest.Subject{Runtime: New(Config{}), Game: g.game, Duration: *playTime})
		})
	}
}

func TestEveryHostFeatureConforms(t *testing.T) {
	emutest.Run(t, emutest.Subject{
		Runtime: New(Config{}), Game: emu.Game{Package: probe.Package()}, Duration: 15 * time.Second,
		Keys: []playpb.Key{
			probe.KeyLoopMIDI, probe.KeyPlayWAV, probe.KeyStopSound, probe.KeyTextEntry, probe.KeyMenu, probe.KeyDialog,
			probe.KeyVibrate, probe.KeySMS, probe.KeyNetwork, probe.KeySave,
			playpb.Key_KEY_SOFT_LEFT, playpb.Key_KEY_SOFT_LEFT, playpb.Key_KEY_SOFT_RIGHT, playpb.Key_KEY_SOFT_RIGHT,
		},
		EndKeys: []playpb.Key{probe.KeyExit, probe.KeyCrash},
	})
}

func TestPurchasesConform(t *testing.T) {
	for name, translation := range map[string]Translation{"Translated": TranslateInStep, "Interpreted": TranslateNever} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			emutest.Run(t, emutest.Subject{
				Runtime: New(Config{Translation: translation}), Game: emu.Game{Package: shop.Package()}, Duration: 15 * time.Second,
				Keys: []playpb.Key{
					shop.KeyRegister, shop.KeyItem, shop.KeyRegisterBySMS, shop.KeyItemBySMS, shop.KeyInsist,
					shop.KeyCareless, shop.KeyCarelessLater, playpb.Key_KEY_UP,
				},
			})
		})
	}
}

// Nearly every step of this game ends inside a callback: at work, asleep or polling the clock.
func TestSuspendedCallbacksConform(t *testing.T) {
	paintClock := slices.Concat(hostCallCode("uptime"), storeResult(screenBuffer), flushCode())
	tick := slices.Concat(
		busyCode(400_000), paintClock, hostCallCode("sleep", 25), paintClock,
		repeatCode(30, hostCallCode("uptime")), hostCallCode("rand"), storeResult(screenBuffer+4), flushCode(),
		hostCallCode("timerStart", 40),
	)
	game := buildGame(program{codeInit: tick, codeTimer: tick, codeEvent: paintClock})
	emutest.Run(t, emutest.Subject{Runtime: New(Config{}), Game: emu.Game{Package: game}, Duration: time.Second})
}

// modest claims less than it can do, as an outside emulator would have to.
type modest struct{ emu.Runtime }

func (modest) Capabilities() emu.Capabilities { return emu.Capabilities{Snapshots: true} }

func TestConformsInRealTime(t *testing.T) {
	emutest.Run(t, emutest.Subject{Runtime: modest{New(Config{})}, Game: emu.Game{Package: probe.Package()}, Duration: 400 * time.Millisecond})
}
