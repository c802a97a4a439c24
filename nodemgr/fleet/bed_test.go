package fleet

import (
	"bytes"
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

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// script is one seat, whose bytes rise steadily while it is busy.
type script struct {
	player, path string
	state        ctlpb.SeatState
	rate, bytes  uint64
	sound        *ctlpb.SoundStats
}

func playing(player, path string, rate uint64) script {
	return script{player: player, path: path, state: ctlpb.SeatState_SEAT_STATE_BUSY, rate: rate}
}

var idleSeat = script{state: ctlpb.SeatState_SEAT_STATE_IDLE}

// bed is a fleet, and all that it depends on but the database. The node "box" has one agent, with scripted seats.
type bed struct {
	*Fleet
	t      testing.TB
	router httpapi.Router
	games  []api.AssignedGame

	mu                  sync.Mutex
	seats               []script
	unlinked, hidesIdle bool
	// others follow the scripted agent.
	others  []ctlpb.LinkedAgent
	drained map[string]bool
	queue   int
}

// newBed is for virtual time, in which the fleet runs.
func newBed(t *testing.T, seats ...script) *bed {
	b := openBed(t, dbtest.Open(t, dbtest.SQLiteURL(t)), seats...)
	var running sync.WaitGroup
	running.Go(func() { b.Run(t.Context()) })
	t.Cleanup(running.Wait)
	synctest.Wait()
	return b
}

func openBed(t testing.TB, d *db.DB, seats ...script) *bed {
	b := &bed{t: t, router: httpapi.NewRouter(slog.Default()), seats: seats, drained: map[string]bool{}}
	var err error
	b.Fleet, err = New(t.Context(), Config{DB: d, Links: b, Assignments: b, Accounts: b, GameTitle: b.Name, EndSession: b.end})
	testenv.Must(t, err)
	b.AdminRoutes(b.router)
	b.NodeRoutes(b.router)
	return b
}

func (b *bed) Agents() []ctlpb.LinkedAgent {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unlinked {
		return nil
	}
	agent := ctlpb.LinkedAgent{ID: "a1", Name: "box"}
	if b.drained["box"] {
		agent.Load = &ctlpb.Load{Phase: ctlpb.Phase_PHASE_DRAINING}
	}
	for number, s := range b.seats {
		status := &ctlpb.SeatStatus{State: s.state, Player: s.player, Game: "snake", Path: s.path, RoundTripMs: 40, BytesSent: s.bytes, Sound: s.sound}
		if !b.hidesIdle || s.state != idleSeat.state {
			agent.Seats = append(agent.Seats, ctlpb.LinkedSeat{Number: number, Status: status})
		}
	}
	return append([]ctlpb.LinkedAgent{agent}, b.others...)
}

func (b *bed) Drain(node string, on bool) { b.change(func() { b.drained[node] = on }) }

func (b *bed) Waiting() (queue int) {
	b.change(func() { queue = b.queue })
	return queue
}

func (b *bed) Games(_ context.Context, _ string, _ map[string]string, known string) (string, []api.AssignedGame, error) {
	if etag := fmt.Sprint(b.games); etag != known {
		return etag, slices.Clone(b.games), nil
	}
	return known, nil, nil
}

func (*bed) Invalidate()                                                {}
func (*bed) AdmitNode(context.Context, string, map[string]string) error { return nil }
func (*bed) ReleaseNode(context.Context, string) error                  { return nil }
func (*bed) Name(_ context.Context, id string) (string, error)          { return strings.ToUpper(id), nil }

func (b *bed) end(_ context.Context, player string) bool {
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
	for range d / tickEvery {
		b.change(func() {
			for i := range b.seats {
				b.seats[i].bytes += b.seats[i].rate * uint64(tickEvery/time.Second)
			}
		})
		time.Sleep(tickEvery)
		synctest.Wait()
	}
}

// call is made by the operator "olga".
func (b *bed) call(method, path string) *httptest.ResponseRecorder {
	response, ctx := httptest.NewRecorder(), access.With(b.t.Context(), access.Caller{Name: "olga"})
	b.router.ServeHTTP(response, httptest.NewRequestWithContext(ctx, method, "/api/v1/admin"+path, nil))
	return response
}

func decode[Answer any](b *bed, response *httptest.ResponseRecorder) (answer Answer) {
	b.t.Helper()
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil || response.Code != http.StatusOK {
		b.t.Fatalf("the answer is %d %s", response.Code, response.Body)
	}
	return answer
}

func get[Answer any](b *bed, path string) Answer {
	b.t.Helper()
	return decode[Answer](b, b.call(http.MethodGet, path))
}

func (b *bed) send(node string, report api.NodeReport) *httptest.ResponseRecorder {
	report.Labels, report.Agents = map[string]string{}, []api.AgentProcess{}
	report.Problems = append([]api.Problem{}, report.Problems...)
	body, _ := json.Marshal(report)
	request, response := httptest.NewRequest(http.MethodPut, nodeapi.StatusPath+node, bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	b.router.ServeHTTP(response, request)
	return response
}

func (b *bed) metrics() string {
	registry, response := prometheus.NewPedanticRegistry(), httptest.NewRecorder()
	registry.MustRegister(b.Fleet)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	return response.Body.String()
}

func (b *bed) wantMetrics(lines ...string) {
	b.t.Helper()
	metrics := b.metrics()
	for _, line := range lines {
		if !strings.Contains(metrics, "\ntilecast_"+line+"\n") {
			b.t.Errorf("no %s in\n%s", line, metrics)
		}
	}
}
