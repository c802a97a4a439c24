package main

import (
	"bytes"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestPlayEndsOnTheAgentsPicture(t *testing.T) {
	server := startServe(t)
	keys, picture := fileWith(t, "keys", "0 down 5\n0 tap 9 9"), filepath.Join(t.TempDir(), "last.png")
	for _, transport := range []string{"direct", "websocket"} {
		report := tilecastJSON[playReport](t, "play", "--server", server.URL, "--game", "flash", "--seconds", "1.5",
			"--keys", keys, "--transport", transport, "--png", picture)
		if string(report.Transport) != transport || report.End != "quit" || report.ChecksumFailures != 0 ||
			report.Frames == 0 || report.WireBytesDown <= report.PayloadBytes || report.WireBytesUp == 0 {
			t.Errorf("%+v", report)
		}
		data, err := os.ReadFile(picture)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := png.Decode(bytes.NewReader(data)); err != nil || !reflect.DeepEqual(got, server.LastFrame().Image()) {
			t.Errorf("%s: the last picture is not the agent's: %v", transport, err)
		}
	}
	if _, err := tilecast(t, "play", "--server", server.URL, "--game", "absent"); err == nil || !strings.Contains(err.Error(), "game") {
		t.Errorf("an unknown game: %v", err)
	}
}

func TestPlayKeepsItsCacheAndSurvivesADamagedOne(t *testing.T) {
	server, cache := startServe(t), filepath.Join(t.TempDir(), "new")
	visit := func() map[string]json.RawMessage {
		report := tilecastJSON[map[string]json.RawMessage](t, "play", "--server", server.URL, "--game", "demo", "--seconds", "1", "--cache", cache)
		if string(report["checksum_failures"]) != "0" || string(report["frames"]) == "0" {
			t.Errorf("%s", report)
		}
		return report
	}
	wantFields(t, visit(), "transport first_frame_ms last_frame_ms frames checksum_failures payload_bytes "+
		"wire_bytes_down wire_bytes_up latency_ms reconnects restarts speed")
	file := filepath.Join(cache, "demo.cache")
	kept, err := os.ReadFile(file)
	if err != nil || len(kept) < 1000 {
		t.Fatalf("the cache has %d bytes: %v", len(kept), err)
	}
	visit()
	kept[len(kept)/2] ^= 1
	if err := os.WriteFile(file, kept[:len(kept)-5], 0o600); err != nil {
		t.Fatal(err)
	}
	visit()
}

func TestLoadCountsPlayersWhoGetNoSeat(t *testing.T) {
	server := startServe(t, "--seats", "2")
	report := tilecastJSON[loadReport](t, "load", "--server", server.URL, "--players", "3", "--seconds", "4")
	if report.Players != 3 || report.Completed != 2 || report.Failed != 1 || report.Frames < 2 || report.ChecksumFailures != 0 {
		t.Errorf("%+v", report)
	}
	for cause := range report.Failures {
		if !strings.Contains(cause, "seats are taken") {
			t.Errorf("a player failed because %s", cause)
		}
	}
}
