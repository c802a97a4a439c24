package server

import (
	"net/http"
	"path/filepath"
	"testing"

	admincmd "github.com/tilecast/tilecast/cmd/internal/admin"
	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestAdminReviewsHiddenGamesAndChangesManyAtOnce(t *testing.T) {
	t.Parallel()
	s := newAdminShell(t)
	folder := e2e.FolderOf(t, map[string][]byte{"a.mrp": probe.Package(), "a/map.bin": []byte("a map"), "b.mrp": probe.Cutscene()})
	id := e2e.AdminJSON[admincmd.ImportReport](s, "games", "import", folder, "--hidden").Files[0].ID

	player, operator := e2e.NewCaller(t, s.Server.URL, ""), e2e.NewCaller(t, s.Server.URL, "")
	player.Enter("signup", "player")
	s.Wants([]string{"users", "edit", operator.Enter("signup", "boss"), "--role", "operator"}, "operator")
	operator.Must(http.MethodGet, "/api/v1/games/"+id, nil)
	trying := operator.PlayProbe(id)
	trying.Save()
	invite := e2e.CallJSON[api.NewInvite](operator, http.MethodPost, "/api/v1/me/session/invites", api.InviteRequest{Role: api.InvitePlayer})
	for _, stranger := range []e2e.Caller{player, e2e.NewCaller(t, s.Server.URL, "")} {
		if reply := stranger.Send(http.MethodPost, "/api/v1/sessions", api.SessionRequest{Game: id}); reply.ErrorCode() != "unknown_game" {
			t.Errorf("a player who asks for a hidden game gets %v", reply)
		}
		if reply := stranger.Send(http.MethodPost, "/api/v1/joins", api.JoinRequest{Code: invite.Code}); reply.ErrorCode() != "unknown_game" {
			t.Errorf("a player who is invited to a hidden game gets %v", reply)
		}
	}
	if reply := operator.Send(http.MethodPost, "/api/v1/admin/logins", map[string]string{"external_id": "7", "game": id}); reply.ErrorCode() != "unknown_game" {
		t.Errorf("a login link to a hidden game gets %v", reply)
	}
	trying.Quit()
	if !e2e.CallJSON[api.Saves](operator, http.MethodGet, "/api/v1/me/saves/"+id, nil).HasAutosave {
		t.Error("the operator has no autosave of the hidden game")
	}

	s.Wants([]string{"games", "tag", "--hidden", "--add", "射击、飞行；new"}, "2 changed, 0 already so")
	s.Wants([]string{"games", "tag", id, "--remove", "NEW"}, "1 changed")
	s.Wants([]string{"games", "--kind", "mrp", "--tag", "飞行、射击", "--sort", "added", "--reverse"}, "射击, 飞行, new "+id)
	s.Wants([]string{"games", "publish", id, "demo"}, "1 changed, 1 already so")
	s.Wants([]string{"games", "hide", "--kind", "nes"}, "no game matches")
	s.Fails("give the games' ids", "games", "hide")
	s.Fails("give the games' ids", "games", "hide", id, "--kind", "mrp")
	s.Fails("a filter is empty", "games", "hide", "--published", "--verdict", "")
	s.Fails("a filter is empty", "games", "hide", "--published", "--tag", "")
	s.Wants([]string{"assignments", "set", "--tag", "射击", "--nodes", "甲、乙"}, "2 changed")
	s.Wants([]string{"assignments", "show", id}, "乙, 甲")
	s.Wants([]string{"games", "show", id}, "verdict on no node")
	s.Wants([]string{"assignments", "set", "--every", "--all"}, "2 changed, 2 already so")

	const undefinedCode = "MRPGCMAP\xf0\x00\xf0\xe7"
	s.Fails("crashes in its trial", "games", "update", id, e2e.FileWith(t, "crash.mrp", e2e.OneMemberPackage("cfunction.ext", []byte(undefinedCode))))
	bare := filepath.Join(e2e.FolderOf(t, map[string][]byte{"a.mrp": probe.Package(), "a.json": []byte(`{"heap_kb": 4096}`)}), "a.mrp")
	s.Fails("drops 1 of the game's 1 resource files; to go on all the same, add --yes", "games", "import", bare)
	s.Wants([]string{"games", "update", id, bare, "--keep-files"}, "version 2", "resources 1", "players 1 on other versions")
}

func TestAdminMovesALivePlayerToTheCurrentVersion(t *testing.T) {
	t.Parallel()
	s := newAdminShell(t)
	id := e2e.NewCaller(t, s.Server.URL, e2e.AdminToken).Upload(probe.Package()).ID
	player := e2e.NewCaller(t, s.Server.URL, "")
	row := player.Enter("signup", "小明") + " 小明 "
	saves := func() api.Saves { return e2e.CallJSON[api.Saves](player, http.MethodGet, "/api/v1/me/saves/"+id, nil) }
	player.PlayProbe(id).Quit()
	s.Wants([]string{"games", "edit", id, "--settings", `{"timer_floor_ms": 50}`}, "players 1 on other versions")
	live := player.PlayProbe(id)
	live.Save()
	s.Wants([]string{"games", "players", id}, row+"1")

	s.Wants([]string{"games", "move", id}, "1 moved to version 2; live sessions ended: 1")
	if reason := live.AwaitEnd(); reason != playpb.EndReason_END_REASON_OPERATOR {
		t.Errorf("the game ended with %v", reason)
	}
	moved := saves()
	if moved.HasAutosave || moved.Offers != 1 || moved.Kept[0].Reason != "moved" || moved.Versions[0].Files == 0 {
		t.Fatalf("after the move the saves are %+v", moved)
	}
	player.PlayProbe(id).Quit()
	s.Wants([]string{"games", "players", id}, row+"2")
	player.Must(http.MethodPost, "/api/v1/me/saves/"+id+"/restore", api.SaveChoice{Version: moved.Kept[0].Version})
	player.PlayProbe(id).Quit()
	s.Wants([]string{"games", "players", id}, row+"1")
}
