package gamepack

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/tilecast/tilecast/internal/textfile"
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

// ReadFiles is Source.Read for a main file or an archive, among others that lie beside it. Member is as in Source.
func (f Formats) ReadFiles(main, member string, files map[string][]byte, check Check) ([]Game, error) {
	var notes []string
	if len(files) == 1 {
		// Clients name a single file in any way, or not at all.
		name := textfile.DecodeName(path.Base(main))
		if !fs.ValidPath(name) || name == "." {
			name = "game"
		}
		notes, files, main = f.NameNotes(main), map[string][]byte{name: files[main]}, name
	}
	folder, err := folderOf(files)
	if err != nil {
		return nil, err
	}
	source := f.In(folder).pick(main)
	source.Member = member
	games := source.Read(check)
	used, _ := source.Files() // Read has told of any error.
	isUsed := func(name string) bool { return slices.Contains(used, name) || isGamelistName(name) || isHiddenIn(name) }
	if others := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), isUsed); len(others) > 0 {
		notes = append(notes, "left out, since they are not named after the game: "+sample(others))
	}
	games[0].Notes = slices.Concat(games[0].Notes, notes)
	return games, nil
}

// Post returns what to send so that ReadFiles gives the source's games, with the name of the main file.
func (s Source) Post() (main string, files map[string][]byte, err error) {
	names, err := s.Files()
	if err = cmp.Or(s.whyRefused(), err); err != nil {
		return "", nil, err
	}
	l := loader{fsys: s.folder.fsys, files: map[string][]byte{}}
	dir, _ := path.Split(path.Clean(s.Path))
	if list, excerpt := s.Gamelist(); list != "" {
		dir, _ = path.Split(list)
		l.files[gamelistName] = excerpt
	}
	posted := func(name string) string { return textfile.DecodeName(strings.TrimPrefix(path.Clean(name), dir)) }
	for _, name := range names {
		if l.files[posted(name)], err = l.read(name); err != nil {
			return "", nil, err
		}
	}
	return posted(s.Path), l.files, nil
}

// Group returns the sources among files. It needs the content of parameter files and gamelists, and only the start of others.
// A file outside any folder was picked on purpose, so it is one even if it is not named like a game.
func (f Formats) Group(files map[string][]byte) ([]Source, error) {
	folder, err := folderOf(files)
	if err != nil {
		return nil, err
	}
	finder := f.In(folder)
	sources, err := finder.Find(".")
	isUsed := map[string]bool{}
	for _, source := range sources {
		names, _ := source.Files() // What is in memory can be read.
		list, _ := source.Gamelist()
		for _, name := range append(names, list) {
			isUsed[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if depth(name) == 0 && !isUsed[name] && !zipfile.IsLitter(name) {
			sources = append(sources, finder.pick(name))
		}
	}
	return sources, err
}
