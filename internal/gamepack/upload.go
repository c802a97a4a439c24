package gamepack

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/zipfile"
)

// Upload is a package as an operator sent it.
type Upload struct {
	Package Package
	// Name is that of the main file.
	Name string
	// Notes tell of files that may not have been taken as the operator meant.
	Notes []string
}

// ReadUpload takes a main file by itself, or a zip that holds one game. Resources may be named like
// games, so check says why a main file is none.
func ReadUpload(name string, data []byte, check func(main []byte) error) (Upload, error) {
	switch format := zipfile.OtherArchive(data); {
	case len(data) == 0:
		return Upload{}, errors.New("the file is empty")
	case format != "":
		return Upload{}, fmt.Errorf("the file is a %s archive; unpack it, and send the game or a zip", format)
	case !zipfile.Is(data):
		return Upload{Package: Package{Main: data}, Name: name}, nil
	}
	archive, err := zipfile.Open(data)
	if err != nil {
		return Upload{}, err
	}
	if size := zipfile.Size(archive.File); size > MaxBytes {
		return Upload{}, fmt.Errorf("%w: the zip unpacks to %d bytes, and the limit is %d MiB", ErrTooLarge, size, MaxBytes>>20)
	}
	games, err := findOnlyGame(archive, check)
	if err != nil {
		return Upload{}, err
	}
	p, err := load(archive, games[0], true)
	if err != nil {
		return Upload{}, err
	}
	for name, content := range p.Resources {
		if IsMainName(name) && bytes.Equal(content, p.Main) {
			delete(p.Resources, name)
		}
	}
	return Upload{Package: p, Name: games[0], Notes: notes(archive, games)}, nil
}

func isZipName(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

// FindWithZips is Find, and also returns every zip.
func FindWithZips(fsys fs.FS, root string) ([]string, error) {
	return find(fsys, root, func(name string) bool { return IsMainName(name) || isZipName(name) })
}

// LoadWithZips is Load, but reads a zip as ReadUpload does.
func LoadWithZips(fsys fs.FS, name string, check func(main []byte) error) (Upload, error) {
	if !isZipName(name) {
		p, err := Load(fsys, name)
		return Upload{Package: p, Name: name}, err
	}
	data, err := (&loader{fsys: fsys}).read(name)
	if err != nil {
		return Upload{}, err
	}
	return ReadUpload(name, data, check)
}

// findOnlyGame returns the names of all copies of the game, the best first.
func findOnlyGame(archive *zip.Reader, check func([]byte) error) ([]string, error) {
	names, err := Find(archive, ".")
	if err != nil {
		return nil, err
	}
	// "game.mrp" is more likely to have files named after it than "old/game.mrp" or "game (1).mrp".
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), len(a)-len(b))
	})
	var copies, others []string
	var game []byte
	var whyNot error
	for _, name := range names {
		if len(copies) > 0 && liesInFolderOf(name, copies[0]) {
			continue
		}
		main, err := (&loader{fsys: archive}).read(name)
		if err != nil {
			return nil, err
		}
		switch err := check(main); {
		case err != nil:
			whyNot = cmp.Or(whyNot, fmt.Errorf("the zip holds no game that runs: %s: %w", name, err))
		case copies == nil || bytes.Equal(main, game):
			copies, game = append(copies, name), main
		default:
			others = append(others, name)
		}
		if len(others) >= namesShown {
			break
		}
	}
	switch {
	case others != nil:
		return nil, fmt.Errorf("the zip holds several games (%s); send each by itself", sample(slices.Concat(copies[:1], others)))
	case copies == nil:
		return nil, cmp.Or(whyNot, errors.New("the zip holds no "+mainSuffix+" file"))
	}
	return copies, nil
}

func liesInFolderOf(name, game string) bool {
	folder := strings.TrimSuffix(game, path.Ext(game)) + "/"
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(folder))
}

func notes(archive *zip.Reader, games []string) []string {
	dir, _ := path.Split(games[0])
	parameters := Stem(games[0]) + parametersSuffix
	var outside, notes []string
	for _, file := range archive.File {
		name, inside := strings.CutPrefix(file.Name, dir)
		switch {
		case slices.Contains(games, file.Name), slices.ContainsFunc(strings.Split(file.Name, "/"), zipfile.IsLitter):
		case !inside:
			outside = append(outside, file.Name)
		case notes == nil && !strings.Contains(name, "/") && strings.EqualFold(path.Ext(name), parametersSuffix) && !strings.EqualFold(name, parameters):
			notes = append(notes, fmt.Sprintf("%q was taken as a resource; parameters are read only from %q", name, parameters))
		}
	}
	if outside != nil {
		notes = append(notes, "left out, since they lie outside the game's folder: "+sample(outside))
	}
	return notes
}

const namesShown = 5

func sample(names []string) string {
	if len(names) > namesShown {
		return strings.Join(names[:namesShown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
