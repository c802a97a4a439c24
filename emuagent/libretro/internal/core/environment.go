//go:build linux && (amd64 || arm64) && !nolibretro

package core

import (
	"errors"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/tilecast/tilecast/emuagent/emu"
)

// The requests of a core that get an answer. The others are optional, and are declined.
const (
	experimental = 0x10000

	getCanDupe         = 3
	setMessage         = 6
	shutDown           = 7
	getSystemDirectory = 9
	setPixelFormat     = 10
	setHWRender        = 14
	getVariable        = 15
	setVariables       = 16
	getVariableUpdate  = 17
	getRumbleInterface = 23
	getLogInterface    = 27
	getSaveDirectory   = 31
	setSystemAVInfo    = 32
	setGeometry        = 37
	getInputBitmasks   = 51 | experimental
)

func (c *Core) environment(request uint32, data unsafe.Pointer) bool {
	switch request {
	case getInputBitmasks, setGeometry:
		return true
	case shutDown:
		c.refusal = emu.ErrExited
		return true
	}
	if data == nil {
		return false
	}
	switch request {
	case getCanDupe:
		*at[bool](data) = true
	case getVariableUpdate:
		*at[bool](data) = false
	case getSystemDirectory, getSaveDirectory:
		// Saves are taken from the core's memory. It cannot write here.
		*at[*byte](data) = c.cString(c.game.SystemFolder)
	case setPixelFormat:
		return c.usePixelFormat(*at[uint32](data))
	case setHWRender:
		// A core that can also draw by itself goes on, and does so.
		c.unmet = needsGPU(*at[uint32](data))
		return false
	case setVariables:
		for v := at[variable](data); v.key != nil; v = at[variable](unsafe.Add(unsafe.Pointer(v), unsafe.Sizeof(*v))) {
			c.options.declare(unix.BytePtrToString(v.key), unix.BytePtrToString(v.value))
		}
	case getVariable:
		return c.answerVariable(at[variable](data))
	case setSystemAVInfo:
		c.setTiming(*at[avInfo](data))
	case setMessage:
		c.log.add(unix.BytePtrToString(*at[*byte](data)))
	case getLogInterface:
		// Given a log, mGBA spends a fifth of its time on debug lines.
		if c.Name == "mGBA" {
			return false
		}
		*at[uintptr](data) = c.log.callback()
	case getRumbleInterface:
		*at[uintptr](data) = purego.NewCallback(c.setRumble)
	default:
		return false
	}
	return true
}

var errNeedsOpenGL = errors.New("it needs OpenGL, and games run with no graphics card; use a core that draws in software")

func needsGPU(context uint32) error {
	const vulkan = 6
	if context == vulkan {
		return errors.New("it needs Vulkan, and games run with no graphics card; use a core that draws in software")
	}
	return errNeedsOpenGL
}

func (c *Core) answerVariable(v *variable) bool {
	value, known := c.options.value(unix.BytePtrToString(v.key))
	v.value = nil
	if known {
		v.value = c.cString(value)
	}
	return known
}

func (c *Core) setRumble(port, motor uint32, strength uint16) bool {
	const strongMotor = 0
	if port == 0 && motor == strongMotor {
		c.frame.Rumble = strength > 0
	}
	return port == 0
}
