package vfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
)

// MaxHandles limits open files, and also searches.
const MaxHandles = 256

var errNoHandles = errors.New("too many handles are open")

// Handle is an open file.
type Handle struct {
	Key      string `json:"key"`
	Position int32  `json:"position"`
	Writable bool   `json:"writable"`
}

// Search is a listing of a directory in progress.
type Search struct {
	Dir string `json:"dir"`
	// Last is the folded name that it gave last.
	Last string `json:"last"`
}

// claim puts value in the first free place of a table, and returns its number, from 1.
func claim[T any](table *[]*T, value *T) (uint32, error) {
	i := slices.Index(*table, nil)
	if i < 0 {
		i = len(*table)
		if i >= MaxHandles {
			return 0, errNoHandles
		}
		*table = append(*table, nil)
	}
	(*table)[i] = value
	return uint32(i + 1), nil
}

func cloneTable[T any](table []*T) []*T {
	table = slices.Clone(table)
	for i, entry := range table {
		if entry != nil {
			value := *entry
			table[i] = &value
		}
	}
	return table
}

func lookUp[T any](table []*T, number uint32) *T {
	if number == 0 || number > uint32(len(table)) {
		return nil
	}
	return table[number-1]
}

func release[T any](table []*T, number uint32) error {
	if lookUp(table, number) == nil {
		return fs.ErrClosed
	}
	table[number-1] = nil
	return nil
}

// Open returns a handle, which is never 0, at the start of a file.
func (f *FS) Open(name string, writable, create bool) (uint32, error) {
	stored, ok := f.StoredName(name)
	if !ok {
		return 0, fs.ErrInvalid
	}
	key := fold(stored)
	_, exists := f.find(key)
	switch {
	case exists:
	case !create:
		return 0, fs.ErrNotExist
	case f.isDir(key):
		return 0, fs.ErrInvalid
	case !f.hasRoom(key, 0):
		return 0, ErrFull
	}
	handle, err := claim(&f.Handles, &Handle{Key: key, Writable: writable})
	if err == nil && !exists {
		f.put(key, File{Name: stored})
	}
	return handle, err
}

// Close releases a handle.
func (f *FS) Close(handle uint32) error { return release(f.Handles, handle) }

// CloseAll releases every handle and search.
func (f *FS) CloseAll() { f.Handles, f.Searches = nil, nil }

func (f *FS) opened(handle uint32) (*Handle, File, error) {
	h := lookUp(f.Handles, handle)
	if h == nil {
		return nil, File{}, fs.ErrClosed
	}
	file, ok := f.find(h.Key)
	if !ok {
		return nil, File{}, fs.ErrNotExist
	}
	return h, file, nil
}

// Read takes up to n bytes, which the caller must not change or keep.
func (f *FS) Read(handle, n uint32) ([]byte, error) {
	h, file, err := f.opened(handle)
	if err != nil {
		return nil, err
	}
	rest := file.Data[min(int(h.Position), len(file.Data)):]
	rest = rest[:min(uint64(n), uint64(len(rest)))]
	h.Position += int32(len(rest))
	f.Copied += len(rest)
	return rest, nil
}

// Write writes all of data or nothing. The first change to a read-only file copies it.
func (f *FS) Write(handle uint32, data []byte) error {
	h, file, err := f.opened(handle)
	if err != nil {
		return err
	}
	if !h.Writable {
		return fs.ErrPermission
	}
	if len(data) > math.MaxInt32-int(h.Position) {
		return ErrFull
	}
	start, end := int(h.Position), int(h.Position)+len(data)
	f.Copied += len(data)
	// Games often write what is there already, and that is no reason to store their saves again.
	if len(data) > 0 && !f.isPinned(h.Key) && (end > len(file.Data) || !bytes.Equal(file.Data[start:end], data)) {
		size := max(end, len(file.Data))
		if !f.hasRoom(h.Key, size) {
			return ErrFull
		}
		if _, own := f.Files[h.Key]; !own {
			file.Data = bytes.Clone(file.Data)
			f.Copied += len(file.Data)
		}
		f.Copied += size - len(file.Data)
		file.Data = append(file.Data, make([]byte, size-len(file.Data))...)
		copy(file.Data[start:], data)
		f.put(h.Key, file)
	}
	h.Position = int32(end)
	return nil
}

// SetPosition moves a handle as io.Seeker does, and returns where it then is.
func (f *FS) SetPosition(handle uint32, offset int32, whence int) (int32, error) {
	h, file, err := f.opened(handle)
	if err != nil {
		return 0, err
	}
	position := int64(offset)
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		position += int64(h.Position)
	case io.SeekEnd:
		position += int64(len(file.Data))
	default:
		return 0, fs.ErrInvalid
	}
	if position < 0 || position > math.MaxInt32 {
		return 0, fs.ErrInvalid
	}
	h.Position = int32(position)
	return h.Position, nil
}

// StartSearch begins to list a directory.
func (f *FS) StartSearch(dir string) (uint32, error) {
	key, ok := f.key(dir)
	if !ok || !f.isDir(key) {
		return 0, fs.ErrNotExist
	}
	return claim(&f.Searches, &Search{Dir: key})
}

// NextName returns the next entry of a search, in order, or "" after the last.
func (f *FS) NextName(search uint32) string {
	s := lookUp(f.Searches, search)
	if s == nil {
		return ""
	}
	name := f.firstChild(s.Dir, s.Last)
	if name != "" {
		s.Last = fold(name)
	}
	return name
}

// StopSearch releases a search.
func (f *FS) StopSearch(search uint32) error { return release(f.Searches, search) }
