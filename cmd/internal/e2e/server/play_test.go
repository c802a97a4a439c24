package server

import (
	"bytes"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestPlayEndsOnTheAgentsPicture(t *testing.T) {
	t.Parallel()
	server := e2e.StartWatched(t, "127.0.0.1:0", "", 0)
	keys, picture := e2e.FileWith(t, "keys", "0 down 5\n0 tap 9 9"), filepath.Join(t.TempDir(), "last.png")
	for _, transport := range []string{"direct", "websocket"} {
		var report e2e.PlayReport
		e2e.WithEverMoreTime(func(seconds string) bool {
			report = e2e.RunJSON[e2e.PlayReport](t, "play", "--server", server.URL, "--game", "flash", "--seconds", seconds,
				"--keys", keys, "--transport", transport, "--patience", "20s", "--png", picture)
			return report.Frames > 0 && report.End == "quit"
		})
		if string(report.Transport) != transport || report.End != "quit" || report.ChecksumFailures != 0 ||
			report.Frames == 0 || report.WireBytesDown <= report.PayloadBytes || report.WireBytesUp == 0 {
			t.Errorf("%+v", report)
		}
		data, err := os.ReadFile(picture)
		testenv.Must(t, err)
		frame, _ := server.LastFrame()
		if got, err := png.Decode(bytes.NewReader(data)); err != nil || !reflect.DeepEqual(got, frame.Image()) {
			t.Errorf("%s: the last picture is not the agent's: %v", transport, err)
		}
	}
	_, err := e2e.Run(t, "play", "--server", server.URL, "--game", "absent")
	testenv.WantError(t, err, "game")
}

func TestPlayKeepsItsCacheAndSurvivesADamagedOne(t *testing.T) {
	t.Parallel()
	server, cache := e2e.StartServe(t), filepath.Join(t.TempDir(), "new")
	play := func() (report map[string]json.RawMessage) {
		e2e.WithEverMoreTime(func(seconds string) bool {
			report = e2e.RunJSON[map[string]json.RawMessage](t, "play", "--server", server.URL, "--game", "demo", "--seconds", seconds, "--cache", cache)
			return string(report["frames"]) != "0"
		})
		if string(report["checksum_failures"]) != "0" || string(report["frames"]) == "0" {
			t.Errorf("%s", report)
		}
		return report
	}
	e2e.WantFields(t, play(), "transport first_frame_ms last_frame_ms frames checksum_failures payload_bytes "+
		"wire_bytes_down wire_bytes_up latency_ms reconnects restarts lost_ms speed")
	file := filepath.Join(cache, "demo.cache")
	kept, err := os.ReadFile(file)
	if err != nil || len(kept) < 1000 {
		t.Fatalf("the cache has %d bytes: %v", len(kept), err)
	}
	play()
	kept[len(kept)/2] ^= 1
	testenv.Must(t, os.WriteFile(file, kept[:len(kept)-5], 0o600))
	play()
}

// The tests of package emuagent count refused players, in virtual time.
func TestLoadSumsItsPlayersUp(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t)
	var report e2e.LoadReport
	e2e.WithEverMoreTime(func(seconds string) bool {
		report = e2e.RunJSON[e2e.LoadReport](t, "load", "--server", server.URL, "--players", "2", "--seconds", seconds)
		return report.Failed == 0
	})
	if report.Players != 2 || report.Completed != 2 || report.Frames < 2 || report.ChecksumFailures != 0 {
		t.Errorf("%+v", report)
	}
}
