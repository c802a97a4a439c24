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
	wantGame := func(replica *testServer) {
		t.Helper()
		newCaller(t, replica.URL, fixedNodeToken).must(http.MethodGet, "/api/v1/node/packages/"+game.Package, nil)
	}
	first, second := startControlPlane(t, "--db", database), startControlPlane(t, "--db", database)
	game = callJSON[storedGame](newCaller(t, first.URL, fixedAdminToken), http.MethodPost, "/api/v1/admin/games", formFile(probe.Package()))
	wantGame(second)

	if written := tilecastJSON[archiveReport](t, "backup", archive, "--db", database, "--data", second.Data); written.Packages != 3 {
		t.Errorf("wrote %+v", written)
	}
	restored := []string{"--db", dbtest.PostgresURL(t), "--data", t.TempDir()}
	tilecastJSON[archiveReport](t, append([]string{"restore", archive}, restored...)...)
	elsewhere := startControlPlane(t, restored[:2]...)
	wantGame(elsewhere)

	// The first release's restore left the packages in the data folder. A backup and a server each take them from there.
	for _, use := range []func(where ...string){
		func(where ...string) {
			tilecastJSON[archiveReport](t, append([]string{"backup", archive}, where...)...)
		},
		func(where ...string) { startControlPlane(t, where...) },
	} {
		data, database := t.TempDir(), dbtest.PostgresURL(t)
		tilecastJSON[archiveReport](t, "restore", archive, "--db", database, "--data", data, "--store", filepath.Join(data, "packages"))
		use("--db", database, "--data", data)
		wantGame(startControlPlane(t, "--db", database))
	}
}
