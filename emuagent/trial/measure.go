package trial

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"os"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/proto/tile"
)

// Measurement is a trial's result, with what it would cost to stream the game.
type Measurement struct {
	Result
	// PayloadBytes is the size of the encoded pictures.
	PayloadBytes int
	// Exact says that each picture came out of the decoder as it went into the encoder.
	Exact                 bool
	EmulateCPU, EncodeCPU time.Duration
	// FramesLeftOut counts the frames that are not in the file, because the picture changed its size after them.
	FramesLeftOut int
}

// Measure is Play, with every picture sent through the codec. If framesPath is set, the frames go to that file too.
func Measure(ctx context.Context, game emu.Game, config Config, framesPath string) (m Measurement, err error) {
	stream, frames, observe := newLoopback(), frameFile{path: framesPath}, config.Observe
	var observing time.Duration
	config.Observe = func(event emu.Event) {
		if frame, isFrame := event.(emu.Frame); isFrame {
			observing += cputime.Of(func() {
				stream.send(frame.Picture)
				frames.write(frame)
			})
		}
		if observe != nil {
			observe(event)
		}
	}
	total := cputime.Of(func() { m.Result, err = Play(ctx, game, config) })
	if err != nil {
		return m, err
	}
	m.PayloadBytes, m.Exact = stream.bytes, stream.exact
	m.EmulateCPU, m.EncodeCPU = total-observing+m.OutsideCPU, stream.encoding
	m.FramesLeftOut = frames.dropped
	return m, frames.close()
}

// loopback passes pictures through the encoder and the decoder, and compares them.
type loopback struct {
	encoder *tile.Encoder
	decoder *tile.Decoder
	shown   tile.Picture

	bytes    int
	exact    bool
	encoding time.Duration
}

func newLoopback() *loopback {
	return &loopback{encoder: tile.NewEncoder(tile.EncoderConfig{}), decoder: tile.NewDecoder(nil), exact: true}
}

func (s *loopback) send(picture tile.Picture) {
	var data []byte
	var err error
	s.encoding += cputime.Of(func() { data, err = s.encoder.Encode(picture) })
	s.bytes += len(data)
	if data != nil {
		s.shown, err = s.decoder.Decode(data)
	}
	s.exact = s.exact && err == nil && s.shown.Equal(picture)
}

// frameFile writes every frame to a file: its time as a uint32 of milliseconds, and RGB565 pixels, little-endian.
// It creates it late, so that a game that does not
// load leaves an older file as it was. With no path it does nothing.
type frameFile struct {
	path   string
	file   *os.File
	record []byte
	size   image.Point
	// Of all frames written, the dropped ones came before the last change of size.
	written, dropped int
	err              error
}

func (f *frameFile) write(frame emu.Frame) {
	if !f.ready() {
		return
	}
	if size := image.Pt(frame.Picture.Width, frame.Picture.Height); size != f.size {
		f.size = size
		f.startAgain()
	}
	if f.err != nil {
		return
	}
	f.written++
	f.record = binary.LittleEndian.AppendUint32(f.record[:0], uint32(frame.Time.Milliseconds()))
	// The file has one format, so an emulator's 24-bit pixels lose their low bits.
	for _, c := range frame.Picture.XRGB {
		f.record = binary.LittleEndian.AppendUint16(f.record, uint16(c>>8&0xf800|c>>5&0x07e0|c>>3&0x001f))
	}
	f.record, f.err = binary.Append(f.record, binary.LittleEndian, frame.Picture.RGB565)
	if f.err == nil {
		_, f.err = f.file.Write(f.record)
	}
}

// startAgain empties the file, whose records do not state their size and so must all have the same.
// A pipe cannot be emptied, and gets every frame.
func (f *frameFile) startAgain() {
	if f.written > 0 && f.file.Truncate(0) == nil {
		_, f.err = f.file.Seek(0, io.SeekStart)
		f.dropped = f.written
	}
}

func (f *frameFile) ready() bool {
	if f.path != "" && f.file == nil && f.err == nil {
		f.file, f.err = os.Create(f.path)
	}
	return f.file != nil && f.err == nil
}

func (f *frameFile) close() error {
	if f.ready() {
		f.err = f.file.Close()
	}
	if f.err != nil {
		return fmt.Errorf("writing the frames: %w", f.err)
	}
	return nil
}
