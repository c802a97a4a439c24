package emuagent_test

import (
	"context"
	"errors"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// ticker is a game with two pads that, as most real ones do, reads its keys only on a timer.
type ticker struct {
	period   time.Duration
	settings emu.Settings
}

func (k ticker) install(config *emuagent.Config) { config.Library = k }

func (k ticker) Open(context.Context, string) (emuagent.Package, error) {
	return emuagent.Package{Runtime: k, Game: emu.Game{Settings: k.settings}}, nil
}

func (ticker) Capabilities() emu.Capabilities { return emu.Capabilities{} }

func (k ticker) Start(_ emu.Game, _ emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	return &tickingMachine{period: k.period, emit: emit}, nil
}

func (ticker) Restore(emu.Game, []byte, func(emu.Event)) (emu.Machine, error) {
	return nil, errors.ErrUnsupported
}

// ticked is what a ticker shows: its count of ticks, and how many keys are down on each pad.
type ticked struct {
	ticks int
	down  [2]int
}

func readTicker(picture tile.Picture) ticked {
	return ticked{int(picture.RGB565[0]), [2]int{int(picture.RGB565[1]), int(picture.RGB565[2])}}
}

type tickingMachine struct {
	period time.Duration
	emit   func(emu.Event)
	ticks  int
	down   [2]map[playpb.Key]bool
	taken  uint32
}

func (m *tickingMachine) Step(now time.Duration) (time.Duration, error) {
	if now < m.Now() {
		return m.Now(), nil
	}
	if m.ticks == 0 {
		m.emit(emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_NES, Ports: 2})
	}
	picture := tile.Picture{Width: 3, Height: 1, RGB565: []uint16{uint16(m.ticks), uint16(len(m.down[0])), uint16(len(m.down[1]))}}
	m.emit(emu.Frame{Picture: picture, Time: m.Now(), Input: m.taken})
	m.ticks++
	return m.Now(), nil
}

func (m *tickingMachine) Input(_ time.Duration, input *playpb.Input) {
	down := &m.down[input.GetPort()]
	if *down == nil {
		*down = map[playpb.Key]bool{}
	}
	if key := input.GetKeyDown(); key != playpb.Key_KEY_UNSPECIFIED {
		(*down)[key] = true
	}
	delete(*down, input.GetKeyUp())
	m.taken = input.GetNumber()
}

func (m *tickingMachine) Now() time.Duration      { return time.Duration(m.ticks) * m.period }
func (*tickingMachine) Saves() emu.Files          { return nil }
func (*tickingMachine) Snapshot() ([]byte, error) { return nil, errors.ErrUnsupported }
func (*tickingMachine) Close()                    {}
