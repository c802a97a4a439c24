// Package vfs is a game's file system. It lives in memory, and has no route to the host's files.
//
// What the game writes lies over read-only layers, which machines share. Names ignore ASCII case.
package vfs

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"slices"
)

// MaxEntries limits, each on its own, a game's files, its directories, and its removals of
// read-only files.
const MaxEntries = 1024

// ErrFull says that a change would pass the quota or MaxEntries.
var ErrFull = errors.New("the saves are full")

// File is a file's name, as it was first spelled, and its contents.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"-"`
	// load, if set, stands in for the Data of a read-only file.
	load func() []byte
	// digest is the SHA-256 of Data, if Digest has been asked since the last change.
	digest []byte
}

// Layer holds files by their folded names.
type Layer map[string]File

// NewLayer indexes files whose names are relative to Home, and shares their contents.
// It leaves out those with a name that no game could ask for.
func NewLayer(files map[string][]byte) Layer {
	layer := make(Layer, len(files))
	// In order, so that the same one wins each time if two differ only in case.
	for _, given := range slices.Sorted(maps.Keys(files)) {
		if name, ok := resolve(Home, given); ok && !isRoot(name) {
			layer[fold(name)] = File{Name: name, Data: files[given]}
		}
	}
	return layer
}

// AddLazily adds a file, with a name in its plainest form, that is made only if a game asks for it.
func (l Layer) AddLazily(name string, load func() []byte) {
	l[fold(name)] = File{Name: name, load: load}
}

// State is all that a game can change. Snapshots hold it as JSON, and the files' data beside that.
type State struct {
	// Dir is the working directory: a full path with a final slash.
	Dir   string `json:"dir"`
	Files Layer  `json:"files"`
	// Dirs maps the folded names of directories that the game made to their spelling.
	// Any directory that holds a file exists too.
	Dirs map[string]string `json:"dirs"`
	// Removed holds the folded names of read-only files that the game removed.
	Removed  map[string]bool `json:"removed"`
	Handles  []*Handle       `json:"handles"`
	Searches []*Search       `json:"searches"`
}

// FS is one game's view of its files.
type FS struct {
	State
	// Changed is set whenever Saves would give another result. The caller clears it.
	Changed bool
	// Visited counts the entries looked at, and Copied the bytes moved,
	// so that the caller can charge for the work.
	Visited, Copied int

	below       []Layer
	quota, used int
	// pinned is the contents of every file with the base name pinnedBase.
	pinned     []byte
	pinnedBase string
}

// New returns a file system with a copy of saves over the layers, of which the first is on top.
// Saves that are already over the quota are kept, but cannot grow.
func New(saves map[string][]byte, quota int, below ...Layer) *FS {
	f := &FS{below: below, quota: quota}
	f.State = State{Dir: Home, Dirs: map[string]string{}, Removed: map[string]bool{}}
	f.Replace(saves)
	return f
}

// Replace puts a copy of saves in place of the files that the game has written. Handles stay open.
func (f *FS) Replace(saves map[string][]byte) {
	f.Files, f.used = NewLayer(saves), 0
	for key, file := range f.Files {
		f.Files[key] = File{Name: file.Name, Data: bytes.Clone(file.Data)}
		f.used += len(file.Data)
	}
}

// Restore replaces the state with one from a snapshot, if that is sound.
func (f *FS) Restore(s State) error {
	if s.Files == nil || s.Dirs == nil || s.Removed == nil {
		return errors.New("a list of files is missing")
	}
	if _, ok := Absolute(s.Dir, "."); !ok || len(s.Dir) > 2*MaxPathBytes {
		return errors.New("the working directory is not a path")
	}
	if max(len(s.Dirs), len(s.Removed)) > MaxEntries || max(len(s.Handles), len(s.Searches)) > MaxHandles {
		return errors.New("there are too many directories or handles")
	}
	if slices.ContainsFunc(s.Handles, func(h *Handle) bool { return h != nil && h.Position < 0 }) {
		return errors.New("a file position is negative")
	}
	used := 0
	for key, file := range s.Files {
		if name, ok := resolve(Home, file.Name); !ok || name != file.Name || key != fold(name) {
			return errors.New("a file has a forbidden name")
		}
		used += len(file.Data)
	}
	f.State, f.used = s, used
	return nil
}

// Saves returns a copy of every file that the game has written.
func (f *FS) Saves() map[string][]byte {
	saves := make(map[string][]byte, len(f.Files))
	for _, file := range f.Files {
		saves[file.Name] = append([]byte{}, file.Data...)
	}
	return saves
}

// Digest returns the SHA-256 of the written file that has a key in Files. The caller must not change it.
func (f *FS) Digest(key string) []byte {
	file := f.Files[key]
	if file.digest == nil {
		sum := sha256.Sum256(file.Data)
		file.digest = sum[:]
		f.Files[key] = file
	}
	return file.digest
}

// ChangeDir sets the working directory, which need not exist.
func (f *FS) ChangeDir(name string) error {
	full, ok := Absolute(f.Dir, name)
	if !ok {
		return fs.ErrInvalid
	}
	f.Dir = full
	if full[len(full)-1] != '/' {
		f.Dir += "/"
	}
	return nil
}

