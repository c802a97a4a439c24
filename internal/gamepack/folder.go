package gamepack

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/internal/zipfile"
)

// Beside NAME.mrp or any other game, in a folder or a zip, may lie:
//
//	NAME.json    its parameters
//	NAME/        a folder that the game sees as NAME/, as it lay on the phone
//	NAME.files/  files that the game sees in its own folder
//
// Whatever is in those two folders belongs to that game, even if it is named like a game itself.
// Names are matched without case, since these folders often come from a FAT memory card.
const (
	parametersSuffix = ".json"
	resourcesSuffix  = ".files"
)

// Stem is a file's name in UTF-8, without its folders and its suffix.
func Stem(name string) string {
	name = textfile.DecodeName(path.Base(name))
	return strings.TrimSuffix(name, path.Ext(name))
}

// ownerOf returns the stem, in lower case, of the game that a file or a folder belongs to if such a game lies beside it.
// It is "" for a file that can belong to none.
func ownerOf(name string, isFolder bool) string {
	switch {
	case hasSuffix(name, parametersSuffix, resourcesSuffix):
		return strings.ToLower(Stem(name))
	case isFolder:
		return strings.ToLower(textfile.DecodeName(name))
	}
	return ""
}

// Find returns the games below root, in the order of their names, or root itself if it is a file.
// It goes on past a folder that it cannot read, and returns that error along with the rest.
func (f Formats) Find(fsys fs.FS, root string) ([]string, error) {
	return f.find(fsys, root, f.IsGameName)
}

func (f Formats) find(fsys fs.FS, root string, wanted func(name string) bool) ([]string, error) {
	info, err := fs.Stat(fsys, root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	return f.findBelow(fsys, root, wanted, []fs.FileInfo{info})
}

// findBelow follows links, so it needs the folders above dir to notice a cycle.
func (f Formats) findBelow(fsys fs.FS, dir string, wanted func(string) bool, above []fs.FileInfo) ([]string, error) {
	entries, err := fs.ReadDir(fsys, dir)
	forPrograms, games := programStems(fsys, dir, entries), stems{}
	isGame := func(name string) bool { return f.IsGameName(name) || forPrograms.has(name) }
	for _, entry := range entries {
		if !entry.IsDir() && !zipfile.IsLitter(entry.Name()) && isGame(entry.Name()) {
			games[strings.ToLower(Stem(entry.Name()))] = true
		}
	}
	var names []string
	for _, entry := range entries {
		if zipfile.IsLitter(entry.Name()) {
			continue
		}
		name := path.Join(dir, entry.Name())
		info, statErr := fs.Stat(fsys, name)
		switch {
		case statErr != nil || !info.IsDir():
			// A broken link is listed too, so that loading it names the cause.
			if wanted(name) || forPrograms.has(name) {
				names = append(names, name)
			}
		case hasSuffix(name, resourcesSuffix), games[ownerOf(entry.Name(), true)]:
		case !slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			more, belowErr := f.findBelow(fsys, name, wanted, append(above, info))
			names, err = append(names, more...), errors.Join(err, belowErr)
		}
	}
	return names, err
}

// Load reads the named game with what is named after it. It does not validate the main file.
func Load(fsys fs.FS, name string) (Package, error) {
	return load(fsys, name, false)
}

// load takes all else beside the game as its resources too, if the game is alone there.
func load(fsys fs.FS, name string, alone bool) (Package, error) {
	l := loader{fsys: fsys, files: map[string][]byte{}}
	main, err := l.read(name)
	if err != nil {
		return Package{}, err
	}
	siblings, err := fs.ReadDir(fsys, path.Dir(name))
	if err != nil {
		return Package{}, err
	}
	p, stem := Package{Main: main, Resources: l.files}, strings.ToLower(Stem(name))
	for _, sibling := range siblings {
		source, plain := path.Join(path.Dir(name), sibling.Name()), textfile.DecodeName(sibling.Name())
		switch owner := ownerOf(sibling.Name(), !sibling.Type().IsRegular()); {
		case sibling.Name() == path.Base(name):
		case owner == "" || owner != stem:
			if alone {
				err = l.add(sibling, source, plain)
			}
		case hasSuffix(plain, parametersSuffix):
			p.Parameters, err = readParameters(fsys, source)
		case hasSuffix(plain, resourcesSuffix):
			err = l.addFolder(source, "")
		default:
			err = l.addFolder(source, plain)
		}
		if err != nil {
			return Package{}, err
		}
	}
	return p, nil
}

// LoadFolder reads every file below dir, within the limits of a package.
func LoadFolder(fsys fs.FS, dir string) (map[string][]byte, error) {
	l := loader{fsys: fsys, files: map[string][]byte{}}
	return l.files, l.addFolder(dir, "")
}

func readParameters(fsys fs.FS, name string) (Parameters, error) {
	data, err := (&loader{fsys: fsys}).read(name)
	if err != nil {
		return Parameters{}, err
	}
	parameters, err := ParseParameters(data)
	if err != nil {
		return Parameters{}, fmt.Errorf("%s: %w", name, err)
	}
	return parameters, nil
}

type loader struct {
	fsys  fs.FS
	files map[string][]byte
	bytes int64
}

func (l *loader) addFolder(dir, prefix string) error {
	entries, err := fs.ReadDir(l.fsys, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := l.add(entry, path.Join(dir, entry.Name()), path.Join(prefix, textfile.DecodeName(entry.Name()))); err != nil {
			return err
		}
	}
	return nil
}

// add passes over links: one from an unpacked archive could point at any file of the host.
func (l *loader) add(entry fs.DirEntry, source, name string) error {
	switch {
	case zipfile.IsLitter(entry.Name()):
		return nil
	case entry.IsDir():
		return l.addFolder(source, name)
	case !entry.Type().IsRegular():
		return nil
	case len(l.files) == MaxFiles:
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

// ErrTooLarge is wrapped by the errors for a package that is past a limit.
var ErrTooLarge = errors.New("too large")

func (l *loader) read(name string) ([]byte, error) {
	info, err := fs.Stat(l.fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not an ordinary file", name)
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
