package account

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/ratelimit"
	"github.com/tilecast/tilecast/proto/api"
)

func TestSignUpLogOutAndLogIn(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		if got, want := s.anonymous().me(), (api.Me{Role: "stranger", Guests: true, Signup: true, NeedsSetup: true}); got != want {
			t.Errorf("a stranger is %+v, want %+v", got, want)
		}
		c, id := s.signedUp("小明 Li")
		thief := s.anonymous()
		thief.with("Cookie", strings.Split(c.logIn("小明 Li", password).Header().Get("Set-Cookie"), ";")[0])
		thief.get("/player").want(http.StatusOK)

		c.post("/api/v1/logout", nil).want(http.StatusNoContent)
		c.get("/player").fails(http.StatusUnauthorized, "login_required")
		thief.get("/player").fails(http.StatusUnauthorized, "login_ended")

		c.logIn("小明 Li", "wrong horse").fails(http.StatusUnauthorized, "wrong_password")
		c.logIn("nobody\x00", password).fails(http.StatusUnauthorized, "wrong_password")
		c.logIn("", "").fails(http.StatusUnauthorized, "wrong_password")
		c.logIn(" 小明\u3000ｌＩ", password).want(http.StatusOK)
		if got := c.me(); got.ID != id || got.Name != "小明 Li" || got.Role != access.Player {
			t.Errorf("logged in as %+v", got)
		}
	})
}

func TestNamesAndPasswords(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		signUp := func(name, password string) answer {
			return s.anonymous().post("/api/v1/signup", api.Credentials{Name: name, Password: password})
		}
		for _, name := range []string{"龙", "José", "Straße", "<script>", "=1+1", "ann@example.com", "🎮", strings.Repeat("长", 32)} {
			if got := decode[api.Me](signUp(name, password).want(http.StatusCreated)); got.Name != name {
				t.Errorf("%q became %q", name, got.Name)
			}
		}
		for _, name := range []string{"JOSÉ", "Jose\u0301", " josé ", "STRASSE", "＝１＋１"} {
			signUp(name, password).fails(http.StatusConflict, "name_taken")
		}
		for _, name := range []string{"", "  ", "a\nb", "a\x00", "a\u202eb", "a\u200bb", "\u3164", "\u0301", strings.Repeat("长", 33)} {
			signUp(name, password).fails(http.StatusBadRequest, "bad_name")
		}
		signUp("ann", "1234567").fails(http.StatusBadRequest, "bad_password")
		signUp("ann", strings.Repeat("x", 257)).fails(http.StatusBadRequest, "bad_password")
		signUp("ann", strings.Repeat("x", 1<<20)).fails(http.StatusRequestEntityTooLarge, "too_large")
		signUp("ann", "密码是ｃａｆé１２").want(http.StatusCreated)
		s.anonymous().logIn("ann", "密码是cafe\u030112").want(http.StatusOK)
	})
}

func TestOneOfManyGetsAName(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		statuses := make([]int, 8)
		var group sync.WaitGroup
		for i := range statuses {
			group.Go(func() {
				statuses[i] = s.anonymous().post("/api/v1/signup", api.Credentials{Name: "ann", Password: password}).Code
			})
		}
		group.Wait()
		slices.Sort(statuses)
		if statuses[0] != http.StatusCreated || statuses[1] != http.StatusConflict || statuses[7] != http.StatusConflict {
			t.Errorf("got %v, want one 201 and otherwise 409", statuses)
		}
	})
}

func TestGuestWhoSignsUpKeepsTheirID(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.signedUp("taken")
		c, id := s.guest()
		if again := c.seat().Player; again != id {
			t.Errorf("the guest %s came back as %s", id, again)
		}
		c.post("/api/v1/signup", api.Credentials{Name: "taken", Password: password}).fails(http.StatusConflict, "name_taken")

		s.config.Guests = false
		c.post("/seat", nil).fails(http.StatusUnauthorized, "login_required")
		if got := decode[api.Me](c.post("/api/v1/signup", api.Credentials{Name: "ann", Password: password})); got.ID != id {
			t.Errorf("the guest %s signed up as %+v", id, got)
		}
		if got := decode[api.Me](c.post("/api/v1/signup", api.Credentials{Name: "bob", Password: password})); got.ID == id {
			t.Error("a second sign-up took over the first account")
		}
		s.anonymous().logIn("ann", password).want(http.StatusOK)
	})
}

