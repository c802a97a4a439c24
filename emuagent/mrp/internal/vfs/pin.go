package vfs

import "path"

// Pin makes a file exist at name, which is in its plainest form, and stand in for every file of the same base name
// in any directory or layer. Changes to those files succeed, and do nothing.
func (f *FS) Pin(name string, data []byte) {
	f.pinned, f.pinnedBase = data, fold(path.Base(name))
	f.below = append(f.below, Layer{fold(name): {Name: name, Data: data}})
}

func (f *FS) isPinned(key string) bool { return f.pinned != nil && path.Base(key) == f.pinnedBase }
