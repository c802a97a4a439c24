package gamepack

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/zipfile"
)

// Format is how the files of one kind of game are named. What runs a game follows from its content and parameters.
type Format struct {
	// Suffixes are in lower case, with the dot.
	Suffixes []string
	// Preferred says that an archive which holds such a game is taken for it, unless parameters say otherwise.
	Preferred bool
	// AppEntry is set for apps, which are zips themselves, and is the entry by which one is known.
	// The apps in an archive are copies that make up one game.
	AppEntry string
	// Begins, if set, tells such a file by its first 512 bytes.
	Begins func(start []byte) bool
	// Explain, if set, says what is wrong with a file that has such a name, and begins like no game.
	Explain func(main []byte) error
	// Implies, if set, returns the options that follow from the name of such a file, or of its archive.
	Implies func(name string, main []byte) map[string]string
}

// Names reports whether a file is named as this format's are.
func (f Format) Names(name string) bool { return hasSuffix(name, f.Suffixes...) }

func (f Format) readsResources() bool { return f.Preferred || f.AppEntry != "" }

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

// ofContent returns the zero Format for a file that begins like no game.
func (f Formats) ofContent(start []byte) Format {
	for _, format := range f {
		if format.Begins != nil && format.Begins(start) {
			return format
		}
	}
	return Format{}
}

// suffixOf returns the usual one for a file that begins so, or "" for no game.
func (f Formats) suffixOf(start []byte) string {
	if suffixes := f.ofContent(start).Suffixes; suffixes != nil {
		return suffixes[0]
	}
	return ""
}

func (f Formats) implied(name string, main []byte) map[string]string {
	if implies := f.ofContent(main).Implies; implies != nil {
		return implies(Stem(name), main)
	}
	return nil
}

func (f Formats) isAppName(name string) bool { return f.of(name).AppEntry != "" }

func (f Formats) isApp(name string, data []byte) bool {
	return f.isAppName(name) || slices.ContainsFunc(f, func(app Format) bool { return app.IsApp(data) })
}

// IsGameName reports whether a file is named as games of any kind are.
func (f Formats) IsGameName(name string) bool { return f.of(name).Suffixes != nil }

// checkStart says what only a file's name can explain. Any other fault is for its driver to find.
func (f Formats) checkStart(name string, main []byte) error {
	switch explain, archive := f.of(name).Explain, zipfile.OtherArchive(main); {
	case len(main) == 0:
		return noGame("the file is empty")
	case f.suffixOf(main) != "", f.isApp(name, main):
	case archive != "":
		return errOtherArchive(archive)
	case isArchiveName(name):
		return errors.New("the archive is damaged, or is no zip or 7z at all")
	case explain != nil:
		return noGame("%v", explain(main))
	}
	return nil
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.Contains(suffixes, strings.ToLower(path.Ext(name)))
}

func isArchiveName(name string) bool { return hasSuffix(name, ".zip", ".7z") }

func isPictureName(name string) bool {
	return hasSuffix(name, ".png", ".jpg", ".jpeg", ".gif", ".webp")
}

func isPatchName(name string) bool {
	return hasSuffix(name, ".ips", ".bps", ".ups", ".aps", ".ppf", ".xdelta")
}

var (
	// plainSuffixes are those of files that collections hold by the thousand, and that need not be opened.
	plainSuffixes = strings.Fields(".json .txt .xml .nfo .pdf .html .mp4 .mp3 .cfg .cht .sav .srm .rtc .state")
	// otherArchives may hold games. The last three are parts of a split one.
	otherArchives = strings.Fields(".rar .tar .gz .tgz .bz2 .xz .zst .lzh .cab .001 .z01 .r00")
	// otherGames are those of machines that tilecast has no emulator for.
	otherGames = strings.Fields(".fds .unf .unif .sfc .smc .fig .gen .smd .32x .sms .gg .sg .pce .n64 .z64 .v64 .nds .3ds .cia .nsp .xci " +
		".vb .ws .wsc .ngp .ngc .lnx .a26 .a78 .col .d64 .iso .cue .chd .cso .pbp .gcm .wbfs .rvz .cdi .gdi " +
		".jar .jad .sis .sisx .vxp .swf .xapk .apks .ipa")
)

var errPatch = noGame("the patch was not applied; apply it with a patching tool, and add the ROM that comes of it")

func errOtherArchive(format string) error {
	return noGame("the file is a %s archive, which tilecast does not read; unpack it, or make a zip or 7z of one part", format)
}

// whyNotRead is nil but for the names of files that look like games, and that tilecast cannot use.
func whyNotRead(name string) error {
	switch suffix := strings.ToLower(path.Ext(name)); {
	case isPatchName(name):
		return errPatch
	case slices.Contains(otherArchives, suffix):
		return errOtherArchive(suffix)
	case slices.Contains(otherGames, suffix):
		return noGame("tilecast has no emulator for %s files, and no parameters name a program for this one", suffix)
	}
	return nil
}

// NoGameError is for a file that is no game which tilecast plays, though nothing may be wrong with it.
type NoGameError string

func (e NoGameError) Error() string { return string(e) }

func noGame(format string, args ...any) error { return NoGameError(fmt.Sprintf(format, args...)) }
