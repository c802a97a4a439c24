package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	// Unlike the standard one, this gzip's output is pinned by go.mod, whichever Go builds it.
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/simplifiedchinese"
)

type manifest struct {
	ID          uint32 `json:"id"`
	Title       string `json:"title"`
	Vendor      string `json:"vendor"`
	Description string `json:"description"`
	// Version is 1 by default, and Code, the name of the member with the code, is cfunction.ext.
	Version uint32 `json:"version"`
	Code    string `json:"code"`
}

type member struct {
	name string
	data []byte
}

const headerSize = 240

var le, be = binary.LittleEndian, binary.BigEndian

// container lays out a header, an index, and a gzipped record for each member.
func container(fileName string, game manifest, members []member) ([]byte, error) {
	recordsAt := headerSize
	for _, m := range members {
		recordsAt += len(appendName(nil, m.name)) + 12
	}
	var index, records []byte
	seen := map[string]bool{}
	for _, m := range members {
		if seen[m.name] {
			return nil, fmt.Errorf("two assets are named %s", m.name)
		}
		seen[m.name] = true
		stored, err := deflate(m.data)
		if err != nil {
			return nil, err
		}
		records = le.AppendUint32(appendName(records, m.name), uint32(len(stored)))
		index = le.AppendUint32(appendName(index, m.name), uint32(recordsAt+len(records)))
		index = le.AppendUint32(le.AppendUint32(index, uint32(len(stored))), 0)
		records = append(records, stored...)
	}

	file := slices.Concat(make([]byte, headerSize), index, records)
	copy(file, "MRPG")
	le.PutUint32(file[4:], uint32(recordsAt-8))
	le.PutUint32(file[8:], uint32(len(file)))
	le.PutUint32(file[12:], headerSize)
	le.PutUint32(file[68:], game.ID)
	le.PutUint32(file[72:], game.Version)
	be.PutUint32(file[192:], game.ID)
	be.PutUint32(file[196:], game.Version)
	for _, field := range []struct {
		text     string
		at, size int
	}{{fileName, 16, 12}, {game.Title, 28, 24}, {game.Vendor, 88, 40}, {game.Description, 128, 64}} {
		gbk, err := simplifiedchinese.GBK.NewEncoder().String(field.text)
		if err != nil || len(gbk) > field.size {
			return nil, fmt.Errorf("%q does not fit in %d bytes of GBK", field.text, field.size)
		}
		copy(file[field.at:], gbk)
	}
	le.PutUint32(file[84:], crc32.ChecksumIEEE(file))
	return file, nil
}

func appendName(to []byte, name string) []byte {
	return append(le.AppendUint32(to, uint32(len(name)+1)), name+"\x00"...)
}

func deflate(data []byte) ([]byte, error) {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	if _, err := writer.Write(data); err != nil {
		return nil, err
	}
	err = writer.Close()
	return packed.Bytes(), err
}
