package zipfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"math"
)

// maxDirectoryBytes bounds a zip's list of entries, which is held in memory. It allows 200 bytes for each.
const maxDirectoryBytes = 4 << 20

// OpenAt is Open for a zip that is not in memory. What it takes does not grow with the size of the zip.
func OpenAt(file io.ReaderAt, size int64) (*zip.Reader, error) {
	entries, err := countEntries(file, size)
	if err != nil {
		return nil, err
	}
	limited := &limitedReader{file, maxDirectoryBytes}
	archive, err := open(limited, size, entries)
	if limited.left < 0 {
		return nil, errLongDirectory
	}
	limited.left = math.MaxInt64
	return archive, err
}

var errLongDirectory = errors.New("the zip's list of files is too long")

func countEntries(file io.ReaderAt, size int64) (count int, err error) {
	// The pieces overlap by less than a signature, so each is counted once.
	const step = 64 << 10
	piece := make([]byte, step+len(entrySignature)-1)
	for at := int64(0); at < size; at += step {
		n, err := file.ReadAt(piece, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		count += bytes.Count(piece[:n], []byte(entrySignature))
	}
	return count, nil
}

type limitedReader struct {
	io.ReaderAt
	left int64
}

func (r *limitedReader) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, errLongDirectory
	}
	return r.ReaderAt.ReadAt(p, offset)
}
