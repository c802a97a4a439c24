package gamepack

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Format is how the files of one kind of game are named. What runs a game follows from its content and parameters.
type Format struct {
	// Suffixes are in lower case, with the dot.
	Suffixes []string
	// Preferred says that a zip which holds such a game is taken for it, unless parameters say otherwise.
	Preferred bool
	// AppEntry is set for apps, which are zips themselves, and is the entry by which one is known.
	// The apps in a zip are copies that make up one game.
	AppEntry string
}

// Names reports whether a file is named as this format's are.
func (f Format) Names(name string) bool { return hasSuffix(name, f.Suffixes...) }

// IsApp tells an app of this format from other zips.
func (f Format) IsApp(data []byte) bool {
	if f.AppEntry == "" {
		return false
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return err == nil && slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == f.AppEntry })
}

// Formats say which files are taken for games. The drivers give them.
type Formats []Format

// of returns the zero Format for a file that is named like no game.
func (f Formats) of(name string) Format {
	for _, format := range f {
		if format.Names(name) {
			return format
		}
	}
	return Format{}
}

func (f Formats) isAppName(name string) bool { return f.of(name).AppEntry != "" }

// IsGameName reports whether a file is named as games of any kind are.
func (f Formats) IsGameName(name string) bool { return f.of(name).Suffixes != nil }

// IsGame also accepts a file of any type whose parameters name a program.
func (f Formats) IsGame(fsys fs.FS, name string) bool {
	return f.IsGameName(name) || isForProgram(fsys, name)
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.Contains(suffixes, strings.ToLower(path.Ext(name)))
}

func isZipName(name string) bool { return hasSuffix(name, ".zip") }

func isForProgram(fsys fs.FS, name string) bool {
	return programStemsIn(fsys, path.Dir(name)).has(name)
}

func programStemsIn(fsys fs.FS, dir string) stems {
	// A folder that cannot be read has no parameters to show.
	entries, _ := fs.ReadDir(fsys, dir)
	return programStems(fsys, dir, entries)
}

// stems is a set of files' names, without their suffixes and case.
type stems map[string]bool

func (s stems) has(name string) bool {
	return len(s) > 0 && !hasSuffix(name, parametersSuffix) && s[strings.ToLower(Stem(name))]
}

// programStems finds the parameter files that name a program. It does not parse them,
// so that one with a mistake is loaded all the same, and the mistake is told.
func programStems(fsys fs.FS, dir string, entries []fs.DirEntry) stems {
	found := stems{}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !hasSuffix(name, parametersSuffix) {
			continue
		}
		// This loader has room for a parameter file only.
		data, err := (&loader{fsys: fsys, bytes: MaxBytes - maxParametersBytes}).read(name)
		// Without its zeros, UTF-16 matches as ASCII.
		if err == nil && programKey.Match(bytes.ReplaceAll(data, []byte{0}, nil)) {
			found[strings.ToLower(Stem(name))] = true
		}
	}
	return found
}

var programKey = regexp.MustCompile(`(?i)"program"[^"\w]*:[^"\w]*"\s*[^"\s]`)
