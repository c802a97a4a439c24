package mrp

import (
	"bytes"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/clip"
)

// There is a channel for each type of playSound, one for each device of the second interface,
// and a few that the second interface opens by handle.
const (
	soundTypes     = 7
	devices        = 5
	openedChannels = 8
	firstDevice    = soundTypes
	firstOpened    = firstDevice + devices
	channelCount   = firstOpened + openedChannels

	typePCM, devicePCM = 3, 5

	maxClipBytes = 1 << 20
	// maxSoundBytes limits the clips of all channels together.
	maxSoundBytes = 4 << 20
	fullVolume    = 100
)

type speaker struct {
	Channels [channelCount]channel `json:"channels"`
	Volume   int                   `json:"volume"`
	// Muted says that the game is paused, since MutedAt. Channels then change in silence.
	Muted   bool          `json:"muted"`
	MutedAt time.Duration `json:"muted_at"`
}

type channel struct {
	// Clip is nil if the game's data is not playable.
	Clip    []byte        `json:"-"`
	Loop    bool          `json:"loop,omitempty"`
	Playing bool          `json:"playing,omitempty"`
	Start   time.Duration `json:"start,omitempty"`
	// Status and Position, where a pause began, belong to the second interface.
	Status   uint32        `json:"status,omitempty"`
	Position time.Duration `json:"position,omitempty"`
}

func (c *channel) sound(number int) emu.Sound {
	return emu.Sound{Channel: number, Clip: c.Clip, Loop: c.Loop, Start: c.Start}
}

// load copies a game's data into a channel, unless that holds the same already.
// What the channel was playing is still heard until play or stop.
func (m *machine) load(number int, data []byte, isPCM bool) {
	c := &m.Speaker.Channels[number]
	room := maxSoundBytes + len(c.Clip)
	for i := range m.Speaker.Channels {
		room -= len(m.Speaker.Channels[i].Clip)
	}
	if len(data) == 0 || len(data) > min(room-clip.HeaderSize, maxClipBytes) {
		c.Clip = nil
		return
	}
	// The receiver hashes each clip that it is given.
	m.charge(len(data) / 4)
	switch {
	case clip.Playable(data):
		if !bytes.Equal(c.Clip, data) {
			c.Clip = bytes.Clone(data)
		}
	case isPCM:
		c.Clip = clip.WrapPCM(data)
	default:
		c.Clip = nil
	}
}

// soundClock stands still while the speaker is muted.
func (m *machine) soundClock() time.Duration {
	if m.Speaker.Muted {
		return m.Speaker.MutedAt
	}
	return m.Clock
}

func (m *machine) play(number int, loop bool, position time.Duration) {
	c := &m.Speaker.Channels[number]
	if c.Clip == nil {
		m.stop(number)
		return
	}
	c.Playing, c.Loop, c.Start = true, loop, m.soundClock()-position
	if !m.Speaker.Muted {
		m.emit(c.sound(number))
	}
}

func (m *machine) stop(number int) {
	c := &m.Speaker.Channels[number]
	if c.Playing && !m.Speaker.Muted {
		m.emit(emu.Sound{Channel: number})
	}
	c.Playing = false
}

func (m *machine) releaseChannel(number int) {
	m.stop(number)
	m.Speaker.Channels[number] = channel{}
}

func (m *machine) mute() {
	for number, c := range m.Speaker.Channels {
		if c.Playing {
			m.emit(emu.Sound{Channel: number})
		}
	}
	m.Speaker.Muted, m.Speaker.MutedAt = true, m.Clock
}

// unmute continues loops where they were. Other clips count as over.
func (m *machine) unmute() {
	m.Speaker.Muted = false
	for number, c := range m.Speaker.Channels {
		m.Speaker.Channels[number].Playing = false
		if c.Playing && c.Loop {
			m.play(number, true, m.Speaker.MutedAt-c.Start)
		}
	}
}

// playSound succeeds also with data that cannot be played, since some games stop if it fails.
func (m *machine) playSound() uint32 {
	kind := m.arg(0)
	if kind >= soundTypes {
		return failed
	}
	m.load(int(kind), m.memory.Readable(m.arg(1), m.arg(2)), kind == typePCM)
	m.play(int(kind), m.arg(3) != 0, 0)
	return ok
}

