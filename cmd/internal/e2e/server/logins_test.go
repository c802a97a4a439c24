package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/api"
)

func TestALoginLinkCrossesReplicasAndBringsAGuestAlong(t *testing.T) {
	t.Parallel()
	flags := []string{"--db", dbtest.PostgresURL(t), "--billing", "wallet"}
	s, other := e2e.ShellOn(t, e2e.StartControl(t, flags...)), e2e.StartControl(t, flags...)
	player := e2e.NewCaller(t, other.URL, "")
	player.Must(http.MethodPut, "/api/v1/me/preferences/hello", true)
	guest := e2e.CallJSON[api.Me](player, http.MethodGet, "/api/v1/me", nil).ID
	game := e2e.CallJSON[e2e.Game](e2e.NewCaller(t, other.URL, e2e.AdminToken), http.MethodGet, "/api/v1/admin/games/demo", nil)
	lease := e2e.ClaimSaves(t, other.URL, other.Database, guest, game.ID)
	e2e.NewCaller(t, other.URL, e2e.NodeToken).Must(http.MethodPut, lease.Path, lease.Next(map[string][]byte{"best.sav": []byte("9")}, nil))

	s.Fails("no such game", "logins", "create", "oX7aB", "--game", "nothing")
	link := e2e.AdminJSON[api.LoginLink](s, "logins", "create", "oX7aB", "--display-name", "小明", "--game", game.ID)
	s.Wants([]string{"billing", "credit", link.User, "50", "--reference", "welcome"}, "balance 50 fen")
	e2e.NewCaller(t, link.URL, "").Must(http.MethodGet, "", nil)

	code := map[string]string{"code": link.Code}
	player.Must(http.MethodPost, "/api/v1/login", code)
	if reply := e2e.NewCaller(t, s.Server.URL, "").Send(http.MethodPost, "/api/v1/login", code); reply.ErrorCode() != "bad_login_link" {
		t.Errorf("a second use gave %v", reply)
	}
	s.Wants([]string{"users", "show", link.User}, "name 小明", "external id oX7aB")
	s.Wants([]string{"billing", "wallet", link.User}, "balance 50 fen")
	if saves := e2e.CallJSON[api.Saves](player, http.MethodGet, "/api/v1/me/saves/"+game.ID, nil); len(saves.Versions) != 1 {
		t.Errorf("the account has %+v", saves)
	}
	if strings.Contains(s.Server.Log.String()+other.Log.String(), link.Code) {
		t.Error("the code is in the log")
	}
}

func TestBadLoginFlagsAreNamed(t *testing.T) {
	t.Parallel()
	const provider = "--oidc-client-id games --oidc-issuer "
	for flags, cause := range map[string]string{
		"--oidc-operators groups=admins":                     "need --oidc-issuer",
		"--oidc-issuer https://127.0.0.1":                    "needs --oidc-client-id",
		provider + "http://login.test":                       "plain HTTP",
		provider + "https://127.0.0.1 --oidc-operators boss": "groups=game-admins",
		"--login-url javascript:alert(1)":                    "--login-url",
	} {
		_, err := e2e.Run(t, append([]string{"control", "--listen", "127.0.0.1:0", "--data", t.TempDir()}, strings.Fields(flags)...)...)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", flags, err, cause)
		}
	}
}
