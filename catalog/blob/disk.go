package blob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/atomicfile"
)

const (
	partialPrefix = ".partial-"
	// abandonedAfter is the age at which a partial file can belong to no living writer.
	abandonedAfter = 24 * time.Hour
)

type disk struct{ dir string }

func openDisk(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("the package store: %w", err)
	}
	d := disk{dir}
	d.removeAbandoned()
	return &Store{backend: d, name: dir}, nil
}

// filePath reads file:///dir, file://dir and file:///C:/dir.
func filePath(u *url.URL) string {
	path := u.Host + u.Path
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" {
		path = rest
	}
	return filepath.FromSlash(path)
}

// removeAbandoned clears up after writers that were killed. What it cannot remove does no harm.
func (d disk) removeAbandoned() {
	entries, _ := os.ReadDir(d.dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(d.dir, entry.Name()))
		}
	}
}

func (d disk) put(_ context.Context, name string, data []byte) error {
	return atomicfile.Write(filepath.Join(d.dir, name), data)
}

func (d disk) get(_ context.Context, name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(d.dir, name))
	return data, diskError(err)
}

func (d disk) remove(_ context.Context, name string) error {
	return diskError(os.Remove(filepath.Join(d.dir, name)))
}

func (d disk) list(context.Context) ([]string, error) {
	entries, err := os.ReadDir(d.dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (disk) close() {}

func diskError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	}
	return err
}
