package gamepack

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/internal/zipfile"
)

// Source is a file that looks like a game or an archive of games, with what lies beside it. Sources may be read at the same time.
type Source struct {
	Path string
	// Member, if set, is the path of the one game in the archive that is wanted.
	Member string

	folder *folder
	// listed is its entry in a gamelist.xml, if it has one.
	listed *gamelistEntry
	// refusal is why it is not read, if its name or place says so.
	refusal error
	// isPicked says that it was asked for by name, so that nothing else tells of the files beside it.
	isPicked bool
}

// Game is one game of a source, or a file of it that gives none.
type Game struct {
	// Path is that of the source. If that holds more than one game, the main file's path in it follows.
	Path string
	// Err says why the file gives no game. The rest is then empty.
	Err error

	Package Package
	// Name is that of the main file.
	Name    string
	Listing Listing
	// Notes tell of files that may not have been taken as the operator meant.
	Notes []string
	// implied are the options that follow from the names of its files.
	implied map[string]string
}

// Completed is the package with the options that the names of its files imply, where its parameters lack them.
func (g Game) Completed(p Package) Package {
	if len(g.implied) > 0 && p.Parameters.Program == "" {
		options := maps.Clone(g.implied)
		maps.Copy(options, p.Parameters.Options.Map())
		p.Parameters.Options = NewOptions(options)
	}
	return p
}

// Check says why a main file is no game. It tells a game from resources that are named like games.
type Check func(main []byte) error

// Read returns the source's games, and its files that look like games and give none. There is at least one of either.
// It does not validate a main file that is the only choice.
func (s Source) Read(check Check) []Game {
	games := s.read(&reading{check: check, room: MaxBytes})
	if s.Member == "" || len(games) == 1 && games[0].Err != nil {
		return games
	}
	for _, game := range games {
		if game.Path == s.Path+"/"+s.Member || game.Name == s.Member {
			return []Game{game}
		}
	}
	return []Game{{Path: s.Path + "/" + s.Member, Err: errors.New("the archive holds no such game")}}
}

// Only returns the one game among what a source gave. The files that gave none become its notes.
func Only(games []Game) (Game, error) {
	var paths, notes []string
	var only Game
	for _, game := range games {
		if game.Err != nil {
			notes = append(notes, fmt.Sprintf("%s: %v", game.Path, game.Err))
		} else {
			only, paths = game, append(paths, game.Path)
		}
	}
	switch {
	case len(paths) > 1:
		return Game{}, fmt.Errorf("the archive holds %w (%s); name one", ErrSeveralGames, sample(paths))
	case len(games) == 1:
		return games[0], games[0].Err
	case paths == nil:
		return Game{}, fmt.Errorf("%w: %s", errNoneRuns, sample(notes))
	}
	only.Notes = slices.Concat(only.Notes, notes)
	return only, nil
}

// reading is the state of one Read.
type reading struct {
	check Check
	// room is how many more bytes archives may unpack to, and nesting is how many are open.
	room    int64
	nesting int
}

func (s Source) read(r *reading) []Game {
	games, err := s.readGames(r)
	if err != nil {
		return []Game{{Path: s.Path, Err: err}}
	}
	return games
}

func (s Source) readGames(r *reading) ([]Game, error) {
	if err := s.whyRefused(); err != nil {
		return nil, err
	}
	main, err := (&loader{fsys: s.folder.fsys}).read(s.Path)
	if err != nil {
		return nil, err
	}
	if formats := s.folder.formats; !s.isForProgram() && (zipfile.Is(main) || zipfile.Is7z(main)) && !formats.isApp(s.Path, main) {
		return s.readArchive(main, r)
	}
	game, err := s.load(main, false)
	if err != nil {
		return nil, err
	}
	game.Notes = slices.Concat(game.Notes, s.folder.formats.NameNotes(s.Path))
	if s.readsResources() {
		game.Notes = append(game.Notes, s.resourceNotes(game.Package, r.check)...)
	}
	return []Game{game}, nil
}

func (s Source) isForProgram() bool { return s.folder.isForProgram(s.Path) }

// whyRefused goes by the file's name and place, so that a disk image is not read only to be refused.
func (s Source) whyRefused() error {
	switch why := whyNotRead(s.Path); {
	case s.refusal != nil, s.isForProgram():
		return s.refusal
	case isGamelistName(s.Path) && s.folder.list != nil:
		return cmp.Or(s.folder.list.err, noGame("a gamelist.xml is read with the games beside it; give their folder"))
	case why != nil && s.folder.formats.suffixOf(readStart(s.folder.fsys, s.Path)) == "":
		return why
	}
	return nil
}

// load reads what lies beside a main file. If the game is alone in its folder, all else there is its resources.
func (s Source) load(main []byte, alone bool) (Game, error) {
	formats := s.folder.formats
	if !s.isForProgram() {
		if err := formats.checkStart(s.Path, main); err != nil {
			return Game{}, err
		}
	}
	l := loader{fsys: s.folder.fsys, files: map[string][]byte{}, bytes: int64(len(main))}
	game := Game{Path: s.Path, Name: s.Path, Package: Package{Main: main, Resources: l.files}, implied: formats.implied(s.Path, main)}
	err := cmp.Or(s.folder.err, s.describe(&game), s.walkResources(alone, l.add))
	return game, err
}

