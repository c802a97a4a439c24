package storage

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

func TestReplicasNeedShareOnlyTheirDatabase(t *testing.T) {
	t.Parallel()
	database, archive := dbtest.PostgresURL(t), filepath.Join(t.TempDir(), "backup.zip")
	var game e2e.Game
	wantGame := func(replica *e2e.Process) {
		t.Helper()
		e2e.NewCaller(t, replica.URL, e2e.NodeToken).Must(http.MethodGet, "/api/v1/node/packages/"+game.Package, nil)
	}
	first, second := e2e.StartControl(t, "--db", database), e2e.StartControl(t, "--db", database)
	game = e2e.NewCaller(t, first.URL, e2e.AdminToken).Upload(probe.Package())
	wantGame(second)

	if written := e2e.RunJSON[e2e.ArchiveReport](t, "backup", archive, "--db", database, "--data", second.Data); written.Packages != 3 {
		t.Errorf("wrote %+v", written)
	}
	restored := []string{"--db", dbtest.PostgresURL(t), "--data", t.TempDir()}
	e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"restore", archive}, restored...)...)
	elsewhere := e2e.StartControl(t, restored[:2]...)
	wantGame(elsewhere)

	// The first release's restore left the packages in the data folder. A backup and a server each take them from there.
	for _, use := range []func(where ...string){
		func(where ...string) {
			e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"backup", archive}, where...)...)
		},
		func(where ...string) { e2e.StartControl(t, where...) },
	} {
		data, database := t.TempDir(), dbtest.PostgresURL(t)
		e2e.RunJSON[e2e.ArchiveReport](t, "restore", archive, "--db", database, "--data", data, "--store", filepath.Join(data, "packages"))
		use("--db", database, "--data", data)
		wantGame(e2e.StartControl(t, "--db", database))
	}
}
