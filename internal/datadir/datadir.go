// Package datadir claims the folder in which one process keeps its files.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/textfile"
)

const (
	// version rises when the folder's layout changes.
	version     = 1
	versionFile = "tilecast.version"
	lockFile    = "tilecast.lock"
)

// ErrInUse is wrapped by the error for a folder that another process has claimed.
var ErrInUse = errors.New("another tilecast is using")

// Claim makes the folder if need be, and keeps other processes out until release is called
// or this process ends, however it does.
func Claim(dir string) (release func(), err error) {
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, fmt.Errorf("%w %s", ErrInUse, dir)
	}
	release = func() { _ = lock.Unlock() }
	if err = Check(dir); errors.Is(err, fs.ErrNotExist) {
		err = atomicfile.Write(filepath.Join(dir, versionFile), fmt.Appendln(nil, version))
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// Check refuses a folder that a newer tilecast has used. For one that none has, the error is fs.ErrNotExist.
func Check(dir string) error {
	path := filepath.Join(dir, versionFile)
	text, err := textfile.ReadLine(path)
	if err != nil {
		return err
	}
	found, err := strconv.Atoi(text)
	if err != nil {
		return fmt.Errorf("%s does not hold a version number", path)
	}
	if found > version {
		return fmt.Errorf("%s was written by a newer tilecast (layout %d, and this one knows up to %d)", dir, found, version)
	}
	return nil
}

// makePrivate leaves alone a folder that holds something already, which others may need to reach.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err == nil && len(entries) == 0 {
		// A mounted volume may belong to someone else. Each file in it is private all the same.
		_ = os.Chmod(dir, 0o700)
	}
	return err
}
