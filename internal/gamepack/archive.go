package gamepack

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/internal/zipfile"
)

// maxNesting allows an archive of archives.
const maxNesting = 2

// archive is an open zip or 7z.
type archive struct {
	*Finder
	*reading
	zip     *zip.Reader
	sources []Source
}

func (s Source) readArchive(data []byte, r *reading) ([]Game, error) {
	a, err := s.folder.formats.openArchive(data, r)
	if err != nil {
		return nil, err
	}
	r.nesting++
	games, err := a.games()
	r.nesting--
	if err != nil {
		return nil, err
	}
	if len(games) == 1 && games[0].Err != nil {
		return nil, fmt.Errorf("%s: %w", games[0].Path, games[0].Err)
	}
	var good []*Game
	for i := range games {
		game := &games[i]
		if game.Path = s.Path + "/" + game.Path; game.Err == nil {
			good = append(good, game)
		}
	}
	if len(good) != 1 {
		return games, s.describeAll(good)
	}
	game := good[0]
	game.Path = s.Path
	a.name(game, s.Path)
	if game.implied == nil {
		game.implied = a.formats.implied(s.Path, game.Package.Main)
	}
	return games, s.describe(game)
}

// describeAll gives an archive's games what lies beside it, as far as that can hold for several.
func (s Source) describeAll(games []*Game) error {
	var all Game
	if err := s.describe(&all); err != nil || games == nil {
		return err
	}
	for _, game := range games {
		game.Package.Parameters.Settings = cmp.Or(game.Package.Parameters.Settings, all.Package.Parameters.Settings)
		game.Listing = game.Listing.or(Listing{Vendor: all.Listing.Vendor, Tags: all.Listing.Tags, Hidden: all.Listing.Hidden})
	}
	if all.Package.Parameters.Title+all.Listing.Title+all.Listing.Description != "" || all.Listing.Cover != nil {
		all.Notes = append(all.Notes, "the archive holds several games, so none has the title, description or cover beside it")
	}
	games[0].Notes = append(games[0].Notes, all.Notes...)
	return nil
}

// name calls an archive's one game after it. But Chinese sites give their downloads numbers or initials for names,
// so a Chinese name inside counts for more than one that is not.
func (a *archive) name(game *Game, archive string) {
	own := cmp.Or(game.Listing.Called, a.formats.plainTitle(game.Name))
	isGuess := slices.ContainsFunc(a.zip.File, func(file *zip.File) bool { return file.Name == game.Name && file.NonUTF8 })
	switch outer := a.formats.plainTitle(archive); {
	case !isArchiveName(archive):
		if isGuess {
			game.Notes = append(game.Notes, a.formats.guessedName(game.Name)...)
		}
	case hasHan(own) && !hasHan(outer) && (!isGuess || textfile.IsLikelyGBK(own)):
		game.Listing.Called = own
	default:
		game.Listing.Called, game.Notes = outer, append(game.Notes, a.formats.NameNotes(archive)...)
	}
}

