package account

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

const usersPath, tokensPath = "/api/v1/admin/users", "/api/v1/admin/tokens"

type userList struct {
	Users []user
	api.Paging
}

func TestOperatorMakesAndResetsAnAccount(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.config.Signup = false
		made := decode[api.User](s.admin().post(usersPath, object{"name": "ann"}).want(http.StatusCreated))
		c := s.anonymous()
		c.logIn("ann", made.Password).want(http.StatusOK)
		if shown := s.admin().get(usersPath + "/" + made.ID).want(http.StatusOK).Body.String(); strings.Contains(shown, "password") || strings.Contains(shown, "argon") {
			t.Errorf("the account shows its password: %s", shown)
		}

		reset := decode[api.User](s.admin().post(usersPath+"/"+made.ID+"/password", object{}).want(http.StatusOK))
		c.get("/player").want(http.StatusUnauthorized)
		c.logIn("ann", made.Password).want(http.StatusUnauthorized)
		c.logIn("ann", reset.Password).want(http.StatusOK)

		s.admin().post(usersPath, object{"name": "ANN"}).fails(http.StatusConflict, "name_taken")
		s.admin().post(usersPath, object{"name": "bob", "role": "node"}).fails(http.StatusBadRequest, "bad_request")
		s.admin().send(http.MethodPatch, usersPath+"/"+made.ID, object{"disable": true}).fails(http.StatusBadRequest, "bad_request")
		s.admin().get(usersPath+"/%00%ff").fails(http.StatusNotFound, "not_found")
		_, guest := s.guest()
		s.admin().post(usersPath+"/"+guest+"/password", object{}).fails(http.StatusConflict, "guest")
		s.admin().send(http.MethodPatch, usersPath+"/"+guest, object{"role": "operator"}).fails(http.StatusConflict, "guest")
	})
}

func TestDisabledAccountIsShutOut(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		operator, operatorID := s.operator("ann")
		guest, guestID := s.guest()
		for id, c := range map[string]*client{operatorID: operator, guestID: guest} {
			s.admin().send(http.MethodPatch, usersPath+"/"+id, object{"disabled": true}).want(http.StatusOK)
			c.post("/seat", nil).fails(http.StatusForbidden, "disabled")
			c.get("/player").fails(http.StatusForbidden, "disabled")
			c.get(usersPath).want(http.StatusUnauthorized)
			c.post("/api/v1/signup", api.Credentials{Name: "fresh", Password: password}).fails(http.StatusForbidden, "disabled")
			if !slices.Contains(s.ended, Ending{Player: id, Disabled: true}) {
				t.Errorf("the game of %s goes on", id)
			}
		}
		s.anonymous().logIn("ann", password).fails(http.StatusForbidden, "disabled")
		s.admin().send(http.MethodPatch, usersPath+"/"+guestID, object{"disabled": false}).want(http.StatusOK)
		guest.get("/player").want(http.StatusOK)
	})
}

func TestLastOperatorStays(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		ann, id := s.operator("ann")
		ann.send(http.MethodPatch, usersPath+"/"+id, object{"role": "player"}).fails(http.StatusConflict, "last_operator")
		ann.send(http.MethodPatch, usersPath+"/"+id, object{"disabled": true}).fails(http.StatusConflict, "last_operator")
		ann.send(http.MethodDelete, usersPath+"/"+id, nil).fails(http.StatusConflict, "last_operator")
		ann.post("/api/v1/me/delete", object{"password": password}).fails(http.StatusConflict, "last_operator")

		_, bob := s.operator("bob")
		ann.send(http.MethodPatch, usersPath+"/"+id, object{"role": "player", "name": "Anne"}).want(http.StatusOK)
		ann.get(usersPath).fails(http.StatusForbidden, "forbidden")
		s.admin().send(http.MethodDelete, usersPath+"/"+bob, nil).want(http.StatusNoContent)
		if got := ann.me(); got.Name != "Anne" || !got.NeedsSetup || !slices.Equal(s.erased, []string{bob}) {
			t.Errorf("got %+v, with %v erased", got, s.erased)
		}
	})
}

func TestUsersArePagedAndSearched(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		for _, name := range []string{"李逍遥", "100%", "ÉLODIE"} {
			s.signedUp(name)
		}
		for i := range api.PageSize {
			s.wait(time.Second)
			s.admin().post(usersPath, object{"name": fmt.Sprint("player", i)}).want(http.StatusCreated)
		}
		_, guest := s.guest()
		list := func(query string) userList {
			return decode[userList](s.admin().get(usersPath + query).want(http.StatusOK))
		}

		first, second := list(""), list("?page=2")
		if first.Paging != (api.Paging{Total: 103, NextPage: 2}) || first.Users[0].Name != "player99" || len(second.Users) != 3 || second.NextPage != 0 {
			t.Errorf("the first page is %+v from %s, and the second %+v", first.Paging, first.Users[0].Name, second)
		}
		for query, want := range map[string]string{"?q=逍遥": "李逍遥", "?q=%25": "100%", "?q=élo&role=player": "ÉLODIE", "?q=" + guest: "", "?role=guest": ""} {
			if got := list(query).Users; len(got) != 1 || got[0].Name != want {
				t.Errorf("%s found %v, want %q", query, got, want)
			}
		}
		if got := list("?q=%00%ff"); got.Users == nil || got.Total != 0 {
			t.Errorf("got %+v, want an empty list", got)
		}
		for _, query := range []string{"?page=0", "?page=x", "?page=9223372036854775807", "?role='"} {
			s.admin().get(usersPath+query).fails(http.StatusBadRequest, "bad_request")
		}
	})
}

