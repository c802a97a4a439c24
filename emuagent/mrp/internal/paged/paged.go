// Package paged keeps copies of large byte slices that are mostly zero, or mostly like another copy.
package paged

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// PageSize is the unit in which copies share their bytes.
const PageSize = 4096

var zeros [PageSize]byte

// Copy is the pages of a slice, of which only the last may be short. Nobody changes them.
type Copy [][]byte

// Of copies data. It shares the pages that are zero, or are the same in like.
func Of(data []byte, like Copy) Copy {
	c := make(Copy, 0, len(data)/PageSize+1)
	for page := range slices.Chunk(data, PageSize) {
		switch i := len(c); {
		case i < len(like) && bytes.Equal(page, like[i]):
			c = append(c, like[i])
		case bytes.Equal(page, zeros[:len(page)]):
			c = append(c, zeros[:len(page)])
		default:
			c = append(c, bytes.Clone(page))
		}
	}
	return c
}

// Len is the number of bytes.
func (c Copy) Len() int {
	if len(c) == 0 {
		return 0
	}
	return (len(c)-1)*PageSize + len(c[len(c)-1])
}

// Bytes returns the bytes in a new slice, which is nil if there are none.
func (c Copy) Bytes() []byte { return slices.Concat(c...) }

func pageOf(data []byte, number int) []byte {
	return data[min(len(data), number*PageSize):min(len(data), (number+1)*PageSize)]
}

// Diff returns the length, and then the number and bytes of each page that base does not have.
func (c Copy) Diff(base []byte) []byte {
	diff := binary.LittleEndian.AppendUint32(nil, uint32(c.Len()))
	for number, page := range c {
		if !bytes.Equal(page, pageOf(base, number)) {
			diff = append(binary.LittleEndian.AppendUint32(diff, uint32(number)), page...)
		}
	}
	return diff
}

var errBadDiff = errors.New("its pages do not add up")

// Patch is the reverse of Diff, for a result of at most limit bytes. It keeps diff, and not base.
func Patch(base, diff []byte, limit int) (Copy, error) {
	if len(diff) < 4 || int64(binary.LittleEndian.Uint32(diff)) > int64(limit) {
		return nil, errBadDiff
	}
	var c Copy
	left, diff := int(binary.LittleEndian.Uint32(diff)), diff[4:]
	for ; left > 0; left -= PageSize {
		size, page := min(left, PageSize), pageOf(base, len(c))
		switch {
		case len(diff) >= 4+size && binary.LittleEndian.Uint32(diff) == uint32(len(c)):
			c, diff = append(c, diff[4:4+size]), diff[4+size:]
		case len(page) == size:
			c = append(c, Of(page, nil)[0])
		default:
			return nil, errBadDiff
		}
	}
	if len(diff) > 0 {
		return nil, errBadDiff
	}
	return c, nil
}
