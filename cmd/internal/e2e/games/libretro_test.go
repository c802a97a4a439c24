package games

import (
	"context"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/emu/emutest"
	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestConsolesConform(t *testing.T) {
	t.Parallel()
	for console, subject := range map[libretro.Console]emutest.Subject{
		libretro.NES:            {Game: emu.Game{Package: testrom.NES()}, Pad: playpb.PadLayout_PAD_LAYOUT_NES},
		libretro.GameBoy:        {Game: emu.Game{Package: testrom.GameBoy()}, Pad: playpb.PadLayout_PAD_LAYOUT_GAME_BOY},
		libretro.GameBoyAdvance: {Game: emu.Game{Package: testrom.GameBoyAdvance()}, Pad: playpb.PadLayout_PAD_LAYOUT_GBA},
	} {
		t.Run(string(console), func(t *testing.T) {
			t.Parallel()
			e2e.InstalledCore(t, console)
			runtime, err := libretro.NewRuntime(t.Context(), console, libretro.Config{Folders: libretro.SystemFolders()})
			testenv.Must(t, err)
			subject.Runtime, subject.Samples, subject.Duration = runtime, true, 400*time.Millisecond
			subject.Keys = []playpb.Key{playpb.Key_KEY_PAD_A, playpb.Key_KEY_SELECT, playpb.Key_KEY_PAD_START, playpb.Key_KEY_LEFT}
			emutest.Run(t, subject)
		})
	}
}

// cuttableNetwork lets a test cut every TCP connection that a player has made.
func cuttableNetwork() (network rtc.Network, cut func()) {
	var conns sync.Map
	network.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			conns.Store(conn, nil)
		}
		return conn, err
	}
	return network, func() {
		for conn := range conns.Range {
			_ = conn.(net.Conn).Close()
		}
	}
}

func TestAConsoleGameOutlastsItsConnectionAndItsServer(t *testing.T) {
	t.Parallel()
	flags := []string{"--data", t.TempDir()}
	server, game := e2e.ServeROM(t, "count.nes", testrom.NES(), flags...)
	player := e2e.NewCaller(t, server.URL, "").Enter("signup", "ann")
	network, cut := cuttableNetwork()
	config := headless.Config{Server: server.URL, Game: game, User: "ann", Password: e2e.Password, Transport: headless.WebSocket, Network: network}
	session := startCounting(t, config)
	session.goesOn(1, 0)
	cut()
	count := session.goesOn(2, 0)
	session.Leave()
	restart := func() {
		server.Stop()
		server, _ = e2e.ServeROM(t, "count.nes", testrom.NES(), flags...)
		config.Server = server.URL
	}

	restart()
	session = startCounting(t, config)
	count = session.goesOn(1, count)
	session.Leave()

	// With the snapshot gone, the game boots on its battery save.
	restart()
	lease := e2e.ClaimSaves(t, server.URL, server.Database, player, game)
	battery := lease.Files()["game.srm"]
	if len(battery) != 8<<10 || int8(battery[0]-count) < 0 {
		t.Fatalf("after a count of %d, the battery save is %.4x", count, battery)
	}
	lease.Put(lease.Files(), nil)
	seen := startCounting(t, config).Until("a lamp is lit", func(seen []byte, _ int) bool { return slices.Max(seen) > 0 })
	if first := seen[slices.IndexFunc(seen, func(count byte) bool { return count > 0 })]; int8(first-battery[0]) < 0 {
		t.Errorf("on a save of %d, the game booted with %d", battery[0], first)
	}
}

func TestAConsoleGameMovesBetweenNodes(t *testing.T) {
	t.Parallel()
	e2e.InstalledCore(t, libretro.NES)
	control := e2e.StartControl(t, "--games", e2e.FolderOf(t, map[string][]byte{"count.nes": testrom.NES()}))
	first := e2e.StartNode(t, control.URL, "first")
	session := startCounting(t, headless.Config{Server: control.URL, Game: e2e.AddedGame(t, control.URL), Wait: true})
	session.goesOn(1, 0)

	e2e.StartNode(t, control.URL, "second")
	e2e.NewCaller(t, control.URL, e2e.AdminToken).Must(http.MethodPut, "/api/v1/admin/nodes/first/drain", nil)
	session.goesOn(2, 0)
	first.Stop()
	session.goesOn(2, 0)
}

