package sdk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
)

// Host is the agent, as an emulator sees it. It is safe for concurrent use, and keeps none of the
// memory that it is given. A call that makes no sense ends the game, with the reason.
type Host struct {
	socket io.Writer
	// runsFreely sends each message at once. A stepped program's frame goes in a single write.
	runsFreely bool

	mu     sync.Mutex
	out    []byte
	screen screen
	// err is why nothing more is sent.
	err              error
	input            uint32
	running, stopped bool
	changed          sync.Cond
}

func newHost(socket io.Writer) *Host {
	h := &Host{socket: socket}
	h.changed.L = &h.mu
	return h
}

// Frame is a finished picture, of at most 640x480 either way up.
type Frame struct {
	Width, Height int
	Format        emupb.PixelFormat
	// Pitch is the distance between rows, in bytes. 0 means that they have no padding.
	Pitch  int
	Pixels []byte
}

// Bytes returns the memory of pixels or samples, without copying it.
func Bytes[T int16 | uint16 | uint32](words []T) []byte { return emupb.Bytes(words) }

// Frame shows a picture. Only the rows that have changed go to the agent, and a repeat need not be shown at all.
func (h *Host) Frame(frame Frame) {
	row := frame.Width * frame.Format.PixelBytes()
	pitch := cmp.Or(frame.Pitch, row)
	if row <= 0 || frame.Height <= 0 || pitch < row || len(frame.Pixels) < pitch*(frame.Height-1)+row {
		h.End(fmt.Errorf("the emulator drew %dx%d pixels of %v from %d bytes, %d to a row", frame.Width, frame.Height, frame.Format, len(frame.Pixels), pitch))
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	message := &emupb.Frame{Width: uint32(frame.Width), Height: uint32(frame.Height), Format: frame.Format, Input: h.input}
	changed, isWhole := h.screen.take(frame, row, pitch)
	if !isWhole {
		message.Rows = changed
	}
	if h.begin(&emupb.FromProgram{Kind: &emupb.FromProgram_Frame{Frame: message}}, row*changed.Count()) {
		for from, to := range changed.Runs() {
			h.out = append(h.out, h.screen.pixels[from*row:to*row]...)
		}
		h.writeIf(h.runsFreely)
	}
}

// Samples plays the next stretch of continuous sound, with its 1 or 2 channels interleaved.
func (h *Host) Samples(pcm []int16, rate, channels int) {
	message := &emupb.FromProgram{Kind: &emupb.FromProgram_Samples{Samples: &emupb.Samples{Rate: uint32(rate), Channels: uint32(channels)}}}
	for rest := Bytes(pcm); len(rest) > 0; {
		part := min(len(rest), emupb.MaxSamplesBytes)
		h.send(message, rest[:part])
		rest = rest[part:]
	}
}

// Sound plays a MIDI, WAV or MP3 file on a channel, in place of what that played. No clip is silence.
func (h *Host) Sound(channel int, clip []byte, loop bool) {
	h.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Sound{Sound: &emupb.Sound{Channel: uint32(channel), Loop: loop}}}, clip)
}

// Volume sets the game's own volume, from 0 to 100.
func (h *Host) Volume(percent int) {
	h.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Volume{Volume: &emupb.Volume{Percent: uint32(max(percent, 0))}}}, nil)
}

// Vibrate shakes the player's phone, or with no duration stops that.
func (h *Host) Vibrate(duration time.Duration) {
	h.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Vibration{Vibration: &emupb.Vibration{Ms: uint32(max(duration, 0).Milliseconds())}}}, nil)
}

// Pad chooses the player's controls. Without it, they are a phone's.
func (h *Host) Pad(layout emupb.PadLayout) { h.Pads(layout, 0) }

// Pads is Pad for a game in which a second player can have a pad of their own: ports is then 2.
// Their keys are in Keys.Port(1), and their inputs have Port 1.
func (h *Host) Pads(layout emupb.PadLayout, ports int) {
	h.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Pad{Pad: &emupb.Pad{Layout: layout, Ports: uint32(max(ports, 0))}}}, nil)
}

// Save keeps a file for this player. It is in Game.Saves at their next session.
func (h *Host) Save(name string, data []byte) {
	h.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Save{Save: &emupb.Save{Name: name}}}, data)
}

// RemoveSave forgets a file.
func (h *Host) RemoveSave(name string) {
	h.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Save{Save: &emupb.Save{Name: name, Remove: true}}}, nil)
}

// Log writes a line of debug output, which tilecast run --log shows.
func (h *Host) Log(text string) {
	h.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Log{Log: &emupb.Log{Text: []byte(emupb.ValidText(text))}}}, nil)
}

// Wait is for an emulator that runs freely, whose loop calls it before each frame. It blocks
// while the game is paused, as it is at first, and returns false once the game is over.
func (h *Host) Wait() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for !h.running && !h.stopped {
		h.changed.Wait()
	}
	return !h.stopped
}

// End ends the game from any goroutine: in peace with nil or emu.ErrExited, and otherwise as a fault.
// Nothing is sent after it, so save first.
func (h *Host) End(cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.end(cmp.Or(cause, emu.ErrExited))
}

func (h *Host) end(cause error) {
	end := &emupb.End{}
	if !errors.Is(cause, emu.ErrExited) {
		end.Error = []byte(cmp.Or(emupb.ValidText(cause.Error()), "no reason was given"))
	}
	if h.begin(&emupb.FromProgram{Kind: &emupb.FromProgram_End{End: end}}, 0) {
		h.writeIf(true)
		h.err = cause
	}
	h.stopped = true
	h.changed.Broadcast()
}

// finish ends the game unless that has happened, and returns the first cause that was not peaceful.
func (h *Host) finish(cause error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.end(cause)
	if errors.Is(h.err, emu.ErrExited) {
		return nil
	}
	return h.err
}

// release lets the emulator's loop run out, while saves can still be sent.
func (h *Host) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopped = true
	h.changed.Broadcast()
}

func (h *Host) startWith(start *emupb.Start) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.screen.sendsRows = start.GetTakesRows()
}

func (h *Host) took(input *emupb.Input) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.input = input.GetNumber()
	if act := input.GetAct(); act == emupb.Act_ACT_PAUSE || act == emupb.Act_ACT_RESUME {
		h.running = act == emupb.Act_ACT_RESUME
		h.changed.Broadcast()
	}
}

func (h *Host) send(message *emupb.FromProgram, payload []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.begin(message, len(payload)) {
		h.out = append(h.out, payload...)
		h.writeIf(h.runsFreely)
	}
}

// begin reports whether the message is on its way, and so must be followed by its payload.
func (h *Host) begin(message *emupb.FromProgram, payloadBytes int) bool {
	if h.err != nil {
		return false
	}
	var err error
	if h.out, err = emupb.Append(h.out, message, payloadBytes); err != nil {
		h.end(err)
	}
	return err == nil
}

func (h *Host) flush() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.writeIf(true)
	return h.err
}

func (h *Host) writeIf(now bool) {
	if !now || len(h.out) == 0 {
		return
	}
	if _, err := h.socket.Write(h.out); err != nil {
		h.err = fmt.Errorf("writing to the agent: %w", err)
	}
	h.out = h.out[:0]
}
