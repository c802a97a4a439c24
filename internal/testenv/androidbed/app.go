package androidbed

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/proto/emupb"
)

const appProgram = "android-app"

// Screen is what the app shows. Each number is the length of a white bar on a black row of its own.
type Screen struct {
	// Version is that of its APK.
	Version int
	// Presses counts keys, in a file of the app's private folder.
	Presses int
	// Resources counts the files that came with the game.
	Resources int
}

const screenSide = 64

// ReadScreen takes a function that says whether a pixel is black.
func ReadScreen(black func(x, y int) bool) Screen {
	bar := func(y int) (length int) {
		for length < screenSide && !black(length, y) {
			length++
		}
		return length
	}
	return Screen{bar(0), bar(1), bar(2)}
}

// tally runs by its own clock, as an Android emulator would.
type tally struct {
	host   *sdk.Host
	file   string
	screen Screen
}

// runApp takes an address, a token, its version and its folder.
func runApp(args []string) error {
	version, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	conn, err := net.DialTimeout("tcp", args[0], time.Minute)
	if err != nil {
		return err
	}
	defer conn.Close()
	first := &tally{file: filepath.Join(args[3], "presses"), screen: Screen{Version: version}}
	var emulator sdk.Emulator = first
	if version > 1 {
		emulator = laterTally{first}
	}
	return sdk.Serve(conn, sdk.Identity{Name: "tally", Token: args[1]}, emulator)
}

// laterTally is the app from version 2 on, which has snapshots.
type laterTally struct{ *tally }

func (t laterTally) Snapshot() ([]byte, error) { return []byte(strconv.Itoa(t.screen.Presses)), nil }

func (t laterTally) Restore(state []byte) (err error) {
	t.screen.Presses, err = strconv.Atoi(string(state))
	return err
}

func (t *tally) Start(host *sdk.Host, game sdk.Game) error {
	presses, _ := os.ReadFile(t.file)
	t.host, t.screen.Presses, t.screen.Resources = host, len(presses), len(game.Resources)
	t.draw()
	return nil
}

func (t *tally) Input(input *emupb.Input) {
	if input.GetAct() != emupb.Act_ACT_KEY_DOWN {
		return
	}
	t.screen.Presses++
	if err := os.WriteFile(t.file, make([]byte, t.screen.Presses), 0o600); err != nil {
		t.host.End(err)
	}
	t.draw()
}

func (*tally) Stop() {}

func (t *tally) draw() {
	pixels := make([]uint16, screenSide*screenSide)
	for y, length := range []int{t.screen.Version, t.screen.Presses, t.screen.Resources} {
		for x := range min(length, screenSide) {
			pixels[y*screenSide+x] = 0xffff
		}
	}
	t.host.Frame(sdk.Frame{Width: screenSide, Height: screenSide, Format: emupb.PixelFormat_PIXEL_FORMAT_RGB565, Pixels: sdk.Bytes(pixels)})
}
