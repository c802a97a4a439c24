package gamepack

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/internal/zipfile"
)

// LoadFolder reads every file below dir, within the limits of a package.
func LoadFolder(fsys fs.FS, dir string) (map[string][]byte, error) {
	l := loader{fsys: fsys, files: map[string][]byte{}}
	return l.files, walkFolder(fsys, dir, "", l.add)
}

// visitor gets a resource's path, and the name by which its game sees it.
type visitor func(source, name string) error

func walkFolder(fsys fs.FS, dir, prefix string, visit visitor) error {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := walk(fsys, dir, entry, prefix, visit); err != nil {
			return err
		}
	}
	return nil
}

// walk passes over links: one from an unpacked archive could point at any file of the host.
func walk(fsys fs.FS, dir string, entry fs.DirEntry, prefix string, visit visitor) error {
	source, name := path.Join(dir, entry.Name()), path.Join(prefix, textfile.DecodeName(entry.Name()))
	switch {
	case zipfile.IsLitter(entry.Name()):
	case entry.IsDir():
		return walkFolder(fsys, source, name, visit)
	case entry.Type().IsRegular():
		return visit(source, name)
	}
	return nil
}

// loader reads files, within the limits of a package.
type loader struct {
	fsys  fs.FS
	files map[string][]byte
	bytes int64
}

func (l *loader) add(source, name string) error {
	if len(l.files) == MaxFiles {
		return fmt.Errorf("%s: %w: a game may have %d files", source, ErrTooLarge, MaxFiles)
	}
	data, err := l.read(source)
	if err != nil {
		return err
	}
	if other, taken := l.files[name]; taken && !bytes.Equal(other, data) {
		return fmt.Errorf("%s: the game would see another file as %q too; remove one", source, name)
	}
	l.files[name] = data
	return nil
}

// ReadUpTo reads a file that is no part of a package.
func ReadUpTo(fsys fs.FS, name string, limit int64) ([]byte, error) {
	data, err := (&loader{fsys: fsys, bytes: MaxBytes - limit}).read(name)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s: too large: it may have %d KiB", name, limit>>10)
	}
	return data, err
}

// ErrTooLarge is wrapped by the errors for a package that is past a limit.
var ErrTooLarge = errors.New("too large")

func (l *loader) read(name string) ([]byte, error) {
	info, err := fs.Stat(l.fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not an ordinary file", name)
	case info.Size() > MaxBytes && isArchiveName(name):
		return nil, fmt.Errorf("%s: %w: an archive may have %d MiB; unpack it", name, ErrTooLarge, MaxBytes>>20)
	case info.Size() > MaxBytes-l.bytes:
		return nil, fmt.Errorf("%s: %w: a game's files together may have %d MiB", name, ErrTooLarge, MaxBytes>>20)
	}
	l.bytes += info.Size()
	data, err := fs.ReadFile(l.fsys, name)
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	return data, err
}
