// Package packtest builds MRP packages for tests.
package packtest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
)

// Member is a file for a package. Its data is stored as it is.
type Member struct {
	Name string
	Data []byte
}

var le = binary.LittleEndian

func appendName(b []byte, name string) []byte {
	return append(append(le.AppendUint32(b, uint32(len(name)+1)), name...), 0)
}

func appendRecords(b []byte, members []Member) []byte {
	for _, m := range members {
		b = append(le.AppendUint32(appendName(b, m.Name), uint32(len(m.Data))), m.Data...)
	}
	return b
}

// Build returns a package with an index, called fileName on the phone.
// Its checksum and total length are zero, as wrong as in many real ones.
func Build(fileName string, members ...Member) []byte {
	const headerSize = 240
	offset := headerSize
	for _, m := range members {
		offset += 4 + len(m.Name) + 1 + 12
	}
	b := make([]byte, headerSize)
	copy(b, "MRPG")
	le.PutUint32(b[4:], uint32(offset-8))
	le.PutUint32(b[12:], headerSize)
	copy(b[16:28], fileName)
	for _, m := range members {
		offset += 4 + len(m.Name) + 1 + 4
		b = le.AppendUint32(appendName(b, m.Name), uint32(offset))
		b = le.AppendUint64(b, uint64(len(m.Data)))
		offset += len(m.Data)
	}
	return appendRecords(b, members)
}

// BuildBare returns a package with no index and the shortest header, as games build in memory.
func BuildBare(members ...Member) []byte {
	b := appendRecords([]byte("MRPG\x04\x00\x00\x00\x00\x00\x00\x00"), members)
	le.PutUint32(b[8:], uint32(len(b)))
	return b
}

// Gzip compresses a member's data.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	// Writing to memory cannot fail.
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}
