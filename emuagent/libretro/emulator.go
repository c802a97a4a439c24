//go:build linux && (amd64 || arm64) && !nolibretro

package libretro

import (
	"fmt"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/libretro/internal/core"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/proto/emupb"
)

// buttons lets a phone's keys play too, for key scripts and for pages that have no pad.
var buttons = map[core.Buttons][]emupb.Key{
	core.Up:     {emupb.Key_KEY_UP, emupb.Key_KEY_2},
	core.Down:   {emupb.Key_KEY_DOWN, emupb.Key_KEY_8},
	core.Left:   {emupb.Key_KEY_LEFT, emupb.Key_KEY_4},
	core.Right:  {emupb.Key_KEY_RIGHT, emupb.Key_KEY_6},
	core.A:      {emupb.Key_KEY_PAD_A, emupb.Key_KEY_SELECT, emupb.Key_KEY_0},
	core.B:      {emupb.Key_KEY_PAD_B, emupb.Key_KEY_5},
	core.X:      {emupb.Key_KEY_PAD_X, emupb.Key_KEY_9},
	core.Y:      {emupb.Key_KEY_PAD_Y, emupb.Key_KEY_7},
	core.L:      {emupb.Key_KEY_PAD_L, emupb.Key_KEY_1},
	core.R:      {emupb.Key_KEY_PAD_R, emupb.Key_KEY_3},
	core.Start:  {emupb.Key_KEY_PAD_START, emupb.Key_KEY_SOFT_LEFT, emupb.Key_KEY_POUND},
	core.Select: {emupb.Key_KEY_PAD_SELECT, emupb.Key_KEY_SOFT_RIGHT, emupb.Key_KEY_STAR},
}

const (
	// saveEvery is how often the cartridge is looked at. Many games also use its battery RAM
	// for scratch, and so change it in every frame.
	saveEvery = time.Second / 2
	// shakeTime outlasts the gaps of a motor that a game turns on and off to set its strength.
	shakeTime = 100 * time.Millisecond
)

// emulator is a core as the emulator protocol sees it.
type emulator struct {
	console      Console
	core         *core.Core
	systemFolder string

	host    *sdk.Host
	battery battery
	// pads has the buttons that keys press.
	keys sdk.Keys
	pads core.Pads
	// These are in game time, from this process's first frame.
	now, saveAt, shakeEnd time.Duration
}

func (e *emulator) Start(host *sdk.Host, game sdk.Game) error {
	console, err := Inspect(game.Main)
	if err != nil {
		return err
	}
	if console != e.console {
		return fmt.Errorf("this ROM is for the %v, not the %v", console, e.console)
	}
	options, defaults, err := SplitOptions(console, game.Main, game.Options)
	if err != nil {
		return err
	}
	e.host = host
	pad, ports := consoles[e.console].pad, consoles[e.console].ports
	err = e.core.Load(core.Game{
		ROM: withWholeBank(console, game.Main), Extension: string(e.console), Options: options, Defaults: defaults,
		SystemFolder: e.systemFolder, Ports: ports, Draw: host.Frame,
	})
	if err != nil {
		return e.blame("cannot run this game", err)
	}
	e.battery = loadBattery(e.core, game.Saves)
	host.Pads(pad, ports)
	return nil
}

// Input has nothing to do, as each step is told the keys.
func (*emulator) Input(*emupb.Input) {}

func (e *emulator) Step(keys sdk.Keys) (time.Duration, error) {
	if keys != e.keys {
		e.keys, e.pads = keys, core.Pads{heldButtons(keys), heldButtons(keys.Port(1))}
	}
	frame, err := e.core.Run(e.pads)
	for _, line := range frame.Log {
		e.host.Log(line)
	}
	if err != nil {
		return 0, e.blame("cannot go on", err)
	}
	if frame.SampleRate > 0 {
		e.host.Samples(frame.Stereo, frame.SampleRate, 2)
	}
	if frame.Rumble && e.now >= e.shakeEnd {
		e.host.Vibrate(shakeTime)
		e.shakeEnd = e.now + shakeTime
	}
	e.now += frame.Duration
	if e.now >= e.saveAt {
		e.save()
	}
	return frame.Duration, nil
}

func heldButtons(down sdk.Keys) (held core.Buttons) {
	for button, keys := range buttons {
		if slices.ContainsFunc(keys, down.Has) {
			held |= button
		}
	}
	return held
}

func (e *emulator) save() {
	e.battery.store(e.host.Save)
	e.saveAt = e.now + saveEvery
}

func (e *emulator) Snapshot() ([]byte, error) {
	e.save()
	state, err := e.core.State()
	return state, e.blame("gives no snapshot", err)
}

func (e *emulator) Restore(state []byte) error {
	return e.blame("cannot restore this game", e.core.SetState(state))
}

func (e *emulator) Stop() { e.save() }

func (e *emulator) blame(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the core %s %s: %w", e.core.Name, what, err)
}
