package disk

import (
	"errors"
	"os"
	"path/filepath"
)

// Reserve is a file that takes up room, so that there is some to give back when the disk is full.
type Reserve struct {
	Path  string
	Bytes int64
}

// Fill grows the file to its size, or as far as the disk allows.
func (r Reserve) Fill() error {
	if err := os.MkdirAll(filepath.Dir(r.Path), 0o700); err != nil {
		return err
	}
	return r.change(func(file *os.File, size int64) error {
		// In steps, since a step that does not fit may get nothing.
		const step = 256 << 10
		for ; size < r.Bytes; size += step {
			if err := allocate(file, size, min(step, r.Bytes-size)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Release gives the disk some bytes back, or all that are left.
func (r Reserve) Release(bytes int64) error {
	return r.change(func(file *os.File, size int64) error { return file.Truncate(max(size-bytes, 0)) })
}

func (r Reserve) change(resize func(file *os.File, size int64) error) error {
	file, err := os.OpenFile(r.Path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		err = resize(file, info.Size())
	}
	return errors.Join(err, file.Close())
}

func writeZeros(file *os.File, offset, length int64) error {
	_, err := file.WriteAt(make([]byte, length), offset)
	return err
}
