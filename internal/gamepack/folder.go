package gamepack

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/internal/zipfile"
)

// Beside NAME.mrp or any other game, in a folder or an archive, may lie:
//
//	NAME.json    its parameters
//	NAME.png     its cover
//	NAME/        a folder that the game sees as NAME/, as it lay on the phone
//	NAME.files/  files that the game sees in its own folder
//
// Whatever is in those two folders belongs to that game, even if it is named like a game itself. But a ROM reads
// no resources, so its folders are searched for games too. An archive has only the two files.
// Names are matched without case, since these folders often come from a FAT memory card.
const (
	parametersSuffix = ".json"
	resourcesSuffix  = ".files"
)

// Stem is a file's name in UTF-8, without its folders and its suffix.
func Stem(name string) string {
	name = textfile.DecodeName(path.Base(name))
	return strings.TrimSuffix(name, path.Ext(name))
}

func lowerStem(name string) string { return strings.ToLower(Stem(name)) }

func lowerName(name string) string { return strings.ToLower(textfile.DecodeName(name)) }

// ownerOf returns the stem, in lower case, of the game that a file or a folder belongs to if such a game lies beside it.
// It is "" for a file that can belong to none.
func ownerOf(name string, isFolder bool) string {
	switch {
	case hasSuffix(name, parametersSuffix, resourcesSuffix):
		return lowerStem(name)
	case isFolder:
		return lowerName(name)
	}
	return ""
}

// folder is a folder's listing, sorted out once for all the games in it.
type folder struct {
	*Finder
	dir     string
	entries []fs.DirEntry
	err     error
	// These go by the stem of a game, in lower case.
	owned           map[string][]fs.DirEntry
	covers, patches map[string]string
	games           map[string]bool
	// readers are the games that read resources.
	readers map[string]bool
	// forPrograms are the files whose parameters name a program.
	forPrograms map[string]bool
	// list is nil without a gamelist.xml.
	list *gamelist
}

func (f *Finder) open(dir string) *folder {
	if known := f.folders[dir]; known != nil {
		return known
	}
	d := &folder{
		Finder: f, dir: dir, owned: map[string][]fs.DirEntry{}, covers: map[string]string{}, patches: map[string]string{},
		games: map[string]bool{}, readers: map[string]bool{}, forPrograms: map[string]bool{},
	}
	f.folders[dir] = d
	d.entries, d.err = fs.ReadDir(f.fsys, dir)
	programs := map[string]bool{}
	for _, entry := range d.entries {
		if owner := ownerOf(entry.Name(), !entry.Type().IsRegular()); owner != "" {
			d.owned[owner] = append(d.owned[owner], entry)
		}
		switch name := path.Join(dir, entry.Name()); {
		case entry.IsDir(), zipfile.IsLitter(entry.Name()):
		case hasSuffix(name, parametersSuffix):
			if f.programs.get(f.fsys, name, func() bool { return namesProgram(f.fsys, name) }) {
				programs[lowerStem(name)] = true
			}
		case isGamelistName(name):
			d.list = f.lists.get(f.fsys, name, func() *gamelist { return readGamelist(f.fsys, name) })
		case isPictureName(name):
			d.covers[lowerStem(name)] = name
		case isPatchName(name):
			d.patches[lowerStem(name)] = name
		case f.formats.IsGameName(name):
			stem := lowerStem(name)
			d.games[stem], d.readers[stem] = true, d.readers[stem] || f.formats.of(name).readsResources()
		}
	}
	if len(programs) > 0 {
		d.markForPrograms(programs)
	}
	return d
}

// markForPrograms takes a picture for a program's game only if no other file has its name, since some consoles' games are pictures.
func (d *folder) markForPrograms(stems map[string]bool) {
	for _, pictures := range []bool{false, true} {
		for _, entry := range d.entries {
			name, stem := entry.Name(), lowerStem(entry.Name())
			isPlain := !entry.IsDir() && !zipfile.IsLitter(name) && !hasSuffix(name, parametersSuffix) && !isPatchName(name)
			if stems[stem] && isPlain && isPictureName(name) == pictures && (!pictures || !d.games[stem]) {
				d.forPrograms[name], d.games[stem], d.readers[stem] = true, true, true
			}
		}
	}
}

func (d *folder) isForProgram(name string) bool { return d.forPrograms[path.Base(name)] }

// namesProgram does not parse a parameter file, so that one with a mistake is loaded all the same, and the mistake is told.
func namesProgram(fsys fs.FS, name string) bool {
	data, err := ReadUpTo(fsys, name, maxParametersBytes)
	// Without its zeros, UTF-16 matches as ASCII.
	return err == nil && programKey.Match(bytes.ReplaceAll(data, []byte{0}, nil))
}

var programKey = regexp.MustCompile(`(?i)"program"[^"\w]*:[^"\w]*"\s*[^"\s]`)
