package headless

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func TestFirstRequestIsMadeAgainOnlyIfItsFailureMayPass(t *testing.T) {
	refusing := func(code api.Code) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			httpapi.WriteError(w, code.Errorf("at first"))
		}
	}
	for name, c := range map[string]struct {
		first http.HandlerFunc
		want  string
	}{
		"full":          {refusing(api.NoSeat), "at first"},
		"saves full":    {refusing(api.SavesFull), "at first"},
		"saves waiting": {refusing(api.SavesWaiting), "later"},
		"no login":      {refusing(api.LoginRequired), "at first"},
		"no leader":     {refusing(api.Unavailable), "later"},
		"bad gateway":   {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }, "later"},
		"cut off":       {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "later"},
		"session lost": {func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(api.Session{Socket: "/lost"})
		}, "later"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				// The WebSocket opens beside the request for a seat, and may come before it.
				if r.Method == http.MethodPost && requests.Add(1) == 1 {
					c.first(w, r)
					return
				}
				httpapi.WriteError(w, api.UnknownGame.Errorf("later"))
			}))
			defer server.Close()
			_, err := Play(t.Context(), Config{Server: server.URL, Game: "demo", Transport: WebSocket, Duration: time.Hour})
			testenv.WantError(t, err, c.want)
		})
	}
}