func TestClosedDoors(t *testing.T) {
	s := onSQLite(t)
	player, _ := s.signedUp("ann")
	s.config.Guests, s.config.Signup = false, false
	c := s.anonymous()
	c.post("/api/v1/signup", api.Credentials{Name: "bob", Password: password}).fails(http.StatusForbidden, "signup_closed")
	c.post("/seat", nil).fails(http.StatusUnauthorized, "login_required")
	c.get("/public").fails(http.StatusUnauthorized, "login_required")
	c.send(http.MethodPut, "/api/v1/me/preferences/a", 1).fails(http.StatusUnauthorized, "login_required")
	player.get("/public").want(http.StatusOK)
	s.admin().get("/public").want(http.StatusOK)
	if got := s.bearer("wrong").me(); got.Role != "stranger" || got.Guests || got.Signup {
		t.Errorf("got %+v", got)
	}
}

func TestAdminTokenGetsThrowawayGuests(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.config.Guests = false
		s.guests = ratelimit.New("new guests", 1, time.Hour)
		first, second := s.admin(), s.admin()
		a, b := first.seat(), second.seat()
		if again := first.seat(); a.Player == b.Player || again != a || a.Network != "" {
			t.Errorf("got the seats %v and %v, then %v", a, b, again)
		}
		first.get("/player").want(http.StatusOK)
		s.bearer("wrong").post("/seat", nil).fails(http.StatusUnauthorized, "bad_token")
		s.bearer(nodeToken).post("/seat", nil).fails(http.StatusForbidden, "forbidden")

		s.wait(day)
		s.prune()
		if n := s.rows("accounts"); n != 0 {
			t.Errorf("%d throwaway guests outlived a day", n)
		}
	})
}

func TestPasswordChangeEndsOtherLogins(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		phone, _ := s.signedUp("ann")
		laptop := s.anonymous()
		laptop.logIn("ann", password).want(http.StatusOK)
		change := func(c *client, old, next string) answer {
			return c.post("/api/v1/me/password", object{"password": old, "new_password": next})
		}
		change(phone, "wrong horse", "battery staple").fails(http.StatusForbidden, "wrong_password")
		change(phone, password, "short").fails(http.StatusBadRequest, "bad_password")
		laptop.get("/player").want(http.StatusOK)

		change(phone, password, "battery staple").want(http.StatusNoContent)
		phone.get("/player").want(http.StatusOK)
		laptop.get("/player").want(http.StatusUnauthorized)
		laptop.logIn("ann", password).want(http.StatusUnauthorized)
		laptop.logIn("ann", "battery staple").want(http.StatusOK)

		guest, _ := s.guest()
		change(guest, "", "battery staple").fails(http.StatusConflict, "guest")
	})
}

func TestDeletionErasesEvenAfterAFailure(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		c, id := s.signedUp("ann")
		c.send(http.MethodPut, "/api/v1/me/preferences/a", 1).want(http.StatusNoContent)
		c.post("/api/v1/me/delete", object{}).fails(http.StatusForbidden, "wrong_password")

		s.eraseErr = errors.New("the store is down")
		c.post("/api/v1/me/delete", object{"password": password}).want(http.StatusNoContent)
		if left := s.rows("accounts") + s.rows("logins") + s.rows("preferences"); left != 0 || !slices.Equal(s.ended, []Ending{{Player: id}}) {
			t.Errorf("%d rows are left, and the games of %v were ended", left, s.ended)
		}
		s.wait(eraseAgainAfter)
		if err := s.Prune(t.Context()); !errors.Is(err, s.eraseErr) {
			t.Errorf("Prune gave %v", err)
		}
		s.eraseErr = nil
		s.prune()
		s.prune()

		guest, guestID := s.guest()
		guest.post("/api/v1/me/delete", object{}).want(http.StatusNoContent)
		if want := []string{id, guestID}; !slices.Equal(s.erased, want) {
			t.Errorf("erased %v, want %v", s.erased, want)
		}
	})
}

