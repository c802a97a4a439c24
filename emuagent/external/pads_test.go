package external_test

import (
	"slices"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/sdkexample"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/playpb"
)

var secondPadUp = &playpb.Input{Port: 1, Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_UP}}

// withPorts is a program that keeps the keys of its last step.
func withPorts(ports int, last *sdk.Keys) *scripted {
	s := &scripted{}
	s.start = func(host *sdk.Host, _ sdk.Game) error { host.Pads(emupb.PadLayout_PAD_LAYOUT_NES, ports); return nil }
	s.step = func(_ *sdk.Host, keys sdk.Keys) error { *last = keys; return nil }
	return s
}

func TestOnlyAProgramWithTwoPadsHearsOfTheSecond(t *testing.T) {
	t.Parallel()
	var keys sdk.Keys
	g := start(t, runtimeOf(t, withPorts(0, &keys)), nil)
	g.Input(0, secondPadUp)
	testenv.Must(t, g.stepTo(frameTime))
	snapshot, err := g.Snapshot()
	testenv.Must(t, err)
	if keys != 0 {
		t.Errorf("a program with one pad got the keys %x", keys)
	}

	// Its next version has two, also in a game that was stored before.
	g = &game{}
	g.Machine, err = runtimeOf(t, withPorts(2, &keys)).Restore(penGame, snapshot, g.emit)
	testenv.Must(t, err)
	g.Input(g.Now(), secondPadUp)
	testenv.Must(t, g.stepTo(g.Now()+frameTime))
	g.Close()
	if !keys.Port(1).Has(emupb.Key_KEY_UP) || keys.Port(0) != 0 || g.events[0] != (emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_NES, Ports: 2}) {
		t.Errorf("a program with two got the keys %x, and showed %+v", keys, g.events)
	}
}

func TestCLibraryTellsThePadsApart(t *testing.T) {
	t.Parallel()
	g := start(t, newRuntime(t, external.Command{Path: sdkexample.C(t, "../external/testdata/everything.c")}), nil)
	g.Input(0, secondPadUp)
	testenv.Must(t, g.stepTo(0))
	if !slices.ContainsFunc(g.events, func(event emu.Event) bool { log, _ := event.(emu.Log); return log.Text == "second" }) {
		t.Errorf("the events are %+v", g.events)
	}
}
