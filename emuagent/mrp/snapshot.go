package mrp

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
)

// docs/mrp.md specifies the format. Every version that was ever written must stay readable.
const (
	snapshotMagic      = "TCMRPSNP"
	snapshotDigestAt   = len(snapshotMagic) + 4
	snapshotHeaderSize = snapshotDigestAt + sha256.Size
	snapshotWindow     = 1 << 20
	maxRecordBytes     = 16 << 20
	// spareSaveBytes allows for saves that were written under a higher quota.
	spareSaveBytes = 32 << 20
)

// The versions differ only in what stands for each saved file: its bytes, or their SHA-256.
const (
	versionWithSaves    uint32 = 1
	versionWithoutSaves uint32 = 2
)

// record is the part of a snapshot that is JSON.
type record struct {
	Machine state     `json:"machine"`
	CPU     registers `json:"cpu"`
	Files   vfs.State `json:"files"`
	// Checkpoints are the moments that a refused SMS can go back to. They have none of their own.
	Checkpoints []record `json:"checkpoints,omitempty"`
}

// sectionCount is the number of sections that go with a record.
func (r record) sectionCount() int { return 2 + channelCount + len(r.Files.Files) }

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

func (m *machine) Snapshot() ([]byte, error) { return m.snapshot(versionWithSaves, m.fileData) }

func (m *machine) fileData(key string) []byte { return m.files.Files[key].Data }

// SnapshotWithoutSaves implements emu.SeparateSnapshotter.
func (m *machine) SnapshotWithoutSaves() ([]byte, error) {
	return m.snapshot(versionWithoutSaves, m.files.Digest)
}

func (m *machine) snapshot(version uint32, fileSection func(key string) []byte) ([]byte, error) {
	if m.err != nil {
		return nil, fmt.Errorf("no snapshot can be taken: %w", m.err)
	}
	saved := record{Machine: m.state, CPU: registers(m.cpu.State), Files: m.files.State}
	for _, c := range m.checkpoints {
		saved.Checkpoints = append(saved.Checkpoints, c.record)
	}
	text, err := json.Marshal(saved)
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(m) // Its memory lasts only as long as it does.
	return seal(version, m.digest(), slices.Concat([][]byte{text}, m.sections(fileSection), m.checkpointSections()))
}

// sections returns the display, the memory, the clips and the files. They are valid until the next step.
func (m *machine) sections(fileSection func(key string) []byte) [][]byte {
	sections := [][]byte{m.displayBytes(), m.memory.Bytes}
	for _, c := range m.Speaker.Channels {
		sections = append(sections, c.Clip)
	}
	for _, key := range slices.Sorted(maps.Keys(m.files.Files)) {
		sections = append(sections, fileSection(key))
	}
	return sections
}

// seal compresses the sections, each after its length, between the header and the checksum.
func seal(version uint32, digest [sha256.Size]byte, sections [][]byte) ([]byte, error) {
	out := bytes.NewBuffer(append(binary.LittleEndian.AppendUint32([]byte(snapshotMagic), version), digest[:]...))
	compressor := compressors.Get().(*zstd.Encoder)
	defer compressors.Put(compressor)
	compressor.Reset(out)
	for _, section := range sections {
		if err := binary.Write(compressor, binary.LittleEndian, uint32(len(section))); err != nil {
			return nil, err
		}
		if _, err := compressor.Write(section); err != nil {
			return nil, err
		}
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(out.Bytes())), nil
}
