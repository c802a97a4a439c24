package gamepack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/zipfile"
)

// Finder finds the files that look like games: on a disk, in an archive or in an upload.
// It may be asked again, and then opens only the files that have changed. It is not safe for concurrent use.
type Finder struct {
	formats Formats
	fsys    fs.FS
	// folders are as of the last search of a folder.
	folders  map[string]*folder
	programs memo[bool]
	contents memo[string]
	lists    memo[*gamelist]
}

// In returns a finder of the games in fsys.
func (f Formats) In(fsys fs.FS) *Finder {
	return &Finder{formats: f, fsys: fsys, folders: map[string]*folder{}, programs: memo[bool]{}, contents: memo[string]{}, lists: memo[*gamelist]{}}
}

// Find returns all that looks like a game below root, in the order of the names. Root may also be any file, or
// one game in an archive, as in "all.zip/snake.nes". It goes on past a folder that it cannot read, and returns that error too.
func (f *Finder) Find(root string) ([]Source, error) {
	info, err := fs.Stat(f.fsys, root)
	switch {
	case err != nil:
		return f.findMember(root, err)
	case !info.IsDir():
		return []Source{f.pick(root)}, nil
	}
	clear(f.folders)
	return f.findBelow(path.Clean(root), nil, []fs.FileInfo{info})
}

func (f *Finder) findMember(name string, notFound error) ([]Source, error) {
	name = path.Clean(name)
	for archive := path.Dir(name); archive != path.Dir(archive); archive = path.Dir(archive) {
		if info, err := fs.Stat(f.fsys, archive); err == nil && !info.IsDir() && isArchiveName(archive) {
			source := f.pick(archive)
			source.Member = name[len(archive)+1:]
			return []Source{source}, nil
		}
	}
	return nil, notFound
}

// pick returns the source of a file that was asked for by name.
func (f *Finder) pick(name string) Source {
	source := Source{Path: name, folder: f.open(path.Dir(name)), isPicked: true}
	for dir := path.Dir(name); source.listed == nil; dir = path.Dir(dir) {
		source.listed = f.open(dir).list.entryOf(name)
		if dir == "." || !fs.ValidPath(dir) {
			break
		}
	}
	return source
}

// findBelow follows links, so it needs the folders above dir to notice a cycle. lists are their gamelists, the nearest first.
func (f *Finder) findBelow(dir string, lists []*gamelist, above []fs.FileInfo) (sources []Source, err error) {
	here := f.open(dir)
	if err = here.err; here.list != nil {
		lists = slices.Concat([]*gamelist{here.list}, lists)
	}
	for _, entry := range here.entries {
		name := path.Join(dir, entry.Name())
		if isPassedOver(entry.Name()) {
			continue
		}
		info := f.statFolder(name, entry)
		switch {
		case info == nil:
			// A broken link is listed too, so that reading it names the cause.
			if source, found := f.sourceOf(here, name); found {
				for _, list := range slices.Backward(lists) {
					if listed := list.entryOf(name); listed != nil {
						source.listed = listed
					}
				}
				sources = append(sources, source)
			}
		case here.readers[ownerOf(entry.Name(), true)]:
		case !slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			more, belowErr := f.findBelow(name, lists, append(above, info))
			if hasSuffix(name, resourcesSuffix) {
				for i := range more {
					more[i].refusal = noGame("it lies in %s, a folder of resources with no game beside it that reads them; move it out", entry.Name())
				}
			}
			sources, err = append(sources, more...), errors.Join(err, belowErr)
		}
	}
	return sources, err
}

// statFolder returns nil for what is no folder, nor a link to one.
func (f *Finder) statFolder(name string, entry fs.DirEntry) fs.FileInfo {
	if entry.Type().IsRegular() {
		return nil
	}
	if info, err := fs.Stat(f.fsys, name); err == nil && info.IsDir() {
		return info
	}
	return nil
}

func (f *Finder) sourceOf(in *folder, name string) (source Source, found bool) {
	source = Source{Path: name, folder: in}
	switch {
	case isGamelistName(name):
		return source, in.list != nil && in.list.err != nil
	case f.formats.IsGameName(name), in.isForProgram(name), isArchiveName(name), whyNotRead(name) != nil:
		return source, true
	case hasSuffix(name, plainSuffixes...), isPictureName(name):
		return source, false
	}
	suffix := f.contents.get(f.fsys, name, func() string { return f.formats.suffixOf(readStart(f.fsys, name)) })
	source.refusal = noGame("it is not named like a game, though its content is that of one; to add it, make its name end in %s", suffix)
	return source, suffix != ""
}

// readStart returns as much of a file as tells its format, or less if it cannot.
func readStart(fsys fs.FS, name string) []byte {
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return start
}

// bins are where systems and file servers keep what was deleted, old copies, and their own data.
var bins = []string{
	"$recycle.bin", "recycler", "recycled", "recycle bin", "#recycle", "@recycle", "回收站", "trash", "trashbox", "network trash folder",
	"#snapshot", "~snapshot", "@recently-snapshot", "@eadir", "@__thumb", "system volume information", "lost+found", "lost.dir", "found.000",
}

func isPassedOver(name string) bool {
	return zipfile.IsLitter(name) || slices.Contains(bins, lowerName(name))
}

// memo keeps what was learned from files, until they change.
type memo[T any] map[string]stamped[T]

type stamped[T any] struct {
	stamp string
	value T
}

func (m memo[T]) get(fsys fs.FS, name string, learn func() T) T {
	if stamp := stampOf(fsys, name); m[name].stamp != stamp {
		m[name] = stamped[T]{stamp, learn()}
	}
	return m[name].value
}

// stampOf changes when a file does.
func stampOf(fsys fs.FS, name string) string {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
}

// isHiddenIn reports whether a search for games would pass over a path, or a folder on the way to it.
func isHiddenIn(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return isPassedOver(part) || hasSuffix(part, resourcesSuffix) })
}
