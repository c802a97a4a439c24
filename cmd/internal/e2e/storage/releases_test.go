package storage

import (
	"archive/zip"
	"bytes"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestWhatEachReleaseStoredStillOpens(t *testing.T) {
	t.Parallel()
	releases, err := os.ReadDir(e2e.InRepository(e2e.ReleasesFolder))
	if err != nil || len(releases) == 0 {
		t.Fatal("no fixtures: ", err)
	}
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			read := func(name string) []byte {
				data, err := os.ReadFile(filepath.Join(e2e.InRepository(e2e.ReleasesFolder), release.Name(), name))
				testenv.Must(t, err)
				return data
			}
			server := e2e.StartServe(t, append([]string{"--data", unzipped(t, read(e2e.DataFixture))}, e2e.TokenFlags...)...)
			resumesProbe(t, server.URL)
			if !showsPNG(restoredPicture(t, e2e.NewCaller(t, server.URL, e2e.NodeToken), read(e2e.SnapshotFixture)), read(e2e.PictureFixture)) {
				t.Error("the snapshot gives another picture")
			}
		})
	}
}

func unzipped(t *testing.T, data []byte) (folder string) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	folder = t.TempDir()
	if err != nil || os.CopyFS(folder, archive) != nil {
		t.Fatal("cannot unpack the fixture: ", err)
	}
	return folder
}

func resumesProbe(t *testing.T, server string) {
	t.Helper()
	games := e2e.NewCaller(t, server, e2e.AdminToken).AllGames()
	uploaded := slices.IndexFunc(games, func(g e2e.Game) bool { return g.ID != "demo" && g.ID != "flash" })
	if uploaded < 0 {
		t.Fatalf("the uploaded game is not among %v", games)
	}
	var state probe.State
	e2e.PlayUntil(t, headless.Config{Server: server, Game: games[uploaded].ID, User: e2e.FixturePlayer, Password: e2e.Password}, func(picture tile.Picture) bool {
		state = probe.ReadPicture(picture)
		return state.Valid
	})
	if state.Boots != 1 || state.Saves != 2 {
		t.Errorf("the game does not go on where it was left: %+v", state)
	}
}

func restoredPicture(t *testing.T, node e2e.Caller, encoded []byte) (first tile.Picture) {
	t.Helper()
	var snapshot ctlpb.Snapshot
	testenv.Must(t, proto.Unmarshal(encoded, &snapshot))
	stored, err := gamepack.Decode(node.Must(http.MethodGet, "/api/v1/node/packages/"+snapshot.GetPackage(), nil))
	testenv.Must(t, err)
	machine, err := mrp.New(mrp.Config{}).Restore(runtimes.Game(stored), snapshot.GetData(), func(event emu.Event) {
		if frame, ok := event.(emu.Frame); ok && first.Width == 0 {
			first = frame.Picture.CopyTo(first)
		}
	})
	testenv.Must(t, err)
	defer machine.Close()
	if _, err := machine.Step(machine.Now()); err != nil {
		t.Fatal(err)
	}
	return first
}

func showsPNG(picture tile.Picture, encoded []byte) bool {
	want, err := png.Decode(bytes.NewReader(encoded))
	rgba, ok := want.(*image.RGBA)
	return err == nil && ok && rgba.Rect == picture.Image().Rect && bytes.Equal(rgba.Pix, picture.Image().Pix)
}
