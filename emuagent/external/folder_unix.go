//go:build unix

package external

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const folderPrefix = "tilecast-emulator-"

// newFolder makes a process's folder. It is locked while it is open, which tells it from those of an agent that was killed.
func newFolder() (*os.File, error) {
	path, err := os.MkdirTemp("", folderPrefix)
	if err != nil {
		return nil, err
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	_ = lock(folder) // Where there are no locks, sweepFolders gets none either.
	return folder, nil
}

func lock(folder *os.File) error {
	return syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// sweepFolders removes what killed agents have left, as far as it may.
func sweepFolders() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		folder, err := os.OpenFile(filepath.Join(os.TempDir(), entry.Name()), os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		// A new one may be about to be locked.
		if info, err := folder.Stat(); err == nil && time.Since(info.ModTime()) > time.Minute && lock(folder) == nil {
			_ = os.RemoveAll(folder.Name())
		}
		folder.Close()
	}
}
