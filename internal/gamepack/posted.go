package gamepack

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/tilecast/tilecast/internal/zipfile"
)

// Files that a client posts are read as a folder, so that they make up the same games as they would on the server's disk.

func folderOf(files map[string][]byte) (fs.FS, error) {
	folder := fstest.MapFS{}
	for name, data := range files {
		if !fs.ValidPath(name) || name == "." {
			return nil, fmt.Errorf("%.100q is not a relative path in UTF-8, with forward slashes", name)
		}
		folder[name] = &fstest.MapFile{Data: data}
	}
	return folder, nil
}

// ReadFiles takes the main file among others that lie beside it. By itself, it may be a zip.
func (f Formats) ReadFiles(main string, files map[string][]byte, check func(main []byte) error) (Upload, error) {
	if len(files) == 1 {
		return f.ReadUpload(main, files[main], check)
	}
	folder, err := folderOf(files)
	if err != nil {
		return Upload{}, err
	}
	p, err := Load(folder, main)
	if err != nil {
		return Upload{}, err
	}
	upload, owned := Upload{Package: p, Name: main}, ownedFiles(files)[stemPath(main)]
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == main || slices.Contains(owned, name) })
	if len(others) > 0 {
		upload.Notes = []string{"left out, since they are not named after the game: " + sample(others)}
	}
	return upload, nil
}

// Group returns the names of each game's files, with its main file first. It needs the content of parameter files only.
// A file outside any folder was picked on purpose, so it is listed even if it is not named like a game.
func (f Formats) Group(files map[string][]byte) ([][]string, error) {
	folder, err := folderOf(files)
	if err != nil {
		return nil, err
	}
	mains, err := f.FindWithZips(folder, ".")
	games, owned, isListed := [][]string{}, ownedFiles(files), map[string]bool{}
	for _, main := range mains {
		game := []string{main}
		if beside := owned[stemPath(main)]; len(beside) > 0 && (!isZipName(main) || isForProgram(folder, main)) {
			game = append(game, beside...)
		}
		for _, name := range game {
			isListed[name] = true
		}
		games = append(games, game)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if depth(name) == 0 && !isListed[name] && !zipfile.IsLitter(name) {
			games = append(games, []string{name})
		}
	}
	return games, err
}

// stemPath is a file's folder, and its stem in lower case.
func stemPath(name string) string { return path.Dir(name) + "/" + strings.ToLower(Stem(name)) }

// ownedFiles lists, by stemPath, the files that a game of that name would have.
func ownedFiles(files map[string][]byte) map[string][]string {
	owned := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for part := name; part != "." && !zipfile.IsLitter(path.Base(part)); part = path.Dir(part) {
			if owner := ownerOf(path.Base(part), part != name); owner != "" {
				key := path.Dir(part) + "/" + owner
				owned[key] = append(owned[key], name)
			}
		}
	}
	return owned
}
