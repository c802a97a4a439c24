package account

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// pliantProvider gives whatever ID token it is sent as a code, which no real one would. The browser tests have a real one.
type pliantProvider struct {
	*httptest.Server
	key *ecdsa.PrivateKey
}

func newKey(t testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testenv.Must(t, err)
	return key
}

func (s *site) addProvider() pliantProvider {
	key, mux := newKey(s.t), http.NewServeMux()
	keys := &oidctest.Server{Algorithms: []string{oidc.ES256}, PublicKeys: []oidctest.PublicKey{
		{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.ES256},
	}}
	mux.Handle("/", keys)
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{"access_token": "access", "token_type": "Bearer", "id_token": r.FormValue("code")})
	})
	server := httptest.NewServer(mux)
	s.t.Cleanup(server.Close)
	keys.SetIssuer(server.URL)
	s.config.Provider = Provider{Issuer: server.URL, ClientID: "games", OperatorClaim: "realm.roles", OperatorValue: "admins"}
	s.provider = &providerClient{Provider: s.config.Provider}
	return pliantProvider{server, key}
}

func (c *client) beginOIDC() api.OIDCAttempt {
	return decode[api.OIDCAttempt](c.post("/api/v1/oidc/begin", api.OIDCRequest{Game: "demo"}).want(http.StatusOK))
}

func (c *client) finishOIDC(a api.OIDCAttempt, code string) answer {
	return c.post("/api/v1/oidc/finish", api.OIDCAnswer{Secret: a.Secret, State: a.State, Code: code})
}

// token is a good one for an attempt, but for the changes.
func (p pliantProvider) token(a api.OIDCAttempt, changes object) string {
	asked, _ := url.Parse(a.URL)
	said := object{"iss": p.URL, "aud": "games", "sub": "7", "name": "Ann", "exp": time.Now().Add(time.Hour).Unix(), "nonce": asked.Query().Get("nonce")}
	maps.Copy(said, changes)
	encoded, _ := json.Marshal(said)
	return oidctest.SignIDToken(p.key, "key", oidc.ES256, string(encoded))
}

func (p pliantProvider) logIn(c *client, changes object) api.Me {
	a := c.beginOIDC()
	return decode[api.Me](c.finishOIDC(a, p.token(a, changes)).want(http.StatusOK))
}

func TestABadIDTokenLetsNobodyIn(t *testing.T) {
	s := onSQLite(t)
	c := s.anonymous()
	c.post("/api/v1/oidc/begin", object{}).fails(http.StatusNotFound, "oidc_off")
	p := s.addProvider()
	a, earlier := c.beginOIDC(), c.beginOIDC()
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(p.token(a, nil), ".")[1] + "."
	for _, token := range []string{
		"", unsigned, pliantProvider{p.Server, newKey(t)}.token(a, nil), p.token(earlier, nil),
		p.token(a, object{"exp": time.Now().Add(-time.Hour).Unix()}),
		p.token(a, object{"iss": "https://other.test"}),
		p.token(a, object{"aud": "other"}),
		p.token(a, object{"aud": []string{"games", "other"}, "azp": "other"}),
		p.token(a, object{"nonce": nil}),
		p.token(a, object{"sub": ""}),
	} {
		c.finishOIDC(a, token).fails(http.StatusUnauthorized, "oidc_failed")
	}
	c.finishOIDC(api.OIDCAttempt{Secret: a.Secret, State: earlier.State}, p.token(a, nil)).fails(http.StatusUnauthorized, "oidc_failed")
	if n := s.rows("accounts"); n != 0 {
		t.Fatalf("bad tokens made %d accounts", n)
	}
	c.finishOIDC(a, p.token(a, nil)).want(http.StatusOK)

	p.Close()
	c.finishOIDC(a, p.token(a, nil)).fails(http.StatusServiceUnavailable, "provider_unavailable")
	s.provider.discovered.Store(nil)
	c.post("/api/v1/oidc/begin", object{}).fails(http.StatusServiceUnavailable, "provider_unavailable")
}

