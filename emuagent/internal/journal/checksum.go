package journal

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"unsafe"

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
	for _, part := range [][]byte{bytesOf([]int64{int64(frame.Time)}), bytesOf(frame.Picture.RGB565), bytesOf(frame.Picture.XRGB)} {
		d.checksum = crc32.Update(d.checksum, castagnoli, part)
	}
}

// bytesOf spares each frame a copy. Every platform that we build for is little-endian.
func bytesOf[T uint16 | uint32 | int64](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

func checksumOfFiles(files emu.Files) (checksum uint32) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := binary.LittleEndian.AppendUint64(append([]byte(name), 0), uint64(len(files[name])))
		checksum = crc32.Update(crc32.Update(checksum, castagnoli, header), castagnoli, files[name])
	}
	return checksum
}
