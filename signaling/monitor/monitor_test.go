package monitor

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling/alloc"
)

// script is one seat, whose bytes rise steadily while it is busy.
type script struct {
	player, path string
	state        ctlpb.SeatState
	rate         uint64
	bytes        uint64
	sound        *ctlpb.SoundStats
}

func playing(player, path string, rate uint64) script {
	return script{player: player, path: path, state: ctlpb.SeatState_SEAT_STATE_BUSY, rate: rate}
}

var idleSeat = script{state: ctlpb.SeatState_SEAT_STATE_IDLE}

// bed is a monitor of one agent, in virtual time.
type bed struct {
	*Monitor
	t      *testing.T
	router httpapi.Router

	mu       sync.Mutex
	seats    []script
	unlinked bool
	// others follow the scripted agent.
	others []ctlpb.LinkedAgent
	line   int
}

func newBed(t *testing.T, seats ...script) *bed {
	b := &bed{t: t, router: httpapi.NewRouter(slog.Default()), seats: seats}
	upper := func(_ context.Context, id string) (string, error) { return strings.ToUpper(id), nil }
	b.Monitor = New(Config{Fleet: b, PlayerName: upper, GameTitle: upper, Drain: b.drain, Waiting: b.waiting})
	b.AdminRoutes(b.router)
	go b.Run(t.Context())
	synctest.Wait()
	return b
}

func (b *bed) Agents() []ctlpb.LinkedAgent {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unlinked {
		return nil
	}
	agent := ctlpb.LinkedAgent{ID: "a1", Name: "box"}
	for number, s := range b.seats {
		status := &ctlpb.SeatStatus{State: s.state, Player: s.player, Game: "snake", Path: s.path, RoundTripMs: 40, BytesSent: s.bytes, Sound: s.sound}
		agent.Seats = append(agent.Seats, ctlpb.LinkedSeat{Number: number, Status: status})
	}
	return append([]ctlpb.LinkedAgent{agent}, b.others...)
}

func (b *bed) Release(_ context.Context, order alloc.ReleaseOrder) bool {
	player := order.Player
	number := slices.IndexFunc(b.seats, func(s script) bool { return s.player == player })
	if number >= 0 {
		b.put(number, idleSeat)
	}
	return number >= 0
}

func (b *bed) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
}

func (b *bed) put(number int, next script) {
	b.change(func() { next.bytes = b.seats[number].bytes; b.seats[number] = next })
}

func (b *bed) pass(d time.Duration) {
	for range d / sampleEvery {
		b.change(func() {
			for i := range b.seats {
				b.seats[i].bytes += b.seats[i].rate * uint64(sampleEvery/time.Second)
			}
		})
		time.Sleep(sampleEvery)
		synctest.Wait()
	}
}

func (b *bed) call(method, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	b.router.ServeHTTP(response, httptest.NewRequest(method, "/api/v1/admin"+path, nil))
	return response
}

func get[Answer any](b *bed, path string) (answer Answer) {
	b.t.Helper()
	response := b.call(http.MethodGet, path)
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil || response.Code != http.StatusOK {
		b.t.Fatalf("GET %s: %d %s", path, response.Code, response.Body)
	}
	return answer
}

type sessionPage struct {
	Sessions []session
	Total    int
	NextPage int `json:"next_page"`
}

func TestSessionsAndNodesShowWhatSeatsReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, idleSeat, playing("ann", "relay", 3000), script{player: "bo", state: ctlpb.SeatState_SEAT_STATE_HELD})
		b.pass(time.Minute)
		want := session{
			Player: "ann", PlayerName: "ANN", Game: "snake", GameTitle: "SNAKE", Node: "a1", NodeName: "box", Seat: 1,
			State: "busy", Path: "relay", RoundTripMS: 40, BytesPerSecond: 3000,
		}
		if got := get[sessionPage](b, "/sessions").Sessions; len(got) != 2 || got[0] != want || got[1].State != "held" {
			t.Errorf("sessions = %+v", got)
		}
		if got := fmt.Sprint(get[struct{ Nodes []node }](b, "/nodes").Nodes); got != "[{a1 box [idle busy held] 3000 map[] false 0 false <nil>}]" {
			t.Errorf("nodes = %s", got)
		}

		for _, want := range []int{http.StatusAccepted, http.StatusNotFound} {
			if got := b.call(http.MethodDelete, "/sessions/ann").Code; got != want {
				t.Errorf("ending a session = %d, want %d", got, want)
			}
		}
	})
}

