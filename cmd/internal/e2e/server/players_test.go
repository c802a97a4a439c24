package server

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestALiveGameEndsWithItsCauseAndKeepsItsProgress(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, e2e.TokenFlags...).URL
	admin, phone, laptop := e2e.NewCaller(t, server, e2e.AdminToken), e2e.NewCaller(t, server, ""), e2e.NewCaller(t, server, "")
	game := admin.Upload(probe.Package()).ID

	// A sign-up gives the guest a new cookie, and the game goes on.
	session := phone.PlayProbe(game)
	if reply := phone.Send(http.MethodPost, "/api/v1/logout", nil); reply.ErrorCode() != "guest_has_progress" {
		t.Errorf("a guest's logout got %v", reply)
	}
	user := "/api/v1/admin/users/" + phone.Enter("signup", "ann")
	laptop.Enter("login", "ann")
	laptop.Must(http.MethodPost, "/api/v1/logout", nil)
	laptop.Enter("login", "ann")

	password := map[string]string{"password": e2e.Password, "new_password": e2e.Password}
	for i, step := range []struct {
		want      playpb.EndReason
		end, undo func()
	}{{
		want: playpb.EndReason_END_REASON_LOGGED_OUT,
		end:  func() { phone.Must(http.MethodPost, "/api/v1/logout", nil) },
		undo: func() { phone.Enter("login", "ann") },
	}, {
		want: playpb.EndReason_END_REASON_LOGGED_OUT,
		end:  func() { laptop.Must(http.MethodPost, "/api/v1/me/password", password) },
		undo: func() { phone.Enter("login", "ann") },
	}, {
		want: playpb.EndReason_END_REASON_OPERATOR,
		end:  func() { admin.Must(http.MethodPatch, user, map[string]bool{"disabled": true}) },
		undo: func() { admin.Must(http.MethodPatch, user, map[string]bool{"disabled": false}) },
	}, {
		want: playpb.EndReason_END_REASON_GAME_REMOVED,
		end:  func() { admin.Must(http.MethodDelete, "/api/v1/admin/games/"+game, nil) },
		undo: func() { admin.Must(http.MethodPost, "/api/v1/admin/games/"+game+"/restore", nil) },
	}, {
		want: playpb.EndReason_END_REASON_GAME_REMOVED,
		end:  func() { admin.Must(http.MethodDelete, "/api/v1/admin/games/"+game, nil) },
		undo: func() { admin.Must(http.MethodPost, "/api/v1/admin/games", e2e.FormFile(probe.Package())) },
	}} {
		session.Save()
		step.end()
		if got := session.AwaitEnd(); got != step.want {
			t.Errorf("step %d ended the game with %v, want %v", i, got, step.want)
		}
		step.undo()
		session = phone.PlayProbe(game)
		if session.State.Saves != i+1 {
			t.Fatalf("after step %d the game has %+v", i, session.State)
		}
	}
	admin.Must(http.MethodDelete, user, nil)
	if got := session.AwaitEnd(); got != playpb.EndReason_END_REASON_LOGGED_OUT {
		t.Errorf("deleting the account ended the game with %v", got)
	}
}

func TestAStartWithTheClockFarAheadDeletesNothing(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := e2e.StartControl(t, "--data", data, "--guests")
	guest, admin := e2e.NewCaller(t, first.URL, ""), e2e.NewCaller(t, first.URL, e2e.AdminToken)
	guest.Must(http.MethodPut, "/api/v1/me/preferences/language", "zh")
	game := "/api/v1/admin/games/" + admin.Upload(probe.Package()).ID
	admin.Must(http.MethodDelete, game, nil)
	first.Stop()
	e2e.UseOnce(t, "--data", data)

	// To the server, stored times that move back are the same as a clock that jumps ahead.
	stored := dbtest.Open(t, filepath.Join(data, "tilecast.db"))
	for _, change := range []string{
		`clock SET trusted_at = trusted_at - $1`, `logins SET expires_at = expires_at - $1`, `accounts SET seen_at = seen_at - $1`,
		`audit SET created_at = created_at - $1`, `games SET purge_at = purge_at - $1 WHERE purge_at > 0`,
	} {
		if _, err := stored.ExecContext(t.Context(), `UPDATE `+change, (401 * 24 * time.Hour).Milliseconds()); err != nil {
			t.Fatal(err)
		}
	}
	e2e.UseOnce(t, "--data", data)
	guest.Server = e2e.StartControl(t, "--data", data, "--guests").URL
	admin.Server = guest.Server
	guest.Must(http.MethodGet, "/api/v1/me/saves", nil)
	if audit := e2e.CallJSON[struct{ Total int }](admin, http.MethodGet, "/api/v1/admin/audit", nil); audit.Total != 2 {
		t.Errorf("the audit log has %d entries", audit.Total)
	}
	admin.Must(http.MethodPost, game+"/restore", nil)
}

func TestAGuestWhoLogsInWhilePlayingKeepsTheirProgress(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, database string) {
		server := e2e.StartServe(t, append([]string{"--db", database}, e2e.TokenFlags...)...).URL
		game := e2e.NewCaller(t, server, e2e.AdminToken).Upload(probe.Package()).ID
		e2e.NewCaller(t, server, "").Enter("signup", "ann")
		playAndLogIn := func(saves int) e2e.Caller {
			guest := e2e.NewCaller(t, server, "")
			session := guest.PlayProbe(game)
			for range saves {
				session.Save()
			}
			guest.Enter("login", "ann")
			if got := session.AwaitEnd(); got != playpb.EndReason_END_REASON_LOGGED_OUT {
				t.Errorf("the guest's game ended with %v", got)
			}
			return guest
		}
		resumes := func(player e2e.Caller, saves int) {
			t.Helper()
			session := player.PlayProbe(game)
			if session.State.Saves != saves || session.State.Boots != 1 {
				t.Errorf("the game has %+v, want %d saves and no new boot", session.State, saves)
			}
			session.Quit()
		}
		resumes(playAndLogIn(1), 1)

		second, path := playAndLogIn(3), "/api/v1/me/saves/"+game
		resumes(second, 1)
		kept := e2e.CallJSON[struct {
			Kept []struct {
				Version int
				Offered bool
			}
		}](second, http.MethodGet, path, nil).Kept
		if len(kept) != 1 || !kept[0].Offered {
			t.Fatalf("kept %+v", kept)
		}
		second.Must(http.MethodPost, path+"/restore", map[string]int{"version": kept[0].Version})
		resumes(second, 3)
	})
}
