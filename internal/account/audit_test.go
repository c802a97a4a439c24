package account

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// wantAudit compares the entries that a query finds, each as its action and subject.
func (s *site) wantAudit(query, want string) {
	s.t.Helper()
	var found []string
	for _, e := range decode[api.AuditPage](s.admin().get("/api/v1/admin/audit?" + query).want(http.StatusOK)).Entries {
		found = append(found, strings.TrimSpace(e.Action+" "+e.Detail["title"]+e.Detail["name"]))
	}
	if got := strings.Join(found, "; "); got != want {
		s.t.Errorf("?%s found %q, want %q", query, got, want)
	}
}

func TestAuditIsSearchedByActionAndTitle(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		httpapi.Act(s.router.With(s.Operators), httpapi.Op{Route: "DELETE /api/v1/admin/games/{id}/cover", ID: "deleteCover"},
			func(context.Context, *byID) error { return nil })
		_, ann := s.signedUp("ann")
		s.admin().send(http.MethodDelete, "/api/v1/admin/games/one/cover", nil).want(http.StatusNoContent)
		s.admin().send(http.MethodPatch, usersPath+"/"+ann, object{"disabled": true}).want(http.StatusOK)
		s.admin().send(http.MethodPatch, usersPath+"/"+ann, object{"disabled": false}).want(http.StatusOK)
		s.wantAudit("q="+url.QueryEscape("雷电"), "deleteCover 雷电 one")
		s.wantAudit("q=disableuser", "disableUser ann")
		s.wantAudit("q=ANN+enable", "enableUser ann")
		s.wantAudit("q=cover&or_action=disableUser", "disableUser ann; deleteCover 雷电 one")
	})
}

func TestLinksAreAuditedApart(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		boss, _ := s.operator("boss")
		s.link("7", "Ann")
		boss.post(linksPath, object{"external_id": "8", "display_name": "Bo"}).want(http.StatusCreated)
		s.wantAudit("links=true", "createLoginLink Ann")
		s.wantAudit("q=nothing&or_action=createLoginLink", "createLoginLink Bo")
		s.wait(routineLife)
		s.prune()
		s.wantAudit("links=true", "")
		s.wantAudit("", "createLoginLink Bo; editUser boss")
	})
}

func TestADeletedAccountLeavesNoNameInTheAudit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		var log strings.Builder
		s.log = slog.New(slog.NewTextHandler(&log, nil))
		create := func(name string) string {
			return decode[api.User](s.admin().post(usersPath, object{"name": name}).want(http.StatusCreated)).ID
		}
		create("小红")
		renamed, crashed := create("小明"), create("小李")
		s.admin().send(http.MethodPatch, usersPath+"/"+renamed, object{"name": "小王"}).want(http.StatusOK)
		s.admin().send(http.MethodDelete, usersPath+"/"+renamed, nil).want(http.StatusNoContent)
		linked := s.anonymous()
		linked.follow(s.link("7", "小张")).want(http.StatusOK)
		linked.post("/api/v1/me/delete", object{}).want(http.StatusNoContent)
		s.wantAudit("q="+renamed, "deleteUser; editUser; createUser")
		s.wantAudit("links=true", "createLoginLink")

		// A server that stops in the middle of a deletion leaves the rest to Prune.
		testenv.Must(t, s.db.Write(t.Context(), `DELETE FROM accounts WHERE id = $1`, crashed))
		s.prune()
		s.wantAudit("q="+url.QueryEscape("小"), "createUser 小红")
		if n := s.rows("audit WHERE detail || search LIKE '%小%'"); n != 1 || strings.Contains(log.String(), "小") {
			t.Errorf("%d entries have a name, and the server's log is %s", n, &log)
		}
	})
}