func TestANewPlayerDoesNotInheritTheSeatsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, playing("ann", "direct", 50_000))
		b.pass(time.Minute)
		b.put(0, playing("bo", "direct", 1000))
		for _, want := range []int{0, 0, 1000, 1000} {
			if got := get[sessionPage](b, "/sessions").Sessions[0].BytesPerSecond; got != want {
				t.Errorf("rate = %d, want %d", got, want)
			}
			b.pass(sampleEvery)
		}
	})
}

func TestSessionsComeInPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, slices.Repeat([]script{playing("p", "direct", 0)}, 130)...)
		first, second := get[sessionPage](b, "/sessions"), get[sessionPage](b, "/sessions?page=2")
		if len(first.Sessions) != 100 || first.NextPage != 2 || first.Total != 130 || second.Sessions[0].Seat != 100 || second.NextPage != 0 {
			t.Errorf("pages of %d and %d, of %d", len(first.Sessions), len(second.Sessions), first.Total)
		}
		for _, path := range []string{"/sessions?page=0", "/nodes?page=x", "/activity?minutes=0", "/activity?minutes=1441"} {
			if got := b.call(http.MethodGet, path).Code; got != http.StatusBadRequest {
				t.Errorf("GET %s = %d", path, got)
			}
		}
	})
}

func TestHistoryKeepsADayOfPeaksAndMeans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, playing("ann", "direct", 2000), idleSeat)
		b.pass(25 * time.Hour)
		b.put(1, playing("bo", "direct", 6000))
		b.pass(time.Minute)
		b.put(1, idleSeat)
		b.pass(3*time.Minute - sampleEvery)

		if held := len(b.history.periods); held > int(historyLength/finestStep)+1 {
			t.Errorf("%d periods are held", held)
		}
		day := get[activity](b, "/activity?minutes=1440")
		if len(day.History) > maxPoints+1 || day.StepSeconds != 240 || day.Time.Sub(day.History[0].Time) < 23*time.Hour {
			t.Errorf("a day is %d points of %d s from %v", len(day.History), day.StepSeconds, day.History[0].Time)
		}
		// Bo played for a quarter of the last point.
		if last := day.History[len(day.History)-1]; last.Players != 2 || last.BytesPerSecond != 2000+6000/4 {
			t.Errorf("the last point is %+v", last)
		}
		hour := get[activity](b, "/activity")
		if last := hour.History[len(hour.History)-1]; hour.StepSeconds != 10 || last.Players != 1 || last.BytesPerSecond != 2000 {
			t.Errorf("the hour ends in %+v, in steps of %d s", last, hour.StepSeconds)
		}
		if hour.Nodes != 1 || hour.Seats["busy"] != 1 || hour.Seats["idle"] != 1 || hour.BytesPerSecond != 2000 {
			t.Errorf("now: %d nodes, seats %v, %d B/s", hour.Nodes, hour.Seats, hour.BytesPerSecond)
		}
	})
}

func TestMetricsCountNoByteTwiceWhenAnAgentDialsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, playing("ann", "websocket", 100), playing("bo", "made up", 0), idleSeat)
		b.pass(10 * time.Second)
		b.change(func() { b.unlinked = true })
		b.pass(sampleEvery)
		b.change(func() { b.unlinked = false })
		b.pass(sampleEvery + 10*time.Second)
		const want = `# HELP tilecast_nodes Nodes that are linked.
# TYPE tilecast_nodes gauge
tilecast_nodes 1
# HELP tilecast_seats Seats by state.
# TYPE tilecast_seats gauge
tilecast_seats{state="busy"} 2
tilecast_seats{state="held"} 0
tilecast_seats{state="idle"} 1
tilecast_seats{state="waiting"} 0
# HELP tilecast_sent_bytes_total Picture and sound sent to players.
# TYPE tilecast_sent_bytes_total counter
tilecast_sent_bytes_total 2000
# HELP tilecast_sessions Connected players by path.
# TYPE tilecast_sessions gauge
tilecast_sessions{path="direct"} 0
tilecast_sessions{path="relay"} 0
tilecast_sessions{path="websocket"} 1
`
		if err := testutil.CollectAndCompare(b.Monitor, strings.NewReader(want), "tilecast_nodes", "tilecast_seats", "tilecast_sent_bytes_total", "tilecast_sessions"); err != nil {
			t.Error(err)
		}
	})
}
