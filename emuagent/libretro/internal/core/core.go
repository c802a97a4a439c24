//go:build linux && (amd64 || arm64) && !nolibretro

// Package core loads a libretro core into this process, and runs a game on it.
//
// A core keeps its state in global variables and may crash, so a process loads one and then ends.
// All calls must come from one goroutine that is locked to its thread.
package core

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/tilecast/tilecast/proto/tile"
)

// Config is a game and the core for it.
type Config struct {
	// Path is the core's library.
	Path string
	// SystemFolder is where the core may look for a BIOS.
	SystemFolder string
	ROM          []byte
	// Extension, such as "nes", tells a core for several consoles which one to be.
	Extension string
	// Options must be among those that the core declares. The rest keep their defaults.
	Options map[string]string
}

// Core is a loaded core with its game.
type Core struct {
	// Name and Version are the core's own.
	Name, Version string

	lib     *library
	config  Config
	pinned  runtime.Pinner
	strings map[string]*byte

	options options
	log     journal
	timing  avInfo
	screen  screen
	buttons Buttons
	frame   Frame
	// refusal is why the game cannot go on, as a callback found. unmet only explains a failure to load.
	refusal, unmet error
}

// Frame is what a core did in one frame. Its slices are valid until the next.
type Frame struct {
	// Picture is empty until the core has drawn, and then stays until it draws again.
	Picture tile.Picture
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

// ErrShutDown is what Run returns once the core has asked to be closed.
var ErrShutDown = errors.New("the core shut itself down")

const joypad = 1

// Load readies a game for its first frame. Its errors call the core "it".
func Load(config Config) (*Core, error) {
	lib, err := openLibrary(config.Path)
	if err != nil {
		return nil, err
	}
	var info systemInfo
	lib.getSystemInfo(&info)
	c := &Core{
		Name: unix.BytePtrToString(info.name), Version: unix.BytePtrToString(info.version),
		lib: lib, config: config, strings: map[string]*byte{}, options: options{chosen: config.Options},
	}
	game, err := c.gameInfo(info.needsFile)
	if err != nil {
		return nil, err
	}

	lib.setEnvironment(purego.NewCallback(c.environment))
	lib.setVideoRefresh(purego.NewCallback(c.videoRefresh))
	lib.setAudioSample(purego.NewCallback(c.audioSample))
	lib.setAudioSampleBatch(purego.NewCallback(c.audioSampleBatch))
	lib.setInputPoll(purego.NewCallback(func() {}))
	lib.setInputState(purego.NewCallback(c.inputState))
	lib.init()
	if !lib.loadGame(game) {
		if c.unmet != nil {
			return nil, c.unmet
		}
		return nil, fmt.Errorf("it does not accept the ROM, which may be damaged or of a kind that it lacks%s", c.log.lastWords())
	}
	lib.setControllerPortDevice(0, joypad)
	var timing avInfo
	lib.getSystemAVInfo(&timing)
	c.setTiming(timing)
	if err := errors.Join(c.refusal, c.options.check()); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Core) gameInfo(needsFile bool) (*gameInfo, error) {
	rom, path := c.config.ROM, "game."+c.config.Extension
	if needsFile {
		// The process may write no file on a disk.
		fd, err := unix.MemfdCreate(path, 0)
		if err != nil {
			return nil, fmt.Errorf("it needs the ROM in a file: %w", err)
		}
		file := os.NewFile(uintptr(fd), path)
		c.pinned.Pin(file) // which keeps it open
		if _, err := file.Write(rom); err != nil {
			return nil, fmt.Errorf("it needs the ROM in a file: %w", err)
		}
		path = fmt.Sprint("/proc/self/fd/", fd)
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

// Run emulates one frame.
func (c *Core) Run(buttons Buttons) (Frame, error) {
	c.buttons, c.frame.Stereo = buttons, c.frame.Stereo[:0]
	c.lib.run()
	c.frame.Picture, c.frame.Log = c.screen.picture, c.log.take()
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
		return fmt.Errorf("it does not accept the saved state%s", c.log.lastWords())
	}
	return nil
}

// maxFrameSamples bounds the sound of one frame. The rest is dropped.
const maxFrameSamples = 1 << 16

func (c *Core) audioSample(left, right int16) { c.hear(left, right) }

func (c *Core) audioSampleBatch(samples *int16, pairs uintptr) uintptr {
	if samples != nil {
		c.hear(unsafe.Slice(samples, 2*pairs)...)
	}
	return pairs
}

func (c *Core) hear(stereo ...int16) {
	room := maxFrameSamples - len(c.frame.Stereo)
	c.frame.Stereo = append(c.frame.Stereo, stereo[:min(len(stereo), room)]...)
}

func (c *Core) inputState(port, device, _, id uint32) int16 {
	const allButtons, deviceMask = 256, 0xff
	switch {
	case port != 0 || device&deviceMask != joypad:
		return 0
	case id == allButtons:
		return int16(c.buttons)
	}
	return int16(c.buttons >> id & 1)
}
