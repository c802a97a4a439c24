package external

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
)

// A snapshot is the magic, a version byte, a zstd frame, and a little-endian CRC-32 of all that.
// The frame holds a Place, and then such messages as a program would send to bring a new session
// to the same point. The last is the State.
const (
	snapshotMagic   = "tilecast program"
	snapshotVersion = 1
	snapshotWindow  = 1 << 20
)

// compressor is shared, since a snapshot takes it for about a millisecond.
var compressor = sync.OnceValue(func() *zstd.Encoder {
	// These options are valid.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(snapshotWindow),
		zstd.WithEncoderCRC(false), zstd.WithSingleSegment(false))
	return encoder
})

// savedState is the program's own part of a snapshot.
type savedState struct {
	version string
	data    []byte
}

func (s *session) checkSnapshot() error {
	if !s.program.hello.GetSnapshots() {
		return errors.New("this emulator has no snapshots")
	}
	if s.err == nil {
		s.catchUp()
	}
	return s.err
}

func (s *session) pack(state stateGiven) ([]byte, error) {
	if state.err != nil {
		return nil, state.err
	}
	// Room for the saves of most games too.
	body := make([]byte, 0, len(state.data)+2*len(s.picture.RGB565)+4*len(s.picture.XRGB)+(64<<10))
	var err error
	add := func(message proto.Message, payload []byte) {
		if err == nil {
			body, err = emupb.Append(body, message, len(payload))
			body = append(body, payload...)
		}
	}
	add(s.place(), nil)
	s.describe(func(message *emupb.FromProgram, payload []byte) { add(message, payload) })
	add(&emupb.FromProgram{Kind: &emupb.FromProgram_State{}}, state.data)
	if err != nil {
		return nil, err
	}
	snapshot := compressor().EncodeAll(body, append([]byte(snapshotMagic), snapshotVersion))
	return binary.LittleEndian.AppendUint32(snapshot, crc32.ChecksumIEEE(snapshot)), nil
}

func (s *session) place() *emupb.Place {
	c := s.controls
	place := &emupb.Place{
		Game: s.game[:], StateVersion: s.program.hello.GetStateVersion(), NowNs: int64(s.now), NextNs: int64(s.next),
		Keys: uint64(c.keys), Touching: c.touching, Paused: c.paused, Input: c.taken,
	}
	for _, queued := range c.queue {
		place.Queue, place.QueueNs = append(place.Queue, queued.input), append(place.QueueNs, int64(queued.at))
	}
	for _, loop := range s.loops {
		place.LoopStartNs = append(place.LoopStartNs, int64(loop.Start))
	}
	return place
}

func (s *session) describe(add func(message *emupb.FromProgram, payload []byte)) {
	for _, name := range slices.Sorted(maps.Keys(s.saves)) {
		add(&emupb.FromProgram{Kind: &emupb.FromProgram_Save{Save: &emupb.Save{Name: name}}}, s.saves[name])
	}
	if s.pad != nil {
		pad := &emupb.Pad{Layout: emupb.PadLayout(s.pad.Layout), Ports: uint32(s.pad.Ports)}
		add(&emupb.FromProgram{Kind: &emupb.FromProgram_Pad{Pad: pad}}, nil)
	}
	if s.volume != nil {
		add(&emupb.FromProgram{Kind: &emupb.FromProgram_Volume{Volume: &emupb.Volume{Percent: uint32(s.volume.Percent)}}}, nil)
	}
	for channel, loop := range s.loops {
		if loop.Loop {
			add(&emupb.FromProgram{Kind: &emupb.FromProgram_Sound{Sound: &emupb.Sound{Channel: uint32(channel), Loop: true}}}, loop.Clip)
		}
	}
	if s.picture.Width > 0 {
		format, pixels := emupb.PixelFormat_PIXEL_FORMAT_RGB565, emupb.Bytes(s.picture.RGB565)
		if len(pixels) == 0 {
			format, pixels = emupb.PixelFormat_PIXEL_FORMAT_XRGB8888, emupb.Bytes(s.picture.XRGB)
		}
		frame := &emupb.Frame{Width: uint32(s.picture.Width), Height: uint32(s.picture.Height), Format: format}
		add(&emupb.FromProgram{Kind: &emupb.FromProgram_Frame{Frame: frame}}, pixels)
	}
}

var errDamagedSnapshot = errors.New("the snapshot is damaged")

func checkedBody(snapshot []byte) ([]byte, error) {
	rest, ours := bytes.CutPrefix(snapshot, []byte(snapshotMagic))
	end := len(snapshot) - crc32.Size
	switch {
	case !ours || len(rest) <= crc32.Size:
		return nil, errors.New("not a snapshot of an outside emulator")
	case rest[0] != snapshotVersion:
		return nil, fmt.Errorf("the snapshot has format %d, which this tilecast cannot read; upgrade tilecast", rest[0])
	case crc32.ChecksumIEEE(snapshot[:end]) != binary.LittleEndian.Uint32(snapshot[end:]):
		return nil, errDamagedSnapshot
	}
	return rest[1 : len(rest)-crc32.Size], nil
}

// unpack brings a new session to where a snapshot stood.
func (s *session) unpack(snapshot []byte) (*savedState, error) {
	body, err := checkedBody(snapshot)
	if err != nil {
		return nil, err
	}
	stream, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(snapshotWindow))
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	d := decoder{reader: emupb.NewReader(stream)}
	d.reset(1)
	var place emupb.Place
	if _, err := d.reader.Next(&place); err != nil || len(place.GetQueue()) != len(place.GetQueueNs()) || len(place.GetLoopStartNs()) != len(s.loops) {
		return nil, errDamagedSnapshot
	}
	if !bytes.Equal(s.game[:], place.GetGame()) {
		return nil, errors.New("the snapshot is of another game")
	}
	s.now, s.next, s.again = time.Duration(place.GetNowNs()), time.Duration(place.GetNextNs()), true
	s.controls = controls{keys: emupb.Keys(place.GetKeys()), touching: place.GetTouching(), paused: place.GetPaused(), taken: place.GetInput()}
	s.frameInput = s.controls.taken
	for i, input := range place.GetQueue() {
		s.controls.queue = append(s.controls.queue, timedInput{time.Duration(place.GetQueueNs()[i]), input})
	}
	for {
		report, err := d.next()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errDamagedSnapshot, err)
		}
		switch report := report.(type) {
		case stateGiven:
			return &savedState{place.GetStateVersion(), report.data}, nil
		case saved:
			// No quota applies: files that a player imported may be past it.
			s.saves[report.name] = report.data
		case emu.Sound:
			report.Start = time.Duration(place.GetLoopStartNs()[report.Channel])
			s.loops[report.Channel] = report
		default:
			s.record(report)
		}
	}
}
