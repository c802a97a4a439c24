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

// A file's name says whether it is taken for a game. What runs it follows from its content and parameters.

const apkSuffix = ".apk"

var romSuffixes = []string{".nes", ".gb", ".gbc", ".gba"}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.Contains(suffixes, strings.ToLower(path.Ext(name)))
}

// IsMainName reports whether a file is named as MRP games are.
func IsMainName(name string) bool { return hasSuffix(name, mainSuffix) }

func isROMName(name string) bool { return hasSuffix(name, romSuffixes...) }

// IsAPKName reports whether a file is named as Android apps are.
func IsAPKName(name string) bool { return hasSuffix(name, apkSuffix) }

func isZipName(name string) bool { return hasSuffix(name, ".zip") }

// IsGameName reports whether a file is named as games of any kind are.
func IsGameName(name string) bool { return IsMainName(name) || isROMName(name) || IsAPKName(name) }

// IsGame also accepts a file of any type whose parameters name a program.
func IsGame(fsys fs.FS, name string) bool { return IsGameName(name) || isForProgram(fsys, name) }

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

// IsAPK tells an Android app from other zips.
func IsAPK(data []byte) bool {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return err == nil && slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == "AndroidManifest.xml" })
}
