package storage

import (
	"bytes"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestBackupMovesARunningServerToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	from := []string{"--data", t.TempDir()}
	control := e2e.StartControl(t, from...)
	url := control.URL
	player, admin, node := e2e.NewCaller(t, url, ""), e2e.NewCaller(t, url, e2e.AdminToken), e2e.NewCaller(t, url, e2e.NodeToken)
	game := admin.Upload(probe.Package())
	id := player.Enter("signup", "小明")
	files := map[string][]byte{"存档": {0, 0xff}, "empty": {}}
	e2e.ClaimSaves(t, url, control.Database, id, game.ID).Put(files, nil)
	admin.Must(http.MethodPut, "/api/v1/admin/games/"+game.ID+"/assignment", map[string][]string{"nodes": {"a", "机房"}, "labels": {"region=eu"}})

	seen := func() [][]byte {
		return [][]byte{
			player.Must(http.MethodGet, "/api/v1/me/saves/"+game.ID, nil),
			player.Must(http.MethodGet, "/api/v1/games", nil),
			player.Must(http.MethodGet, "/api/v1/games/"+game.ID+"/cover", nil),
			admin.Must(http.MethodGet, "/api/v1/admin/audit", nil),
			admin.Must(http.MethodGet, "/api/v1/admin/assignments", nil),
			node.Must(http.MethodGet, "/api/v1/node/packages/"+game.Package+"?node=a", nil),
		}
	}
	admin.AwaitTrials()
	want, archive := seen(), filepath.Join(t.TempDir(), "备份 1.zip")
	for _, to := range [][]string{{"--data", t.TempDir(), "--db", dbtest.PostgresURL(t), "--store", t.TempDir()}, {"--data", t.TempDir()}} {
		written := e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"backup", archive}, from...)...)
		if restored := e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"restore", archive}, to...)...); restored != written || written.Packages != 3 {
			t.Errorf("wrote %+v, and restored %+v", written, restored)
		}
		control = e2e.StartControl(t, to...)
		url = control.URL
		player.Server, admin.Server, node.Server, from = url, url, url, to
		if got := seen(); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("after the move to %v: got\n%.300q, want\n%.300q", to, got, want)
		}
		player.Enter("login", "小明")
	}
	if stored := e2e.ClaimSaves(t, url, control.Database, id, game.ID).Files(); !maps.EqualFunc(stored, files, bytes.Equal) {
		t.Errorf("the save became %q", stored)
	}
}

func TestBackupAndRestoreRefuseAndLoseNothing(t *testing.T) {
	t.Parallel()
	running, folder := e2e.StartControl(t), t.TempDir()
	archive, used, nowhere := filepath.Join(folder, "backup.zip"), t.TempDir(), filepath.Join(folder, "nowhere")
	e2e.RunJSON[e2e.ArchiveReport](t, "backup", archive, "--data", running.Data)
	e2e.RunJSON[e2e.ArchiveReport](t, "restore", archive, "--data", used)
	earlier, err := os.ReadFile(archive)
	testenv.Must(t, err)
	notes := e2e.FileWith(t, "notes.txt", "Dear diary")
	for want, args := range map[string][]string{
		"no database to back up":    {"backup", archive, "--data", nowhere},
		"name a new file":           {"backup", notes, "--data", running.Data},
		"cannot write":              {"backup", filepath.Join(nowhere, "backup.zip"), "--data", running.Data},
		"another tilecast is using": {"restore", archive, "--data", running.Data},
		"is not empty":              {"restore", archive, "--data", used},
		"not a tilecast backup":     {"restore", notes, "--data", nowhere},
	} {
		if out, err := e2e.Run(t, args...); out != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v printed %q and %v, want only an error with %q", args, out, err, want)
		}
	}
	kept, _ := os.ReadFile(archive)
	if left, _ := os.ReadDir(folder); len(left) != 1 || !bytes.Equal(kept, earlier) {
		t.Errorf("the earlier backup was changed, or is not alone among %v", left)
	}
}

