package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/tile"
)

type runCommand struct {
	Game    string  `arg:"" help:"A game file: an MRP package, a ROM, or one whose parameters name a program."`
	Seconds seconds `default:"30" help:"Game time to play."`
	Keys    string  `default:"random:1" help:"random:SEED, or a file of lines 'MS down KEY', 'MS up KEY' and 'MS tap X Y'."`
	PNG     string  `placeholder:"FILE" help:"Write the last picture."`
	Frames  string  `placeholder:"FILE" help:"Write every flush: a uint32 time in ms and RGB565 pixels, little-endian."`
	Log     bool    `help:"Print the game's own debug output on standard error."`
	JSON    bool    `help:"Print the result as one JSON object."`
	runtimeFlags
}

type runReport struct {
	Outcome        trial.Outcome `json:"outcome"`
	Error          string        `json:"error"`
	Width          int           `json:"width"`
	Height         int           `json:"height"`
	Frames         int           `json:"frames"`
	DistinctFrames int           `json:"distinct_frames"`
	LastChangeMS   int64         `json:"last_change_ms"`
	PayloadBytes   int           `json:"payload_bytes"`
	Exact          bool          `json:"exact"`
	EmulateCPUMS   float64       `json:"emulate_cpu_ms"`
	EncodeCPUMS    float64       `json:"encode_cpu_ms"`
}

func (r runReport) String() string {
	outcome := string(r.Outcome)
	if r.Error != "" {
		outcome += ": " + terminal.Printable(r.Error)
	}
	return fmt.Sprintf("outcome  %s\npicture  %dx%d, %d frames (%d distinct), last change at %d ms\n"+
		"stream   %d bytes, exact: %t\ncpu      %.0f ms to emulate, %.0f ms to encode",
		outcome, r.Width, r.Height, r.Frames, r.DistinctFrames, r.LastChangeMS,
		r.PayloadBytes, r.Exact, r.EmulateCPUMS, r.EncodeCPUMS)
}

func (c *runCommand) Run(ctx context.Context, con console) error {
	runtime, stop, err := c.runtimeForFiles()
	if err != nil {
		return err
	}
	defer stop()
	keys, err := loadKeys(c.Keys)
	if err != nil {
		return err
	}
	if err := cmp.Or(vetOutputPath("--png", c.PNG), vetOutputPath("--frames", c.Frames)); err != nil {
		return err
	}
	if isFolder(c.Game) {
		return fmt.Errorf("%s is a folder; name one game, or try them all with tilecast check", c.Game)
	}
	file, err := gamefile.Load(c.Game)
	if err != nil {
		return err
	}
	if err := vetSettings(file.Game); err != nil {
		return fmt.Errorf("%s: %w", c.Game, err)
	}

	stream := newLoopbackStream()
	frames := frameFile{path: c.Frames}
	var observing time.Duration
	observe := func(event emu.Event) {
		switch event := event.(type) {
		case emu.Frame:
			observing += cputime.Of(func() {
				stream.send(event.Picture)
				frames.write(event)
			})
		case emu.Log:
			if c.Log {
				fmt.Fprintf(con.err, "%q\n", event.Text)
			}
		}
	}
	var result trial.Result
	total := cputime.Of(func() {
		config := trial.Config{Runtime: runtime, Duration: c.Seconds.duration(), Keys: keys, Observe: observe}
		result, err = trial.Play(ctx, file.Game, config)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", c.Game, explainUnknown(file.Game.Package, err))
	}
	if err := errors.Join(frames.close(), writePNG(c.PNG, result.Picture)); err != nil {
		return err
	}

	report := runReport{
		Outcome:        result.Outcome,
		Width:          result.Picture.Width,
		Height:         result.Picture.Height,
		Frames:         result.Frames,
		DistinctFrames: result.DistinctFrames,
		LastChangeMS:   result.LastChange.Milliseconds(),
		PayloadBytes:   stream.bytes,
		Exact:          stream.exact,
		EmulateCPUMS:   milliseconds(total - observing + result.OutsideCPU),
		EncodeCPUMS:    milliseconds(stream.encoding),
	}
	if result.Fault != nil {
		report.Error = result.Fault.Error()
	}
	return con.report(report, c.JSON)
}

// vetOutputPath finds the usual mistakes before any game is played, which may take minutes.
func vetOutputPath(flag, path string) error {
	switch _, err := os.Stat(filepath.Dir(path)); {
	case path == "":
	case gamepack.IsGameName(filepath.ToSlash(path)): // `--html *.mrp` would overwrite the first game.
		return fmt.Errorf("%s: %s is the name of a game; name the file to write", flag, path)
	case isFolder(path):
		return fmt.Errorf("%s: %s is a folder; name the file to write", flag, path)
	case err != nil:
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// loopbackStream passes pictures through the encoder and the decoder, and compares them.
type loopbackStream struct {
	encoder *tile.Encoder
	decoder *tile.Decoder
	shown   tile.Picture

	bytes    int
	exact    bool
	encoding time.Duration
}

func newLoopbackStream() *loopbackStream {
	return &loopbackStream{encoder: tile.NewEncoder(tile.EncoderConfig{}), decoder: tile.NewDecoder(nil), exact: true}
}

func (s *loopbackStream) send(picture tile.Picture) {
	var data []byte
	var err error
	s.encoding += cputime.Of(func() { data, err = s.encoder.Encode(picture) })
	s.bytes += len(data)
	if data != nil {
		s.shown, err = s.decoder.Decode(data)
	}
	s.exact = s.exact && err == nil && s.shown.Equal(picture)
}

// frameFile writes the file of --frames. It creates it late, so that a game that does not
// load leaves an older file as it was. With no path it does nothing.
type frameFile struct {
	path   string
	file   *os.File
	record []byte
	err    error
}

func (f *frameFile) write(frame emu.Frame) {
	if !f.ready() {
		return
	}
	f.record = binary.LittleEndian.AppendUint32(f.record[:0], uint32(frame.Time.Milliseconds()))
	// The file has one format, so an emulator's 24-bit pixels lose their low bits.
	for _, c := range frame.Picture.XRGB {
		f.record = binary.LittleEndian.AppendUint16(f.record, uint16(c>>8&0xf800|c>>5&0x07e0|c>>3&0x001f))
	}
	if f.record, f.err = binary.Append(f.record, binary.LittleEndian, frame.Picture.RGB565); f.err == nil {
		_, f.err = f.file.Write(f.record)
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
		return fmt.Errorf("--frames: %w", f.err)
	}
	return nil
}
