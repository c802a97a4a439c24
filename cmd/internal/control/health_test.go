package control

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/storage"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestHungWriteCheckFailsInTimeAndIsNotPiledOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes writeCheck
		checks, answer := 0, make(chan error)
		check := func(context.Context) error {
			checks++
			return <-answer
		}
		for range 3 {
			if writes.run(check) == nil {
				t.Error("a check that hangs has passed")
			}
		}
		close(answer)
		synctest.Wait()
		if err := writes.run(check); err != nil || checks != 1 {
			t.Errorf("%v after %d checks", err, checks)
		}
		time.Sleep(writeCheckEvery)
		if err := writes.run(check); err != nil || checks != 2 {
			t.Errorf("%v after %d checks", err, checks)
		}
	})
}

func TestHealthWaitsForTheImport(t *testing.T) {
	games, err := runtimes.New(runtimes.Config{})
	testenv.Must(t, err)
	log := slog.New(slog.DiscardHandler)
	server, err := Start(t.Context(), Config{
		Listen: "127.0.0.1:0", Storage: storage.Config{Data: t.TempDir()}, GamesDir: t.TempDir(), Runtimes: games, Log: log,
	})
	testenv.Must(t, err)
	defer server.Stop()
	wants := func(path string, status int, cause string) {
		t.Helper()
		answer := httptest.NewRecorder()
		server.Router.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		if answer.Code != status || !strings.Contains(answer.Body.String(), cause) {
			t.Errorf("%s gave %d %s", path, answer.Code, answer.Body)
		}
	}
	wants("/livez", http.StatusOK, "")
	wants("/healthz", http.StatusServiceUnavailable, "still starting")
	testenv.Must(t, server.importAndAnnounce(t.Context(), io.Discard))
	wants("/healthz", http.StatusServiceUnavailable, "no node")
}
