package browser

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	companyName     = "星游"
	companyListen   = "127.0.0.1:8080"
	providerAddress = "127.0.0.1:8445"
	providerURL     = "https://" + providerAddress
	clientSecret    = "the secret of the client"
)

// gatewayConfig has tilecast below /games, and adds a token of its own to each request.
const gatewayConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	server {
		listen 127.0.0.1:8443 ssl;
		ssl_certificate cert.pem; ssl_certificate_key key.pem;
		location / { return 404; }
		location /games {
			proxy_pass http://` + companyListen + `;
			proxy_http_version 1.1;
			proxy_set_header Host $http_host;
			proxy_set_header Upgrade $http_upgrade;
			proxy_set_header Connection $http_connection;
			proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
			proxy_set_header X-Forwarded-Proto $scheme;
			proxy_set_header Authorization "Bearer the-gateways-own";
		}
	}
}`

// company has a site and a provider at 127.0.0.1, and nginx in front of tilecast on other sites, below .test.
type company struct {
	site *httptest.Server
	// backEnd reaches whichever tilecast is running.
	backEnd e2e.Caller
}

// gamesURL differs for each server, so that each meets a browser with empty storage.
func gamesURL(host string) string { return "https://" + host + ".test:8443/games" }

// startCompany needs a network of its own. The hosts are those of the servers that will use the provider.
func startCompany(t *testing.T, hosts ...string) *company {
	t.Helper()
	nginx, node := testenv.Tool(t, "nginx", "/usr/sbin/nginx"), testenv.Tool(t, "node")
	library := e2e.InRepository("webclient/node_modules/oidc-provider/lib/index.js")
	if _, err := os.Stat(library); err != nil {
		testenv.Missing(t, "webclient/node_modules")
	}
	c := &company{backEnd: e2e.NewCaller(t, "http://"+companyListen, e2e.AdminToken)}
	c.site = httptest.NewTLSServer(c.pages(t))
	t.Cleanup(c.site.Close)

	dir := t.TempDir()
	write := func(name string, content []byte) string {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	private, err := x509.MarshalPKCS8PrivateKey(c.site.TLS.Certificates[0].PrivateKey)
	testenv.Must(t, err)
	certificate := write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.site.Certificate().Raw}))
	key := write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	testenv.Must(t, os.Setenv("SSL_CERT_FILE", certificate)) //nolint:usetesting // The test is parallel, but alone in its process.

	var redirects []string
	for _, host := range hosts {
		redirects = append(redirects, gamesURL(host)+"/api/v1/oidc/callback")
	}
	settings, err := json.Marshal(map[string]any{
		"library": library, "issuer": providerURL, "certificate": certificate, "key": key, "secret": clientSecret, "redirects": redirects,
	})
	testenv.Must(t, err)
	provider := exec.CommandContext(t.Context(), node, "testdata/provider.mjs", string(settings))
	proxy := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", write("nginx.conf", []byte(gatewayConfig)), "-e", "stderr")
	provider.Stderr, proxy.Stderr = t.Output(), t.Output()
	e2e.StartListening(t, provider, providerAddress)
	e2e.StartListening(t, proxy, "127.0.0.1:8443")
	return c
}

// pages are the company's site, where the player is always logged in.
func (c *company) pages(t *testing.T) http.Handler {
	frame := func(w http.ResponseWriter, address string) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, `<meta name=viewport content="width=device-width"><body style="margin: 0; background: #cde">
			<iframe src="%s" style="border: 0; width: 100%%; height: 90vh"></iframe><p>The company's site`, html.EscapeString(address))
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<html><a id=play href="/login?game=demo&framed=true">Play</a>`)
	})
	mux.HandleFunc("/frame", func(w http.ResponseWriter, r *http.Request) { frame(w, r.FormValue("src")) })
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		var link api.LoginLink
		reply, err := c.backEnd.Try(http.MethodPost, "/api/v1/admin/logins", api.NewLoginLink{ExternalID: "oX7aB", DisplayName: playerName, Game: r.FormValue("game")})
		switch {
		case err != nil || json.Unmarshal(reply.Body, &link) != nil || link.URL == "":
			t.Errorf("the back end got %v and %v", reply, err)
		case r.FormValue("framed") == "true":
			frame(w, link.URL)
		default:
			http.Redirect(w, r, link.URL, http.StatusFound)
		}
	})
	return mux
}

func openCompanyPlayer(t *testing.T) playerPage {
	t.Helper()
	return openPlayer(t, browser.WithFrames(), browser.Flags("--ignore-certificate-errors", "--host-resolver-rules=MAP *.test 127.0.0.1"))
}

var providerFlags = []string{"--oidc-issuer", providerURL, "--oidc-client-id", "games", "--oidc-client-secret", clientSecret}

// run is a subtest with a branded server that has no passwords.
func (c *company) run(p playerPage, host string, test func(p playerPage), flags ...string) {
	p.run(host, func(p playerPage) {
		c.backEnd.Client.CloseIdleConnections()
		p.backEnd().Must(http.MethodPatch, "/api/v1/admin/brand", map[string]string{"name": companyName, "color": "#003090"})
		test(p)
	}, slices.Concat(e2e.TokenFlags, []string{
		"--listen", companyListen, "--public-url", gamesURL(host), "--trusted-proxies", "127.0.0.1", "--frame-sites", c.site.URL, "--passwords", "off",
	}, flags)...)
}

func (p playerPage) backEnd() e2e.Caller {
	return e2e.NewCaller(p.t, "http://"+companyListen, e2e.AdminToken)
}

// tellProvider flips one of the switches of testdata/provider.mjs.
func (c *company) tellProvider(t *testing.T, what string) {
	t.Helper()
	e2e.Caller{T: t, Server: providerURL, Client: c.site.Client()}.Must(http.MethodPost, "/test/"+what, nil)
}