func TestTheProvidersAnswerStaysOnThisSite(t *testing.T) {
	s := onSQLite(t)
	s.addProvider()
	for state, want := range map[string]string{"s.demo": "/play/demo", "s.": "/", "": "/", "s.//other.test/#x": "/play/%2F%2Fother.test%2F%23x"} {
		got := s.anonymous().get(callbackPath + "?code=c&state=" + url.QueryEscape(state)).want(http.StatusSeeOther).Header().Get("Location")
		if !strings.HasPrefix(got, "http://games.test"+want+"#code=c&") {
			t.Errorf("the state %q leads to %s", state, got)
		}
	}
}

func TestAProvidersUserIsOneAccount(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		p := s.addProvider()
		var heir string
		s.config.Adopt = func(ctx context.Context, tx *sql.Tx, _, account string) error {
			return tx.QueryRowContext(ctx, `SELECT id FROM accounts WHERE id = $1`, account).Scan(&heir)
		}
		c, _ := s.guest()
		c.send(http.MethodPut, "/api/v1/me/preferences/favourite", true).want(http.StatusNoContent)
		me := p.logIn(c, nil)
		if heir != me.ID || s.rows("preferences WHERE account_id = '"+me.ID+"'") != 1 {
			t.Errorf("the guest's progress went to %q, and not to %+v", heir, me)
		}
		same := decode[api.LoginLink](s.admin().post(linksPath, object{"external_id": "7", "issuer": p.URL}).want(http.StatusCreated))
		if again := p.logIn(s.anonymous(), object{"name": "Anne"}); again.ID != me.ID || c.me().Name != "Anne" || same.User != me.ID || s.link("7", "").User == me.ID {
			t.Errorf("%+v came back as %+v, and by a link as %s", me, again, same.User)
		}
	})
}

func TestLosingTheClaimLosesTheRole(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		p, desk, phone := s.addProvider(), s.anonymous(), s.anonymous()
		admin := object{"realm": object{"roles": []string{"staff", "admins"}}}
		if code, err := s.NewSetupCode(t.Context()); code != "" || err != nil || desk.me().NeedsSetup {
			t.Errorf("a provider names the operators, but the setup is open: %q, %v", code, err)
		}
		path := "/api/v1/admin/users/" + p.logIn(desk, admin).ID
		desk.get(path).want(http.StatusOK)
		s.admin().send(http.MethodPatch, path, object{"role": "player"}).fails(http.StatusConflict, "external_account")

		p.logIn(phone, object{"realm": object{"roles": []string{"staff"}}})
		desk.get(path).fails(http.StatusForbidden, "forbidden")
		s.admin().send(http.MethodPatch, path, object{"role": "operator"}).fails(http.StatusConflict, "external_account")

		// One who never logs in again loses it too, however much they use it.
		p.logIn(desk, admin)
		s.wait(claimLife - time.Minute)
		desk.get(path).want(http.StatusOK)
		s.wait(time.Minute)
		desk.get(path).fails(http.StatusForbidden, "forbidden")
		phone.get(path).fails(http.StatusForbidden, "forbidden")
		desk.get("/player").want(http.StatusOK)
		s.prune()
		if got := decode[api.User](s.admin().get(path)); got.Role != access.Player {
			t.Errorf("the console shows %+v", got)
		}
	})
}

func TestClaims(t *testing.T) {
	said := claims{"https://a.test/role": "admin", "staff": true, "groups": []any{"admins-2"}, "email": "boss@a.test", "email_verified": false}
	for rule, want := range map[string]bool{
		"https://a.test/role=admin": true, "staff=true": true, "groups=admins-2": true,
		"groups=admins": false, "email=boss@a.test": false, "missing=<nil>": false, "staff.inner=true": false,
	} {
		if name, value, _ := strings.Cut(rule, "="); said.has(name, value) != want {
			t.Errorf("%s should be %v", rule, want)
		}
	}
}
