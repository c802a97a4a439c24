package gamepack

import (
	"io/fs"
	"os"
)

// Host is this machine's files, by paths with forward slashes. Unlike os.DirFS it takes any path,
// and names that are not UTF-8, as unpacking a Chinese archive leaves them.
type Host struct{}

// Open implements fs.FS.
func (Host) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat does not open the file, which for a pipe would wait for ever.
func (Host) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// ReadDir implements fs.ReadDirFS.
func (Host) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
