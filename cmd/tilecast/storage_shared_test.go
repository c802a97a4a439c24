package main

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

func TestReplicasNeedShareOnlyTheirDatabase(t *testing.T) {
	t.Parallel()
	database, archive := dbtest.PostgresURL(t), filepath.Join(t.TempDir(), "backup.zip")
	var game storedGame
	wantGame := func(replica *controlPlane) {
		t.Helper()
		newCaller(t, replica.sockets.ownURL(), fixedNodeToken).must(http.MethodGet, "/api/v1/node/packages/"+game.Package, nil)
	}
	first, second := startControlPlane(t, "--db", database), startControlPlane(t, "--db", database)
	game = callJSON[storedGame](newCaller(t, first.sockets.ownURL(), fixedAdminToken), http.MethodPost, "/api/v1/admin/games", formFile(probe.Package()))
	wantGame(second)

	// A restore leaves the packages in the folder, as the first release did.
	if written := tilecastJSON[archiveReport](t, "backup", archive, "--db", database, "--data", second.Data); written.Packages != 3 {
		t.Errorf("wrote %+v", written)
	}
	restored := []string{"--db", dbtest.PostgresURL(t), "--data", t.TempDir()}
	tilecastJSON[archiveReport](t, append([]string{"restore", archive}, restored...)...)
	tilecastJSON[archiveReport](t, append([]string{"backup", archive}, restored...)...)
	elsewhere := startControlPlane(t, restored[:2]...)
	for range 2 {
		wantGame(startControlPlane(t, restored...))
	}
	wantGame(elsewhere)
}
