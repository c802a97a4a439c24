package main

import (
	"encoding/binary"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

// ledger holds each claim against the saves that the store had acknowledged.
type ledger struct {
	t  *testing.T
	mu sync.Mutex
	// acknowledged has the highest count of the probe game's saves, by path.
	acknowledged map[string]uint32
	checked      int
}

func savesIn(encoded []byte) uint32 {
	var progress ctlpb.Progress
	_ = proto.Unmarshal(encoded, &progress)
	if file := progress.Read(progress.GetFiles())[probe.SaveFile]; len(file) == 8 {
		return binary.LittleEndian.Uint32(file[4:])
	}
	return 0
}

func (l *ledger) watch(request *http.Request, sent, received []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	path, claims := strings.CutSuffix(request.URL.Path, "/claim")
	switch {
	case request.Method == http.MethodPut:
		l.acknowledged[path] = max(l.acknowledged[path], savesIn(sent))
	case claims && l.acknowledged[path] > 0:
		if l.checked++; savesIn(received) < l.acknowledged[path] {
			l.t.Errorf("save %d was acknowledged, and a node got save %d", l.acknowledged[path], savesIn(received))
		}
	}
}

func (l *ledger) counts() (players, checked int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, saves := range l.acknowledged {
		players += int(min(saves, 1))
	}
	return players, l.checked
}

func leads(replica *process) bool {
	log := replica.Log.String()
	return strings.LastIndex(log, "this replica leads") > strings.LastIndex(log, "another replica leads")
}

func TestFleetOutlivesEachOfItsParts(t *testing.T) {
	t.Parallel()
	database, databaseOutage := dbtest.OwnPostgres(t)
	replicas := []*process{startControlProcess(t, "--db", database), startControlProcess(t, "--db", database)}
	saves := &ledger{t: t, acknowledged: map[string]uint32{}}
	server := (&balancer{watch: saves.watch}).start(t, replicas...)
	admin := newCaller(t, server, fixedAdminToken)
	game := callJSON[storedGame](admin, http.MethodPost, "/api/v1/admin/games", formFile(probe.Package())).ID
	nodes := map[string]*process{}
	for _, name := range []string{"a", "b", "c"} {
		nodes[name] = startNode(t, server, name, "--seats", "3")
	}
	var players, direct []*saverPlayer
	for range 3 {
		direct = append(direct, startSaverPlayer(t, server, game, headless.Direct))
		players = append(players, direct[len(direct)-1], startSaverPlayer(t, server, game, headless.WebSocket))
	}
	recovers := func(when string) {
		t.Helper()
		t.Log("now", when)
		awaitPlaying(t, when, players...)
		awaitSeats(t, admin, when, map[string]int{"busy": 6, "idle": 3})
	}
	recovers("at first")
	awaitTrue(t, "each player has a save", func() bool { saved, _ := saves.counts(); return saved == len(players) })

	if !leads(replicas[0]) {
		replicas[0], replicas[1] = replicas[1], replicas[0]
	}
	replicas[0].Kill()
	recovers("without the leader")
	replicas[1].Kill()
	awaitPlaying(t, "with no replica", direct...)
	replicas[0].Restart()
	replicas[1].Restart()
	recovers("with the replicas back")

	databaseOutage(func() { awaitPlaying(t, "with no database", direct...) })
	recovers("with the database back")

	node := nodes[nodeInUse(t, admin)]
	node.Kill()
	awaitPlaying(t, "without a node", players...)
	awaitSeats(t, admin, "without a node", map[string]int{"busy": 6})
	node.Restart()
	recovers("with the node back")

	agents := nodes[nodeInUse(t, admin)].AgentPIDs()
	signalPID(agents[len(agents)-1], os.Kill)
	recovers("after an agent's crash")

	for i, p := range players {
		if state, _, _ := p.look(); state.Boots != 1 {
			t.Errorf("the game of player %d has booted %d times", i, state.Boots)
		}
		p.stop()
	}
	awaitSeats(t, admin, "at the end", map[string]int{"idle": 9})
	if _, checked := saves.counts(); checked == 0 {
		t.Error("no game went on from a save")
	}
}

func TestStoppedNodeHandsItsGamesOn(t *testing.T) {
	t.Parallel()
	server := startControlProcess(t).URL
	admin := newCaller(t, server, fixedAdminToken)
	game := callJSON[storedGame](admin, http.MethodPost, "/api/v1/admin/games", formFile(probe.Package())).ID
	old := startNode(t, server, "old")
	players := []*saverPlayer{startSaverPlayer(t, server, game, headless.Direct), startSaverPlayer(t, server, game, headless.WebSocket)}
	awaitPlaying(t, "at first", players...)

	startNode(t, server, "new", "--seats", "1")
	if err := old.Stop(); err != nil {
		t.Errorf("the node ended with %v", err)
	}
	awaitTrue(t, "one player is in line", func() bool {
		return callJSON[struct{ Line int }](admin, http.MethodGet, "/api/v1/admin/activity", nil).Line == 1
	})
	old.Restart()
	awaitPlaying(t, "after the move", players...)
	for _, p := range players {
		if state, setback, _ := p.look(); state.Boots != 1 || setback != 0 {
			t.Errorf("over %s, the game has booted %d times and lost %d saves", p.transport, state.Boots, setback)
		}
	}
}