func (m *machine) stopSound() uint32 {
	if kind := m.arg(0); kind < soundTypes {
		m.stop(int(kind))
	}
	return ok
}

// setVolume takes the platform's levels. Most games count to 5; a higher level is full volume too.
func (m *machine) setVolume(level int32) uint32 {
	const levels = 5
	if percent := int(max(0, min(level, levels))) * fullVolume / levels; percent != m.Speaker.Volume {
		m.Speaker.Volume = percent
		m.emit(emu.Volume{Percent: percent})
	}
	return ok
}

// The operations of the second interface. Its extension codes are 10*operation + device.
const (
	mediaInit, mediaLoadFile, mediaLoadBuffer, mediaPlay               = 201, 202, 203, 204
	mediaPause, mediaResume, mediaStop, mediaClose, mediaAsk           = 205, 206, 207, 208, 209
	channelOpen, channelPlay, channelStop, channelClose                = 222, 223, 224, 225
	statusIdle, statusReady, statusLoaded, statusPlaying, statusPaused = 0, 1, 2, 3, 4
)

// useDevice serves the operations on a device's one channel.
func (m *machine) useDevice(operation, device uint32) uint32 {
	number := firstDevice + int(device) - 1
	c := &m.Speaker.Channels[number]
	switch operation {
	case mediaInit:
		c.Status = max(c.Status, statusReady)
	case mediaLoadFile, mediaLoadBuffer:
		data, found := m.memory.Readable(m.arg(1), m.arg(2)), true
		if operation == mediaLoadFile {
			data, found = m.files.Contents(m.pathArg(1))
		}
		if !found {
			return failed
		}
		m.stop(number)
		m.load(number, data, device == devicePCM)
		c.Status = statusLoaded
	case mediaPlay:
		if c.Status < statusLoaded {
			return failed
		}
		m.play(number, m.memory.Word(m.arg(1)+4) != 0, 0)
		c.Status = statusPlaying
	case mediaPause:
		if c.Status == statusPlaying {
			m.stop(number)
			c.Status, c.Position = statusPaused, m.soundClock()-c.Start
		}
	case mediaResume:
		if c.Status == statusPaused {
			m.play(number, c.Loop, c.Position)
			c.Status = statusPlaying
		}
	case mediaStop:
		m.stop(number)
		c.Status = min(c.Status, statusLoaded)
	case mediaClose:
		m.releaseChannel(number)
	case mediaAsk:
		return platValue + 1 + c.Status
	}
	return ok
}

// openChannel returns a handle for the sound that its input describes: data, length and loop.
func (m *machine) openChannel(device uint32) uint32 {
	input := m.arg(1)
	for number := firstOpened; number < channelCount; number++ {
		if c := &m.Speaker.Channels[number]; c.Status == statusIdle {
			m.load(number, m.memory.Readable(m.memory.Word(input), m.memory.Word(input+4)), device == devicePCM)
			c.Status, c.Loop = statusLoaded, m.memory.Word(input+8) != 0
			return uint32(number - firstOpened + 1)
		}
	}
	return failed
}

// useChannel serves the operations whose input holds the handle of an opened channel.
func (m *machine) useChannel(operation uint32) uint32 {
	index := m.memory.Word(m.arg(1)) - 1
	if index >= openedChannels || m.Speaker.Channels[firstOpened+index].Status == statusIdle {
		return failed
	}
	switch number := firstOpened + int(index); operation {
	case channelPlay:
		m.play(number, m.Speaker.Channels[number].Loop, 0)
	case channelStop:
		m.stop(number)
	case channelClose:
		m.releaseChannel(number)
	}
	return ok
}

func (m *machine) vibrate() uint32 {
	const longest = 5000
	m.emit(emu.Vibration{Duration: time.Duration(max(0, min(int32(m.arg(0)), longest))) * time.Millisecond})
	return ok
}

func (m *machine) stopVibrate() uint32 {
	m.emit(emu.Vibration{})
	return ok
}
