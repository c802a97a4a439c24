package journal

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/tilecast/tilecast/emuagent/emu"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// drawn sums up the frames of a machine.
type drawn struct {
	frames   uint64
	checksum uint32
}

func (d *drawn) add(frame emu.Frame) {
	d.frames++
	d.checksum = crc32.Update(d.checksum, castagnoli, binary.LittleEndian.AppendUint64(nil, uint64(frame.Time)))
	d.checksum = crc32.Update(d.checksum, castagnoli, frame.Picture.Bytes())
}

func checksumOfFiles(files emu.Files) (checksum uint32) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := binary.LittleEndian.AppendUint64(append([]byte(name), 0), uint64(len(files[name])))
		checksum = crc32.Update(crc32.Update(checksum, castagnoli, header), castagnoli, files[name])
	}
	return checksum
}
