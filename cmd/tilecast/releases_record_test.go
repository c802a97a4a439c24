package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

var (
	recordProgram = flag.String("record-program", "", "a release's binary, for TestRecordRelease")
	recordName    = flag.String("record-name", "", "the new folder for its fixtures")
)

func TestRecordRelease(t *testing.T) {
	if *recordProgram == "" {
		t.Skip("runs only with -record-program and -record-name")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder, data, out := filepath.Join(releasesFolder, *recordName), t.TempDir(), &syncBuffer{}
	must(os.Mkdir(folder, 0o755))
	command := exec.CommandContext(t.Context(), *recordProgram, slices.Concat([]string{"serve", "--listen", "127.0.0.1:0", "--data", data}, fixedTokenFlags)...)
	command.Stdout, command.Stderr = out, t.Output()
	must(command.Start())
	awaitTrue(t, "the server has started", func() bool { return announcedURL.MatchString(out.String()) })
	server := announcedURL.FindStringSubmatch(out.String())[1]

	game := callJSON[storedGame](newCaller(t, server, fixedAdminToken), http.MethodPost, "/api/v1/admin/games", formFile(probe.Package()))
	player := newCaller(t, server, "")
	id := player.enter("signup", fixturePlayer)
	keys, err := keyscript.Parse("1000 down 0\n1200 up 0\n1400 down 0\n1600 up 0")
	must(err)
	playUntil(t, headless.Config{Server: server, Game: game.ID, User: fixturePlayer, Password: goodPassword, Keys: keys},
		func(picture tile.Picture) bool { return probe.ReadPicture(picture).Saves == 2 })
	stream := recordDemo(player, must)
	snapshot, err := proto.Marshal(claimSaves(t, server, filepath.Join(data, "tilecast.db"), id, "demo").stored.GetSnapshot())
	must(errors.Join(err, command.Process.Signal(os.Interrupt), command.Wait()))

	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	must(errors.Join(archive.AddFS(os.DirFS(data)), archive.Close()))
	for name, content := range map[string][]byte{dataFixture: zipped.Bytes(), streamFixture: stream, snapshotFixture: snapshot} {
		must(os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}
	must(writePNG(filepath.Join(folder, pictureFixture), lastPictureOf(t, stream)))
}

// recordDemo starts a flight, and quits after a few seconds.
func recordDemo(player apiCaller, must func(error)) []byte {
	seat := callJSON[struct{ Ticket, Socket string }](player, http.MethodPost, "/api/v1/sessions", map[string]string{"game": "demo"})
	socket, _, err := websocket.Dial(player.t.Context(), player.server+seat.Socket, nil) //nolint:bodyclose // Dial closes the body itself.
	must(err)
	conn := transport.NewPlayerEnd(transport.NewWebSocket(socket))
	defer conn.Abort()
	send := func(message *playpb.Up) { _, _ = conn.Send(message) }
	send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: &playpb.Hello{Version: playpb.Version, Ticket: seat.Ticket}}})
	time.AfterFunc(time.Second, func() {
		send(&playpb.Up{Kind: &playpb.Up_Input{Input: &playpb.Input{Number: 1, Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_SELECT}}}})
	})
	time.AfterFunc(4*time.Second, func() { send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}}) })
	var stream bytes.Buffer
	for message := new(playpb.Down); message.GetEnd() == nil; {
		must(conn.Receive(message))
		_, err := protodelim.MarshalTo(&stream, message)
		must(err)
		send(&playpb.Up{Kind: &playpb.Up_Report{Report: conn.TakeReport()}})
	}
	return stream.Bytes()
}
