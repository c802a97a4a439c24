package account

import (
	"context"
	"database/sql"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

const linksPath = "/api/v1/admin/logins"

func (s *site) link(externalID, name string) api.LoginLink {
	s.t.Helper()
	return decode[api.LoginLink](s.admin().post(linksPath, api.NewLoginLink{ExternalID: externalID, DisplayName: name}).want(http.StatusCreated))
}

func (c *client) follow(link api.LoginLink) answer {
	return c.post("/api/v1/login", object{"code": link.Code})
}

func (s *site) linked(externalID, name string) api.Me {
	s.t.Helper()
	return decode[api.Me](s.anonymous().follow(s.link(externalID, name)).want(http.StatusOK))
}

func TestALinkWorksOnceAndBriefly(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		link := decode[api.LoginLink](s.admin().post(linksPath, object{"external_id": "7", "display_name": "小明", "game": "demo"}).want(http.StatusCreated))
		if want := "http://games.test/play/demo#login=" + link.Code; link.URL != want {
			t.Errorf("got %s, want %s", link.URL, want)
		}
		if s.rows("login_links WHERE digest = '"+digest(link.Code)+"'") != 1 {
			t.Error("the code is not stored as its hash")
		}
		ming, other := s.anonymous(), s.anonymous()
		ming.follow(link).want(http.StatusOK)
		if got := ming.me(); got.ID != link.User || got.Name != "小明" || got.Role != access.Player || !got.External {
			t.Errorf("logged in as %+v", got)
		}
		ming.follow(link).fails(http.StatusConflict, "already_logged_in")

		late, ofDeleted, ofDisabled := s.link("7", ""), s.link("8", ""), s.link("9", "")
		s.admin().send(http.MethodDelete, "/api/v1/admin/users/"+ofDeleted.User, nil).want(http.StatusNoContent)
		s.admin().send(http.MethodPatch, "/api/v1/admin/users/"+ofDisabled.User, object{"disabled": true}).want(http.StatusOK)
		for _, code := range []string{link.Code, ofDeleted.Code, digest(late.Code), newSecret(), "", "\x00"} {
			other.follow(api.LoginLink{Code: code}).fails(http.StatusUnauthorized, "bad_login_link")
		}
		other.follow(ofDisabled).fails(http.StatusForbidden, "disabled")
		s.admin().post(linksPath, object{"external_id": "9"}).fails(http.StatusForbidden, "disabled")
		other.post("/api/v1/login", object{"code": late.Code, "name": "x", "password": "y"}).fails(http.StatusBadRequest, "bad_request")
		other.post("/api/v1/login", object{}).fails(http.StatusBadRequest, "bad_request")
		s.wait(defaultLinkLife)
		other.follow(late).fails(http.StatusUnauthorized, "bad_login_link")
		if got := other.me(); got.Role != "stranger" {
			t.Errorf("a bad code let in %+v", got)
		}

		s.wait(linkMemory)
		s.prune()
		if n := s.rows("login_links"); n != 0 {
			t.Errorf("%d links were never cleared away", n)
		}
	})
}

func TestRacesMakeOneAccountAndOneLogin(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		race := func(ask func() answer) (statuses []int) {
			statuses = make([]int, 6)
			var all sync.WaitGroup
			for i := range statuses {
				all.Go(func() { statuses[i] = ask().Code })
			}
			all.Wait()
			return slices.Sorted(slices.Values(statuses))
		}
		made := race(func() answer { return s.admin().post(linksPath, object{"external_id": "7"}) })
		if !slices.Equal(made, slices.Repeat([]int{201}, 6)) || s.rows("accounts") != 1 {
			t.Errorf("the first links gave %v, and %d accounts", made, s.rows("accounts"))
		}
		link := s.link("7", "")
		if got := race(func() answer { return s.anonymous().follow(link) }); !slices.Equal(got, []int{200, 401, 401, 401, 401, 401}) {
			t.Errorf("one link gave %v", got)
		}
	})
}

