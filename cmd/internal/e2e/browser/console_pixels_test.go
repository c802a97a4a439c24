package browser

import (
	"bufio"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// efpPath is Debian's Escape from Pong, in which a ball keeps moving with no input.
const efpPath = "/usr/share/nes/efp.nes"

// serveEFP returns the game's id.
func serveEFP(t *testing.T, flags ...string) (*e2e.Process, string) {
	t.Helper()
	rom, err := os.ReadFile(efpPath)
	if err != nil {
		testenv.Missing(t, "efp")
	}
	return e2e.ServeROM(t, "efp.nes", rom, flags...)
}

// wantTheCoresFrames checks that Nestopia draws these pictures of a ROM, in this order, under another host.
func wantTheCoresFrames(t *testing.T, rom string, pictures []*image.RGBA) {
	t.Helper()
	host := filepath.Join(t.TempDir(), "host")
	e2e.CompileC(t, host, "testdata/libretro_reference.c", "-ldl")
	command := exec.Command(host, e2e.InstalledCore(t, libretro.NES), rom)
	out, err := command.StdoutPipe()
	testenv.Must(t, errors.Join(err, command.Start()))
	defer func() { _, _ = command.Process.Kill(), command.Wait() }()
	frames := bufio.NewReader(out)
	for matched := 0; matched < len(pictures); {
		var size [2]uint32
		err := binary.Read(frames, binary.LittleEndian, &size)
		frame := tile.Picture{Width: int(size[0]), Height: int(size[1]), XRGB: make([]uint32, size[0]*size[1])}
		if _, pixelsErr := io.ReadFull(frames, sdk.Bytes(frame.XRGB)); err != nil || pixelsErr != nil {
			t.Fatalf("the core never drew picture %d of %d: %v", matched+1, len(pictures), errors.Join(err, pixelsErr))
		}
		if sameImage(frame.Image(), pictures[matched]) {
			matched++
		}
	}
}

func TestConsolePixelsAreExactInTheHeadlessClient(t *testing.T) {
	t.Parallel()
	server, game := serveEFP(t)
	for _, transport := range []headless.Transport{headless.Direct, headless.WebSocket} {
		player := e2e.WatchPlayer(t, headless.Config{Server: server.URL, Game: game, Transport: transport}, tile.Picture.Image)
		wantTheCoresFrames(t, efpPath, player.Until("there are 40 pictures", func(seen []*image.RGBA, _ int) bool { return len(seen) >= 40 }))
		player.Leave()
	}
}

func TestBrowserShowsAConsolesExactPixels(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	server, game := serveEFP(t, "--listen", testenv.LANAddress+":0")
	p := openPlayer(t)
	p.server = server
	p.addScript(stalledSocket)
	p.play(game)
	p.expectPath(transport.Direct)
	wantTheCoresFrames(t, efpPath, p.changingPictures(12))
}
