package emuagent_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// buggyRuntime starts machines that panic at the key 1, and draw too wide a picture at any other.
type buggyRuntime struct{ emu.Runtime }

func (r buggyRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	machine, err := r.Runtime.Start(game, saves, emit)
	return buggyMachine{machine, emit}, err
}

type buggyMachine struct {
	emu.Machine
	emit func(emu.Event)
}

func (m buggyMachine) Input(_ time.Duration, input *playpb.Input) {
	if input.GetKeyDown() == playpb.Key_KEY_1 {
		panic("a bug")
	}
	m.emit(emu.Frame{Picture: tile.Picture{Width: 5000, Height: 1, RGB565: make([]uint16, 5000)}})
}

func TestRuntimeBugEndsOnlyItsGame(t *testing.T) {
	for key, cause := range map[playpb.Key]string{playpb.Key_KEY_1: "buggyMachine.Input", playpb.Key_KEY_2: "5000"} {
		t.Run(cause, func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) {
				b.join("bob", "probe")
				p := b.join("ann", "buggy")
				p.hold(key)
				if detail := p.wantEnd(playpb.EndReason_END_REASON_FAULT); !strings.Contains(detail, cause) {
					t.Errorf("the player is told %q", detail)
				}
				b.wantSeats(busy, idle)
				if b.store.get("ann/buggy").GetSnapshot() != nil {
					t.Error("the next session would resume at the fault")
				}
			})
		})
	}
}