func hasHan(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

var trailingTags = regexp.MustCompile(`([\s_]*(\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）|【[^【】]*】))+\s*$`)

// plainTitle makes "Snake" of "Snake (USA) (Rev 1) [!].nes.zip".
func (f Formats) plainTitle(name string) string {
	stem := Stem(name)
	if f.IsGameName(stem) {
		stem = Stem(stem)
	}
	return cmp.Or(trailingTags.ReplaceAllString(stem, ""), stem)
}

func (f Formats) openArchive(data []byte, r *reading) (*archive, error) {
	if r.nesting == maxNesting {
		return nil, errors.New("it is an archive in an archive in an archive; unpack the outermost")
	}
	opened, err := zipfile.Unpack(data, r.room)
	if _, tooLarge := errors.AsType[zipfile.TooLargeError](err); tooLarge {
		return nil, fmt.Errorf("%w: %w, and the limit is %d MiB with any archives around it; unpack it", ErrTooLarge, err, MaxBytes>>20)
	}
	if err != nil {
		return nil, err
	}
	r.room -= zipfile.Size(opened.File)
	a := &archive{Finder: f.In(opened), reading: r, zip: opened}
	a.sources, err = a.Find(".")
	return a, err
}

func (a *archive) games() ([]Game, error) {
	names := a.gameNames()
	copies, err := a.findOnlyGame(names)
	switch {
	case err == nil:
		return a.readAround(copies)
	case len(a.sources) == 0:
		return nil, noGame("the archive holds no .mrp file, ROM or APK, and no parameters that name a program")
	case errors.Is(err, ErrSeveralGames), errors.Is(err, errNoneRuns):
		return a.readSeveral(names)
	}
	return nil, err
}

// sourceAt is for a file that the search may have passed over.
func (a *archive) sourceAt(name string) Source {
	source := a.pick(name)
	source.isPicked = false
	return source
}

// readAround returns a game with all else in its folder as its resources, and then what looks like further games.
func (a *archive) readAround(copies []string) ([]Game, error) {
	source := a.sourceAt(copies[0])
	game, err := a.loadAlone(source)
	if err != nil {
		return nil, err
	}
	if a.formats.isAppName(source.Path) && game.Package.Parameters == (Parameters{}) {
		taken, err := game.takeOnlyParameters()
		if err != nil {
			return nil, err
		}
		copies = append(copies, path.Join(source.folder.dir, taken))
	}
	dir, _ := path.Split(source.Path)
	isTold, untold := map[string]bool{}, game.Package
	untold.Resources = maps.Clone(untold.Resources)
	for _, name := range copies {
		isTold[name] = true
	}
	var further []Game
	for _, other := range a.sources {
		resource, isInside := strings.CutPrefix(other.Path, dir)
		// An app beside a game is the emulator that came with it.
		if !isTold[other.Path] && !a.formats.isAppName(other.Path) && (!isInside || !source.readsResources()) {
			further, isTold[other.Path] = append(further, a.readChecked(other)...), true
			delete(untold.Resources, resource)
		}
	}
	game.Notes = slices.Concat(game.Notes, a.notes(source, isTold), source.resourceNotes(untold, a.check))
	return append([]Game{game}, further...), nil
}

// readsResources is false for a ROM.
func (s Source) readsResources() bool {
	return s.folder.formats.of(s.Path).readsResources() || s.isForProgram()
}

func (a *archive) loadAlone(source Source) (Game, error) {
	main, err := (&loader{fsys: a.zip}).read(source.Path)
	if err != nil {
		return Game{}, err
	}
	game, err := source.load(main, true)
	maps.DeleteFunc(game.Package.Resources, func(name string, content []byte) bool {
		return a.formats.IsGameName(name) && !a.formats.isAppName(name) && bytes.Equal(content, main)
	})
	return game, err
}

// readChecked refuses a main file that is no game, so that it does not count among the archive's games.
func (a *archive) readChecked(source Source) []Game {
	games := source.read(a.reading)
	if game := games[0]; game.Err == nil && game.Name == source.Path && !source.isForProgram() {
		if err := a.check(game.Package.Main); err != nil {
			return []Game{{Path: game.Path, Err: err}}
		}
	}
	return games
}

// readSeveral reads the archive as a folder. But a game that is the only one in its folder has all else there, as it would by itself.
func (a *archive) readSeveral(names []string) (games []Game, err error) {
	// isOwned has the folders of the games that run, in lower case, and within counts those games by the folders above them.
	sources, isOwned, within := map[string]Source{}, map[string]bool{}, map[string]int{}
	for _, source := range a.sources {
		sources[source.Path] = source
	}
	var mains []string
	for _, name := range names {
		if slices.ContainsFunc(foldersAbove(name), func(dir string) bool { return isOwned[strings.ToLower(dir)] }) {
			continue
		}
		if _, err := a.readMain(name); err != nil {
			continue // Reading its source says why.
		}
		sources[name], mains = a.sourceAt(name), append(mains, name)
		isOwned[strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))] = true
		for _, dir := range foldersAbove(name) {
			within[dir]++
		}
	}
	loneIn := map[string]string{}
	for _, name := range mains {
		if dir := path.Dir(name); within[dir] == 1 && sources[name].readsResources() {
			loneIn[dir] = name
		}
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		from, source := len(games), sources[name]
		if loneIn[path.Dir(name)] == name {
			game, err := a.loadAlone(source)
			if err != nil {
				game = Game{Path: name, Err: err}
			}
			game.Notes = append(game.Notes, source.resourceNotes(game.Package, a.check)...)
			games = append(games, game)
		} else if !slices.ContainsFunc(foldersAbove(name), func(dir string) bool { return loneIn[dir] != "" }) {
			games = append(games, a.readChecked(source)...)
		}
		// Files of one stem share their resources, and each game has its own copy.
		for _, game := range games[from:] {
			size += game.Package.Size()
		}
		if size > 2*MaxBytes {
			return nil, fmt.Errorf("%w: the archive's games have over %d MiB together", ErrTooLarge, 2*MaxBytes>>20)
		}
	}
	return games, nil
}

// foldersAbove leaves out the root.
func foldersAbove(name string) (dirs []string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// takeOnlyParameters is for an app's copies, after none of which the parameter file need be named.
func (g *Game) takeOnlyParameters() (name string, err error) {
	p := &g.Package
	names := slices.DeleteFunc(slices.Collect(maps.Keys(p.Resources)), func(name string) bool {
		return depth(name) > 0 || !hasSuffix(name, parametersSuffix)
	})
	if len(names) != 1 {
		return "", nil
	}
	var listing Listing
	if p.Parameters, listing, err = parseParameterFile(p.Resources[names[0]]); err != nil {
		return "", fmt.Errorf("%s: %w", names[0], err)
	}
	g.Listing = listing.or(g.Listing)
	delete(p.Resources, names[0])
	return names[0], nil
}

func (a *archive) notes(game Source, isTold map[string]bool) (notes []string) {
	dir, _ := path.Split(game.Path)
	parameters := Stem(game.Path) + parametersSuffix
	var outside []string
	for _, file := range a.zip.File {
		name, inside := strings.CutPrefix(file.Name, dir)
		switch {
		case isTold[file.Name], slices.ContainsFunc(strings.Split(file.Name, "/"), isPassedOver):
		case !inside:
			outside = append(outside, file.Name)
		case notes == nil && depth(name) == 0 && hasSuffix(name, parametersSuffix) && !strings.EqualFold(name, parameters):
			notes = append(notes, fmt.Sprintf("%q was taken as a resource; parameters are read only from %q", name, parameters))
		}
	}
	if outside != nil {
		notes = append(notes, "left out, since they lie outside the game's folder: "+sample(outside))
	}
	return notes
}
