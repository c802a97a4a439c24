package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func TestUsageFollowsAPlayer(t *testing.T) {
	t.Parallel()
	s := e2e.AdminShell{T: t, Server: e2e.StartServe(t, append([]string{"--seats", "1"}, e2e.TokenFlags...)...)}
	newCaller := func() e2e.Caller { return e2e.NewCaller(t, s.Server.URL, "") }
	admin, guest := e2e.NewCaller(t, s.Server.URL, e2e.AdminToken), newCaller()
	game := admin.Upload(probe.Package()).ID
	awaitRecords := func(want string) {
		t.Helper()
		testenv.Await(t, "the records are "+want, func() bool {
			var got []string
			for _, r := range admin.UsageRecords() {
				got = append(got, r["player_name"]+":"+r["path"]+":"+r["ending"])
			}
			return strings.Join(got, " ") == want
		})
	}
	newCaller().Enter("signup", "小明")
	session := guest.PlayProbe(game)
	if reply := newCaller().Send(http.MethodPost, "/api/v1/sessions", api.SessionRequest{Game: game}); reply.ErrorCode() != "no_seat" {
		t.Fatalf("a second player got %v", reply)
	}
	session.Quit()
	guest.Enter("login", "小明")
	awaitRecords("小明:websocket:quit ::no_seat")

	guest.PlayProbe(game)
	s.Server.Stop()
	s.Server.Restart()
	awaitRecords("小明:websocket:quit ::no_seat 小明:websocket:shutdown")
	s.Wants([]string{"usage", "--time-zone", "Asia/Kathmandu"}, "all 1 1 - - 2 0.0 1", "Asia/Kathmandu")
	s.Wants([]string{"usage", "games"}, game+" Probe 探针 2 0.0 1")
	s.Wants([]string{"usage", "failures"}, "no_seat 1")
	s.Wants([]string{"usage", "export"}, ",小明,,"+game+",Probe 探针,")
	s.Fails("not a time zone", "usage", "--time-zone", "Beijing")

	guest.Must(http.MethodPost, "/api/v1/me/delete", map[string]string{"password": e2e.Password})
	awaitRecords(":websocket:quit ::no_seat :websocket:shutdown")
}
