package mrp

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/draw"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
)

// docs/mrp.md specifies the format. Every version that was ever written must stay readable.
const (
	snapshotMagic      = "TCMRPSNP"
	snapshotVersion    = 1
	snapshotDigestAt   = len(snapshotMagic) + 4
	snapshotHeaderSize = snapshotDigestAt + sha256.Size
	snapshotWindow     = 1 << 20
	// maxRecordBytes is enough for all the state of a game but its saves.
	maxRecordBytes = 32 << 20
)

// record is the part of a snapshot that is JSON.
type record struct {
	Machine state     `json:"machine"`
	CPU     registers `json:"cpu"`
	Files   vfs.State `json:"files"`
}

// registers is arm.State, under names that are ours to keep.
type registers struct {
	R     [16]uint32 `json:"r"`
	N     bool       `json:"n"`
	Z     bool       `json:"z"`
	C     bool       `json:"c"`
	V     bool       `json:"v"`
	Q     bool       `json:"q"`
	Thumb bool       `json:"thumb"`
}

// The options are constant and valid, so making a compressor cannot fail.
var compressors = sync.Pool{New: func() any {
	compressor, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(snapshotWindow), zstd.WithEncoderCRC(false))
	return compressor
}}

func (m *machine) Snapshot() ([]byte, error) {
	if m.err != nil {
		return nil, fmt.Errorf("no snapshot can be taken: %w", m.err)
	}
	text, err := json.Marshal(record{m.state, registers(m.cpu.State), m.files.State})
	if err != nil {
		return nil, err
	}
	display := make([]byte, 0, 2*len(m.display))
	for _, pixel := range m.display {
		display = binary.LittleEndian.AppendUint16(display, pixel)
	}
	return seal(m.digest(), binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text, display, m.memory.Bytes)
}

// seal compresses the parts of a snapshot's body, and puts the header and the checksum around it.
func seal(digest [sha256.Size]byte, body ...[]byte) ([]byte, error) {
	out := bytes.NewBuffer(append(binary.LittleEndian.AppendUint32([]byte(snapshotMagic), snapshotVersion), digest[:]...))
	compressor := compressors.Get().(*zstd.Encoder)
	defer compressors.Put(compressor)
	compressor.Reset(out)
	for _, part := range body {
		if _, err := compressor.Write(part); err != nil {
			return nil, err
		}
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(out.Bytes())), nil
}

// unseal checks a snapshot's header and checksum, and returns its compressed body.
func unseal(snapshot []byte, digest [sha256.Size]byte) ([]byte, error) {
	end := len(snapshot) - crc32.Size
	if end < snapshotHeaderSize || !bytes.HasPrefix(snapshot, []byte(snapshotMagic)) {
		return nil, errors.New("it is not a snapshot of an MRP game")
	}
	switch version := binary.LittleEndian.Uint32(snapshot[len(snapshotMagic):]); {
	case version != snapshotVersion:
		return nil, fmt.Errorf("it has version %d, and this program reads only up to version %d", version, snapshotVersion)
	case binary.LittleEndian.Uint32(snapshot[end:]) != crc32.ChecksumIEEE(snapshot[:end]):
		return nil, errors.New("it is damaged: its checksum is wrong")
	case !bytes.Equal(snapshot[snapshotDigestAt:snapshotHeaderSize], digest[:]):
		return nil, errors.New("it was taken of another package")
	}
	return snapshot[snapshotHeaderSize:end], nil
}

// Restore implements emu.Runtime. The settings are those of the snapshot, not of game.
func (r *Runtime) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (emu.Machine, error) {
	body, err := unseal(snapshot, sha256.Sum256(game.Package))
	if err != nil {
		return nil, fmt.Errorf("cannot restore the snapshot: %w", err)
	}
	decompressor, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(snapshotWindow))
	if err != nil {
		return nil, err
	}
	defer decompressor.Close()
	m, err := r.readBody(game, decompressor, emit)
	if err != nil {
		return nil, fmt.Errorf("cannot restore the snapshot: it is damaged: %w", err)
	}
	return m, nil
}

func (r *Runtime) readBody(game emu.Game, body io.Reader, emit func(emu.Event)) (*machine, error) {
	var length uint32
	if err := binary.Read(body, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if int64(length) > maxRecordBytes+2*int64(r.saveQuota) {
		return nil, fmt.Errorf("its record of %d bytes is too large", length)
	}
	text, err := io.ReadAll(io.LimitReader(body, int64(length)))
	if err != nil {
		return nil, err
	}
	var saved record
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, err
	}
	if err := saved.Machine.validate(); err != nil {
		return nil, err
	}

	m := r.newMachine(game, saved.Machine.Settings, nil, emit)
	m.state, m.cpu.State, m.restored = saved.Machine, arm.State(saved.CPU), true
	if err := m.files.Restore(saved.Files); err != nil {
		return nil, err
	}
	display := make([]byte, 2*len(m.display))
	for _, part := range [][]byte{display, m.memory.Bytes} {
		if _, err := io.ReadFull(body, part); err != nil {
			return nil, err
		}
	}
	canvas := draw.NewCanvas(display, m.Settings.Width, m.Settings.Height)
	canvas.CopyTo(m.display, canvas.Bounds())
	return m, nil
}

// validate checks all that the machine takes for granted.
func (s *state) validate() error {
	if err := s.Settings.validate(); err != nil {
		return err
	}
	soundBytes := 0
	for _, c := range s.Speaker.Channels {
		soundBytes += len(c.Clip)
	}
	badInput := func(in input) bool { return in.Action > comeBack || in.Key > finger || in.At > maxClock }
	badControl := func(c control) bool {
		return len(c.Items) > maxMenuItems || len(c.Text) > 4*maxMessage || c.MaxLength > maxEntry
	}
	switch running := s.App.Running; {
	case s.Clock < 0 || s.Clock > maxClock+maxCallbackTime || s.App.TimerDue > s.Clock+maxCallbackTime:
		return errors.New("its clock is out of range")
	case running != nil && (running.Work < 0 || running.Work > callbackBudget || running.Began < 0 ||
		running.Began > s.Clock || running.Wake < 0 || running.Wake > s.Clock+maxSleep):
		return errors.New("its callback is out of range")
	case len(s.App.Pending) > 2*maxPending || len(s.Inputs.Queue) > 2*maxQueuedInputs || slices.ContainsFunc(s.Inputs.Queue, badInput):
		return errors.New("its inputs are out of range")
	case len(s.Controls.Open) > maxControls || slices.ContainsFunc(s.Controls.Open, badControl):
		return errors.New("its controls are out of range")
	case soundBytes > maxSoundBytes+maxClipBytes || s.Speaker.Volume < 0 || s.Speaker.Volume > fullVolume:
		return errors.New("its sounds are out of range")
	}
	return nil
}