func TestLoginsLastWhileTheyAreUsed(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		regular, _ := s.signedUp("regular")
		lapsed, _ := s.signedUp("lapsed")
		_, guestID := s.guest()
		for range 5 {
			s.prune()
			if s.rows("accounts") != 3 {
				t.Fatal("the guest was pruned while their cookie was good")
			}
			s.wait(80 * day)
			if regular.get("/player").want(http.StatusOK).Header().Get("Set-Cookie") == "" {
				t.Error("the cookie was not renewed")
			}
		}
		lapsed.get("/player").want(http.StatusUnauthorized)
		s.prune()
		s.wait(eraseAgainAfter)
		s.prune()
		if accounts, logins := s.rows("accounts"), s.rows("logins"); accounts != 2 || logins != 1 || !slices.Equal(s.erased, []string{guestID}) {
			t.Errorf("%d accounts and %d logins are left, and %v were erased", accounts, logins, s.erased)
		}
	})
}

func TestLoginsOfOneAccountAreBounded(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		oldest, _ := s.signedUp("ann")
		s.wait(time.Second)
		for range maxLoginsPerAccount {
			s.anonymous().logIn("ann", password).want(http.StatusOK)
		}
		oldest.get("/player").want(http.StatusUnauthorized)
		if n := s.rows("logins"); n != maxLoginsPerAccount {
			t.Errorf("%d logins", n)
		}
	})
}

func TestSetupCodeWorksOnceOnAnyReplica(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		newCode := func() string {
			code, err := newSite(t, s.db).NewSetupCode(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			return code
		}
		setUp := func(code, name string) answer {
			return s.anonymous().post("/api/v1/setup", object{"code": code, "name": name, "password": password})
		}
		codes := []string{newCode(), newCode()}
		setUp("", "eve").fails(http.StatusForbidden, "bad_setup_code")
		setUp(codes[0], "").fails(http.StatusBadRequest, "bad_name")
		s.wait(2 * setupCodeLife)
		setUp(codes[0], "late").fails(http.StatusForbidden, "bad_setup_code")
		s.wait(-2 * setupCodeLife)

		var group sync.WaitGroup
		for i := range 6 {
			group.Go(func() { setUp(codes[i%2], fmt.Sprint("boss", i)) })
		}
		group.Wait()
		if all, operators := s.rows("accounts"), s.rows("accounts WHERE role = 'operator'"); all != 1 || operators != 1 {
			t.Errorf("%d accounts, of which %d operators", all, operators)
		}
		if code := newCode(); code != "" || s.anonymous().me().NeedsSetup {
			t.Errorf("set-up is still on offer, with the code %q", code)
		}
	})
}

func TestPreferences(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		c := s.anonymous()
		put := func(key string, value any) answer {
			return c.send(http.MethodPut, "/api/v1/me/preferences/"+key, value)
		}
		holds := func(c *client, want string) {
			t.Helper()
			if got := c.get("/api/v1/me/preferences").Body.String(); got != `{"preferences":`+want+"}\n" {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		holds(c, `{}`)
		if n := s.rows("accounts"); n != 0 {
			t.Error("reading made a guest")
		}
		put("favourites", []string{"flash"}).want(http.StatusNoContent)
		put("favourites", []string{"仙剑\x00"}).want(http.StatusNoContent)
		put("keys%3Ademo", object{"up": "w"}).want(http.StatusNoContent)
		put("a%20b", 1).fails(http.StatusBadRequest, "bad_request")
		put("big", strings.Repeat("x", maxPreferenceBytes)).fails(http.StatusRequestEntityTooLarge, "too_large")
		holds(c, `{"favourites":["仙剑\u0000"],"keys:demo":{"up":"w"}}`)
		other, _ := s.guest()
		holds(other, `{}`)
		c.send(http.MethodDelete, "/api/v1/me/preferences/favourites", nil).want(http.StatusNoContent)
		holds(c, `{"keys:demo":{"up":"w"}}`)

		large := strings.Repeat("x", maxPreferenceBytes-2)
		for i := range maxPreferencesBytes/maxPreferenceBytes - 1 {
			put(fmt.Sprint("large", i), large).want(http.StatusNoContent)
		}
		put("large0", large).want(http.StatusNoContent)
		put("last", large).fails(http.StatusConflict, "too_many_preferences")
		for i := s.rows("preferences"); i < maxPreferences; i++ {
			put(fmt.Sprint("small", i), i).want(http.StatusNoContent)
		}
		put("last", 1).fails(http.StatusConflict, "too_many_preferences")
	})
}