func TestTokensAreShownOnceAndRevoked(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		paths := map[access.Role][2]string{access.Operator: {usersPath, "/node"}, access.Node: {"/node", usersPath}}
		for role, path := range paths {
			made := decode[api.Token](s.admin().post(tokensPath, object{"name": "上海 One", "role": role}).want(http.StatusCreated))
			c := s.bearer(made.Secret)
			c.get(path[0]).want(http.StatusOK)
			c.get(path[1]).fails(http.StatusForbidden, "forbidden")
			c.get("/player").fails(http.StatusForbidden, "forbidden")

			listed := decode[struct{ Tokens []api.Token }](s.admin().get(tokensPath + "?q=one")).Tokens
			if len(listed) != 1 || listed[0].Secret != "" || listed[0].UsedAt.IsZero() {
				t.Errorf("listed %+v", listed)
			}
			if s.rows("tokens WHERE digest = '"+made.Secret+"'")+s.rows("audit WHERE detail LIKE '%"+made.Secret+"%'") != 0 {
				t.Error("the secret is stored")
			}
			s.admin().send(http.MethodDelete, tokensPath+"/"+made.ID, nil).want(http.StatusNoContent)
			s.admin().send(http.MethodDelete, tokensPath+"/"+made.ID, nil).fails(http.StatusNotFound, "not_found")
			c.get(path[0]).fails(http.StatusUnauthorized, "bad_token")
		}
		s.admin().post(tokensPath, object{"name": "x", "role": "player"}).fails(http.StatusBadRequest, "bad_request")
	})
}

func TestOneFixedTokenMayServeBothRoles(t *testing.T) {
	s := onSQLite(t)
	s.fixed = fixedTokens(Config{AdminToken: "same", NodeTokens: []string{"", "same"}})
	s.bearer("same").get("/node").want(http.StatusOK)
	s.bearer("same").get(usersPath).want(http.StatusOK)
	s.bearer("").get("/node").want(http.StatusUnauthorized)
}

func TestRevocationCutsANodesLink(t *testing.T) {
	s := onSQLite(t)
	s.tokenCheckInterval = time.Millisecond
	s.router.With(s.Nodes).Get("/link", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			<-socket.CloseRead(t.Context()).Done()
		}
	})
	server := httptest.NewServer(s.router)
	defer server.Close()
	made := decode[api.Token](s.admin().post(tokensPath, object{"name": "a node", "role": "node"}))
	//nolint:bodyclose // Dial owns the body.
	socket, _, err := websocket.Dial(t.Context(), server.URL+"/link", &websocket.DialOptions{HTTPHeader: s.bearer(made.Secret).header})
	testenv.Must(t, err)
	cut := socket.CloseRead(t.Context())
	testenv.Must(t, socket.Ping(t.Context()))
	s.admin().send(http.MethodDelete, tokensPath+"/"+made.ID, nil).want(http.StatusNoContent)
	select {
	case <-cut.Done():
	case <-time.After(time.Minute):
		t.Error("the link is still open")
	}
}

func TestAuditLog(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		boss, id := s.operator("老板")
		player, _ := s.signedUp("ann")
		player.post(usersPath, object{"name": "eve"}).want(http.StatusForbidden)
		boss.get(usersPath).want(http.StatusOK)
		made := decode[user](boss.post(usersPath, object{"name": "<B>", "password": password}))
		boss.send(http.MethodDelete, usersPath+"/%00", nil).want(http.StatusNotFound)
		boss.logIn("老板", password).want(http.StatusOK)

		lines := func(search string) (lines []string) {
			for _, e := range decode[struct{ Entries []api.AuditEntry }](boss.get("/api/v1/admin/audit?q=" + url.QueryEscape(search))).Entries {
				detail, _ := json.Marshal(e.Detail)
				lines = append(lines, fmt.Sprintf("%s %s %s %s %d %s", e.Actor, e.Address, e.Method, e.Path, e.Status, detail))
			}
			return lines
		}
		want := []string{
			`老板 192.0.2.1 POST /api/v1/login 200 {}`,
			"老板 192.0.2.1 DELETE /api/v1/admin/users/\uFFFD 404 {}",
			`老板 192.0.2.1 POST /api/v1/admin/users 201 {"name":"\u003cB\u003e","role":"player","user":"` + made.ID + `"}`,
			`token: admin 192.0.2.1 PATCH /api/v1/admin/users/` + id + ` 200 {"disabled":"false","name":"老板","role":"operator"}`,
		}
		if got := lines(""); !slices.Equal(got, want) {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if got := lines("<b>"); !slices.Equal(got, want[2:3]) {
			t.Errorf("the search found %q", got)
		}
		s.wait(auditLife)
		s.prune()
		if s.rows("audit") != 0 {
			t.Error("old entries were kept")
		}
	})
}
