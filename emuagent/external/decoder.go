package external

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// report is a message from a program, checked: an emu.Event, one of the types below,
// or nil for a message that only shows that the program lives.
type report any

type (
	started struct{}
	stepped struct{ duration time.Duration }
	// saved has no data for a file that is removed.
	saved struct {
		name string
		data []byte
	}
	savesFull  struct{}
	stateGiven struct {
		data []byte
		err  error
	}
)

// endError is a program's own reason.
type endError string

func (e endError) Error() string { return plainText(string(e)) }

// plainText keeps a program's words from steering a terminal or forging a line of a log.
func plainText(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, emupb.ValidText(text)))
}

// decoder turns messages into reports. Pixels and samples go straight into the memory that events carry.
type decoder struct {
	reader *emupb.Reader
	// shape is that of the last frame.
	shape  shape
	rgb565 canvas[uint16]
	xrgb   canvas[uint32]
	pcm    ring[int16]
	// lastBytes is about what the last report takes in memory.
	lastBytes int
}

// ring hands out its buffers in turn.
type ring[T any] struct {
	buffers [][]T
	turn    int
}

func (r *ring[T]) next(length int) []T {
	r.turn = (r.turn + 1) % len(r.buffers)
	r.buffers[r.turn] = slices.Grow(r.buffers[r.turn][:0], length)[:length]
	return r.buffers[r.turn]
}

// reset takes new memory, and keeps so many pictures and stretches of sound valid at a time.
func (d *decoder) reset(depth int) {
	d.rgb565.buffers, d.xrgb.buffers, d.pcm.buffers = make([][]uint16, depth), make([][]uint32, depth), make([][]int16, depth)
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", emupb.ErrMalformed, fmt.Sprintf(format, args...))
}

func (d *decoder) next() (report, error) {
	var message emupb.FromProgram
	size, err := d.reader.Next(&message)
	if err != nil {
		return nil, err
	}
	d.lastBytes = size + emupb.MaxTextBytes
	switch kind := message.GetKind().(type) {
	case *emupb.FromProgram_Started:
		return started{}, nil
	case *emupb.FromProgram_Stepped:
		return stepped{max(time.Duration(kind.Stepped.GetDurationNs()), time.Millisecond)}, nil
	case *emupb.FromProgram_Frame:
		picture, err := d.picture(kind.Frame)
		d.lastBytes += len(picture.Bytes()) - size // The rows that were left out take memory too.
		return emu.Frame{Picture: picture, Input: kind.Frame.GetInput()}, err
	case *emupb.FromProgram_Samples:
		return d.samples(kind.Samples, size)
	case *emupb.FromProgram_Sound:
		return d.sound(kind.Sound, size)
	case *emupb.FromProgram_Volume:
		return emu.Volume{Percent: int(min(kind.Volume.GetPercent(), 100))}, nil
	case *emupb.FromProgram_Vibration:
		return emu.Vibration{Duration: time.Duration(kind.Vibration.GetMs()) * time.Millisecond}, nil
	case *emupb.FromProgram_Pad:
		return emu.Pad{Layout: playpb.PadLayout(kind.Pad.GetLayout()), Ports: int(min(kind.Pad.GetPorts(), emupb.MaxPorts))}, nil
	case *emupb.FromProgram_Log:
		return emu.Log{Text: emupb.ValidText(string(kind.Log.GetText()))}, nil
	case *emupb.FromProgram_Save:
		return d.save(kind.Save, size)
	case *emupb.FromProgram_State:
		if cause := kind.State.GetError(); len(cause) > 0 {
			return stateGiven{err: endError(cause)}, nil
		}
		data, err := d.reader.Payload(emupb.MaxStateBytes)
		return stateGiven{data: data}, err
	case *emupb.FromProgram_End:
		if cause := kind.End.GetError(); len(cause) > 0 {
			return nil, endError(cause)
		}
		return nil, emu.ErrExited
	}
	return nil, nil
}

func (d *decoder) samples(samples *emupb.Samples, size int) (report, error) {
	rate, channels := samples.GetRate(), samples.GetChannels()
	if rate < emupb.MinRate || rate > emupb.MaxRate || channels < 1 || channels > 2 || size > emupb.MaxSamplesBytes || size%(2*int(channels)) != 0 {
		return nil, malformed("%d bytes of sound have %d channels at %d Hz", size, channels, rate)
	}
	if size == 0 {
		return nil, nil
	}
	pcm := d.pcm.next(size / 2)
	return emu.Samples{PCM: pcm, Rate: int(rate), Channels: int(channels)}, d.reader.ReadPayload(emupb.Bytes(pcm))
}

func (d *decoder) sound(sound *emupb.Sound, size int) (report, error) {
	if sound.GetChannel() >= emupb.SoundChannels {
		return nil, malformed("there is no sound channel %d", sound.GetChannel())
	}
	event := emu.Sound{Channel: int(sound.GetChannel())}
	var err error
	if size > 0 {
		event.Loop = sound.GetLoop()
		event.Clip, err = d.reader.Payload(emupb.MaxClipBytes)
	}
	return event, err
}

func (d *decoder) save(save *emupb.Save, size int) (report, error) {
	name := save.GetName()
	switch {
	case !fs.ValidPath(name) || name == "." || len(name) > emupb.MaxSaveNameBytes || strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl):
		return nil, malformed("%.80q is no name for a saved file", name)
	case save.GetRemove():
		return saved{name: name}, nil
	case size > emupb.MaxSavesBytes:
		return savesFull{}, nil
	}
	data, err := d.reader.Payload(emupb.MaxSavesBytes)
	return saved{name, data}, err
}
