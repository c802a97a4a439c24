package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// allocate takes blocks without writing to them, where the file system can.
func allocate(file *os.File, offset, length int64) error {
	err := unix.Fallocate(int(file.Fd()), 0, offset, length)
	if errors.Is(err, errors.ErrUnsupported) {
		return writeZeros(file, offset, length)
	}
	return err
}
