package fleet

import (
	"bufio"
	"context"
	"errors"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// The probe game's versions differ in their screens, so that a player can tell them apart.
var firstScreen, secondScreen = image.Pt(240, 320), image.Pt(320, 480)

const secondSettings = `{"screen": "320x480"}`

func awaitPackage(admin e2e.AdminShell, node, digest, state string) (found api.NodePackage) {
	admin.T.Helper()
	testenv.Await(admin.T, "the package is "+state, func() bool {
		packages := e2e.AdminJSON[struct{ Packages []api.NodePackage }](admin, "nodes", "packages", node).Packages
		i := slices.IndexFunc(packages, func(p api.NodePackage) bool { return p.Package == digest && p.State == state })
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
	server := exec.CommandContext(ctx, python, e2e.InRepository("catalog/blob/testdata/ftpd.py"), "plain", dir, "secret")
	out, err := server.StdoutPipe()
	t.Cleanup(func() { stop(); _ = server.Wait() })
	testenv.Must(t, errors.Join(err, server.Start()))
	port, err := bufio.NewReader(out).ReadString('\n')
	testenv.Must(t, err)
	return "ftp://tilecast:secret@127.0.0.1:" + strings.TrimSpace(port) + "/", dir
}

func TestAPackageOnFTPPlaysOnItsNodeAloneThroughAnUpgradeAndARollback(t *testing.T) {
	t.Parallel()
	store, storeDir := startFTPStore(t)
	control := e2e.StartControl(t, "--store", store)
	admin, dataA, dataB := e2e.ShellOn(t, control), t.TempDir(), t.TempDir()
	// Players are packed, so without an assignment the next would join this one on a.
	e2e.StartNode(t, control.URL, "a", "--data", dataA)
	startPlayer(t, control.URL, "demo")
	e2e.StartNode(t, control.URL, "b", "--data", dataB, "--region", "eu")

	first := e2e.NewCaller(t, control.URL, e2e.AdminToken).Upload(probe.Package())
	if _, err := os.Stat(filepath.Join(storeDir, first.Package)); err != nil {
		t.Fatalf("the package is not on the FTP server: %v", err)
	}
	admin.Wants([]string{"assignments", "set", first.ID, "--nodes", "b"}, "goes to b")
	ann := startPlayer(t, control.URL, first.ID)
	ann.wantUndisturbed(firstScreen)

	second := e2e.AdminJSON[e2e.Game](admin, "games", "edit", first.ID, "--settings", secondSettings)
	awaitPackage(admin, "b", second.Package, "ready")
	bob := startPlayer(t, control.URL, first.ID)
	bob.wantUndisturbed(secondScreen)
	ann.wantUndisturbed(firstScreen)

	admin.Wants([]string{"games", "rollback", first.ID}, "version 1")
	awaitPackage(admin, "b", first.Package, "ready")
	startPlayer(t, control.URL, first.ID).wantUndisturbed(firstScreen)
	bob.wantUndisturbed(secondScreen)
	if got := seatedOn(admin); got != "a b b b" {
		t.Errorf("the players are on %s, want all but the first on b", got)
	}
	testenv.Await(t, "the other node has no version", func() bool { return !isCached(dataA, first.Package) && !isCached(dataA, second.Package) })
	if !isCached(dataB, second.Package) {
		t.Error("a version was removed under its player")
	}

	for _, session := range e2e.AdminJSON[api.LiveSessionList](admin, "sessions").Sessions {
		admin.Wants([]string{"sessions", "end", session.Player}, "ending")
	}
	testenv.Await(t, "the seats are free", func() bool { return seatedOn(admin) == "" })
	testenv.Await(t, "the unused version is removed", func() bool { return !isCached(dataB, second.Package) })

	// With every seat free, it still has nowhere to go.
	admin.Wants([]string{"assignments", "set", first.ID, "--labels", "region=us"}, "goes to region=us")
	if _, err := e2e.Run(t, "play", "--server", control.URL, "--game", first.ID, "--seconds", "1"); err == nil {
		t.Error("a game that is assigned to no node was played")
	}
	admin.Wants([]string{"assignments", "set", first.ID, "--labels", "region=us,region=eu"}, "region=eu, region=us")
	admin.Wants([]string{"assignments"}, first.ID, "region=eu")
	startPlayer(t, control.URL, first.ID)
	if seatedOn(admin) != "b" {
		t.Errorf("by its label it is played on %q", seatedOn(admin))
	}
}

func TestABadPackageLeavesTheOldVersionServing(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	control := e2e.StartControl(t, "--store", store)
	admin := e2e.ShellOn(t, control)
	first := e2e.AdminJSON[e2e.Game](admin, "games", "show", "demo")
	second := e2e.AdminJSON[e2e.Game](admin, "games", "edit", "demo", "--settings", secondSettings)
	admin.Wants([]string{"games", "rollback", "demo"}, "version 1")
	whole, err := os.ReadFile(filepath.Join(store, second.Package))
	testenv.Must(t, errors.Join(err, os.WriteFile(filepath.Join(store, second.Package), whole[1:], 0o600)))
	e2e.StartNode(t, control.URL, "a")
	awaitPackage(admin, "a", first.Package, "ready")

	admin.Wants([]string{"games", "rollback", "demo", "2"}, "version 2")
	if bad := awaitPackage(admin, "a", second.Package, "bad"); bad.Serving != first.Package {
		t.Errorf("the package is shown as %+v", bad)
	}
	admin.Wants([]string{"nodes", "show", "a"}, "1 ready, 0 pending, 1 bad", "problem demo: cannot download it: the package store failed", first.Package[:12]+" serves on")
	startPlayer(t, control.URL, "demo").wantUndisturbed(firstScreen)

	testenv.Must(t, os.WriteFile(filepath.Join(store, second.Package), whole, 0o600))
	awaitPackage(admin, "a", second.Package, "ready")
	startPlayer(t, control.URL, "demo").wantUndisturbed(secondScreen)

	third := e2e.AdminJSON[e2e.Game](admin, "games", "edit", "demo", "--settings", `{"program": "absent"}`, "--yes")
	startPlayer(t, control.URL, "demo").wantUndisturbed(secondScreen)
	if bad := awaitPackage(admin, "a", third.Package, "bad"); bad.Serving != second.Package || !strings.Contains(bad.Error, `no program "absent"`) {
		t.Errorf("a package that cannot run there is shown as %+v", bad)
	}
}
