package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// recordData writes the fixtures of a data folder and a snapshot.
func recordData(t testing.TB, folder string) {
	server := e2e.StartServe(t, e2e.TokenFlags...)
	game := e2e.NewCaller(t, server.URL, e2e.AdminToken).Upload(probe.Package())
	id := e2e.NewCaller(t, server.URL, "").Enter("signup", e2e.FixturePlayer)
	keys, err := keyscript.Parse("1000 down 0\n1200 up 0\n1400 down 0\n1600 up 0")
	testenv.Must(t, err)
	e2e.PlayUntil(t, headless.Config{Server: server.URL, Game: game.ID, User: e2e.FixturePlayer, Password: e2e.Password, Keys: keys},
		func(picture tile.Picture) bool { return probe.ReadPicture(picture).Saves == 2 })
	e2e.RunJSON[struct{}](t, "play", "--server", server.URL, "--game", "demo", "--user", e2e.FixturePlayer, "--password", e2e.Password,
		"--seconds", "4", "--keys", e2e.FileWith(t, "keys", "1000 down 5"), "--png", filepath.Join(folder, e2e.PictureFixture))
	snapshot, err := proto.Marshal(e2e.ClaimSaves(t, server.URL, server.Database, id, "demo").Stored.GetSnapshot())
	server.Stop()

	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	err = errors.Join(err, archive.AddFS(os.DirFS(server.Data)), archive.Close(),
		os.WriteFile(filepath.Join(folder, e2e.DataFixture), zipped.Bytes(), 0o644),
		os.WriteFile(filepath.Join(folder, e2e.SnapshotFixture), snapshot, 0o644))
	testenv.Must(t, err)
}

// recordBackup writes the fixtures of a backup.
func recordBackup(t testing.TB, folder string) {
	server, archive := e2e.StartServe(t, e2e.TokenFlags...), filepath.Join(folder, e2e.BackupFixture)
	notes, err := json.MarshalIndent(playForBackup(t, server.URL), "", "  ")
	server.Stop()
	e2e.RunJSON[struct{}](t, "backup", archive, "--data", server.Data)
	err = errors.Join(err, os.Chmod(archive, 0o644), os.WriteFile(filepath.Join(folder, e2e.BackupNotesFixture), append(notes, '\n'), 0o644))
	testenv.Must(t, err)
}

func playForBackup(t testing.TB, server string) e2e.BackupNotes {
	admin, player, guest := e2e.NewCaller(t, server, e2e.AdminToken), e2e.NewCaller(t, server, ""), e2e.NewCaller(t, server, "")
	game := admin.Upload(probe.Package()).ID
	admin.Must(http.MethodPost, "/api/v1/admin/users", map[string]string{"name": e2e.FixtureOperator, "password": e2e.Password, "role": "operator"})

	player.Enter("signup", e2e.FixturePlayer)
	session := player.PlayProbe(game)
	session.Save()
	session.Send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: e2e.FixtureSlot}}})
	session.AwaitNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_SAVED)
	session.Quit()
	for _, caller := range []e2e.Caller{player, guest} {
		session = caller.PlayProbe(game)
		session.Save()
		session.Quit()
	}
	guest.Must(http.MethodPut, "/api/v1/me/preferences/language", "zh")
	address, _ := url.Parse(server)
	return e2e.BackupNotes{
		Game: game, GuestCookie: guest.Client.Jar.Cookies(address)[0].Value,
		Saves: e2e.CallJSON[e2e.FixtureSaves](player, http.MethodGet, "/api/v1/me/saves/"+game, nil),
	}
}
