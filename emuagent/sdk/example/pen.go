package main

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/proto/emupb"
)

const (
	width, height = 128, 96
	frameTime     = 20 * time.Millisecond
	// The tone is a square wave of 400 Hz.
	rate, tonePeriod = 8000, 20
	frameSamples     = rate * frameTime / time.Second
)

var inks = []uint32{0xffffff, 0xff4040, 0x40ff40, 0x4080ff}

// pen is a stepped emulator with snapshots.
type pen struct {
	host  *sdk.Host
	state state
}

// state is all that a snapshot needs. The agent keeps the saves, and the keys that are down.
type state struct {
	X, Y    int32
	Ink     uint8
	Exiting bool
	Pixels  [width * height]uint32
}

func (p *pen) Start(host *sdk.Host, game sdk.Game) error {
	p.host, p.state = host, state{X: width / 2, Y: height / 2}
	if ink := game.Saves["ink"]; len(ink) == 1 {
		p.state.Ink = ink[0]
	}
	switch pad := game.Options["pad"]; pad {
	case "", "phone":
	case "nes":
		host.Pad(emupb.PadLayout_PAD_LAYOUT_NES)
	default:
		return fmt.Errorf("the option pad is phone or nes, not %s", pad)
	}
	return nil
}

func (p *pen) Input(input *emupb.Input) {
	switch act, key := input.GetAct(), input.GetKey(); {
	case act == emupb.Act_ACT_TOUCH_DOWN, act == emupb.Act_ACT_TOUCH_MOVE:
		p.state.X, p.state.Y = int32(input.GetX()), int32(input.GetY())
	case act != emupb.Act_ACT_KEY_DOWN:
	case key == emupb.Key_KEY_SELECT, key == emupb.Key_KEY_PAD_A:
		p.state.Ink++
		p.host.Save("ink", []byte{p.state.Ink})
	case key == emupb.Key_KEY_SOFT_RIGHT:
		p.state.Exiting = true
	}
}

func (p *pen) Step(keys sdk.Keys) (time.Duration, error) {
	s := &p.state
	if s.Exiting {
		return 0, emu.ErrExited
	}
	down := func(key emupb.Key) int32 {
		if keys.Has(key) {
			return 1
		}
		return 0
	}
	s.X = (s.X + down(emupb.Key_KEY_RIGHT) - down(emupb.Key_KEY_LEFT) + width) % width
	s.Y = (s.Y + down(emupb.Key_KEY_DOWN) - down(emupb.Key_KEY_UP) + height) % height
	s.Pixels[s.Y*width+s.X] = inks[int(s.Ink)%len(inks)]
	p.host.Frame(sdk.Frame{Width: width, Height: height, Format: emupb.PixelFormat_PIXEL_FORMAT_XRGB8888, Pixels: sdk.Bytes(s.Pixels[:])})

	var pcm [frameSamples]int16
	if keys.Has(emupb.Key_KEY_5) || keys.Has(emupb.Key_KEY_PAD_B) {
		for i := range pcm {
			pcm[i] = int16(i%tonePeriod/(tonePeriod/2)*8000 - 4000)
		}
	}
	p.host.Samples(pcm[:], rate, 1)
	return frameTime, nil
}

func (p *pen) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, &p.state) }

func (p *pen) Restore(data []byte) error {
	_, err := binary.Decode(data, binary.LittleEndian, &p.state)
	return err
}

// Stop has nothing left to save.
func (p *pen) Stop() {}