// StoredName returns the name that a file has, or would have, among the saves.
func (f *FS) StoredName(name string) (string, bool) { return resolve(f.Dir, name) }

func (f *FS) key(name string) (string, bool) {
	stored, ok := f.StoredName(name)
	return fold(stored), ok
}

func (f *FS) find(key string) (File, bool) {
	file, found := f.Files[key]
	if !found {
		file, found = f.findBelow(key)
	}
	if found && f.isPinned(key) {
		file = File{Name: file.Name, Data: f.pinned}
	}
	return file, found
}

func (f *FS) findBelow(key string) (File, bool) {
	for _, layer := range f.below {
		if file, ok := layer[key]; ok {
			if file.load != nil {
				file.Data = file.load()
			}
			return file, !f.Removed[key] || f.isPinned(key)
		}
	}
	return File{}, false
}

// Contents returns a file's bytes, which the caller must not change or keep.
func (f *FS) Contents(name string) ([]byte, bool) {
	key, _ := f.key(name)
	file, ok := f.find(key)
	return file.Data, ok
}

// IsDir says whether name is a directory.
func (f *FS) IsDir(name string) bool {
	key, ok := f.key(name)
	return ok && f.isDir(key)
}

func (f *FS) isDir(key string) bool {
	return isRoot(key) || f.Dirs[key] != "" || f.firstChild(key, "") != ""
}

// names yields the stored name of every file and every made directory, in no order.
func (f *FS) names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range f.Dirs {
			if !yield(name) {
				return
			}
		}
		for _, file := range f.Files {
			if !yield(file.Name) {
				return
			}
		}
		for _, layer := range f.below {
			for key, file := range layer {
				if !f.Removed[key] && !yield(file.Name) {
					return
				}
			}
		}
	}
}

// firstChild returns the first entry of dir whose folded name sorts after the given one, or "".
func (f *FS) firstChild(dir, after string) string {
	var first, firstKey string
	for name := range f.names() {
		f.Visited++
		child, ok := childOf(dir, name)
		if !ok {
			continue
		}
		if key := fold(child); key > after && (first == "" || key < firstKey || key == firstKey && child < first) {
			first, firstKey = child, key
		}
	}
	return first
}

// MakeDir makes a directory, unless it exists.
func (f *FS) MakeDir(name string) error {
	stored, ok := f.StoredName(name)
	key := fold(stored)
	if _, isFile := f.find(key); isFile || !ok {
		return fs.ErrInvalid
	}
	if isRoot(key) || f.Dirs[key] != "" {
		return nil
	}
	if len(f.Dirs) >= MaxEntries {
		return ErrFull
	}
	f.Dirs[key] = stored
	return nil
}

// RemoveDir removes an empty directory.
func (f *FS) RemoveDir(name string) error {
	key, _ := f.key(name)
	if f.Dirs[key] == "" || f.firstChild(key, "") != "" {
		return fs.ErrInvalid
	}
	delete(f.Dirs, key)
	return nil
}

// Remove removes a file. A read-only one is hidden for the rest of the session.
func (f *FS) Remove(name string) error {
	key, _ := f.key(name)
	if _, ok := f.find(key); !ok {
		return fs.ErrNotExist
	}
	if f.isPinned(key) {
		return nil
	}
	if _, ok := f.findBelow(key); ok {
		if len(f.Removed) >= MaxEntries {
			return ErrFull
		}
		f.Removed[key] = true
	}
	if file, ok := f.Files[key]; ok {
		delete(f.Files, key)
		f.used -= len(file.Data)
		f.Changed = true
	}
	return nil
}

// Rename moves a file, in place of any other of the new name.
func (f *FS) Rename(from, to string) error {
	fromKey, _ := f.key(from)
	file, found := f.find(fromKey)
	if !found {
		return fs.ErrNotExist
	}
	name, ok := f.StoredName(to)
	key := fold(name)
	if !ok || f.isDir(key) {
		return fs.ErrInvalid
	}
	if key == fromKey {
		return nil
	}
	if _, own := f.Files[fromKey]; !own || f.isPinned(fromKey) {
		if !f.hasRoom(key, len(file.Data)) {
			return ErrFull
		}
		file.Data = bytes.Clone(file.Data)
		f.Copied += len(file.Data)
	}
	if err := f.Remove(from); err != nil {
		return err
	}
	if _, exists := f.find(key); !exists || !f.isPinned(key) {
		f.put(key, File{Name: name, Data: file.Data})
	}
	return nil
}

// hasRoom says whether the game's own file of that key may have the size.
func (f *FS) hasRoom(key string, size int) bool {
	file, exists := f.Files[key]
	growth := size - len(file.Data)
	return (exists || len(f.Files) < MaxEntries) && (growth <= 0 || growth <= f.quota-f.used)
}

func (f *FS) put(key string, file File) {
	f.used += len(file.Data) - len(f.Files[key].Data)
	f.Files[key] = File{Name: file.Name, Data: file.Data}
	f.Changed = true
}

// Outline returns a copy of the state in which the files are empty.
func (s State) Outline() State {
	files := make(Layer, len(s.Files))
	for key, file := range s.Files {
		files[key] = File{Name: file.Name}
	}
	return State{s.Dir, files, maps.Clone(s.Dirs), maps.Clone(s.Removed), cloneTable(s.Handles), cloneTable(s.Searches)}
}