// describe gives a game the parameters, cover and gamelist entry that lie beside the source. They outrank what it has.
func (s Source) describe(game *Game) error {
	var parameters Parameters
	var listing Listing
	if name := s.parametersFile(); name != "" {
		data, err := ReadUpTo(s.folder.fsys, name, maxParametersBytes)
		if err != nil {
			return err
		}
		if parameters, listing, err = parseParameterFile(data); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	own := &game.Package.Parameters
	own.Title, own.Settings = cmp.Or(parameters.Title, own.Title), cmp.Or(parameters.Settings, own.Settings)
	if s.listed != nil {
		listing = listing.or(s.listed.Listing)
	}
	if name := s.coverFile(); name != "" {
		listing.Cover = &Picture{s.folder.fsys, name}
	} else if s.listed != nil && s.listed.image != "" {
		game.Notes = append(game.Notes, fmt.Sprintf("its picture in %s, %s, is not below that file's folder", gamelistName, s.listed.image))
	}
	game.Listing, game.Notes = listing.or(game.Listing), append(game.Notes, s.Remarks()...)
	return nil
}

// Remarks tell of a patch or a broken gamelist.xml beside a file that was asked for by name. A search finds those as sources.
func (s Source) Remarks() (notes []string) {
	if !s.isPicked {
		return nil
	}
	if patch := s.namedAfter(s.folder.patches); patch != "" {
		notes = append(notes, fmt.Sprintf("%s: %v", textfile.DecodeName(path.Base(patch)), errPatch))
	}
	if list := s.folder.list; list != nil && list.err != nil {
		notes = append(notes, list.err.Error())
	}
	return notes
}

func (s Source) parametersFile() (name string) {
	for _, entry := range s.folder.owned[lowerStem(s.Path)] {
		if hasSuffix(entry.Name(), parametersSuffix) && entry.Name() != path.Base(s.Path) {
			name = path.Join(s.folder.dir, entry.Name())
		}
	}
	return name
}

// namedAfter finds NAME.png, or NAME.nes.png.
func (s Source) namedAfter(files map[string]string) string {
	if name := cmp.Or(files[lowerName(path.Base(s.Path))], files[lowerStem(s.Path)]); path.Base(name) != path.Base(s.Path) {
		return name
	}
	return ""
}

func (s Source) coverFile() string {
	if name := s.namedAfter(s.folder.covers); name != "" || s.listed == nil {
		return name
	}
	return s.listed.findImage(s.folder.fsys)
}

func (s Source) walkResources(alone bool, visit visitor) error {
	d, stem := s.folder, lowerStem(s.Path)
	entries := d.owned[stem]
	if alone {
		entries = d.entries
	} else if isArchiveName(s.Path) && !s.isForProgram() {
		return nil // A folder of its name is likely to be what it unpacks to.
	}
	for _, entry := range entries {
		var err error
		source := path.Join(d.dir, entry.Name())
		switch owner := ownerOf(entry.Name(), !entry.Type().IsRegular()); {
		case entry.Name() == path.Base(s.Path):
		case owner == "" || owner != stem:
			err = walk(d.fsys, d.dir, entry, "", visit)
		case hasSuffix(source, parametersSuffix):
		case hasSuffix(source, resourcesSuffix):
			err = walkFolder(d.fsys, source, "", visit)
		default:
			err = walkFolder(d.fsys, source, textfile.DecodeName(entry.Name()), visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Files returns the paths of all that Read takes but a gamelist.xml, with the source's own first.
func (s Source) Files() ([]string, error) {
	names := slices.DeleteFunc([]string{s.Path, s.parametersFile(), s.coverFile()}, func(name string) bool { return name == "" })
	err := s.walkResources(false, func(source, _ string) error {
		if source != s.coverFile() {
			names = append(names, source)
		}
		return nil
	})
	return names, err
}

// Stamp changes when what Read would return may have. It opens no file.
func (s Source) Stamp() [sha256.Size]byte {
	names, err := s.Files()
	stamp := fmt.Append(nil, err)
	for _, name := range names {
		stamp = append(stamp, stampOf(s.folder.fsys, name)...)
	}
	if s.listed != nil {
		stamp = append(stamp, s.listed.stamp[:]...)
	}
	return sha256.Sum256(stamp)
}

// Modified returns when the last of its files changed.
func (s Source) Modified() (last time.Time) {
	names, _ := s.Files() // Reading them tells of any error.
	for _, name := range names {
		if info, err := fs.Stat(s.folder.fsys, name); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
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

// resourceNotes tells of the resources that look like games of their own.
func (s Source) resourceNotes(p Package, check Check) []string {
	formats := s.folder.formats
	var names []string
	for name, content := range p.Resources {
		switch {
		case formats.isAppName(name) && formats.isAppName(s.Path):
		case isArchiveName(name), whyNotRead(name) != nil, formats.IsGameName(name) && check(content) == nil:
			names = append(names, name)
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return []string{"taken as the game's resources, and not as games or patches: " + sample(names)}
}

const namesShown = 5

func sample(names []string) string {
	if len(names) > namesShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
	}
	return strings.Join(names, ", ")
}

// Picture is a file that is read only if it is wanted.
type Picture struct {
	fsys fs.FS
	Name string
}

// Read refuses a file of over limit bytes.
func (p *Picture) Read(limit int64) ([]byte, error) { return ReadUpTo(p.fsys, p.Name, limit) }
