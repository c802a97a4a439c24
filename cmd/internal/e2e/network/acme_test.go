package network

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/tlsconfig"
)

// Each host has an address of its own, so that all can have port 443.
const hostsFile = `127.0.0.1 localhost
127.0.0.2 games.test
127.0.0.3 fleet.test
127.0.0.5 turn.test
127.0.0.6 elsewhere.test
`

// hostsCache outlasts Pebble's memory of that file, and a certificate that was on its way.
const hostsCache = 10 * time.Second

// replaceHosts puts a file in the place of /etc/hosts, inside the test's namespace.
func replaceHosts(t *testing.T) (file string) {
	file, unmount := e2e.FileWith(t, "hosts", hostsFile), testenv.Tool(t, "umount")
	if out, err := exec.Command(testenv.Tool(t, "mount"), "--bind", file, "/etc/hosts").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Cleanup(func() { _ = exec.Command(unmount, "--lazy", "/etc/hosts").Run() })
	return file
}

const pebbleConfig = `{"pebble": {
	"listenAddress": "127.0.0.1:%d", "managementListenAddress": "127.0.0.1:%d", "certificate": %q, "privateKey": %q,
	"httpPort": 80, "tlsPort": 443, "certificateValidityPeriod": %d
}}`

// authority is a Pebble, the ACME server for tests.
type authority struct {
	directory string
	// root is a file with what its certificates lead up to.
	root  string
	trust tlsconfig.Authorities
}

// startAuthority issues certificates that last so many seconds. The two files are for its own HTTPS.
func startAuthority(t *testing.T, port, seconds int, cert, key string) (a authority) {
	config := e2e.FileWith(t, "pebble.json", fmt.Sprintf(pebbleConfig, port, port+1, cert, key, seconds))
	pebble := exec.CommandContext(t.Context(), testenv.Tool(t, "pebble"), "-config", config)
	pebble.Env = append(os.Environ(), "PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "PEBBLE_AUTHZREUSE=0")
	e2e.StartListening(t, pebble, fmt.Sprint("127.0.0.1:", port))

	var own tlsconfig.Authorities
	testenv.Must(t, own.UnmarshalText([]byte(cert)))
	management := e2e.NewCaller(t, fmt.Sprint("https://localhost:", port+1), "")
	management.Client = own.Client()
	var root e2e.Reply
	testenv.Eventually(t, func() (err error) {
		root, err = management.Try(http.MethodGet, "/roots/0", nil)
		return err
	})
	a.directory, a.root = fmt.Sprintf("https://localhost:%d/dir", port), e2e.FileWith(t, "root.pem", root.Body)
	testenv.Must(t, a.trust.UnmarshalText([]byte(a.root)))
	return a
}

func (a authority) flags(host string, more ...string) []string {
	return append([]string{"--https", host, "--acme-directory", a.directory}, more...)
}

// served returns the certificate at an address, if this authority vouches for it. It connects as a client without SNI.
func (a authority) served(address, host string) (*x509.Certificate, error) {
	conn, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	chain, intermediates := conn.ConnectionState().PeerCertificates, x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	// A short one may have expired by now.
	_, err = chain[0].Verify(x509.VerifyOptions{DNSName: host, Roots: a.trust.Pool, Intermediates: intermediates, CurrentTime: chain[0].NotAfter})
	return chain[0], err
}

func TestHTTPSByItself(t *testing.T) {
	testenv.Tool(t, "pebble")
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	hosts := replaceHosts(t)
	cert, key := writeCertificate(t, t.TempDir())
	t.Setenv("SSL_CERT_FILE", cert)
	lasting, brief := startAuthority(t, 14000, 3600, cert, key), startAuthority(t, 14002, 6, cert, key)
	together(t, map[string]func(*testing.T){
		"serve":              func(t *testing.T) { serveByACME(t, lasting) },
		"replicas":           func(t *testing.T) { renewAtAnyReplica(t, brief, hosts) },
		"turn":               func(t *testing.T) { relayByACME(t, lasting) },
		"a name that misses": func(t *testing.T) { failToIssue(t, lasting) },
	})
}

// wantKept restarts a process, which must go on with the certificate that it had.
func wantKept(t *testing.T, a authority, p *e2e.Process, ready *regexp.Regexp, address, host string) {
	t.Helper()
	before, err := a.served(address, host)
	testenv.Must(t, err)
	p.Stop()
	p.Start()
	p.AwaitLog(ready)
	if after, err := a.served(address, host); err != nil || !after.Equal(before) || strings.Contains(p.Log.String(), "asking for") {
		t.Errorf("the certificate was not kept across a restart: %v", err)
	}
}

func serveByACME(t *testing.T, a authority) {
	server := e2e.Launch(t, append([]string{"serve"}, a.flags("Games.test", "--listen", "127.0.0.2:443", "--data", t.TempDir())...)...)
	if server.AwaitReady(); server.URL != "https://games.test" {
		t.Errorf("players are sent to %s", server.URL)
	}
	report := doctor(t, server.URL, "--ca", a.root)
	wantHops(t, report, "http allocation direct relay relay relay websocket")
	if !slices.ContainsFunc(report.Hops, func(hop e2e.HopReport) bool { return strings.HasPrefix(hop.Target, "turns:games.test:13429") }) {
		t.Errorf("%+v", report)
	}

	response, err := a.trust.Client().Get("http://games.test/play/demo?a=b")
	testenv.Must(t, err)
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); response.Request.URL.String() != "https://games.test/play/demo?a=b" || !strings.Contains(string(page), "Skylark") {
		t.Errorf("plain HTTP led to %s: %s", response.Request.URL, page)
	}
	wantKept(t, a, server, e2e.AnnouncedURL, "127.0.0.2:443", "games.test")
}

