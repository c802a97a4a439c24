package gamefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/textfile"
)

// These bound a package, a game's resources, and a folder read with LoadFolder, each by itself.
const (
	maxBytes = 64 << 20
	maxFiles = 4096
)

// File is a game as it lies on disk.
type File struct {
	Game emu.Game
	// Title is the operator's own, from the parameters. It is empty if they give none.
	Title string
}

// Load reads the game at the given path with what lies beside it. It does not judge the package.
func Load(gamePath string) (File, error) {
	var file File
	var err error
	if file.Game.Package, err = readFile(gamePath, maxBytes); err != nil {
		return File{}, err
	}
	dir, name := filepath.Split(gamePath)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	siblings, err := os.ReadDir(filepath.Clean(dir))
	if err != nil {
		return File{}, err
	}
	resources := loader{files: emu.Files{}}
	// Names are matched without case, since these folders often come from a FAT memory card.
	for _, sibling := range siblings {
		siblingPath := filepath.Join(dir, sibling.Name())
		switch {
		case sibling.Name() == name:
		case strings.EqualFold(sibling.Name(), stem+parametersSuffix):
			err = file.readParameters(siblingPath)
		case strings.EqualFold(sibling.Name(), stem+resourcesSuffix):
			err = resources.addFolder(siblingPath, "")
		case strings.EqualFold(sibling.Name(), stem) && !sibling.Type().IsRegular():
			err = resources.addFolder(siblingPath, fileName(stem))
		}
		if err != nil {
			return File{}, err
		}
	}
	file.Game.Resources = resources.files
	return file, nil
}

// LoadFolder reads every file below dir.
func LoadFolder(dir string) (emu.Files, error) {
	all := loader{files: emu.Files{}}
	err := all.addFolder(dir, "")
	return all.files, err
}

type loader struct {
	files emu.Files
	bytes int
}

// addFolder passes over links inside dir: one from an unpacked archive could point at any host file.
func (l *loader) addFolder(dir, prefix string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, name := filepath.Join(dir, entry.Name()), path.Join(prefix, fileName(entry.Name()))
		switch {
		case isLitter(entry.Name()):
		case entry.IsDir():
			err = l.addFolder(source, name)
		case entry.Type().IsRegular():
			err = l.addFile(source, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) addFile(source, name string) error {
	if len(l.files) == maxFiles {
		return fmt.Errorf("%s: over the limit of %d files for a game's folders", source, maxFiles)
	}
	data, err := readFile(source, maxBytes-l.bytes)
	l.files[name] = data
	l.bytes += len(data)
	return err
}

// fileName repairs a name that an archiver left in GBK.
func fileName(name string) string {
	return textfile.Decode([]byte(name))
}

func readFile(name string, room int) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: name, Err: errNotAFile}
	case info.Size() > int64(room):
		return nil, &fs.PathError{Op: "read", Path: name, Err: errTooLarge}
	}
	return os.ReadFile(name)
}

var (
	errNotAFile = errors.New("not an ordinary file")
	errTooLarge = fmt.Errorf("too large: a package, or a game's folders together, may have %d MiB", maxBytes>>20)
)
