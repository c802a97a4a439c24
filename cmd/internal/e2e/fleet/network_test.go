package fleet

import (
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func TestAnyReplicaAnswersForTheNodes(t *testing.T) {
	t.Parallel()
	flags := []string{"--db", dbtest.PostgresURL(t), "--store", t.TempDir()}
	leader := e2e.StartControl(t, flags...)
	follower := e2e.StartControl(t, flags...)
	node, flash := e2e.StartNode(t, follower.URL, "a"), e2e.AdminJSON[e2e.Game](e2e.ShellOn(t, leader), "games", "show", "flash")
	for _, replica := range []*e2e.Process{leader, follower} {
		admin := e2e.ShellOn(t, replica)
		awaitPackage(admin, "a", flash.Package, "ready")
		admin.Wants([]string{"nodes", "drain", "a", "--wait", "2m"}, "drained a")
		admin.Wants([]string{"nodes", "undrain", "a"}, "takes players again")
		node.AwaitReady()
	}
	testenv.Await(t, "each order is in the audit log once", func() bool {
		return e2e.AdminJSON[struct{ Total int }](e2e.ShellOn(t, follower), "audit", "--search", "/drain").Total == 4
	})
}

// roughProxy is down until told otherwise, and cuts each download after some bytes.
type roughProxy struct {
	up      atomic.Bool
	mu      sync.Mutex
	carried map[string]int
}

func (p *roughProxy) RoundTrip(r *http.Request) (*http.Response, error) {
	if !p.up.Load() {
		return nil, errors.New("the server is down")
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if digest, isPackage := strings.CutPrefix(r.URL.Path, nodeapi.PackagePath); isPackage && err == nil {
		defer response.Body.Close()
		part, _ := io.ReadAll(io.LimitReader(response.Body, 2000))
		cut := *response
		cut.Body = io.NopCloser(io.MultiReader(strings.NewReader(string(part)), iotest.ErrReader(io.ErrUnexpectedEOF)))
		p.mu.Lock()
		defer p.mu.Unlock()
		p.carried[digest] += len(part)
		return &cut, nil
	}
	return response, err
}

func TestANodeWaitsForItsServerAndResumesCutDownloadsOverTLS(t *testing.T) {
	t.Parallel()
	control, rough := e2e.StartControl(t), &roughProxy{carried: map[string]int{}}
	target, _ := url.Parse(control.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.FlushInterval, proxy.ErrorLog = rough, -1, log.New(io.Discard, "", 0)
	front := httptest.NewUnstartedServer(proxy)
	front.Config.ErrorLog = proxy.ErrorLog
	front.StartTLS()
	t.Cleanup(front.Close)

	wantLastLine(t, e2e.LaunchNode(t, front.URL, "a"), "--ca")
	authority := e2e.FileWith(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
	node := e2e.LaunchNode(t, front.URL, "a", "--ca", authority)
	node.URL = node.AwaitLog(e2e.AnnouncedProbes)[1]
	node.AwaitLog(regexp.MustCompile("waiting for the server"))
	if live, ready := node.Probe("/livez"), node.Probe("/readyz"); live != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("with no server, /livez is %d and /readyz %d", live, ready)
	}

	rough.up.Store(true)
	node.AwaitReady()
	startPlayer(t, control.URL, "demo")
	demo := e2e.RunJSON[api.AdminGame](t, "admin", "--server", front.URL, "--ca", authority, "--admin-token", e2e.AdminToken, "games", "show", "demo")
	rough.mu.Lock()
	defer rough.mu.Unlock()
	if carried := rough.carried[demo.Package]; carried != demo.Bytes || demo.Bytes < 3*2000 {
		t.Errorf("%d bytes were carried for a package of %d", carried, demo.Bytes)
	}
}