func renewAtAnyReplica(t *testing.T, a authority, hosts string) {
	const leader, follower = "127.0.0.3:443", "127.0.0.4:443"
	database := dbtest.PostgresURL(t)
	for _, listen := range []string{leader, follower} {
		e2e.Launch(t, append([]string{"control"}, a.flags("fleet.test", "--listen", listen, "--db", database, "--data", t.TempDir())...)...).AwaitReady()
	}

	// From now on it is the follower that must answer the checks of the leader's orders.
	// The file is written in place, since the other subtests' names must not be missing for a moment.
	file, err := os.OpenFile(hosts, os.O_WRONLY, 0)
	testenv.Must(t, err)
	_, err = file.WriteString(strings.Replace(hostsFile, "127.0.0.3", "127.0.0.4", 1))
	testenv.Must(t, errors.Join(err, file.Close()))
	old, err := a.served(leader, "fleet.test")
	testenv.Must(t, err)
	testenv.Await(t, "both serve the same, much newer certificate", func() bool {
		one, oneErr := a.served(leader, "fleet.test")
		other, otherErr := a.served(follower, "fleet.test")
		return oneErr == nil && otherErr == nil && one.Equal(other) && one.NotBefore.Sub(old.NotBefore) > hostsCache
	})
}

func relayByACME(t *testing.T, a authority) {
	data, ready := filepath.Join(t.TempDir(), "new"), regexp.MustCompile(`TURN at .*turns:turn.test:443\?`)
	relay := e2e.Launch(t, append([]string{"turn"}, a.flags("turn.test", "--listen", "127.0.0.5:3478", "--data", data)...)...)
	relay.AwaitLog(ready)
	wantKept(t, a, relay, ready, "127.0.0.5:443", "turn.test")
	files, _ := filepath.Glob(filepath.Join(data, "*"))
	for _, file := range append(files, data) {
		if info, err := os.Stat(file); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("others can read %s: %v", file, err)
		}
	}
}

func failToIssue(t *testing.T, a authority) {
	server := e2e.Launch(t, append([]string{"control"}, a.flags("elsewhere.test", "--listen", "127.0.0.7:443", "--data", t.TempDir())...)...)
	server.AwaitLog(regexp.MustCompile(`cannot get a TLS certificate.*Failed to connect to 127.0.0.6:443.*elsewhere.test must lead to this machine.*next_try_in=1m`))
	if e2e.AnnouncedURL.MatchString(server.Log.String()) {
		t.Error("players are sent to a page that no browser trusts")
	}
	server.Stop()

	wantFailure(t, "not a host name", append([]string{"control"}, a.flags("https://games.test")...)...)
	wantFailure(t, "host of --https", append([]string{"control"}, a.flags("games.test", "--public-url", "https://other.test")...)...)
	wantFailure(t, "not both", append([]string{"turn"}, a.flags("games.test", "--tls-cert", "a", "--tls-key", "b")...)...)
}