func TestExternalIDsAreExactAndNamesAreNot(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.signedUp("Ann")
		ids := []string{"oAbC", "oabc", "oabc ", "ｏａｂｃ", "%", "a/b?c#d\n", strings.Repeat("长", 85)}
		find := func(text string) []api.User {
			return decode[api.UserPage](s.admin().get("/api/v1/admin/users?q=" + url.QueryEscape(text)).want(http.StatusOK)).Users
		}
		for _, id := range ids {
			first := s.linked(id, "Ann")
			if again := s.linked(id, ""); again.ID != first.ID || again.Name != "Ann" {
				t.Errorf("%q was %+v, and then %+v", id, first, again)
			}
			if !slices.ContainsFunc(find(id), func(u api.User) bool { return u.ID == first.ID && u.ExternalID == id }) {
				t.Errorf("%q is not found by its external id", id)
			}
		}
		if all, named := len(find("")), len(find("aN")); all != len(ids)+1 || named != all {
			t.Errorf("%d accounts are listed and %d found by name, want %d", all, named, len(ids)+1)
		}
		if me := decode[api.Me](s.anonymous().logIn("Ann", password).want(http.StatusOK)); me.External {
			t.Errorf("a password opened %+v", me)
		}
		for _, bad := range []string{"", strings.Repeat("x", 256), strings.Repeat("长", 86), "a\x00b", "\uFFFD"} {
			s.admin().post(linksPath, object{"external_id": bad}).fails(http.StatusBadRequest, "bad_request")
		}
		s.admin().post(linksPath, object{"external_id": "7", "issuer": "https://other.test"}).fails(http.StatusBadRequest, "bad_request")

		for given, want := range map[string]string{
			"👨‍👩‍👧 ❤️": "👨‍👩‍👧 ❤️", " <b>Li\n\tLei\x00\u202e ": "<b>Li Lei", strings.Repeat("名", 99): strings.Repeat("名", 64),
		} {
			if me := s.linked("oAbC", given); me.Name != want {
				t.Errorf("%q is shown as %q, want %q", given, me.Name, want)
			}
		}
		if me := s.linked("13800138000", "\u200b"); me.Name != me.ID[:8] {
			t.Errorf("a player with no name is shown as %q", me.Name)
		}
	})
}

func TestAnExternalAccountHasNoPasswordAndIsNoGuest(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		var adopted []string
		s.config.Adopt = func(_ context.Context, _ *sql.Tx, guest, account string) error {
			adopted = []string{guest, account}
			return nil
		}
		c, guest := s.guest()
		link := s.link("7", "Ann")
		c.follow(link).want(http.StatusOK)
		if !slices.Equal(adopted, []string{guest, link.User}) || c.seat().Guest {
			t.Errorf("adopted %v, and sat down as %+v", adopted, c.seat())
		}

		path := "/api/v1/admin/users/" + link.User
		s.anonymous().logIn("Ann", "").fails(http.StatusUnauthorized, "wrong_password")
		c.post("/api/v1/me/password", api.PasswordChange{NewPassword: password}).fails(http.StatusConflict, "external_account")
		s.admin().post(path+"/password", object{}).fails(http.StatusConflict, "external_account")
		s.admin().send(http.MethodPatch, path, object{"name": "Bo"}).fails(http.StatusConflict, "external_account")

		c.post("/api/v1/me/delete", object{}).want(http.StatusNoContent)
		if s.rows("accounts WHERE subject <> ''")+s.rows("login_links") != 0 || !slices.Contains(s.erased, link.User) {
			t.Error("a deleted account left something behind")
		}
		if s.link("7", "Ann").User == link.User {
			t.Error("a deleted account came back")
		}
	})
}

func TestASentLinkTakesNothingUnasked(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		veteran, id := s.guest()
		s.config.HasProgress = func(_ context.Context, guest string) (bool, error) { return guest == id, nil }
		open := func(c *client, link api.LoginLink) answer {
			return c.post("/api/v1/login", object{"code": link.Code, "ask": true})
		}
		ann, _ := s.signedUp("ann")
		bo := s.anonymous()
		bo.follow(s.link("8", "Bo")).want(http.StatusOK)
		for _, c := range []*client{veteran, ann, bo} {
			before, link := c.me(), s.link("7", "Li")
			got := decode[api.Failure](open(c, link).want(http.StatusConflict)).Error
			if after := c.me(); got.Code != "confirm_login" || got.Account != "Li" || after != before {
				t.Errorf("%+v was told %+v, and is now %+v", before, got, after)
			}
			c.follow(link).want(http.StatusOK)
		}
		newcomer, _ := s.guest()
		for _, c := range []*client{s.anonymous(), newcomer, bo} {
			open(c, s.link("7", "")).want(http.StatusOK)
		}
	})
}

func TestATokenForLoginsOpensNoOperatorsAccount(t *testing.T) {
	s := onSQLite(t)
	s.config.Provider = Provider{Issuer: "https://login.test"}
	token := decode[api.Token](s.admin().post("/api/v1/admin/tokens", object{"name": "site", "role": "logins"}).want(http.StatusCreated))
	backEnd, ofProvider := s.bearer(token.Secret), object{"external_id": "7", "issuer": "https://login.test"}
	link := decode[api.LoginLink](backEnd.post(linksPath, object{"external_id": "7"}).want(http.StatusCreated))
	backEnd.post(linksPath, ofProvider).want(http.StatusCreated)

	s.admin().send(http.MethodPatch, usersPath+"/"+link.User, object{"role": "operator"}).want(http.StatusOK)
	s.config.Provider.OperatorClaim = "groups"
	for _, asked := range []object{{"external_id": "7"}, ofProvider} {
		backEnd.post(linksPath, asked).fails(http.StatusForbidden, "forbidden")
		s.admin().post(linksPath, asked).want(http.StatusCreated)
	}
}

