package main

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestALiveGameEndsWithItsCauseAndKeepsItsProgress(t *testing.T) {
	t.Parallel()
	server := startServe(t, fixedTokenFlags...).URL
	admin, phone, laptop := newCaller(t, server, fixedAdminToken), newCaller(t, server, ""), newCaller(t, server, "")
	game := callJSON[storedGame](admin, http.MethodPost, "/api/v1/admin/games", formFile(probe.Package())).ID

	// A sign-up gives the guest a new cookie, and the game goes on.
	session := phone.playProbe(game)
	if reply := phone.send(http.MethodPost, "/api/v1/logout", nil); reply.errorCode() != "guest_has_progress" {
		t.Errorf("a guest's logout got %v", reply)
	}
	user := "/api/v1/admin/users/" + phone.enter("signup", "ann")
	laptop.enter("login", "ann")
	laptop.must(http.MethodPost, "/api/v1/logout", nil)
	laptop.enter("login", "ann")

	password := map[string]string{"password": goodPassword, "new_password": goodPassword}
	for i, step := range []struct {
		want      playpb.EndReason
		end, undo func()
	}{{
		want: playpb.EndReason_END_REASON_LOGGED_OUT,
		end:  func() { phone.must(http.MethodPost, "/api/v1/logout", nil) },
		undo: func() { phone.enter("login", "ann") },
	}, {
		want: playpb.EndReason_END_REASON_LOGGED_OUT,
		end:  func() { laptop.must(http.MethodPost, "/api/v1/me/password", password) },
		undo: func() { phone.enter("login", "ann") },
	}, {
		want: playpb.EndReason_END_REASON_OPERATOR,
		end:  func() { admin.must(http.MethodPatch, user, map[string]bool{"disabled": true}) },
		undo: func() { admin.must(http.MethodPatch, user, map[string]bool{"disabled": false}) },
	}, {
		want: playpb.EndReason_END_REASON_GAME_REMOVED,
		end:  func() { admin.must(http.MethodDelete, "/api/v1/admin/games/"+game, nil) },
		undo: func() { admin.must(http.MethodPost, "/api/v1/admin/games/"+game+"/restore", nil) },
	}, {
		want: playpb.EndReason_END_REASON_GAME_REMOVED,
		end:  func() { admin.must(http.MethodDelete, "/api/v1/admin/games/"+game, nil) },
		undo: func() { admin.must(http.MethodPost, "/api/v1/admin/games", formFile(probe.Package())) },
	}} {
		session.save()
		step.end()
		if got := session.awaitEnd(); got != step.want {
			t.Errorf("step %d ended the game with %v, want %v", i, got, step.want)
		}
		step.undo()
		if session = phone.playProbe(game); session.state.Saves != i+1 {
			t.Fatalf("after step %d the game has %+v", i, session.state)
		}
	}
	admin.must(http.MethodDelete, user, nil)
	if got := session.awaitEnd(); got != playpb.EndReason_END_REASON_LOGGED_OUT {
		t.Errorf("deleting the account ended the game with %v", got)
	}
}

func TestAStartWithTheClockFarAheadDeletesNothing(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := startControlPlane(t, "--data", data, "--guests")
	guest, admin := newCaller(t, first.URL, ""), newCaller(t, first.URL, fixedAdminToken)
	guest.must(http.MethodPut, "/api/v1/me/preferences/language", "zh")
	game := "/api/v1/admin/games/" + callJSON[storedGame](admin, http.MethodPost, "/api/v1/admin/games", formFile(probe.Package())).ID
	admin.must(http.MethodDelete, game, nil)
	first.Stop()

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
	useOnce(t, "--data", data)
	guest.server = startControlPlane(t, "--data", data, "--guests").URL
	admin.server = guest.server
	guest.must(http.MethodGet, "/api/v1/me/saves", nil)
	if audit := callJSON[struct{ Total int }](admin, http.MethodGet, "/api/v1/admin/audit", nil); audit.Total != 2 {
		t.Errorf("the audit log has %d entries", audit.Total)
	}
	admin.must(http.MethodPost, game+"/restore", nil)
}

func TestAGuestWhoLogsInWhilePlayingKeepsTheirProgress(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, database string) {
		server := startServe(t, append([]string{"--db", database}, fixedTokenFlags...)...).URL
		game := callJSON[storedGame](newCaller(t, server, fixedAdminToken), http.MethodPost, "/api/v1/admin/games", formFile(probe.Package())).ID
		newCaller(t, server, "").enter("signup", "ann")
		playAndLogIn := func(saves int) apiCaller {
			guest := newCaller(t, server, "")
			session := guest.playProbe(game)
			for range saves {
				session.save()
			}
			guest.enter("login", "ann")
			if got := session.awaitEnd(); got != playpb.EndReason_END_REASON_LOGGED_OUT {
				t.Errorf("the guest's game ended with %v", got)
			}
			return guest
		}
		resumes := func(player apiCaller, saves int) {
			t.Helper()
			session := player.playProbe(game)
			if session.state.Saves != saves || session.state.Boots != 1 {
				t.Errorf("the game has %+v, want %d saves and no new boot", session.state, saves)
			}
			session.quit()
		}
		resumes(playAndLogIn(1), 1)

		second, path := playAndLogIn(3), "/api/v1/me/saves/"+game
		resumes(second, 1)
		kept := callJSON[struct {
			Kept []struct {
				Version int
				Offered bool
			}
		}](second, http.MethodGet, path, nil).Kept
		if len(kept) != 1 || !kept[0].Offered {
			t.Fatalf("kept %+v", kept)
		}
		second.must(http.MethodPost, path+"/restore", map[string]int{"version": kept[0].Version})
		resumes(second, 3)
	})
}
