package gamepack

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
)

// Which file of an archive is its one game, if it has just one.

// ErrSeveralGames is wrapped by the error for an archive of several, where one is needed.
var ErrSeveralGames = errors.New("several games")

var errNoneRuns = errors.New("the archive holds no game that runs")

// gameNames returns the files that may be main files, the likeliest first.
func (a *archive) gameNames() (names []string) {
	for _, source := range a.sources {
		if source.refusal == nil && (a.formats.IsGameName(source.Path) || source.isForProgram()) {
			names = append(names, source.Path)
		}
	}
	// What a game's folder holds may be the real game, as beside a launcher or an emulator's APK.
	for _, file := range a.zip.File {
		if a.formats.of(file.Name).Preferred && !isHiddenIn(file.Name) {
			names = append(names, file.Name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	// "game.mrp" is more likely to have files named after it than "old/game.mrp" or "game (1).mrp".
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(depth(a)-depth(b), len(a)-len(b)) })
	return names
}

// findOnlyGame returns the names of all copies of the game, the best first.
func (a *archive) findOnlyGame(names []string) ([]string, error) {
	for _, kind := range a.groupByKind(names) {
		if kind.isApp {
			return []string{kind.firstApp()}, nil
		}
		if copies, err := a.findCopies(kind.names); copies != nil || err != nil {
			return copies, err
		}
	}
	return nil, errNoneRuns
}

func depth(name string) int { return strings.Count(name, "/") }

// kind is the games of one kind in an archive, from the root down.
type kind struct {
	names             []string
	forProgram, isApp bool
	rank              int
}

// groupByKind puts the likeliest kind first, which is that nearest the root: files of one kind may be the
// resources of another. But only parameters outrank a preferred game, which is often passed around with an emulator's app.
func (a *archive) groupByKind(names []string) []kind {
	programs, apps, preferred, others := kind{forProgram: true}, kind{isApp: true}, kind{}, kind{}
	for _, name := range names {
		into := &others
		switch {
		case a.open(path.Dir(name)).isForProgram(name):
			into = &programs
		case a.formats.isAppName(name):
			into = &apps
		case a.formats.of(name).Preferred:
			into = &preferred
		}
		into.names = append(into.names, name)
	}
	kinds := slices.DeleteFunc([]kind{programs, apps, preferred, others}, func(k kind) bool { return k.names == nil })
	for i, k := range kinds {
		kinds[i].rank = depth(k.names[0])
		outranks := k.forProgram || a.formats.of(k.names[0]).Preferred || k.isApp && a.hasAppParameters(k.names[0], preferred.names)
		if !outranks && preferred.names != nil {
			kinds[i].rank = max(kinds[i].rank, depth(preferred.names[0])+1)
		}
	}
	slices.SortStableFunc(kinds, func(a, b kind) int { return a.rank - b.rank })
	return kinds
}

// hasAppParameters reports whether a parameter file lies beside an app, and is not named after a preferred game.
func (a *archive) hasAppParameters(app string, preferred []string) bool {
	taken := map[string]bool{}
	for _, name := range preferred {
		taken[lowerStem(name)] = true
	}
	for _, entry := range a.open(path.Dir(app)).entries {
		if name := entry.Name(); !entry.IsDir() && hasSuffix(name, parametersSuffix) && !isPassedOver(name) && !taken[lowerStem(name)] {
			return true
		}
	}
	return false
}

// firstApp is the main file among the copies of an app. The others become its resources.
func (k kind) firstApp() string {
	return slices.MinFunc(k.names, func(a, b string) int { return cmp.Or(depth(a)-depth(b), strings.Compare(a, b)) })
}

// readMain fails for a file that is no game.
func (a *archive) readMain(name string) ([]byte, error) {
	main, err := (&loader{fsys: a.zip}).read(name)
	if err != nil || a.open(path.Dir(name)).isForProgram(name) {
		return main, err
	}
	return main, a.check(main)
}

// findCopies returns those of the names that are one game, or none.
func (a *archive) findCopies(names []string) (copies []string, err error) {
	var game []byte
	for _, name := range names {
		if len(copies) > 0 && liesInFolderOf(name, copies[0]) {
			continue
		}
		switch main, err := a.readMain(name); {
		case err != nil:
		case copies == nil || bytes.Equal(main, game):
			copies, game = append(copies, name), main
		default:
			return nil, ErrSeveralGames
		}
	}
	return copies, nil
}

func liesInFolderOf(name, game string) bool {
	folder := strings.TrimSuffix(game, path.Ext(game)) + "/"
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(folder))
}
