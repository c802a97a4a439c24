package fleet

import (
	"encoding/binary"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

// saveChecker holds each claim against the saves that the store had acknowledged.
type saveChecker struct {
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

func (l *saveChecker) watch(request *http.Request, sent, received []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	path, claims := strings.CutSuffix(request.URL.Path, "/claim")
	switch {
	case request.Method == http.MethodPut:
		l.acknowledged[path] = max(l.acknowledged[path], savesIn(sent))
	case claims && l.acknowledged[path] > 0:
		l.checked++
		if savesIn(received) < l.acknowledged[path] {
			l.t.Errorf("save %d was acknowledged, and a node got save %d", l.acknowledged[path], savesIn(received))
		}
	}
}

func (l *saveChecker) counts() (players, checked int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, saves := range l.acknowledged {
		players += int(min(saves, 1))
	}
	return players, l.checked
}

func leads(replica *e2e.Process) bool {
	log := replica.Log.String()
	return strings.LastIndex(log, "this replica leads") > strings.LastIndex(log, "another replica leads")
}

func TestFleetOutlivesEachOfItsParts(t *testing.T) {
	t.Parallel()
	database, databaseOutage := dbtest.OwnPostgres(t)
	replicas := []*e2e.Process{e2e.StartControl(t, "--db", database), e2e.StartControl(t, "--db", database)}
	saves := &saveChecker{t: t, acknowledged: map[string]uint32{}}
	server := (&e2e.Balancer{Watch: saves.watch}).Start(t, replicas...)
	admin := e2e.NewCaller(t, server, e2e.AdminToken)
	game := admin.Upload(probe.Package()).ID
	nodes := map[string]*e2e.Process{}
	for _, name := range []string{"a", "b", "c"} {
		nodes[name] = e2e.StartNode(t, server, name, "--seats", "3")
	}
	var players, direct []*e2e.SaverPlayer
	for range 3 {
		direct = append(direct, e2e.StartSaverPlayer(t, server, game, headless.Direct))
		players = append(players, direct[len(direct)-1], e2e.StartSaverPlayer(t, server, game, headless.WebSocket))
	}
	recovers := func(when string) {
		t.Helper()
		t.Log("now", when)
		e2e.AwaitPlaying(t, when, players...)
		e2e.AwaitSeats(t, admin, when, map[string]int{"busy": 6, "idle": 3})
	}
	recovers("at first")
	testenv.Await(t, "each player has a save", func() bool { saved, _ := saves.counts(); return saved == len(players) })

	if !leads(replicas[0]) {
		replicas[0], replicas[1] = replicas[1], replicas[0]
	}
	replicas[0].Kill()
	recovers("without the leader")
	replicas[1].Kill()
	e2e.AwaitPlaying(t, "with no replica", direct...)
	replicas[0].Restart()
	replicas[1].Restart()
	recovers("with the replicas back")

	databaseOutage(func() { e2e.AwaitPlaying(t, "with no database", direct...) })
	recovers("with the database back")

	node := nodes[e2e.NodeInUse(t, admin)]
	node.Kill()
	e2e.AwaitPlaying(t, "without a node", players...)
	e2e.AwaitSeats(t, admin, "without a node", map[string]int{"busy": 6})
	node.Restart()
	recovers("with the node back")

	agents := nodes[e2e.NodeInUse(t, admin)].AgentPIDs()
	e2e.SignalPID(agents[len(agents)-1], os.Kill)
	recovers("after an agent's crash")

	for i, p := range players {
		if state, _, _ := p.Look(); state.Boots != 1 {
			t.Errorf("the game of player %d has booted %d times", i, state.Boots)
		}
		p.Stop()
	}
	e2e.AwaitSeats(t, admin, "at the end", map[string]int{"idle": 9})
	if _, checked := saves.counts(); checked == 0 {
		t.Error("no game went on from a save")
	}
}

func TestStoppedNodeHandsItsGamesOn(t *testing.T) {
	t.Parallel()
	server := e2e.StartControl(t).URL
	admin := e2e.NewCaller(t, server, e2e.AdminToken)
	game := admin.Upload(probe.Package()).ID
	old := e2e.StartNode(t, server, "old")
	players := []*e2e.SaverPlayer{e2e.StartSaverPlayer(t, server, game, headless.Direct), e2e.StartSaverPlayer(t, server, game, headless.WebSocket)}
	e2e.AwaitPlaying(t, "at first", players...)

	e2e.StartNode(t, server, "new", "--seats", "1")
	old.Stop()
	testenv.Await(t, "one player is queued", func() bool {
		return e2e.CallJSON[struct{ Line int }](admin, http.MethodGet, "/api/v1/admin/activity", nil).Line == 1
	})
	old.Restart()
	e2e.AwaitPlaying(t, "after the move", players...)
	for _, p := range players {
		if state, setback, _ := p.Look(); state.Boots != 1 || setback != 0 {
			t.Errorf("over %s, the game has booted %d times and lost %d saves", p.Transport, state.Boots, setback)
		}
	}
}