func TestPasswordsCanBeTurnedOff(t *testing.T) {
	s := onSQLite(t)
	ann, id := s.signedUp("ann")
	s.operator("boss")
	for passwords, forOperators := range map[Passwords]int{PasswordsForOperators: http.StatusOK, PasswordsOff: http.StatusForbidden} {
		s.config.Passwords = passwords
		if me := s.anonymous().me(); me.Signup || me.Passwords != string(passwords) {
			t.Errorf("a stranger is told %+v", me)
		}
		for _, refused := range []answer{
			s.anonymous().logIn("ann", password),
			s.anonymous().post("/api/v1/signup", api.Credentials{Name: "bo", Password: password}),
			ann.post("/api/v1/me/password", api.PasswordChange{Password: password, NewPassword: password}),
			s.admin().post("/api/v1/admin/users", object{"name": "bo"}),
			s.admin().post("/api/v1/admin/users/"+id+"/password", object{}),
		} {
			refused.fails(http.StatusForbidden, "passwords_off")
		}
		s.anonymous().logIn("boss", password).want(forOperators)
		s.linked("7", "Li")
	}
}

func TestAGatewaysHeaderShutsNobodyOut(t *testing.T) {
	s := onSQLite(t)
	for i, header := range []string{"Basic dXNlcjpwYXNz", "Bearer eyJhbGciOiJSUzI1NiJ9.e30.c2ln"} {
		c, id := s.operator("boss" + strings.Repeat("s", i))
		c.with("Authorization", header).get("/public").want(http.StatusOK)
		c.get("/api/v1/admin/users").want(http.StatusOK)
		if c.me().ID != id || c.seat().Player != id {
			t.Errorf("behind %s a player is %+v", header, c.me())
		}
		newcomer := s.anonymous().with("Authorization", header).with("User-Agent", safari)
		newcomer.get("/public").want(http.StatusOK)
		newcomer.seat()
		newcomer.get("/api/v1/admin/users").fails(http.StatusForbidden, "forbidden")
	}
	ann, _ := s.signedUp("ann")
	ann.with("Authorization", "Bearer "+tokenPrefix+"revoked").get("/player").fails(http.StatusUnauthorized, "bad_token")
}

const safari = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Safari/604.1"

func TestOnlyAPageRenewsABrowsersCookie(t *testing.T) {
	s := onSQLite(t)
	s.router.With(s.RenewCookie).Get("/page", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		w.WriteHeader(http.StatusNotModified)
	})
	c, _ := s.guest()
	c.with("User-Agent", safari).with("Accept", "text/html")
	s.wait(2 * time.Hour)
	if got := c.get("/player").want(http.StatusOK).Header().Get("Set-Cookie"); got != "" {
		t.Errorf("the API set %s", got)
	}
	if got := c.get("/page").Result().Header; !strings.Contains(got.Get("Set-Cookie"), "Max-Age=34560000") || got.Get("Cache-Control") != "private, no-cache" {
		t.Errorf("the page came with %v", got)
	}
	if got := s.anonymous().with("Accept", "text/html").with("Cookie", "tilecast=planted").get("/page").Header().Get("Set-Cookie"); got != "" {
		t.Errorf("the page renewed %s", got)
	}
}

func TestALoginInAFrameOfAnotherSite(t *testing.T) {
	s := onSQLite(t)
	framed := s.anonymous().with(loginHeader, wantPartitioned)
	framed.origin = "https://games.test"
	cookie := framed.follow(s.link("7", "Ann")).want(http.StatusOK).Header().Get("Set-Cookie")
	if !strings.HasPrefix(cookie, "__Host-tilecast-frame=") || !strings.HasSuffix(cookie, "HttpOnly; Secure; SameSite=None; Partitioned") {
		t.Errorf("got %s", cookie)
	}
	framed.header.Del(loginHeader)
	framed.get("/player").want(http.StatusOK)
	framed.with("Origin", "https://company.test").post("/api/v1/me/delete", object{}).fails(http.StatusForbidden, "cross_site")

	// A script that asks for the secret gets that of a new guest, and never the cookie's.
	cookieless, outside := s.signedUp("bo")
	first := cookieless.with(loginHeader, noSecret).post("/seat", nil).want(http.StatusOK)
	cookieless.header.Set(loginHeader, first.Header().Get(loginHeader))
	if guest := decode[Identity](first).Player; guest == outside || cookieless.me().ID != guest || first.Header().Get("Set-Cookie") != "" {
		t.Errorf("the page of %s is %+v, with %v", guest, cookieless.me(), first.Header())
	}
	if got := cookieless.post("/api/v1/logout", nil).Header().Get(loginHeader); got != noSecret {
		t.Errorf("after a logout the page is to keep %q", got)
	}
	cookieless.get("/player").fails(http.StatusUnauthorized, "login_ended")
}
