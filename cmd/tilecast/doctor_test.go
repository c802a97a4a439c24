package main

import (
	"io"
	"testing"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestDoctorNamesThePathThatPlayersGet(t *testing.T) {
	for direct, want := range map[error]string{nil: "direct", io.EOF: "relay", transport.ErrLargePackets: "websocket"} {
		var report doctorReport
		for _, hop := range []headless.Hop{{Name: headless.HTTPHop}, {Name: "direct", Err: direct}, {Name: "relay"}, {Name: "websocket"}} {
			report.add(hop)
		}
		if report.Path != want {
			t.Errorf("with %v on the direct path: got %s, want %s", direct, report.Path, want)
		}
	}
}
