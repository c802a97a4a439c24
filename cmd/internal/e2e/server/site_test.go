package server

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func TestAPreviewTellsOnlyWhatAStrangerCouldSee(t *testing.T) {
	t.Parallel()
	wantNothingOfDemo := func(stranger e2e.Caller) {
		t.Helper()
		for _, rest := range []string{"", "/cover"} {
			if got, unknown := stranger.Send(http.MethodGet, "/play/demo"+rest, nil), stranger.Send(http.MethodGet, "/play/none"+rest, nil); got.Status != unknown.Status || string(got.Body) != string(unknown.Body) {
				t.Errorf("/play/demo%s is not as an unknown game's: %s", rest, got.Body)
			}
		}
	}
	open := e2e.StartControl(t, "--no-guests")
	operator, stranger := e2e.NewCaller(t, open.URL, e2e.AdminToken), e2e.NewCaller(t, open.URL, "")
	operator.AwaitTrials()
	if page := string(stranger.Must(http.MethodGet, "/play/demo", nil)); !strings.Contains(page, "<title>Skylark") || !strings.Contains(page, open.URL+"/play/demo/cover?v=") {
		t.Errorf("the page is %s", page)
	}
	if kind := http.DetectContentType(stranger.Must(http.MethodGet, "/play/demo/cover", nil)); kind != "image/png" {
		t.Errorf("the cover is %s", kind)
	}
	operator.Must(http.MethodPatch, "/api/v1/admin/games/demo", map[string]any{"published": false})
	wantNothingOfDemo(stranger)
	wantNothingOfDemo(e2e.NewCaller(t, e2e.StartControl(t, "--no-guests", "--signup", "closed").URL, ""))
}

// The follower passes sessions, nodes and relayed games on to the leader.
func TestAFleetBelowAPath(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	// The path is also the start of a page's own.
	const leader, follower, public = "127.0.0.1:8001", "127.0.0.1:8002", "http://127.0.0.1:8002/play"
	flags := []string{"--db", dbtest.PostgresURL(t), "--public-url", public, "--turn-url", "turn:127.0.0.1:3478?transport=udp", "--turn-secret", e2e.TurnSecret}
	e2e.StartControl(t, append(flags, "--listen", leader)...)
	admin := e2e.ShellOn(t, e2e.StartControl(t, append(flags, "--listen", follower)...))
	e2e.Launch(t, "turn", "--server", public, "--node-token", e2e.NodeToken, "--turn-secret", e2e.TurnSecret).AwaitLog(regexp.MustCompile("TURN at"))
	e2e.StartNode(t, public, "by-the-path")
	e2e.StartNode(t, "http://"+follower, "straight")

	admin.Wants([]string{"nodes"}, "by-the-path", "straight")
	for _, server := range []string{public, "http://" + leader} {
		e2e.NewCaller(t, server, "").Must(http.MethodGet, "/healthz", nil)
		var report e2e.PlayReport
		e2e.WithEverMoreTime(func(seconds string) bool {
			report = e2e.RunJSON[e2e.PlayReport](t, "play", "--server", server, "--game", "flash", "--seconds", seconds, "--transport", "websocket")
			return report.Frames > 0
		})
		if report.Frames == 0 {
			t.Errorf("no frame came from %s: %+v", server, report)
		}
	}
	// TURN learns of the agents a moment after they join.
	testenv.Eventually(t, func() error {
		_, err := e2e.Run(t, "doctor", "--server", public, "--patience", "10s")
		return err
	})

	// It is the leader that makes a guest, and their cookie must still stay below the path.
	guest := e2e.NewCaller(t, public, "")
	guest.Must(http.MethodPost, "/api/v1/sessions", map[string]string{"game": "flash"})
	if cookies := guest.Client.Jar.Cookies(&url.URL{Scheme: "http", Host: follower, Path: "/playlist"}); len(cookies) > 0 {
		t.Errorf("the rest of the site gets %v", cookies)
	}
	if me := e2e.CallJSON[api.Me](guest, http.MethodGet, "/api/v1/me", nil); me.Role != "guest" {
		t.Errorf("the guest is %+v", me)
	}
}
