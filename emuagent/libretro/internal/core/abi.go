//go:build linux && (amd64 || arm64) && !nolibretro

package core

import (
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
)

const apiVersion = 1

// library is the part of libretro.h's functions that a host calls.
type library struct {
	apiVersion              func() uint32
	getSystemInfo           func(*systemInfo)
	getSystemAVInfo         func(*avInfo)
	setEnvironment          func(callback uintptr)
	setVideoRefresh         func(callback uintptr)
	setAudioSample          func(callback uintptr)
	setAudioSampleBatch     func(callback uintptr)
	setInputPoll            func(callback uintptr)
	setInputState           func(callback uintptr)
	setControllerPortDevice func(port, device uint32)
	init                    func()
	loadGame                func(*gameInfo) bool
	run                     func()
	serializeSize           func() uintptr
	serialize, unserialize  func(data *byte, size uintptr) bool
	getMemoryData           func(id Memory) *byte
	getMemorySize           func(id Memory) uintptr
}

func openLibrary(path string) (*library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("it does not load: %w", err)
	}
	var l library
	for _, function := range []struct {
		name    string
		pointer any
	}{
		{"api_version", &l.apiVersion},
		{"get_system_info", &l.getSystemInfo},
		{"get_system_av_info", &l.getSystemAVInfo},
		{"set_environment", &l.setEnvironment},
		{"set_video_refresh", &l.setVideoRefresh},
		{"set_audio_sample", &l.setAudioSample},
		{"set_audio_sample_batch", &l.setAudioSampleBatch},
		{"set_input_poll", &l.setInputPoll},
		{"set_input_state", &l.setInputState},
		{"set_controller_port_device", &l.setControllerPortDevice},
		{"init", &l.init},
		{"load_game", &l.loadGame},
		{"run", &l.run},
		{"serialize_size", &l.serializeSize},
		{"serialize", &l.serialize},
		{"unserialize", &l.unserialize},
		{"get_memory_data", &l.getMemoryData},
		{"get_memory_size", &l.getMemorySize},
	} {
		address, err := purego.Dlsym(handle, "retro_"+function.name)
		if err != nil {
			return nil, fmt.Errorf("it is no libretro core, as it has no retro_%s", function.name)
		}
		purego.RegisterFunc(function.pointer, address)
	}
	if version := l.apiVersion(); version != apiVersion {
		return nil, fmt.Errorf("it is made for version %d of libretro, not %d", version, apiVersion)
	}
	return &l, nil
}

// These have the layouts of libretro.h's structures.
type (
	systemInfo struct {
		name, version, _ *byte
		needsFile, _     bool
	}
	avInfo struct {
		_               [4]uint32 // The size comes with each frame.
		_               float32
		fps, sampleRate float64
	}
	gameInfo struct {
		path, data *byte
		size       uintptr
		_          *byte
	}
	variable struct{ key, value *byte }
)

// cString returns text for a core to keep. It lasts as long as the process.
func (c *Core) cString(text string) *byte {
	if c.strings[text] == nil {
		c.strings[text] = &append([]byte(text), 0)[0]
		c.pinned.Pin(c.strings[text])
	}
	return c.strings[text]
}

// at reads or writes what a core's untyped pointer leads to.
func at[T any](pointer unsafe.Pointer) *T { return (*T)(pointer) }