func TestALostPackageIsNamedAndNeedNotStopABackup(t *testing.T) {
	t.Parallel()
	running, archive := e2e.StartControl(t), filepath.Join(t.TempDir(), "backup.zip")
	digest := packageOf(t, running, "flash")
	testenv.Must(t, os.Remove(filepath.Join(running.Data, "packages", digest)))
	_, err := e2e.Run(t, "backup", archive, "--data", running.Data)
	testenv.WantError(t, err, "version 1 of the game flash")
	if left, _ := os.ReadDir(filepath.Dir(archive)); len(left) > 0 {
		t.Errorf("the failure left %v", left)
	}
	written := e2e.RunJSON[e2e.ArchiveReport](t, "backup", archive, "--data", running.Data, "--skip-lost")
	if restored := e2e.RunJSON[e2e.ArchiveReport](t, "restore", archive, "--data", t.TempDir()); restored != written || written.Packages != 1 {
		t.Errorf("wrote %+v, and restored %+v", written, restored)
	}
}

func TestADamagedSaveIsNamedAndCostsNoOther(t *testing.T) {
	t.Parallel()
	running, folder := e2e.StartControl(t), t.TempDir()
	url, archive, beside := running.URL, filepath.Join(folder, "tonight.zip"), filepath.Join(folder, "tonight.damaged.zip")
	ann, bob := e2e.NewCaller(t, url, "").Enter("signup", "ann"), e2e.NewCaller(t, url, "").Enter("signup", "bob")
	digest := packageOf(t, running, "demo")
	save := func(player, level string) {
		e2e.ClaimSaves(t, url, running.Database, player, "demo").Put(map[string][]byte{"save": []byte(level)}, &ctlpb.Snapshot{Package: digest, Data: []byte(level)})
	}
	save(ann, "level 1")
	e2e.RunJSON[e2e.ArchiveReport](t, "backup", archive, "--data", running.Data)
	good := contentOf(t, archive)
	save(bob, "level 2")
	for _, table := range []string{"save_contents", "save_snapshots"} {
		if _, err := dbtest.Open(t, running.Database).ExecContext(t.Context(), `UPDATE `+table+` SET data = $1 WHERE player = $2`, []byte("level ?"), ann); err != nil {
			t.Fatal(err)
		}
	}

	printed, err := e2e.Command(t.Context(), "backup", archive, "--data", running.Data).CombinedOutput()
	if err == nil || strings.Count(string(printed), "player "+ann+", game demo") != 2 || strings.Contains(string(printed), bob) {
		t.Errorf("got %v, after %s", err, printed)
	}
	if !bytes.Equal(contentOf(t, archive), good) {
		t.Error("the good archive was replaced")
	}
	data := t.TempDir()
	if restored := e2e.RunJSON[e2e.ArchiveReport](t, "restore", beside, "--data", data); restored.Damaged != 2 {
		t.Errorf("restored %+v", restored)
	}
	restored := e2e.StartControl(t, "--data", data)
	if files := e2e.ClaimSaves(t, restored.URL, restored.Database, bob, "demo").Files(); string(files["save"]) != "level 2" {
		t.Errorf("the other player's save became %q", files)
	}

	// Once the operator has accepted the damage, there is no better archive to keep.
	e2e.RunJSON[e2e.ArchiveReport](t, "backup", archive, "--data", running.Data, "--skip-lost")
	refuses(t, "all others are in "+archive, "backup", archive, "--data", running.Data)
}

func packageOf(t *testing.T, s *e2e.Process, game string) (digest string) {
	t.Helper()
	return e2e.CallJSON[e2e.Game](e2e.NewCaller(t, s.URL, e2e.AdminToken), http.MethodGet, "/api/v1/admin/games/"+game, nil).Package
}
