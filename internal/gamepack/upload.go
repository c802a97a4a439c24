package gamepack

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/zipfile"
)

// Upload is a package as an operator sent it.
type Upload struct {
	Package Package
	// Name is that of the main file.
	Name string
	// Notes tell of files that may not have been taken as the operator meant.
	Notes []string
}

// ReadUpload takes a main file by itself, or a zip that holds one game. Resources may be named like
// games, so check says why a main file is none.
func (f Formats) ReadUpload(name string, data []byte, check func(main []byte) error) (Upload, error) {
	switch format := zipfile.OtherArchive(data); {
	case len(data) == 0:
		return Upload{}, errors.New("the file is empty")
	case format != "":
		return Upload{}, fmt.Errorf("the file is a %s archive; unpack it, and send the game or a zip", format)
	case !zipfile.Is(data), f.isAppName(name), slices.ContainsFunc(f, func(app Format) bool { return app.IsApp(data) }):
		return Upload{Package: Package{Main: data}, Name: name, Notes: f.NameNotes(name)}, nil
	}
	archive, err := zipfile.Open(data)
	if err != nil {
		return Upload{}, err
	}
	if size := zipfile.Size(archive.File); size > MaxBytes {
		return Upload{}, fmt.Errorf("%w: the zip unpacks to %d bytes, and the limit is %d MiB", ErrTooLarge, size, MaxBytes>>20)
	}
	games, err := f.findOnlyGame(archive, check)
	if err != nil {
		return Upload{}, err
	}
	p, err := load(archive, games[0], true)
	if err != nil {
		return Upload{}, err
	}
	for name, content := range p.Resources {
		if f.IsGameName(name) && !f.isAppName(name) && bytes.Equal(content, p.Main) {
			delete(p.Resources, name)
		}
	}
	if f.isAppName(games[0]) && p.Parameters == (Parameters{}) {
		taken, err := p.takeOnlyParameters()
		if err != nil {
			return Upload{}, err
		}
		games = append(games, path.Join(path.Dir(games[0]), taken))
	}
	return Upload{Package: p, Name: games[0], Notes: f.notes(archive, games)}, nil
}

// takeOnlyParameters is for an app's copies, after none of which the parameter file need be named.
func (p *Package) takeOnlyParameters() (name string, err error) {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(p.Resources)), func(name string) bool {
		return depth(name) > 0 || !hasSuffix(name, parametersSuffix)
	})
	if len(names) != 1 {
		return "", nil
	}
	if p.Parameters, err = ParseParameters(p.Resources[names[0]]); err != nil {
		return "", fmt.Errorf("%s: %w", names[0], err)
	}
	delete(p.Resources, names[0])
	return names[0], nil
}

// FindWithZips is Find, and also returns every zip.
func (f Formats) FindWithZips(fsys fs.FS, root string) ([]string, error) {
	return f.find(fsys, root, func(name string) bool { return f.IsGameName(name) || isZipName(name) })
}

// LoadWithZips is Load, but reads a zip as ReadUpload does.
func (f Formats) LoadWithZips(fsys fs.FS, name string, check func(main []byte) error) (Upload, error) {
	if !isZipName(name) || isForProgram(fsys, name) {
		p, err := Load(fsys, name)
		return Upload{Package: p, Name: name, Notes: f.NameNotes(name)}, err
	}
	data, err := (&loader{fsys: fsys}).read(name)
	if err != nil {
		return Upload{}, err
	}
	return f.ReadUpload(name, data, check)
}

// findOnlyGame returns the names of all copies of the game, the best first.
func (f Formats) findOnlyGame(archive *zip.Reader, check func([]byte) error) ([]string, error) {
	names, err := f.Find(archive, ".")
	if err != nil {
		return nil, err
	}
	// What a game's folder holds may be the real game, as beside a launcher or an emulator's APK.
	for _, file := range archive.File {
		isHidden := func(part string) bool { return zipfile.IsLitter(part) || hasSuffix(part, resourcesSuffix) }
		if f.of(file.Name).Preferred && !slices.ContainsFunc(strings.Split(file.Name, "/"), isHidden) {
			names = append(names, file.Name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	// "game.mrp" is more likely to have files named after it than "old/game.mrp" or "game (1).mrp".
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(depth(a)-depth(b), len(a)-len(b)) })
	kinds := f.groupByKind(archive, names)
	var whyNot error
	for _, kind := range kinds {
		if kind.isApp {
			return []string{kind.firstApp()}, nil
		}
		check := check
		if kind.forProgram {
			check = func([]byte) error { return nil }
		}
		copies, err := findCopies(archive, kind.names, check)
		if !errors.Is(err, errNoGame) {
			return copies, err
		}
		whyNot = cmp.Or(whyNot, err)
	}
	return nil, cmp.Or(whyNot, errors.New("the zip holds no .mrp file, ROM or APK, and no parameters that name a program"))
}

func depth(name string) int { return strings.Count(name, "/") }

// kind is the games of one kind in a zip, from the root down.
type kind struct {
	names             []string
	forProgram, isApp bool
	rank              int
}

// groupByKind puts the likeliest kind first, which is that nearest the root: files of one kind may be the
// resources of another. But only parameters outrank a preferred game, which is often passed around with an emulator's app.
func (f Formats) groupByKind(archive *zip.Reader, names []string) []kind {
	programs, apps, preferred, others := kind{forProgram: true}, kind{isApp: true}, kind{}, kind{}
	forPrograms := map[string]stems{}
	for _, name := range names {
		dir, into := path.Dir(name), &others
		if forPrograms[dir] == nil {
			forPrograms[dir] = programStemsIn(archive, dir)
		}
		switch {
		case forPrograms[dir].has(name):
			into = &programs
		case f.isAppName(name):
			into = &apps
		case f.of(name).Preferred:
			into = &preferred
		}
		into.names = append(into.names, name)
	}
	kinds := slices.DeleteFunc([]kind{programs, apps, preferred, others}, func(k kind) bool { return k.names == nil })
	for i, k := range kinds {
		kinds[i].rank = depth(k.names[0])
		outranks := k.forProgram || f.of(k.names[0]).Preferred || k.isApp && hasAppParameters(archive, k.names[0], preferred.names)
		if !outranks && preferred.names != nil {
			kinds[i].rank = max(kinds[i].rank, depth(preferred.names[0])+1)
		}
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return a.rank - b.rank })
	return kinds
}

