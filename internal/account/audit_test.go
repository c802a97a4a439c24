package account

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

func TestAuditIsSearchedByActionAndTitle(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		httpapi.Act(s.router.With(s.Operators), httpapi.Op{Route: "DELETE /api/v1/admin/games/{id}/cover", ID: "deleteCover"},
			func(context.Context, *byID) error { return nil })
		_, ann := s.signedUp("ann")
		s.admin().send(http.MethodDelete, "/api/v1/admin/games/one/cover", nil).want(http.StatusNoContent)
		s.admin().send(http.MethodPatch, usersPath+"/"+ann, object{"disabled": true}).want(http.StatusOK)
		s.admin().send(http.MethodDelete, usersPath+"/"+ann, nil).want(http.StatusNoContent)
		for query, want := range map[string]string{
			"q=" + url.QueryEscape("雷电"):    "deleteCover 雷电 one",
			"q=disable+user":                "disableUser ann",
			"q=ANN+delete":                  "deleteUser ann",
			"q=cover&or_action=disableUser": "disableUser ann; deleteCover 雷电 one",
		} {
			var found []string
			for _, e := range decode[api.AuditPage](s.admin().get("/api/v1/admin/audit?" + query)).Entries {
				found = append(found, e.Action+" "+e.Detail["title"]+e.Detail["name"])
			}
			if got := strings.Join(found, "; "); got != want {
				t.Errorf("%s found %q, want %q", query, got, want)
			}
		}
	})
}
