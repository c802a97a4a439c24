package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// Each folder below releasesFolder holds what one release stored and sent. TestRecordRelease adds one,
// and none may ever change.
const (
	releasesFolder = "testdata/releases"

	// dataFixture is a data folder in which fixturePlayer has saved the probe game twice, and left it.
	dataFixture   = "data.zip"
	fixturePlayer = "ann"
	// streamFixture is a visit to demo as playpb.Down messages, each after its length.
	streamFixture = "stream.bin"
	// snapshotFixture is the ctlpb.Snapshot in which that visit ended, and pictureFixture its last frame.
	snapshotFixture = "snapshot.bin"
	pictureFixture  = "picture.png"
)

func TestWhatEachReleaseStoredStillOpens(t *testing.T) {
	t.Parallel()
	releases, err := os.ReadDir(releasesFolder)
	if err != nil || len(releases) == 0 {
		t.Fatal("no fixtures: ", err)
	}
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			read := func(name string) []byte {
				data, err := os.ReadFile(filepath.Join(releasesFolder, release.Name(), name))
				if err != nil {
					t.Fatal(err)
				}
				return data
			}
			server := startServe(t, append([]string{"--data", unzipped(t, read(dataFixture))}, fixedTokenFlags...)...)
			resumesProbe(t, server.URL)
			for what, got := range map[string]tile.Picture{
				"the stream":   lastPictureOf(t, read(streamFixture)),
				"the snapshot": restoredPicture(t, newCaller(t, server.URL, fixedNodeToken), read(snapshotFixture)),
			} {
				if !showsPNG(got, read(pictureFixture)) {
					t.Errorf("%s gives another picture", what)
				}
			}
		})
	}
}

func unzipped(t *testing.T, data []byte) (folder string) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if folder = t.TempDir(); err != nil || os.CopyFS(folder, archive) != nil {
		t.Fatal("cannot unpack the fixture: ", err)
	}
	return folder
}

func resumesProbe(t *testing.T, server string) {
	t.Helper()
	games := newCaller(t, server, fixedAdminToken).allGames()
	uploaded := slices.IndexFunc(games, func(g storedGame) bool { return g.ID != "demo" && g.ID != "flash" })
	if uploaded < 0 {
		t.Fatalf("the uploaded game is not among %v", games)
	}
	var state probe.State
	playUntil(t, headless.Config{Server: server, Game: games[uploaded].ID, User: fixturePlayer, Password: goodPassword}, func(picture tile.Picture) bool {
		state = probe.ReadPicture(picture)
		return state.Valid
	})
	if state.Boots != 1 || state.Saves != 2 {
		t.Errorf("the game does not go on where it was left: %+v", state)
	}
}

func lastPictureOf(t *testing.T, stream []byte) (last tile.Picture) {
	t.Helper()
	decoder, messages := tile.NewDecoder(nil), bufio.NewReader(bytes.NewReader(stream))
	for {
		var message playpb.Down
		err := protodelim.UnmarshalFrom(messages, &message)
		if errors.Is(err, io.EOF) {
			return last
		}
		if err == nil && message.GetFrame() != nil {
			last, err = decoder.Decode(message.GetFrame().GetData())
		}
		if err != nil || message.GetKind() == nil {
			t.Fatalf("a message is not understood: %v, %v", &message, err)
		}
	}
}

func restoredPicture(t *testing.T, node apiCaller, encoded []byte) (first tile.Picture) {
	t.Helper()
	var snapshot ctlpb.Snapshot
	if err := proto.Unmarshal(encoded, &snapshot); err != nil {
		t.Fatal(err)
	}
	stored, err := gamepack.Decode(node.must(http.MethodGet, "/api/v1/node/packages/"+snapshot.GetPackage(), nil))
	if err != nil {
		t.Fatal(err)
	}
	machine, err := mrp.New(mrp.Config{}).Restore(runtimes.Game(stored), snapshot.GetData(), func(event emu.Event) {
		if frame, ok := event.(emu.Frame); ok && first.Width == 0 {
			first = frame.Picture.CopyTo(first)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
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

// playUntil quits once a frame satisfies done.
func playUntil(t *testing.T, config headless.Config, done func(tile.Picture) bool) {
	t.Helper()
	ctx, quit := context.WithCancel(t.Context())
	defer quit()
	config.Duration, config.Watch = 2*time.Minute, func(_ int, picture tile.Picture) {
		if ctx.Err() == nil && done(picture) {
			quit()
		}
	}
	if result, err := headless.Play(ctx, config); !errors.Is(err, context.Canceled) {
		t.Fatalf("the picture never came: %v, %v", result.End, err)
	}
}