func TestAConsoleGameDrawsOnTheCache(t *testing.T) {
	t.Parallel()
	server, game := e2e.ServeROM(t, "count.nes", testrom.NES())
	e2e.NewCaller(t, server.URL, "").Enter("signup", "ann")
	// Select stops the scrolling for good, so that later sessions come to one and the same picture.
	session := e2e.WatchPlayer(t, headless.Config{Server: server.URL, Game: game, User: "ann", Password: e2e.Password, Keys: keyScript(t, "0 down softright")}, testrom.ReadLamps)
	session.Until("Select is held", func(seen []testrom.Lamps, _ int) bool { return seen[len(seen)-1].Buttons == testrom.NESSelect })
	session.Leave()

	cache := t.TempDir()
	payload := func() (bytes int) {
		e2e.WithEverMoreTime(func(seconds string) bool {
			report := e2e.RunJSON[e2e.PlayReport](t, "play", "--server", server.URL, "--game", game, "--user", "ann", "--password", e2e.Password,
				"--seconds", seconds, "--cache", cache, "--keys", e2e.FileWith(t, "keys", "0 up 1"))
			bytes = report.PayloadBytes
			if report.ChecksumFailures > 0 {
				t.Errorf("got %+v", report)
			}
			return report.Frames > 0
		})
		return bytes
	}
	if cold, warm := payload(), payload(); warm > cold*3/4 {
		t.Errorf("the picture took %d bytes, and with a cache %d", cold, warm)
	}
}

// halfROMs stands for whatever might bring a seat a ROM that no upload has checked.
type halfROMs struct{ emuagent.Library }

func (l halfROMs) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	p, err := l.Library.Open(ctx, digest)
	if _, notROM := libretro.Inspect(p.Game.Package); notROM == nil {
		p.Game.Package = p.Game.Package[:len(p.Game.Package)/2]
	}
	return p, err
}

// wantFreeSeat has a new guest wait in the queue, and play.
func wantFreeSeat(t *testing.T, server, game string) {
	t.Helper()
	session := e2e.WatchPlayer(t, headless.Config{Server: server, Game: game, Wait: true}, func(tile.Picture) bool { return true })
	session.Until("the next player sees a picture", func([]bool, int) bool { return true })
}

func TestATruncatedROMIsExplainedAndCostsNoSeat(t *testing.T) {
	t.Parallel()
	const want = "the NES ROM is cut short: it has 12296 bytes, and its header calls for 24592"
	rom := testrom.NES()
	half := rom[:len(rom)/2]
	_, err := e2e.Run(t, "run", e2e.FileWith(t, "half.nes", half))
	testenv.WantError(t, err, want)
	e2e.InstalledCore(t, libretro.NES)
	server := e2e.StartWatched(t, "127.0.0.1:0", e2e.FolderOf(t, map[string][]byte{"whole.nes": rom}), 1)
	game := e2e.AddedGame(t, server.URL)
	reply := e2e.NewCaller(t, server.URL, e2e.AdminToken).Send(http.MethodPost, "/api/v1/admin/games", e2e.FormFile(half))
	if reply.Status/100 != 4 || !strings.Contains(string(reply.Body), want) {
		t.Errorf("an upload got %v", reply)
	}

	server.Library = halfROMs{server.Library}
	_, err = e2e.Run(t, "play", "--server", server.URL, "--game", game)
	testenv.WantError(t, err, want)
	wantFreeSeat(t, server.URL, "demo")
}

func TestAnOptionThatTheCoreLacksDoesNotReplaceTheGame(t *testing.T) {
	t.Parallel()
	server, game := e2e.ServeROM(t, "count.nes", testrom.NES())
	admin := e2e.NewCaller(t, server.URL, e2e.AdminToken)
	palette := func(name string) any {
		return map[string]any{"settings": map[string]any{"options": map[string]string{"nestopia_palette": name}}}
	}
	reply := admin.Send(http.MethodPatch, "/api/v1/admin/games/"+game, palette("row"))
	if reply.Status != http.StatusUnprocessableEntity || !strings.Contains(string(reply.Body), "raw") {
		t.Errorf("a misspelt value got %v", reply)
	}
	if next := e2e.CallJSON[struct{ Version int }](admin, http.MethodPatch, "/api/v1/admin/games/"+game, palette("raw")); next.Version != 2 {
		t.Errorf("the right value made version %d", next.Version)
	}
}

func TestACoresCrashIsExplainedAndCostsNoSeat(t *testing.T) {
	t.Parallel()
	e2e.InstalledCore(t, libretro.NES)
	cores := t.TempDir()
	// Only a player, and no upload's trial, presses R.
	e2e.CompileC(t, filepath.Join(cores, "nestopia_libretro.so"), "-shared", "-fPIC", "-DTRIGGER=1<<11", e2e.InRepository("emuagent/libretro/testdata/core.c"))
	games := e2e.FolderOf(t, map[string][]byte{"game.nes": testrom.NES(), "game.json": []byte(`{"options": {"act": "crash"}}`)})
	server := e2e.StartServe(t, slices.Concat(e2e.TokenFlags, []string{"--seats", "1", "--cores", cores, "--games", games})...)
	game := e2e.AddedGame(t, server.URL)

	report := e2e.RunJSON[e2e.PlayReport](t, "play", "--server", server.URL, "--game", game, "--seconds", "60", "--keys", e2e.FileWith(t, "keys", "0 down 3"))
	if report.End != "fault" || !strings.Contains(report.EndDetail, "the emulator crashed") {
		t.Errorf("the player got %+v", report)
	}
	wantFreeSeat(t, server.URL, game)

	_, err := e2e.Run(t, "run", "--cores", filepath.Join(cores, "absent"), games)
	testenv.WantError(t, err, "is no folder")
}
