package mrp

import (
	"io"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/heap"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	chinaMobile = 0
	// platValue is added to the values that plat returns, to tell them from a status.
	platValue = 1000
)

// plat serves the extension codes that take one number.
func (m *machine) plat() uint32 {
	const (
		socketState, hasTouchScreen, language, randomBelow = 1001, 1205, 1206, 1211
		deliverHangUp, cardStatus, filePosition, volume    = 1214, 1218, 1231, 1302
		rotate                                             = 101
		chinese, yes                                       = 0, 1
	)
	switch code, parameter := m.arg(0), m.arg(1); code {
	case rotate:
		return m.rotate(parameter)
	case socketState:
		return failed
	case hasTouchScreen, cardStatus:
		return platValue + yes
	case language:
		return platValue + chinese
	case randomBelow:
		return platValue + m.rand()%max(parameter, 1)
	case deliverHangUp:
		return ok
	case filePosition:
		position, err := m.files.SetPosition(parameter, 0, io.SeekCurrent)
		if err != nil {
			return failed
		}
		return platValue + uint32(position)
	case volume:
		return m.setVolume(int32(parameter))
	}
	return ignored
}

// platEx serves the extension codes that take and return buffers.
// Its arguments are the code, the input and its length, and where to put the same of the output.
func (m *machine) platEx() uint32 {
	const (
		getExtraRAM, freeExtraRAM            = 1014, 1015
		fontMetrics, workingDir, wideToGBK   = 1201, 1204, 1207
		backlightOn, backlightOff, diskSpace = 1222, 1223, 1305
	)
	code := m.arg(0)
	switch code {
	case billingCode:
		return m.servePlugin(m.arg(1))
	case getExtraRAM:
		// A phone lends its spare video memory. Our heap is far larger than a phone's.
		if block := m.heap.Alloc(m.arg(2)); block != 0 {
			m.App.ExtraRAM = [2]uint32{block, m.arg(2)}
			return m.output(block, int(m.arg(2)))
		}
		return failed
	case freeExtraRAM:
		m.heap.Free(m.App.ExtraRAM[0], m.App.ExtraRAM[1])
		m.App.ExtraRAM = [2]uint32{}
		return ok
	case fontMetrics:
		m.memory.Write(bufferResult, []byte{normalGlyph, normalGlyph, normalGlyph / 2, normalGlyph})
		return m.output(bufferResult, 4)
	case workingDir:
		return m.changeDir()
	case wideToGBK:
		return m.narrow()
	case backlightOn, backlightOff:
		return ok
	case diskSpace:
		// Games refuse to start without megabytes to spare, though they write a few kilobytes.
		const unit, total, free = 1024, 256 << 10, 128 << 10
		m.memory.SetWords(bufferResult, total, unit, free, unit)
		return m.output(bufferResult, 16)
	}

	switch operation, device := code/10, code%10; {
	case device < 1 || device > devices:
	case operation >= mediaInit && operation <= mediaAsk:
		return m.useDevice(operation, device)
	case operation == channelOpen:
		return m.openChannel(device)
	case operation >= channelPlay && operation <= channelClose:
		return m.useChannel(operation)
	}
	return ignored
}

// output returns a buffer from platEx.
func (m *machine) output(address uint32, length int) uint32 {
	m.memory.SetWords(m.arg(3), address)
	m.memory.SetWords(m.arg(4), uint32(length))
	return ok
}

// control serves the codes that scripts use too. Its first argument is the script engine.
func (m *machine) control() uint32 {
	const (
		uptime, hostDrawsGlyphs                               = 1, 7
		hookEvent, hookTimer, hookStop, hookPause, hookResume = 2, 3, 4, 5, 6
		leastFree, heapTop, freeBytes                         = 100, 101, 102
		soundSwitch, vibrationSwitch, sleep                   = 300, 301, 400
	)
	switch code, value := m.arg(1), m.arg(2); code {
	case uptime:
		return m.uptime()
	case hookEvent:
		m.App.Hooks[codeEvent] = value
	case hookTimer:
		m.App.Hooks[codeTimer] = value
	case hookStop:
		m.App.Hooks[codeStop] = value
	case hookPause:
		m.App.Hooks[codePause] = value
	case hookResume:
		m.App.Hooks[codeResume] = value
	case hostDrawsGlyphs:
		return value
	case leastFree:
		return m.heap.Get(heap.LeastFree)
	case heapTop:
		return m.heap.Get(heap.Top)
	case freeBytes:
		return m.heap.Get(heap.FreeBytes)
	case soundSwitch:
		m.memory.SetWords(varSoundOn, value)
	case vibrationSwitch:
		m.memory.SetWords(varVibrationOn, value)
	case sleep:
		return m.sleepFor(value)
	}
	return ok
}

func (m *machine) controlBuffer() uint32 {
	const setRAMPackage = 2
	if m.arg(1) == setRAMPackage {
		m.memory.SetWords(varRAMPackage, m.arg(2), m.arg(3))
	}
	return ok
}

// refuseNetwork tells only a player who has done something. Many games go online as they boot,
// to report their use, and play just as well when they cannot.
func (m *machine) refuseNetwork() uint32 {
	if m.App.Played {
		m.notify(playpb.NoticeKind_NOTICE_KIND_NETWORK_REFUSED)
	}
	return failed
}

const (
	noticeKinds = playpb.NoticeKind_NOTICE_KIND_SAVES_FULL + 1
	// noticeGap keeps a game that retries from flooding the player.
	noticeGap = 10 * time.Second
)

func (m *machine) notify(kind playpb.NoticeKind) {
	if m.Clock >= m.NoticeAfter[kind] {
		m.NoticeAfter[kind] = m.Clock + noticeGap
		m.emit(emu.Notice{Kind: kind})
	}
}
