package faults

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// keepSaving plays the probe game as an account until quit is called, and returns once the game has saved.
// saves gives the last count on the screen.
func keepSaving(t *testing.T, server, game, name string) (saves func() int, quit func()) {
	t.Helper()
	var lines strings.Builder
	for ms := 0; ms < 120_000; ms += 200 {
		fmt.Fprintf(&lines, "%d down 0\n%d up 0\n", ms, ms+100)
	}
	keys, _ := keyscript.Parse(lines.String())
	var count atomic.Int64
	var playing sync.WaitGroup
	ctx, cancel := context.WithCancel(t.Context())
	playing.Go(func() {
		_, _ = headless.Play(ctx, headless.Config{
			Server: server, Game: game, User: name, Password: e2e.Password, Keys: keys, Duration: 2 * time.Minute, Transport: headless.Direct,
			Watch: func(_ int, picture tile.Picture) { count.Store(int64(probe.ReadPicture(picture).Saves)) },
		})
	})
	t.Cleanup(playing.Wait)
	testenv.Await(t, name+" has saved", func() bool { return count.Load() > 0 })
	return func() int { return int(count.Load()) }, func() { cancel(); playing.Wait() }
}

func TestPlayersWhoQuitWhileTheDatabaseIsDownGetTheirNewestProgress(t *testing.T) {
	t.Parallel()
	fleet := startRealFleet(t, 1)
	if fleet == nil {
		return
	}
	var players []*chaosPlayer
	var quits []func()
	for i := range 4 {
		p := newChaosPlayer(fleet, fmt.Sprint("player ", i), rand.New(rand.NewPCG(1, uint64(i))))
		saves, quit := keepSaving(t, balancerURL, fleet.game, p.name)
		players, quits = append(players, p), append(quits, func() { quit(); p.saves = saves() })
	}
	first := fleet.nodes[0]
	fleet.addNode()
	startDatabase := fleet.stopDatabase()
	for _, quit := range quits {
		quit()
	}
	testenv.Await(t, "the saves are on the node's disk", func() bool { return len(first.spooled()) == len(players) })

	// The other node is back first.
	plugIn := first.cable.Unplug()
	startDatabase()
	var retrying sync.WaitGroup
	for _, p := range players {
		retrying.Go(func() {
			testenv.Await(t, p.name+" plays", func() bool { return p.playOnce(t.Context(), false) })
		})
	}
	testenv.Await(t, "the other node is linked", func() bool { return len(e2e.SeatsByNode(fleet.admin)[fleet.nodes[1].name]) > 0 })
	time.AfterFunc(3*time.Second, plugIn)
	retrying.Wait()
	for _, p := range players {
		if len(p.setbacks) > 0 || len(p.offers()) > 0 {
			t.Errorf("%s went back: %+v", p.name, p.setbacks)
		}
	}
}

func TestALargeSavePassesNginx(t *testing.T) {
	t.Parallel()
	fleet := startRealFleet(t, 1)
	if fleet == nil {
		return
	}
	large := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	save := e2e.ClaimSaves(t, balancerURL, fleet.database, "ann", fleet.game).Next(map[string][]byte{"large": large}, nil)
	unsent, err := proto.Marshal(&ctlpb.Unsent{Version: 2, Player: "ann", Game: fleet.game, Progress: save})
	testenv.Must(fleet.t, err)
	node := fleet.nodes[0]
	testenv.Must(fleet.t, atomicfile.Write(filepath.Join(node.data(), "unsent", "large.unsent"), unsent))
	node.Restart()
	testenv.Await(t, "the save is sent", func() bool { return len(node.spooled()) == 0 })
	if !bytes.Equal(e2e.ClaimSaves(t, balancerURL, fleet.database, "ann", fleet.game).Files()["large"], large) {
		t.Error("the store has another file")
	}
}

func TestAServerThatStopsOnAFullDiskLosesNoSave(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	disk := testenv.NewDisk(t, 64)
	data := filepath.Join(disk.Path, "data")
	server := e2e.Launch(t, "serve", "--listen", "127.0.0.1:8080", "--data", data, "--seats", "2", "--games", e2e.GameFolder(t, probe.Package()), "--admin-token", e2e.AdminToken)
	server.AwaitReady()
	game := e2e.AddedGame(t, server.URL)
	e2e.NewCaller(t, server.URL, "").Enter("signup", "ann")
	saves, quit := keepSaving(t, server.URL, game, "ann")

	free := disk.Fill()
	testenv.Await(t, "a save has gone to the spool", func() bool {
		files, _ := os.ReadDir(filepath.Join(data, "unsent"))
		return len(files) > 0
	})
	server.Stop()
	quit()
	free()
	server.Restart()
	e2e.PlayUntil(t, headless.Config{Server: server.URL, Game: game, User: "ann", Password: e2e.Password}, func(picture tile.Picture) bool {
		if state := probe.ReadPicture(picture); state.Saves < saves() {
			t.Errorf("she saw save %d, and goes on from %+v", saves(), state)
		}
		return true
	})
}
