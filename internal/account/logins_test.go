package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/proto/api"
)

// ends checks which live games an act ends.
func (s *site) ends(act func(), want ...Ending) {
	s.t.Helper()
	s.ended = nil
	act()
	if !slices.Equal(s.ended, want) {
		s.t.Errorf("ended %+v, want %+v", s.ended, want)
	}
}

func TestAnEndedLoginIsToldSo(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.config.PasswordHelp = "Ask 小明."
		for name, end := range map[string]func(id string){
			"reset":   func(id string) { s.admin().post(usersPath+"/"+id+"/password", object{}).want(http.StatusOK) },
			"deleted": func(id string) { s.admin().send(http.MethodDelete, usersPath+"/"+id, nil).want(http.StatusNoContent) },
			"expired": func(string) { s.wait(91 * day) },
		} {
			c, id := s.signedUp(name)
			end(id)
			accounts := s.rows("accounts")
			for _, refused := range []answer{
				c.post("/seat", nil), c.get("/player"), c.get("/api/v1/me/preferences"),
				c.send(http.MethodPut, "/api/v1/me/preferences/a", 1), c.post("/api/v1/me/delete", object{}),
			} {
				refused.fails(http.StatusUnauthorized, "login_ended")
			}
			if got := c.me(); got.Role != "stranger" || !got.LoginEnded || got.PasswordHelp != "Ask 小明." || s.rows("accounts") != accounts {
				t.Errorf("%s: got %+v, and %d new accounts", name, got, s.rows("accounts")-accounts)
			}
			c.get("/public").want(http.StatusOK)
			c.post("/api/v1/logout", nil).want(http.StatusNoContent)
			if c.me().LoginEnded || !c.seat().Guest {
				t.Errorf("%s: a logout did not start anew", name)
			}
		}
	})
}

func TestTheCookieOutlastsTheLogin(t *testing.T) {
	s := onSQLite(t)
	cookie := s.anonymous().post("/api/v1/signup", api.Credentials{Name: "ann", Password: password}).Header().Get("Set-Cookie")
	if want := fmt.Sprint("Max-Age=", int(cookieLife.Seconds())); !strings.Contains(cookie, want) {
		t.Errorf("got %s, want %s", cookie, want)
	}
}

func TestAGameEndsWithItsLogin(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		phone, id := s.guest()
		began := phone.seat()
		s.ends(func() {
			phone.post("/api/v1/signup", api.Credentials{Name: "ann", Password: password}).want(http.StatusCreated)
		})
		s.ends(func() { phone.logIn("ann", password).want(http.StatusOK) })
		laptop := s.anonymous()
		s.ends(func() { laptop.logIn("ann", password).want(http.StatusOK) })
		if now := phone.seat(); !began.Guest || now.Guest || now.Login != began.Login || laptop.seat().Login == began.Login || now.Network != "192.0.2.1" {
			t.Errorf("the phone went from %+v to %+v, and the laptop is %+v", began, now, laptop.seat())
		}
		s.ends(func() { phone.post("/api/v1/me/password", object{"password": password, "new_password": password}) },
			Ending{Player: id, OtherThanLogin: began.Login})
		s.ends(func() { phone.post("/api/v1/logout", nil) }, Ending{Player: id, Login: began.Login})
		s.ends(func() { s.admin().post(usersPath+"/"+id+"/password", object{"password": password}) }, Ending{Player: id})

		shared, bob := s.signedUp("bob")
		s.ends(func() { shared.logIn("ann", password).want(http.StatusOK) }, Ending{Player: bob, Login: shared.seat().Login})
		last := Ending{Player: id, Login: shared.seat().Login}
		s.wait(91 * day)
		s.ends(s.prune, last)
	})
}

func TestAGuestWhoLogsInBringsAllAlong(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		var adopted [][2]string
		failure := errors.New("the disk is full")
		s.config.Adopt = func(_ context.Context, _ *sql.Tx, guest, account string) error {
			adopted = append(adopted, [2]string{guest, account})
			return failure
		}
		prefer := func(c *client, key, value string) {
			c.send(http.MethodPut, "/api/v1/me/preferences/"+key, value).want(http.StatusNoContent)
		}
		ann, id := s.signedUp("ann")
		c, guest := s.guest()
		prefer(ann, "both", "ann")
		prefer(c, "both", "guest")
		prefer(c, "own", "guest")

		s.ends(func() { c.logIn("ann", password).want(http.StatusInternalServerError) })
		if got := c.me().ID; got != guest {
			t.Fatalf("a failed login left the guest as %q", got)
		}
		adopted, failure = nil, nil
		s.ends(func() { c.logIn("ann", password).want(http.StatusOK) }, Ending{Player: guest, Login: c.seat().Login})
		if got, want := ann.get("/api/v1/me/preferences").Body.String(), `{"preferences":{"both":"ann","own":"guest"}}`+"\n"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		s.wait(2 * day)
		s.prune()
		if s.rows("accounts") != 1 || slices.Contains(s.erased, id) {
			t.Errorf("%d accounts are left, and %v were erased", s.rows("accounts"), s.erased)
		}

		other, otherID := s.guest()
		other.post("/api/v1/signup", api.Credentials{Name: "bob", Password: password}).want(http.StatusCreated)
		other.logIn("ann", password).want(http.StatusOK)
		if want := [][2]string{{guest, id}, {otherID, otherID}}; !slices.Equal(adopted, want) {
			t.Errorf("adopted %v, want %v", adopted, want)
		}
	})
}

func TestAGuestWithProgressCannotLogOut(t *testing.T) {
	s := onSQLite(t)
	played, id := s.guest()
	s.config.HasProgress = func(_ context.Context, guest string) (bool, error) { return guest == id, nil }
	played.post("/api/v1/logout", nil).fails(http.StatusConflict, "guest_has_progress")
	played.post("/api/v1/signup", api.Credentials{Name: "ann", Password: password}).want(http.StatusCreated)
	played.post("/api/v1/logout", nil).want(http.StatusNoContent)
	idle, _ := s.guest()
	idle.post("/api/v1/logout", nil).want(http.StatusNoContent)
}

func TestAClockInDoubtCostsPlayersNothing(t *testing.T) {
	for _, off := range []time.Duration{401 * day, -401 * day} {
		s := onSQLite(t)
		operator, _ := s.operator("boss")
		away, _ := s.guest()
		present, _ := s.guest()
		trusted := s.now()
		s.config.Clock = func() clock.Reading {
			if s.now().Before(trusted) {
				return clock.Reading{Earliest: s.now(), Latest: trusted}
			}
			return clock.Reading{Earliest: trusted, Latest: s.now()}
		}
		s.wait(off)
		s.prune()
		present.get("/player").want(http.StatusOK)
		newcomer := s.anonymous().from("192.0.2.2:4000")
		newcomer.seat()
		if off > 0 {
			operator.get(usersPath).want(http.StatusUnauthorized)
		}
		s.wait(-off)
		s.prune()
		for _, c := range []*client{operator, away, present, newcomer} {
			c.get("/player").want(http.StatusOK)
		}
		if n := s.rows("audit"); n != 1 {
			t.Errorf("the audit log has %d entries", n)
		}
	}
}
