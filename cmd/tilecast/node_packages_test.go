package main

import (
	"bufio"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/keyscript"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// The probe game's versions differ in their screens, so that a player can tell them apart.
var firstScreen, secondScreen = image.Pt(240, 320), image.Pt(320, 480)

const secondSettings = `{"screen": "320x480"}`

func shellOn(t *testing.T, control *process) adminShell {
	return adminShell{t, &testServer{URL: control.URL}}
}

// sitter is a guest who stays in a game until it is ended.
type sitter struct {
	t      *testing.T
	frames atomic.Int64
	// screen and connection are those of the latest frame.
	screen     atomic.Pointer[image.Point]
	connection atomic.Int64
	left       chan struct{}
	result     headless.Result
	err        error
}

func sitDown(t *testing.T, server, game string) *sitter {
	t.Helper()
	// The probe game draws only when something changes.
	var script strings.Builder
	for ms := 0; ms < 600_000; ms += 200 {
		fmt.Fprintf(&script, "%d down left\n%d up left\n", ms, ms+100)
	}
	keys, err := keyscript.Parse(script.String())
	if err != nil {
		t.Fatal(err)
	}
	s := &sitter{t: t, left: make(chan struct{})}
	go func() {
		defer close(s.left)
		s.result, s.err = headless.Play(t.Context(), headless.Config{
			Server: server, Game: game, Duration: time.Hour, Keys: keys,
			Watch: func(connection int, picture tile.Picture) {
				s.screen.Store(&image.Point{picture.Width, picture.Height})
				s.connection.Store(int64(connection))
				s.frames.Add(1)
			},
		})
	}()
	t.Cleanup(func() { <-s.left })
	s.awaitFrames(1)
	return s
}

func (s *sitter) awaitFrames(connection int64) {
	s.t.Helper()
	before := s.frames.Load()
	awaitTrue(s.t, "the player sees a frame", func() bool {
		select {
		case <-s.left:
			s.t.Fatalf("the player has left: %v, %v", s.result.End, s.err)
		default:
		}
		return s.frames.Load() > before && s.connection.Load() >= connection
	})
}

func (s *sitter) wantUndisturbed(screen image.Point) {
	s.t.Helper()
	if s.awaitFrames(1); *s.screen.Load() != screen || s.connection.Load() != 1 {
		s.t.Errorf("the player has a screen of %v on connection %d, want %v on the first", s.screen.Load(), s.connection.Load(), screen)
	}
}

// seatedOn names the node of each session, in order.
func seatedOn(admin adminShell) string {
	var nodes []string
	for _, session := range adminJSON[struct{ Sessions []liveSession }](admin, "sessions").Sessions {
		nodes = append(nodes, session.NodeName)
	}
	slices.Sort(nodes)
	return strings.Join(nodes, " ")
}

func awaitPackage(admin adminShell, node, digest, state string) (found nodePackage) {
	admin.t.Helper()
	awaitTrue(admin.t, "the package is "+state, func() bool {
		packages := adminJSON[struct{ Packages []nodePackage }](admin, "nodes", "packages", node).Packages
		i := slices.IndexFunc(packages, func(p nodePackage) bool { return p.Package == digest && p.State == state })
		if i >= 0 {
			found = packages[i]
		}
		return i >= 0
	})
	return found
}

func isCached(data, digest string) bool {
	_, err := os.Stat(filepath.Join(data, "cache", digest))
	return err == nil
}

// startFTPStore returns the store's URL and its folder.
func startFTPStore(t *testing.T) (address, dir string) {
	python := testenv.Tool(t, "/usr/bin/python3", "python3")
	if exec.Command(python, "-c", "import pyftpdlib").Run() != nil {
		testenv.Missing(t, "Python's pyftpdlib")
	}
	dir = t.TempDir()
	// It must outlive the servers that use it, which are stopped by later clean-ups.
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	server := exec.CommandContext(ctx, python, "../../catalog/blob/testdata/ftpd.py", "plain", dir, "secret")
	out, err := server.StdoutPipe()
	t.Cleanup(func() { stop(); _ = server.Wait() })
	if err := errors.Join(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	port, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return "ftp://tilecast:secret@127.0.0.1:" + strings.TrimSpace(port) + "/", dir
}

func TestAPackageOnFTPPlaysOnItsNodeAloneThroughAnUpgradeAndARollback(t *testing.T) {
	t.Parallel()
	store, storeDir := startFTPStore(t)
	control := startControlProcess(t, "--store", store)
	admin, dataA, dataB := shellOn(t, control), t.TempDir(), t.TempDir()
	// Players are packed, so without an assignment the next would join this one on a.
	startNode(t, control.URL, "a", "--data", dataA)
	sitDown(t, control.URL, "demo")
	startNode(t, control.URL, "b", "--data", dataB, "--region", "eu")

	first := callJSON[storedGame](newCaller(t, control.URL, fixedAdminToken), http.MethodPost, "/api/v1/admin/games", formFile(probe.Package()))
	if _, err := os.Stat(filepath.Join(storeDir, first.Package)); err != nil {
		t.Fatalf("the package is not on the FTP server: %v", err)
	}
	admin.wants([]string{"assignments", "set", first.ID, "--nodes", "b"}, "goes to b")
	ann := sitDown(t, control.URL, first.ID)
	ann.wantUndisturbed(firstScreen)

	second := adminJSON[storedGame](admin, "games", "edit", first.ID, "--settings", secondSettings)
	awaitPackage(admin, "b", second.Package, "ready")
	bob := sitDown(t, control.URL, first.ID)
	bob.wantUndisturbed(secondScreen)
	ann.wantUndisturbed(firstScreen)

	admin.wants([]string{"games", "rollback", first.ID}, "version 1")
	awaitPackage(admin, "b", first.Package, "ready")
	sitDown(t, control.URL, first.ID).wantUndisturbed(firstScreen)
	bob.wantUndisturbed(secondScreen)
	if got := seatedOn(admin); got != "a b b b" {
		t.Errorf("the players are on %s, want all but the first on b", got)
	}
	awaitTrue(t, "the other node has no version", func() bool { return !isCached(dataA, first.Package) && !isCached(dataA, second.Package) })
	if !isCached(dataB, second.Package) {
		t.Error("a version was removed under its player")
	}

	for _, session := range adminJSON[struct{ Sessions []liveSession }](admin, "sessions").Sessions {
		admin.wants([]string{"sessions", "end", session.Player}, "ending")
	}
	awaitTrue(t, "the seats are free", func() bool { return seatedOn(admin) == "" })
	awaitTrue(t, "the unused version is removed", func() bool { return !isCached(dataB, second.Package) })

	// With every seat free, it still has nowhere to go.
	admin.wants([]string{"assignments", "set", first.ID, "--labels", "region=us"}, "goes to region=us")
	if _, err := tilecast(t, "play", "--server", control.URL, "--game", first.ID, "--seconds", "1"); err == nil {
		t.Error("a game that is assigned to no node was played")
	}
	admin.wants([]string{"assignments", "set", first.ID, "--labels", "region=us,region=eu"}, "region=eu, region=us")
	admin.wants([]string{"assignments"}, first.ID, "region=eu")
	if sitDown(t, control.URL, first.ID); seatedOn(admin) != "b" {
		t.Errorf("by its label it is played on %q", seatedOn(admin))
	}
}

func TestABadPackageLeavesTheOldVersionServing(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	control := startControlProcess(t, "--store", store)
	admin := shellOn(t, control)
	first := adminJSON[storedGame](admin, "games", "show", "demo")
	second := adminJSON[storedGame](admin, "games", "edit", "demo", "--settings", secondSettings)
	admin.wants([]string{"games", "rollback", "demo"}, "version 1")
	whole, err := os.ReadFile(filepath.Join(store, second.Package))
	if err := errors.Join(err, os.WriteFile(filepath.Join(store, second.Package), whole[1:], 0o600)); err != nil {
		t.Fatal(err)
	}
	startNode(t, control.URL, "a")
	awaitPackage(admin, "a", first.Package, "ready")

	admin.wants([]string{"games", "rollback", "demo", "2"}, "version 2")
	if bad := awaitPackage(admin, "a", second.Package, "bad"); bad.Serving != first.Package {
		t.Errorf("the package is shown as %+v", bad)
	}
	admin.wants([]string{"nodes", "show", "a"}, "1 ready, 0 pending, 1 bad", "problem demo: cannot download it: the package store failed", first.Package[:12]+" serves on")
	sitDown(t, control.URL, "demo").wantUndisturbed(firstScreen)

	if err := os.WriteFile(filepath.Join(store, second.Package), whole, 0o600); err != nil {
		t.Fatal(err)
	}
	awaitPackage(admin, "a", second.Package, "ready")
	sitDown(t, control.URL, "demo").wantUndisturbed(secondScreen)

	third := adminJSON[storedGame](admin, "games", "edit", "demo", "--settings", `{"program": "absent"}`)
	sitDown(t, control.URL, "demo").wantUndisturbed(secondScreen)
	if bad := awaitPackage(admin, "a", third.Package, "bad"); bad.Serving != second.Package || !strings.Contains(bad.Error, `no program "absent"`) {
		t.Errorf("a package that cannot run there is shown as %+v", bad)
	}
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
	control, rough := startControlProcess(t), &roughProxy{carried: map[string]int{}}
	target, _ := url.Parse(control.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.FlushInterval, proxy.ErrorLog = rough, -1, log.New(io.Discard, "", 0)
	front := httptest.NewUnstartedServer(proxy)
	front.Config.ErrorLog = proxy.ErrorLog
	front.StartTLS()
	t.Cleanup(front.Close)

	wantLastLine(t, launchNode(t, front.URL, "a"), "--ca")
	authority := fileWith(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
	node := launchNode(t, front.URL, "a", "--ca", authority)
	node.URL = node.awaitLog(announcedProbes)[1]
	node.awaitLog(regexp.MustCompile("waiting for the server"))
	if live, ready := node.Probe("/livez"), node.Probe("/readyz"); live != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("with no server, /livez is %d and /readyz %d", live, ready)
	}

	rough.up.Store(true)
	node.awaitReady()
	sitDown(t, control.URL, "demo")
	demo := tilecastJSON[gameRecord](t, "admin", "--server", front.URL, "--ca", authority, "--admin-token", fixedAdminToken, "games", "show", "demo")
	rough.mu.Lock()
	defer rough.mu.Unlock()
	if carried := rough.carried[demo.Package]; carried != demo.Bytes || demo.Bytes < 3*2000 {
		t.Errorf("%d bytes were carried for a package of %d", carried, demo.Bytes)
	}
}