// hasAppParameters reports whether a parameter file lies beside an app, and is not named after a preferred game.
func hasAppParameters(archive *zip.Reader, apk string, preferred []string) bool {
	taken := stems{}
	for _, name := range preferred {
		taken[strings.ToLower(Stem(name))] = true
	}
	return slices.ContainsFunc(archive.File, func(file *zip.File) bool {
		dir, name := path.Split(file.Name)
		return hasSuffix(name, parametersSuffix) && path.Clean(dir) == path.Dir(apk) && !zipfile.IsLitter(name) && !taken[strings.ToLower(Stem(name))]
	})
}

// firstApp is the main file among the copies of an app. The others become its resources.
func (k kind) firstApp() string {
	return slices.MinFunc(k.names, func(a, b string) int { return cmp.Or(depth(a)-depth(b), strings.Compare(a, b)) })
}

var errNoGame = errors.New("the zip holds no game that runs")

// findCopies returns those of the names that are one game.
func findCopies(archive *zip.Reader, names []string, check func([]byte) error) ([]string, error) {
	var copies, others []string
	var game []byte
	var whyNot error
	for _, name := range names {
		if len(copies) > 0 && liesInFolderOf(name, copies[0]) {
			continue
		}
		main, err := (&loader{fsys: archive}).read(name)
		if err != nil {
			return nil, err
		}
		switch err := check(main); {
		case err != nil:
			whyNot = cmp.Or(whyNot, fmt.Errorf("%w: %s: %w", errNoGame, name, err))
		case copies == nil || bytes.Equal(main, game):
			copies, game = append(copies, name), main
		default:
			others = append(others, name)
		}
		if len(others) >= namesShown {
			break
		}
	}
	switch {
	case others != nil:
		return nil, fmt.Errorf("the zip holds several games (%s); send each by itself", sample(slices.Concat(copies[:1], others)))
	case copies == nil:
		return nil, whyNot
	}
	return copies, nil
}

func liesInFolderOf(name, game string) bool {
	folder := strings.TrimSuffix(game, path.Ext(game)) + "/"
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(folder))
}

func (f Formats) notes(archive *zip.Reader, games []string) []string {
	dir, _ := path.Split(games[0])
	parameters := Stem(games[0]) + parametersSuffix
	var outside, notes []string
	for _, file := range archive.File {
		name, inside := strings.CutPrefix(file.Name, dir)
		switch {
		case slices.Contains(games, file.Name), slices.ContainsFunc(strings.Split(file.Name, "/"), zipfile.IsLitter):
		case !inside:
			outside = append(outside, file.Name)
		case notes == nil && !strings.Contains(name, "/") && strings.EqualFold(path.Ext(name), parametersSuffix) && !strings.EqualFold(name, parameters):
			notes = append(notes, fmt.Sprintf("%q was taken as a resource; parameters are read only from %q", name, parameters))
		}
	}
	if slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == games[0] && file.NonUTF8 }) {
		notes = append(notes, f.guessedName(games[0])...)
	}
	if outside != nil {
		notes = append(notes, "left out, since they lie outside the game's folder: "+sample(outside))
	}
	return notes
}

// NameNotes tells of a main file's name that is not UTF-8, since a game may take its title from that.
func (f Formats) NameNotes(name string) []string {
	if utf8.ValidString(path.Base(name)) {
		return nil
	}
	return f.guessedName(name)
}

func (f Formats) guessedName(name string) []string {
	if f.of(name).Preferred {
		return nil // Phones name these in GBK.
	}
	return []string{fmt.Sprintf("the file's name is not UTF-8, and was read as GBK: %q; if that is wrong, change the title", Stem(name))}
}

const namesShown = 5

func sample(names []string) string {
	if len(names) > namesShown {
		return strings.Join(names[:namesShown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
