package network

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

// writeCertificate puts a new self-signed certificate for localhost in the folder.
func writeCertificate(t *testing.T, dir string) (certFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testenv.Must(t, err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	certFile, keyFile = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	if err := errors.Join(certErr, keyErr,
		os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return certFile, keyFile
}

func doctor(t *testing.T, server string, flags ...string) e2e.DoctorReport {
	t.Helper()
	return e2e.RunJSON[e2e.DoctorReport](t, slices.Concat([]string{"doctor", "--server", server}, patient, flags)...)
}

func wantFailure(t *testing.T, want string, args ...string) {
	t.Helper()
	if out, err := e2e.Run(t, args...); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) || strings.Contains(out, "{") {
		t.Errorf("tilecast %v printed %q and gave %v, want %s", args, out, err, want)
	}
}

func TestServeSpeaksTLSAndTakesARenewedCertificate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cert, key := writeCertificate(t, dir)
	serve := e2e.StartServe(t, "--tls-cert", cert, "--tls-key", key)
	server := strings.Replace(serve.URL, "https://127.0.0.1", "https://localhost", 1)
	wantFailure(t, "http is broken.*certificate.*--ca", "doctor", "--server", server, "--json")

	writeCertificate(t, dir)
	// The files are read again at a handshake, even one that fails.
	awaitLog := func(text string, times int) {
		t.Helper()
		testenv.Await(t, "the log says "+text, func() bool {
			serve.Probe("/livez")
			return strings.Count(serve.Log.String(), text) >= times
		})
	}
	awaitLog("read the TLS certificate", 2)
	// The WebSocket's hop makes the server's own agent dial anew.
	report := doctor(t, server, "--ca", cert)
	wantHops(t, report, "http allocation direct relay relay relay websocket")
	if !strings.HasPrefix(report.Hops[5].Target, "turns:localhost:") {
		t.Errorf("%+v", report)
	}

	trusted := filepath.Join(t.TempDir(), "trusted.pem")
	testenv.Must(t, errors.Join(os.Rename(cert, trusted), os.WriteFile(cert, []byte("half writ"), 0o600)))
	awaitLog("keeping the old TLS certificate", 1)
	if !doctor(t, server, "--ca", trusted).Healthy {
		t.Error("a damaged file took the place of the certificate")
	}
}

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	ssl_certificate cert.pem; ssl_certificate_key key.pem;
	proxy_read_timeout 5s; proxy_send_timeout 5s;
	server {
		listen 127.0.0.1:8443 ssl;
		location / {
			proxy_pass %[1]s;
			proxy_http_version 1.1;
			proxy_set_header Host $http_host;
			proxy_set_header Upgrade $http_upgrade;
			proxy_set_header Connection $http_connection;
			proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
			proxy_set_header X-Forwarded-Proto $scheme;
		}
	}
	server {
		listen 127.0.0.1:8444 ssl;
		location / { proxy_pass %[1]s; }
	}
}`

func TestBehindNginx(t *testing.T) {
	t.Parallel()
	nginx := testenv.Tool(t, "nginx", "/usr/sbin/nginx")
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	dir := t.TempDir()
	cert, _ := writeCertificate(t, dir)
	server := e2e.StartServe(t, "--trusted-proxies", "127.0.0.1", "--game-listen", "0.0.0.0:9000")
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, server.URL), 0o600))
	proxy := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	proxy.Stderr = t.Output()
	e2e.StartListening(t, proxy, "127.0.0.1:8444")

	together(t, map[string]func(*testing.T){
		"every hop works": func(t *testing.T) {
			report := doctor(t, "https://localhost:8443", "--ca", cert)
			wantHops(t, report, "http allocation direct relay relay websocket")
			if !strings.HasPrefix(report.Hops[2].Target, "127.0.0.1:9000") || report.Hops[3].Target != "turn:localhost:12478?transport=udp" {
				t.Errorf("%+v", report)
			}
		},
		"a still game outlasts the idle timeout": func(t *testing.T) {
			report := e2e.RunJSON[e2e.PlayReport](t, "play", "--server", "https://localhost:8443", "--ca", cert, "--game", "flash",
				"--transport", "websocket", "--seconds", "9", "--keys", e2e.FileWith(t, "keys", "8000 down 5"))
			if report.Reconnects != 0 || report.Frames == 0 || report.End != "quit" {
				t.Errorf("%+v", report)
			}
		},
		"doctor finds the missing headers": func(t *testing.T) {
			report := doctor(t, "https://localhost:8444", "--ca", cert)
			wantHops(t, report, "http allocation direct relay relay !websocket")
			if !strings.Contains(report.Hops[5].Fix, "Upgrade") {
				t.Errorf("%+v", report)
			}
			server.AwaitLog(regexp.MustCompile("a proxy lets no WebSocket through"))
		},
	})
}

func TestGamesKeepOffPortsThatBrowsersRefuse(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	together(t, map[string]func(*testing.T){
		"a name with a low port": func(t *testing.T) {
			server := e2e.StartServe(t, "--no-turn", "--public-address", "localhost:81")
			server.AwaitLog(regexp.MustCompile(`browsers send no WebRTC.*127\.0\.0\.1:81`))
		},
		"a low port for the page": func(t *testing.T) {
			report := doctor(t, e2e.StartServe(t, "--listen", "127.0.0.2:888", "--no-turn").URL)
			wantHops(t, report, "http allocation direct websocket")
			if report.Hops[2].Target != "127.0.0.2:8080" {
				t.Errorf("%+v", report)
			}
		},
		"a low port by choice": func(t *testing.T) {
			server := e2e.StartServe(t, "--game-listen", "127.0.0.1:889", "--no-turn")
			server.AwaitLog(regexp.MustCompile("browsers send no WebRTC"))
			report := doctor(t, server.URL)
			wantHops(t, report, "http allocation !direct websocket")
			if report.Path != "websocket" || !strings.Contains(report.Hops[2].Fix, "from 1024 up") {
				t.Errorf("%+v", report)
			}
		},
	})
}

var announcedTURN = regexp.MustCompile(`Metrics at (\S+)\nTURN at ([^,]+),`)

func TestDoctorNamesTheBrokenHop(t *testing.T) {
	t.Parallel()
	relayHop := func(t *testing.T, turnFlags ...string) (hop e2e.HopReport, metrics string) {
		relay := e2e.Launch(t, append([]string{"turn", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"}, turnFlags...)...)
		relay.AwaitLog(regexp.MustCompile("TURN at"))
		out := relay.Log
		announced := announcedTURN.FindStringSubmatch(out.String())
		report := doctor(t, e2e.StartServe(t, "--turn-url", announced[2], "--turn-secret", e2e.TurnSecret).URL, "--patience", "2s")
		wantHops(t, report, "http allocation direct !relay websocket")
		return report.Hops[3], string(e2e.NewCaller(t, announced[1], "").Must(http.MethodGet, "", nil))
	}
	together(t, map[string]func(*testing.T){
		"no server": func(t *testing.T) {
			stopped := e2e.StartServe(t)
			stopped.Stop()
			wantFailure(t, "http is broken.*--listen", "doctor", "--server", stopped.URL, "--json")
		},
		"no node, and no guests": func(t *testing.T) {
			server := e2e.StartControl(t, "--no-guests").URL
			wantFailure(t, "allocation is broken.*--admin-token", "doctor", "--server", server, "--json")
			wantFailure(t, "allocation is broken.*start a node", "doctor", "--server", server, "--admin-token", e2e.AdminToken, "--json")
		},
		"no relay": func(t *testing.T) {
			server := e2e.StartServe(t, "--no-turn").URL
			out, err := e2e.Run(t, slices.Concat([]string{"doctor", "--server", server}, patient)...)
			if err != nil || !strings.HasSuffix(out, "Players here get the direct path. The server offers no TURN relay.\n") {
				t.Errorf("%v: %s", err, out)
			}
			wantFailure(t, "offers no TURN relay", "play", "--server", server, "--game", "flash", "--transport", "relay")
		},
		"another secret": func(t *testing.T) {
			hop, metrics := relayHop(t, "--turn-secret", "another")
			if !strings.Contains(hop.Fix, "same secret") || !regexp.MustCompile(`refusals_total{\w+="credential"} [1-9]`).MatchString(metrics) {
				t.Errorf("%+v\n%s", hop, metrics)
			}
		},
		"the relay knows no agent": func(t *testing.T) {
			if hop, _ := relayHop(t, "--turn-secret", e2e.TurnSecret); !strings.Contains(hop.Fix, "its --server") {
				t.Errorf("%+v", hop)
			}
		},
	})
}

func TestBadNetworkFlagsAreNamed(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer taken.Close()
	cert, _ := writeCertificate(t, t.TempDir())
	for want, flags := range map[string][]string{
		"another port with --turn-port":      {"serve", "--turn-port", fmt.Sprint(netip.MustParseAddrPort(taken.Addr().String()).Port())},
		"another address with --game-listen": {"serve", "--game-listen", "nonsense"},
		"--public-address.*203.0.113.7":      {"serve", "--public-address", "https://example.com"},
		"--tls-cert and --tls-key: ":         {"serve", "--tls-cert", cert, "--tls-key", cert},
		"--tls-cert and --tls-key must":      {"control", "--tls-cert", cert},
		"--turn-url needs --turn-secret":     {"control", "--turn-url", "turn:localhost"},
		"--turn-secret needs --turn-url":     {"control", "--turn-secret", e2e.TurnSecret},
		"--turn-url .* is not like":          {"control", "--turn-url", "localhost:3478", "--turn-secret", e2e.TurnSecret},
	} {
		wantFailure(t, want, append(flags, "--listen", "127.0.0.1:0", "--data", t.TempDir())...)
	}
	wantFailure(t, "another port with --listen", "turn", "--listen", taken.Addr().String())
	wantFailure(t, "refused the token",
		"turn", "--listen", "127.0.0.1:0", "--server", e2e.StartControl(t).URL, "--node-token", "a guess")
}
