package signaling

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/replica"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/signaling/alloc"
)

// The tests of package emuagent take sessions on from here, with a real agent.
func TestRefusalsNameTheirCause(t *testing.T) {
	var endTerm context.CancelFunc
	server, err := New(Config{
		Identify: func(http.ResponseWriter, *http.Request) (alloc.Caller, error) {
			return alloc.Caller{Player: "ann"}, nil
		},
		Package: func(ctx context.Context, game string) (string, error) {
			switch game {
			case "broken":
				return "", errors.New("password rejected by the database")
			case "interrupted":
				endTerm()
			}
			return game, ctx.Err()
		},
		Log: slog.New(slog.DiscardHandler),
	})
	testenv.Must(t, err)
	router := httpapi.NewRouter(slog.Default())
	server.PlayerRoutes(router)
	server.NodeRoutes(router)

	const post, asJSON = "POST /api/v1/sessions", "application/json; charset=utf-8"
	for _, c := range []struct {
		request, mediaType, body string
		status                   int
		code                     string
	}{
		{post, "text/plain", `{"game": "demo"}`, 415, "bad_request"},
		{post, asJSON, `{"game": `, 400, "bad_request"},
		{post, asJSON, `{}`, 400, "bad_request"},
		{post, asJSON, `{"game": ""}`, 400, "bad_request"},
		{post, asJSON, `{"game": "demo", "wiat": true}`, 400, "bad_request"},
		{post, asJSON, `{"game": "demo", "offer": "` + strings.Repeat("a", 32<<10) + `"}`, 413, "too_large"},
		{post, asJSON, `{"game": "demo", "region": "` + strings.Repeat("a", 254) + `"}`, 400, "bad_request"},
		{post, asJSON, `{"game": "interrupted"}`, 503, "unavailable"},
		{post, asJSON, `{"game": "broken"}`, 500, "internal"},
		{post, asJSON, `{"game": "demo"}`, 503, "unavailable"},
		{"GET /api/v1/sessions/guess/socket", "", "", 404, "unknown_session"},
		{"GET /api/v1/node/relays/guess", "", "", 404, "unknown_relay"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		term, end := context.WithCancel(t.Context())
		endTerm = end
		request := httptest.NewRequestWithContext(term, method, path, strings.NewReader(c.body))
		request.Header.Set("Content-Type", c.mediaType)
		response := httptest.NewRecorder()
		router.ServeHTTP(response, request)
		var body struct{ Error api.Error }
		err := json.Unmarshal(response.Body.Bytes(), &body)
		if err != nil || response.Code != c.status || body.Error.Code != c.code || strings.Contains(body.Error.Message, "password") {
			t.Errorf("%s %.30s: %d %s", c.request, c.body, response.Code, response.Body)
		}
	}
}

func TestAReplicaThatDoesNotLeadIsNotIdleByItsOwnCount(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer listener.Close()
	database := dbtest.Open(t, dbtest.SQLiteURL(t))
	follower, err := replica.Join(t.Context(), replica.Config{DB: database, Listener: listener, Address: listener.Addr().String(), Log: slog.Default()})
	testenv.Must(t, err)
	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	for replicas, want := range map[*replica.Set]bool{replica.Alone(): true, follower: false} {
		server, err := New(Config{
			Identify: func(http.ResponseWriter, *http.Request) (alloc.Caller, error) { return alloc.Caller{}, nil },
			Package:  func(_ context.Context, game string) (string, error) { return game, nil },
			Replicas: replicas,
		})
		testenv.Must(t, err)
		if got := server.IsIdle(impatient); got != want {
			t.Errorf("a replica that leads: %t; idle: %t", want, got)
		}
	}
}
