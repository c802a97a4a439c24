package mrp

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/tilecast/tilecast/emuagent/emu"
)

// maxUnpackedBytes is far more than the largest memory, sounds, saves and checkpoints take together.
const maxUnpackedBytes = 256 << 20

var _ emu.Packer = (*Runtime)(nil)

// Unpack implements emu.Packer. The first section is the snapshot's header.
func (*Runtime) Unpack(snapshot []byte) ([][]byte, error) {
	if len(snapshot) < snapshotHeaderSize {
		return nil, errors.New("it is not a snapshot of an MRP game")
	}
	header := bytes.Clone(snapshot[:snapshotHeaderSize])
	_, body, err := unseal(snapshot, [sha256.Size]byte(header[snapshotDigestAt:]))
	if err != nil {
		return nil, err
	}
	decompressor, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(snapshotWindow))
	if err != nil {
		return nil, err
	}
	defer decompressor.Close()
	sections, reader := [][]byte{header}, &sectionReader{body: decompressor}
	for room := maxUnpackedBytes; room > 0; room -= 64 {
		section := reader.next(&room)
		if section == nil && errors.Is(reader.err, io.EOF) {
			return sections, nil
		}
		if reader.err != nil {
			break
		}
		sections = append(sections, section)
	}
	return nil, fmt.Errorf("it is damaged or too large: %w", reader.err)
}

// Pack implements emu.Packer.
func (*Runtime) Pack(sections [][]byte) ([]byte, error) {
	if len(sections) == 0 || len(sections[0]) != snapshotHeaderSize {
		return nil, errors.New("these are not the sections of an MRP game")
	}
	header := sections[0]
	return seal(binary.LittleEndian.Uint32(header[len(snapshotMagic):]), [sha256.Size]byte(header[snapshotDigestAt:]), sections[1:])
}
