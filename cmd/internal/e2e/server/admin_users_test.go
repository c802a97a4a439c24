package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/proto/api"
)

func TestAdminFindsUsersByTheNamesShown(t *testing.T) {
	t.Parallel()
	s := e2e.ShellOn(t, e2e.StartControl(t))
	newCaller := func() e2e.Caller { return e2e.NewCaller(t, s.Server.URL, "") }
	ann := newCaller().Enter("signup", "Ann")
	newCaller().Enter("signup", "Anna")
	s.Wants([]string{"users", "disable", "ＡＮＮ"}, "id "+ann, "status disabled")
	s.Fails("no such account", "users", "show", "An")

	admin := e2e.NewCaller(t, s.Server.URL, e2e.AdminToken)
	admin.Must(http.MethodPost, "/api/v1/admin/logins", map[string]string{"external_id": "u-7", "display_name": "Anna"})
	s.Fails("any of 2 accounts", "users", "delete", "anna", "--yes")
	s.Wants([]string{"users", "show", "u-7"}, "name Anna")

	s.Wants([]string{"users", "delete", "ann", "--yes"}, "deleted ann")
	newCaller().Enter("signup", ann)
	s.Fails("no such account", "users", "show", ann)

	guest := newCaller()
	guest.Must(http.MethodPut, "/api/v1/me/preferences/x", 1)
	id := e2e.CallJSON[api.Me](guest, http.MethodGet, "/api/v1/me", nil).ID
	end := id[len(id)-6:]
	for _, text := range []string{"游客 " + end, strings.ToUpper(end)} {
		s.Wants([]string{"users", "--search", text}, id)
	}
	s.Wants([]string{"users", "show", "Guest " + end}, "id "+id)
}
