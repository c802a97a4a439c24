package games

import (
	"encoding/binary"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func probeInPNG(t *testing.T, path string) probe.State {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return probe.Read(picture)
}

func TestRunPlaysDemoAlikeEachTime(t *testing.T) {
	t.Parallel()
	game := e2e.FileWith(t, "demo.mrp", demo.Package("demo"))
	first := e2e.RunJSON[e2e.RunReport](t, "run", game, "--seconds", "6")
	if first.Outcome != trial.OK || !first.Exact || first.DistinctFrames < 50 || first.LastChangeMS < 5800 ||
		first.Width != 240 || first.Height != 320 || first.PayloadBytes == 0 {
		t.Errorf("%+v", first)
	}
	second := e2e.RunJSON[e2e.RunReport](t, "run", game, "--seconds", "6")
	second.EmulateCPUMS, second.EncodeCPUMS = first.EmulateCPUMS, first.EncodeCPUMS
	if !reflect.DeepEqual(second, first) {
		t.Errorf("first %+v, then %+v", first, second)
	}
}

func TestRunFindsASmallScreen(t *testing.T) {
	game, frames := e2e.FileWith(t, "game.mrp", probe.Corner()), filepath.Join(t.TempDir(), "frames")
	report := e2e.RunJSON[e2e.RunReport](t, "run", game, "--seconds", "1", "--keys", e2e.FileWith(t, "keys", "100 tap 1 1"), "--frames", frames)
	data, err := os.ReadFile(frames)
	if report.Width != 176 || report.Height != 220 || !report.Exact || err != nil || len(data) == 0 || len(data)%(4+2*176*220) != 0 {
		t.Errorf("%+v, and %d bytes of frames (%v)", report, len(data), err)
	}
}

func TestRunWritesPicturesAndFrames(t *testing.T) {
	t.Parallel()
	game, keys := e2e.FileWith(t, "probe.mrp", probe.Package()), e2e.FileWith(t, "keys", "\ufeff100 down left\r\n200 tap 30 40\r\n5000 up left")
	picture, frames := filepath.Join(t.TempDir(), "last.png"), filepath.Join(t.TempDir(), "frames")
	report := e2e.RunJSON[map[string]json.RawMessage](t, "run", game, "--seconds", "1", "--keys", keys, "--png", picture, "--frames", frames)
	e2e.WantFields(t, report, "outcome error width height frames distinct_frames last_change_ms payload_bytes exact emulate_cpu_ms encode_cpu_ms")
	last := probeInPNG(t, picture)
	if last.Held != probe.KeysOf(playpb.Key_KEY_LEFT) || last.Touch != probe.TouchUp || last.X != 30 || last.Y != 40 {
		t.Errorf("the last picture shows %+v", last)
	}

	data, err := os.ReadFile(frames)
	var records [4]struct {
		MS     uint32
		Pixels [240 * 320]uint16
	}
	if err == nil {
		_, err = binary.Decode(data, binary.LittleEndian, &records)
	}
	if err != nil || len(data) != binary.Size(records) {
		t.Fatalf("%d bytes of frames: %v", len(data), err)
	}
	final := &records[3]
	if state := probe.ReadPicture(tile.Picture{Width: 240, Height: 320, RGB565: final.Pixels[:]}); state != last || final.MS/10 != 32 {
		t.Errorf("the last frame, at %d ms, shows %+v", final.MS, state)
	}
}

func TestRunSucceedsWheneverTheGameLoaded(t *testing.T) {
	t.Parallel()
	game := e2e.FileWith(t, "probe.mrp", probe.Package())
	for key, want := range map[string]trial.Outcome{"*": trial.Exited, "#": trial.Fault} {
		report := e2e.RunJSON[e2e.RunReport](t, "run", game, "--keys", e2e.FileWith(t, "keys", "100 down "+key))
		if report.Outcome != want || (report.Error != "") != (want == trial.Fault) {
			t.Errorf("%s: %+v", key, report)
		}
	}
}

func TestCommandsThatCannotWorkPrintOnlyTheCause(t *testing.T) {
	t.Parallel()
	game := e2e.FileWith(t, "probe.mrp", probe.Package())
	for cause, args := range map[string][]string{
		"no such file":           {"run", "absent.mrp"},
		"not an MRP":             {"run", e2e.FileWith(t, "notes.mrp", "some notes")},
		"--seconds":              {"run", game, "--seconds", "0"},
		"--keys":                 {"run", game, "--keys", "random"},
		"the seed":               {"run", game, "--keys", "random:one"},
		"--frames":               {"run", game, "--frames", t.TempDir()},
		"--png: " + game:         {"run", game, "--png", game},
		"--frames: " + game:      {"run", game, "--frames", game},
		"tilecast check":         {"run", t.TempDir()},
		"--system":               {"run", game, "--system", "absent"},
		"check that the server":  {"play", "--server", "127.0.0.1:1", "--game", "demo"},
		"not a server's address": {"play", "--server", "ftp://127.0.0.1", "--game", "demo"},
		"--password":             {"play", "--server", "127.0.0.1:1", "--game", "demo", "--user", "ann"},
		"--players":              {"load", "--server", "127.0.0.1:1", "--players", "0"},
		"cannot reach":           {"load", "--server", "127.0.0.1:1", "--players", "2"},
	} {
		if out, err := e2e.Run(t, append(args, "--json")...); out != "" || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v printed %q, and failed with %v", args, out, err)
		}
	}
}
