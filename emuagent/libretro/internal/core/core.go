//go:build linux && (amd64 || arm64) && !nolibretro

// Package core loads a libretro core into this process, and runs a game on it.
//
// A core keeps its state in global variables and may crash, so a process loads one and then ends.
package core

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/proto/emupb"
)

// Game is what a core loads.
type Game struct {
	ROM []byte
	// Extension, such as "nes", tells a core for several consoles which one to be.
	Extension string
	// Options must be among those that the core declares. The rest keep their defaults.
	Options map[string]string
	// Defaults replace the core's own, for those options that it has.
	Defaults map[string]string
	// SystemFolder is where the core may look for a BIOS.
	SystemFolder string
	// Ports is how many joypads are plugged in. 0 means 1.
	Ports int
	// Draw gets each picture. The pixels are the core's, and valid only until it returns.
	Draw func(sdk.Frame)
}

// Core is a loaded core. Its errors call it "it".
type Core struct {
	// Name and Version are the core's own.
	Name, Version string

	lib       *library
	needsFile bool
	game      Game
	// What the core is given must stay where it is.
	pinned  runtime.Pinner
	strings map[string]*byte
	romFile *os.File

	options options
	log     journal
	timing  avInfo
	format  emupb.PixelFormat
	pads    Pads
	frame   Frame
	// refusal is why the game cannot go on, as a callback found. unmet only explains a failure to load.
	refusal, unmet error
}

// Frame is what a core did in one frame, besides drawing. Its slices are valid until the next.
type Frame struct {
	// Stereo has left and right samples in turn, at SampleRate a second.
	Stereo     []int16
	SampleRate int
	Duration   time.Duration
	Rumble     bool
	// Log has the core's warnings and errors since the frame before.
	Log []string
}

// Buttons has a bit for each button that is held.
type Buttons uint16

// Pads has the buttons of each port.
type Pads [emupb.MaxPorts]Buttons

// The buttons of libretro's joypad.
const (
	B Buttons = 1 << iota
	Y
	Select
	Start
	Up
	Down
	Left
	Right
	A
	X
	L
	R
)

// Memory names a part of a cartridge that lasts while the console is off.
type Memory uint32

// The memories that are saved.
const (
	BatteryRAM Memory = 0
	Clock      Memory = 1
)

const joypad = 1

// Open loads a core's library. romFile is an empty file, for a core that takes no ROM from memory.
func Open(path string, romFile *os.File) (*Core, error) {
	lib, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	var info systemInfo
	lib.getSystemInfo(&info)
	return &Core{
		Name: unix.BytePtrToString(info.name), Version: unix.BytePtrToString(info.version),
		lib: lib, needsFile: info.needsFile, romFile: romFile, strings: map[string]*byte{}, format: pixelFormats[0],
	}, nil
}

// Load readies the core's one game for its first frame.
func (c *Core) Load(game Game) error {
	c.game, c.options.chosen, c.options.defaults = game, game.Options, game.Defaults
	info, err := c.gameInfo()
	if err != nil {
		return fmt.Errorf("it needs the ROM in a file: %w", err)
	}

	lib := c.lib
	lib.setEnvironment(purego.NewCallback(c.environment))
	lib.setVideoRefresh(purego.NewCallback(c.videoRefresh))
	lib.setAudioSample(purego.NewCallback(c.audioSample))
	lib.setAudioSampleBatch(purego.NewCallback(c.audioSampleBatch))
	lib.setInputPoll(purego.NewCallback(func() {}))
	lib.setInputState(purego.NewCallback(c.inputState))
	lib.init()
	if !lib.loadGame(info) {
		if c.unmet != nil {
			return c.unmet
		}
		return fmt.Errorf("it does not accept the ROM, which may be damaged or of a kind that it lacks%s", c.log.lastMessage())
	}
	for port := range uint32(max(game.Ports, 1)) {
		lib.setControllerPortDevice(port, joypad)
	}
	var timing avInfo
	lib.getSystemAVInfo(&timing)
	c.setTiming(timing)
	return cmp.Or(c.refusal, c.options.check())
}

func (c *Core) gameInfo() (*gameInfo, error) {
	rom, path := c.game.ROM, "game."+c.game.Extension
	if c.needsFile {
		if _, err := c.romFile.Write(rom); err != nil {
			return nil, err
		}
		path = fmt.Sprint("/proc/self/fd/", c.romFile.Fd())
	}
	game := &gameInfo{path: c.cString(path), data: unsafe.SliceData(rom), size: uintptr(len(rom))}
	c.pinned.Pin(game.data)
	c.pinned.Pin(game)
	return game, nil
}

func (c *Core) setTiming(timing avInfo) {
	if !(timing.fps >= 1 && timing.fps <= 1000 && timing.sampleRate >= 0 && timing.sampleRate <= math.MaxInt32) {
		c.refusal = fmt.Errorf("it runs at %g frames and %g samples a second", timing.fps, timing.sampleRate)
		return
	}
	c.timing = timing
}

// Run emulates one frame. It returns emu.ErrExited once the core has asked to be closed.
func (c *Core) Run(pads Pads) (Frame, error) {
	c.pads, c.frame.Stereo = pads, c.frame.Stereo[:0]
	c.lib.run()
	c.frame.Log = c.log.take()
	c.frame.SampleRate = int(math.Round(c.timing.sampleRate))
	c.frame.Duration = time.Duration(float64(time.Second) / c.timing.fps)
	return c.frame, c.refusal
}

// Memory returns the core's own bytes, or none if the cartridge lacks that part. The next frame may move them.
func (c *Core) Memory(id Memory) []byte {
	data := c.lib.getMemoryData(id)
	if data == nil {
		return nil
	}
	return unsafe.Slice(data, c.lib.getMemorySize(id))
}

// State returns the state of the console.
func (c *Core) State() ([]byte, error) {
	state := make([]byte, c.lib.serializeSize())
	if len(state) == 0 || !c.lib.serialize(&state[0], uintptr(len(state))) {
		return nil, errors.New("it cannot save its state")
	}
	return state, nil
}

// SetState takes a State of the same game on the same version of the core.
func (c *Core) SetState(state []byte) error {
	if len(state) == 0 || !c.lib.unserialize(&state[0], uintptr(len(state))) {
		return fmt.Errorf("it does not accept the saved state%s", c.log.lastMessage())
	}
	return nil
}

// maxFrameSamples bounds the sound of one frame. The rest is dropped.
const maxFrameSamples = 1 << 16

func (c *Core) audioSample(left, right int16) { c.addSamples(left, right) }

func (c *Core) audioSampleBatch(samples *int16, pairs uintptr) uintptr {
	if samples != nil {
		c.addSamples(unsafe.Slice(samples, 2*pairs)...)
	}
	return pairs
}

func (c *Core) addSamples(stereo ...int16) {
	room := maxFrameSamples - len(c.frame.Stereo)
	c.frame.Stereo = append(c.frame.Stereo, stereo[:min(len(stereo), room)]...)
}

func (c *Core) inputState(port, device, _, id uint32) int16 {
	const allButtons, deviceMask = 256, 0xff
	switch {
	case port >= emupb.MaxPorts || device&deviceMask != joypad:
		return 0
	case id == allButtons:
		return int16(c.pads[port])
	}
	return int16(c.pads[port] >> id & 1)
}
