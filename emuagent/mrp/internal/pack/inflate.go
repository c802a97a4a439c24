package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// ErrTooLarge says that data inflates to more than the caller allows.
var ErrTooLarge = errors.New("it inflates past the limit")

var errGzipHeader = errors.New("its gzip header is cut short")

// Inflate returns the contents of a member, which is gzip or else stored as it is. The result may
// share memory with stored. As on a phone, the checksum in the gzip trailer is ignored.
// With an error it returns what it had inflated by then.
func Inflate(stored []byte, limit int) ([]byte, error) {
	if !bytes.HasPrefix(stored, []byte{0x1F, 0x8B}) {
		if len(stored) > limit {
			return nil, ErrTooLarge
		}
		return stored, nil
	}
	stream, ok := skipGzipHeader(stored)
	if !ok {
		return nil, errGzipHeader
	}
	// The trailer's size is only a hint, and is not trusted with much memory.
	hint := min(uint64(binary.LittleEndian.Uint32(stored[len(stored)-4:])), 32*uint64(len(stream)))
	out, _, err := inflate(stream, int(min(hint, uint64(limit))), limit)
	return out, err
}

// InflateStream inflates bare deflate data, and says how many bytes of it that took.
func InflateStream(stream []byte, limit int) (out []byte, used int, err error) {
	return inflate(stream, 0, limit)
}

type inflater struct {
	source bytes.Reader
	reader io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{reader: flate.NewReader(nil)} }}

func inflate(stream []byte, sizeHint, limit int) (out []byte, used int, err error) {
	z := inflaters.Get().(*inflater)
	defer inflaters.Put(z)
	defer z.source.Reset(nil)

	// No sound stream is much longer than its output, but empty blocks could take any time.
	stream = stream[:min(len(stream), limit+limit/8+1024)]
	z.source.Reset(stream)
	if err := z.reader.(flate.Resetter).Reset(&z.source, nil); err != nil {
		return nil, 0, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, sizeHint+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(z.reader, int64(limit)+1))
	if buffer.Len() > limit {
		err = ErrTooLarge
	}
	return buffer.Bytes(), len(stream) - z.source.Len(), err
}

func skipGzipHeader(b []byte) (stream []byte, ok bool) {
	const fixedSize, hasCRC, hasExtra, hasName, hasComment = 10, 2, 4, 8, 16
	if len(b) < fixedSize+2 {
		return nil, false
	}
	flags, b := b[3], b[fixedSize:]
	if flags&hasExtra != 0 {
		b = b[min(len(b), 2+int(binary.LittleEndian.Uint16(b))):]
	}
	for _, text := range []byte{hasName, hasComment} {
		if flags&text != 0 {
			_, b, _ = bytes.Cut(b, []byte{0})
		}
	}
	if flags&hasCRC != 0 {
		b = b[min(len(b), 2):]
	}
	return b, len(b) > 0
}
