// Package pack reads the MRP container: a header, an index, and named members.
//
// Real packages often have a wrong checksum or total length, so neither is checked.
package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
)

// Magic starts every package.
const Magic = "MRPG"

const (
	headerSize   = 240
	maxNameBytes = 128
)

var errShortHeader = errors.New("it ends inside its header")

// Header describes a package.
type Header struct {
	// FileName is what the package expects to be called on the phone.
	FileName                   string
	Title, Vendor, Description string
	AppID, AppVersion          uint32
}

// ReadHeader reads the start of a package. Fields past the end of a short header are empty.
func ReadHeader(data []byte) Header {
	var b [headerSize]byte
	copy(b[:], data[:min(uint64(len(data)), recordsOffset(data))])
	text := func(from, to int) string { return gbk.Decode(guest.UntilNUL(b[from:to])) }
	return Header{
		FileName:    text(16, 28),
		Title:       text(28, 52),
		Vendor:      text(88, 128),
		Description: text(128, 192),
		AppID:       binary.BigEndian.Uint32(b[192:]),
		AppVersion:  binary.BigEndian.Uint32(b[196:]),
	}
}

// Member is one file in a package. Both slices point into the package.
type Member struct {
	Name []byte
	// Stored is the contents, often compressed. See Inflate.
	Stored []byte
	// Offset is where Stored starts in the package.
	Offset uint32
}

func recordsOffset(data []byte) uint64 {
	if len(data) < 8 {
		return 8
	}
	return uint64(binary.LittleEndian.Uint32(data[4:])) + 8
}

// Members lists a package by its index or, if it is of the old kind with none, by its records.
// An error ends the list. Names may repeat, and then the first counts.
func Members(data []byte) iter.Seq2[Member, error] {
	if recordsOffset(data) <= headerSize {
		return Records(data)
	}
	return func(yield func(Member, error) bool) {
		end := recordsOffset(data)
		if end > uint64(len(data)) {
			yield(Member{}, errors.New("it ends before its first member"))
			return
		}
		start := min(uint64(binary.LittleEndian.Uint32(data[12:])), end)
		for index := data[start:end]; len(index) > 0; {
			name, rest, ok := cutName(index)
			if !ok || len(rest) < 12 {
				yield(Member{}, errors.New("its index is garbled"))
				return
			}
			offset, length := binary.LittleEndian.Uint32(rest), binary.LittleEndian.Uint32(rest[4:])
			member, err := memberAt(data, name, uint64(offset), uint64(length))
			if !yield(member, err) || err != nil {
				return
			}
			index = rest[12:]
		}
	}
}

// Records lists a package without its index, which those that games build in memory lack.
func Records(data []byte) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		at := recordsOffset(data)
		if at > uint64(len(data)) {
			yield(Member{}, errShortHeader)
			return
		}
		for at < uint64(len(data)) {
			name, rest, ok := cutName(data[at:])
			if !ok || len(rest) < 4 {
				yield(Member{}, fmt.Errorf("the record at byte %d is garbled", at))
				return
			}
			offset, length := uint64(len(data)-len(rest)+4), uint64(binary.LittleEndian.Uint32(rest))
			member, err := memberAt(data, name, offset, length)
			if !yield(member, err) || err != nil {
				return
			}
			at = offset + length
		}
	}
}

// Find returns the first member with the name, and how many members it looked at.
func Find(members iter.Seq2[Member, error], name []byte) (found Member, visited int, ok bool) {
	for member, err := range members {
		visited++
		if err == nil && bytes.Equal(member.Name, name) {
			return member, visited, true
		}
	}
	return Member{}, visited, false
}

func cutName(b []byte) (name, rest []byte, ok bool) {
	if len(b) < 4 {
		return nil, nil, false
	}
	n := binary.LittleEndian.Uint32(b)
	if n == 0 || n > maxNameBytes || int(n) > len(b)-4 {
		return nil, nil, false
	}
	return guest.UntilNUL(b[4 : 4+n]), b[4+n:], true
}

func memberAt(data, name []byte, offset, length uint64) (Member, error) {
	if offset+length > uint64(len(data)) {
		return Member{}, fmt.Errorf("it is cut short, and ends before its member %q does", gbk.Decode(name))
	}
	return Member{Name: name, Stored: data[offset : offset+length], Offset: uint32(offset)}, nil
}
