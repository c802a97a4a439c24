package fleet

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

func startReplicas(b *testing.B, database string) []*e2e.Process {
	shared := []string{"--db", database, "--store", b.TempDir(), "--log-level", "error"}
	return []*e2e.Process{e2e.StartControl(b, shared...), e2e.StartControl(b, shared...)}
}

// seam is where a player's frames go from the first connection to the second.
type seam struct {
	before, after     tile.Picture
	beforeAt, afterAt time.Time
}

func (s *seam) watch(connection int, picture tile.Picture) {
	if connection == 1 {
		s.before, s.beforeAt = picture.CopyTo(s.before), time.Now()
	} else if s.afterAt.IsZero() {
		s.after, s.afterAt = picture.CopyTo(s.after), time.Now()
	}
}

// BenchmarkDrain moves 20 games of demo in mid-flight. The gap runs from the last frame of one node to the first of the next.
func BenchmarkDrain(b *testing.B) {
	const players = 20
	server := new(e2e.Balancer).Start(b, startReplicas(b, dbtest.PostgresURL(b))...)
	admin := e2e.NewCaller(b, server, e2e.AdminToken)
	for _, name := range []string{"a", "b"} {
		e2e.StartNode(b, server, name, "--seats", fmt.Sprint(players), "--log-level", "error")
	}
	var gaps []time.Duration
	sameFrame := 0
	for b.Loop() {
		seams := make([]seam, players)
		var playing sync.WaitGroup
		for i := range seams {
			playing.Go(func() {
				result, err := headless.Play(b.Context(), headless.Config{
					Server: server, Game: "demo", AdminToken: e2e.AdminToken, Duration: 14 * time.Second, Keys: keyscript.Random(uint64(i)),
					Transport: []headless.Transport{headless.Direct, headless.WebSocket}[i%2], Watch: seams[i].watch,
				})
				if err != nil || result.Reconnects != 1 || result.Restarts != 0 {
					b.Errorf("player %d: %+v, %v", i, result.Counters, err)
				}
			})
		}
		time.Sleep(10 * time.Second)
		drain := "/api/v1/admin/nodes/" + e2e.NodeInUse(b, admin) + "/drain"
		admin.Must(http.MethodPut, drain, nil)
		playing.Wait()
		admin.Must(http.MethodDelete, drain, nil)
		for _, s := range seams {
			gaps = append(gaps, s.afterAt.Sub(s.beforeAt))
			if s.after.Equal(s.before) {
				sameFrame++
			}
		}
	}
	e2e.ReportPercentiles(b, "gap", gaps)
	b.ReportMetric(100*float64(sameFrame)/float64(len(gaps)), "%-same-frame")
}

// BenchmarkAllocation times POST /api/v1/sessions for 100 new guests a second, on two replicas and PostgreSQL.
// Nine seats in ten are busy, and the simulated nodes report as often as real ones.
func BenchmarkAllocation(b *testing.B) {
	for _, nodes := range []int{100, 1000} {
		b.Run(fmt.Sprintf("%d seats", nodes*simulatedSeats), func(b *testing.B) {
			database := dbtest.PostgresURL(b)
			replicas := startReplicas(b, database)
			key, err := grant.LoadKey(b.Context(), dbtest.Open(b, database))
			if err != nil {
				b.Fatal(err)
			}
			var running sync.WaitGroup
			b.Cleanup(running.Wait)
			for i := range nodes {
				node := dialSimulatedNode(b, replicas[i%2].URL, fmt.Sprint("node-", i), key)
				running.Go(node.handleCommands)
				running.Go(func() { node.report(time.Duration(i) * time.Second / time.Duration(nodes)) })
			}
			admin := e2e.NewCaller(b, replicas[0].URL, e2e.AdminToken)
			testenv.Await(b, "every node has joined", func() bool {
				return e2e.CallJSON[struct{ Seats map[string]int }](admin, http.MethodGet, "/api/v1/admin/activity", nil).Seats["busy"] == nodes*45
			})

			transport := &http.Transport{MaxIdleConnsPerHost: 100}
			defer transport.CloseIdleConnections()
			var mu sync.Mutex
			var took []time.Duration
			var asking sync.WaitGroup
			ticks := time.Tick(10 * time.Millisecond)
			for turn := 0; b.Loop(); turn++ {
				began := <-ticks
				asking.Go(func() {
					guest := e2e.Caller{T: b, Server: replicas[turn%2].URL, Token: e2e.AdminToken, Client: &http.Client{Transport: transport}}
					if reply, err := guest.Try(http.MethodPost, "/api/v1/sessions", map[string]string{"game": "demo"}); reply.Status != http.StatusCreated {
						b.Errorf("got %v, %v", reply, err)
					}
					mu.Lock()
					defer mu.Unlock()
					took = append(took, time.Since(began))
				})
			}
			asking.Wait()
			e2e.ReportPercentiles(b, "allocation", took)
		})
	}
}

const simulatedSeats = 50

// simulatedNode speaks an agent's protocol, and runs no game. A player whom it takes leaves at once.
type simulatedNode struct {
	link *controlconn.Conn
	busy []*ctlpb.SeatStatus
}

func dialSimulatedNode(b *testing.B, server, name string, key grant.Key) simulatedNode {
	//nolint:bodyclose // Dial closes the body itself.
	socket, _, err := websocket.Dial(context.WithoutCancel(b.Context()), server+"/api/v1/node/link",
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + e2e.NodeToken}}})
	testenv.Must(b, err)
	hello := &ctlpb.Hello{Version: ctlpb.Version, Agent: name, Name: name}
	for number := range uint32(simulatedSeats) {
		status := &ctlpb.SeatStatus{Seat: number, State: ctlpb.SeatState_SEAT_STATE_IDLE}
		if number%10 != 0 {
			status.State, status.Player, status.Game, status.Path = ctlpb.SeatState_SEAT_STATE_BUSY, fmt.Sprint(name, "/", number), "demo", "direct"
			status.Grant = key.Sign(&ctlpb.Grant{Agent: name, Node: name, Seat: number, Player: status.GetPlayer(), Game: status.GetGame()})
		}
		hello.Seats = append(hello.Seats, status)
	}
	node := simulatedNode{link: controlconn.New(b.Context(), socket)}
	node.busy = slices.DeleteFunc(slices.Clone(hello.GetSeats()), func(s *ctlpb.SeatStatus) bool { return s.GetPlayer() == "" })
	node.link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Hello{Hello: hello}})
	return node
}

func (n simulatedNode) handleCommands() {
	var order ctlpb.Down
	for n.link.Receive(&order) == nil {
		if r := order.GetReserve(); r != nil {
			n.link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Reserved{Reserved: &ctlpb.Reserved{Seat: r.GetSeat(), Epoch: r.GetEpoch()}}})
			left := &ctlpb.SeatStatus{Seat: r.GetSeat(), Epoch: r.GetEpoch(), State: ctlpb.SeatState_SEAT_STATE_IDLE}
			n.link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Status{Status: left}})
		}
	}
}

func (n simulatedNode) report(after time.Duration) {
	for turn := 0; ; turn++ {
		select {
		case <-n.link.Done():
			return
		case <-time.After(after):
		}
		half := [][]*ctlpb.SeatStatus{n.busy[:len(n.busy)/2], n.busy[len(n.busy)/2:]}[turn%2]
		n.link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Figures{Figures: &ctlpb.Figures{Seats: half}}})
		n.link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Load{Load: &ctlpb.Load{Cpu: 0.4}}})
		after = time.Second
	}
}
