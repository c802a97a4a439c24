package mrp

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
)

var errOtherSaves = errors.New("the saved files are not those that it was taken with")

// unseal checks a snapshot's header and checksum, and returns its version and its compressed body.
func unseal(snapshot []byte, digest [sha256.Size]byte) (version uint32, body []byte, err error) {
	end := len(snapshot) - crc32.Size
	if end < snapshotHeaderSize || !bytes.HasPrefix(snapshot, []byte(snapshotMagic)) {
		return 0, nil, errors.New("it is not a snapshot of an MRP game")
	}
	switch version = binary.LittleEndian.Uint32(snapshot[len(snapshotMagic):]); {
	case version != versionWithSaves && version != versionWithoutSaves:
		return 0, nil, fmt.Errorf("it has version %d, and this program reads only up to version %d", version, versionWithoutSaves)
	case binary.LittleEndian.Uint32(snapshot[end:]) != crc32.ChecksumIEEE(snapshot[:end]):
		return 0, nil, errors.New("it is damaged: its checksum is wrong")
	case !bytes.Equal(snapshot[snapshotDigestAt:snapshotHeaderSize], digest[:]):
		return 0, nil, errors.New("it was taken of another package")
	}
	return version, snapshot[snapshotHeaderSize:end], nil
}

// Restore implements emu.Runtime. The settings are those of the snapshot, not of game.
func (r *Runtime) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (emu.Machine, error) {
	return r.RestoreWithSaves(game, snapshot, nil, emit)
}

// RestoreWithSaves implements emu.SeparateRestorer.
func (r *Runtime) RestoreWithSaves(game emu.Game, snapshot []byte, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	version, body, err := unseal(snapshot, sha256.Sum256(game.Package))
	if err != nil {
		return nil, fmt.Errorf("cannot restore the snapshot: %w", err)
	}
	decompressor, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(snapshotWindow))
	if err != nil {
		return nil, err
	}
	defer decompressor.Close()
	sections := &sectionReader{body: decompressor}
	m, checkpoints, err := r.readBody(game, sections, emit)
	if err != nil {
		return nil, fmt.Errorf("cannot restore the snapshot: it is damaged: %w", err)
	}
	if version == versionWithoutSaves {
		if err := m.attachSaves(saves); err != nil {
			m.cpu.Close()
			return nil, fmt.Errorf("cannot restore the snapshot: %w", err)
		}
	}
	if err := m.restoreCheckpoints(checkpoints, sections, r.saveQuota+spareSaveBytes); err != nil {
		m.cpu.Close()
		return nil, fmt.Errorf("cannot restore the snapshot: it is damaged: %w", err)
	}
	m.App.ForeignPlugin = m.findForeignPlugin()
	m.replaceForeignPlugin()
	return m, nil
}

// attachSaves puts each file's bytes in the place of its digest, which is what the snapshot held.
func (m *machine) attachSaves(saves emu.Files) error {
	files := m.files.State
	for key, file := range files.Files {
		data, found := saves[file.Name]
		if sum := sha256.Sum256(data); !found || !bytes.Equal(sum[:], file.Data) {
			return fmt.Errorf("%w: %q is missing or differs", errOtherSaves, file.Name)
		}
		files.Files[key] = vfs.File{Name: file.Name, Data: bytes.Clone(data)}
	}
	if len(saves) != len(files.Files) {
		return fmt.Errorf("%w: there are %d, not %d", errOtherSaves, len(saves), len(files.Files))
	}
	return m.files.Restore(files)
}

// sectionReader reads the body of a snapshot. After an error it reads nothing more.
type sectionReader struct {
	body io.Reader
	err  error
}

func (r *sectionReader) length(least, most int) int {
	var length uint32
	if r.err == nil {
		r.err = binary.Read(r.body, binary.LittleEndian, &length)
	}
	if r.err == nil && (int64(length) < int64(least) || int64(length) > int64(most)) {
		r.err = fmt.Errorf("a section has %d bytes, not %d to %d", length, least, most)
	}
	if r.err != nil {
		return 0
	}
	return int(length)
}

// next reads a section and takes its length from room. An empty one is nil.
func (r *sectionReader) next(room *int) []byte {
	length := r.length(0, *room)
	if length == 0 {
		return nil
	}
	*room -= length
	section := make([]byte, length)
	_, r.err = io.ReadFull(r.body, section)
	return section
}

// fill reads a section whose length is known.
func (r *sectionReader) fill(section []byte) {
	if r.length(len(section), len(section)) > 0 {
		_, r.err = io.ReadFull(r.body, section)
	}
}

// fillMemory is fill for a game's memory.
func (r *sectionReader) fillMemory(memory *guest.Memory) {
	size := r.length(len(memory.Bytes), len(memory.Bytes))
	buffer := make([]byte, 1<<16)
	for at := 0; at < size && r.err == nil; at += len(buffer) {
		part := buffer[:min(len(buffer), size-at)]
		_, r.err = io.ReadFull(r.body, part)
		memory.Replace(uint32(at), part)
	}
}

func (r *Runtime) readBody(game emu.Game, sections *sectionReader, emit func(emu.Event)) (m *machine, checkpoints []record, err error) {
	recordRoom, soundRoom, saveRoom := maxRecordBytes, maxSoundBytes, r.saveQuota+spareSaveBytes
	var saved record
	if err := json.Unmarshal(sections.next(&recordRoom), &saved); err != nil {
		return nil, nil, cmp.Or(sections.err, err)
	}
	if err := saved.Machine.validate(); err != nil {
		return nil, nil, err
	}

	m = r.newMachine(game, saved.Machine.Settings, nil, emit)
	m.state, m.cpu.State, m.restored = saved.Machine, arm.State(saved.CPU), true
	display := make([]byte, 2*len(m.display))
	sections.fill(display)
	m.loadDisplay(display)
	sections.fillMemory(&m.memory)
	for number := range m.Speaker.Channels {
		m.Speaker.Channels[number].Clip = sections.next(&soundRoom)
	}
	files := saved.Files.Files
	for _, key := range slices.Sorted(maps.Keys(files)) {
		files[key] = vfs.File{Name: files[key].Name, Data: sections.next(&saveRoom)}
	}
	if sections.err == nil {
		sections.err = m.files.Restore(saved.Files)
	}
	if sections.err != nil {
		m.cpu.Close()
		return nil, nil, sections.err
	}
	return m, saved.Checkpoints, nil
}

func (m *machine) loadDisplay(section []byte) { copy(m.displayBytes(), section) }

// validate checks all that the machine takes for granted.
func (s *state) validate() error {
	if err := s.Settings.validate(); err != nil {
		return err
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
	case len(s.App.Pending) > 2*maxPending || len(s.Inputs.Queue) > 2*maxQueuedInputs || slices.ContainsFunc(s.Inputs.Queue, badInput),
		s.Inputs.FreshUntil > s.Clock+shortestPress:
		return errors.New("its inputs are out of range")
	case len(s.Controls.Open) > maxControls || slices.ContainsFunc(s.Controls.Open, badControl):
		return errors.New("its controls are out of range")
	case !s.Screen.Detection.valid():
		return errors.New("its screen is out of range")
	case s.Speaker.Volume < 0 || s.Speaker.Volume > fullVolume:
		return errors.New("its volume is out of range")
	}
	return s.validateBilling()
}
