package saves

import (
	"archive/zip"
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/zipfile"
)

// phoneFolder is where a phone keeps its games and all of their saves, side by side.
const phoneFolder = "mythroad"

// isProgram picks out the code that some games unpack among their saves. Players may neither
// take it away nor bring their own.
func isProgram(name string, content []byte) bool {
	return slices.Contains([]string{".mrp", ".ext", ".mr"}, strings.ToLower(path.Ext(name))) ||
		bytes.HasPrefix(content, []byte("MRPG"))
}

func isLitter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), zipfile.IsLitter)
}

// owner knows a game's files by the names that it has been seen to save under, in lower case.
type owner struct{ files, folders map[string]bool }

// sharedFolders hold the files of many games.
var sharedFolders = []string{".", "system", "plugins", "gwy", "@c", "@a", "@b", "@x"}

// newOwner takes names of files, and of folders with a final slash. A game owns the folders that it saves in.
func newOwner(known []string) owner {
	o := owner{map[string]bool{}, map[string]bool{}}
	for _, name := range known {
		name = strings.ToLower(name)
		o.files[name] = true
		for dir := path.Dir(name); dir != "/" && !slices.Contains(sharedFolders, dir); dir = path.Dir(dir) {
			o.folders[dir] = true
		}
	}
	return o
}

// owns also takes a file that is named after one of the game's folders, such as snake.sav beside snake/.
func (o owner) owns(name string) bool {
	name = strings.ToLower(name)
	if o.files[name] || o.folders[strings.TrimSuffix(name, path.Ext(name))] {
		return true
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if o.folders[dir] {
			return true
		}
	}
	return false
}

// choose returns a game's entries in a zip that is not its export, by the names that the game knows them under.
func choose(archive *zip.Reader, known []string) (map[string]*zip.File, error) {
	everything := map[string]*zip.File{}
	for _, entry := range archive.File {
		if !isLitter(entry.Name) && path.Base(entry.Name) != sealedName {
			everything[entry.Name] = entry
		}
	}
	o := newOwner(known)
	if isExport(archive) {
		// It is another game's, which may be another edition of this one. Only a folder shows that:
		// many games have a save.dat.
		o.files = nil
		maps.DeleteFunc(everything, func(name string, _ *zip.File) bool { return !o.owns(name) })
		return everything, nil
	}

	// Any folder of the zip may be the one in which the game starts.
	fromPhone, byRoot := false, map[string]map[string]*zip.File{}
	for name, entry := range everything {
		fromPhone = fromPhone || isPhonePackage(name) || slices.ContainsFunc(strings.Split(name, "/"), isPhoneFolder)
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			if isProgram(rest, nil) || !o.owns(rest) {
				continue
			}
			root := strings.TrimSuffix(strings.TrimSuffix(name, rest), "/")
			if byRoot[root] == nil {
				byRoot[root] = map[string]*zip.File{}
			}
			byRoot[root][rest] = entry
		}
	}
	if fromPhone {
		keepPhoneRoots(byRoot, everything)
	} else if picked := placePicked(everything, known); picked != nil {
		return picked, nil
	}
	switch roots := shallowest(slices.Sorted(maps.Keys(byRoot))); len(roots) {
	case 0:
		return nil, nil
	case 1:
		return byRoot[roots[0]], nil
	default:
		return nil, badZip("the zip holds this game's saves twice, in %q and in %q; send a zip of one of them", roots[0], roots[1])
	}
}

// placePicked is for a zip of files that were picked out of the game's folder, and have lost it. It returns them
// in that folder, or nil if the zip has folders, or its names do not point to exactly one.
func placePicked(entries map[string]*zip.File, known []string) map[string]*zip.File {
	names := map[string]bool{}
	for name := range entries {
		if strings.Contains(name, "/") {
			return nil
		}
		names[strings.ToLower(name)] = true
	}
	folder := ""
	for _, name := range known {
		dir, base := path.Split(name)
		if !names[strings.ToLower(base)] {
			continue
		}
		if slices.Contains(sharedFolders, strings.ToLower(path.Clean(dir))) || folder != "" && !strings.EqualFold(folder, dir) {
			return nil
		}
		folder = dir
	}
	if folder == "" {
		return nil
	}
	placed := map[string]*zip.File{}
	for name, entry := range entries {
		placed[folder+name] = entry
	}
	return placed
}

func isPhoneFolder(name string) bool { return strings.EqualFold(name, phoneFolder) }

// keepPhoneRoots drops the roots at which no game starts. Otherwise a game that saves to save.dat
// would take that of another from its folder.
func keepPhoneRoots(byRoot map[string]map[string]*zip.File, everything map[string]*zip.File) {
	named, withGames := map[string]bool{}, map[string]bool{"": true}
	for name := range everything {
		parts := strings.Split(name, "/")
		if i := slices.IndexFunc(parts[:len(parts)-1], isPhoneFolder); i >= 0 {
			named[path.Join(parts[:i+1]...)] = true
		}
		if isPhonePackage(name) {
			withGames[path.Join(parts[:len(parts)-1]...)] = true
		}
	}
	starts := named
	if len(named) == 0 {
		starts = withGames
	}
	maps.DeleteFunc(byRoot, func(root string, _ map[string]*zip.File) bool { return !starts[root] })
}

func shallowest(roots []string) []string {
	depth := func(root string) int { return strings.Count(strings.TrimPrefix(root+"/", "/"), "/") }
	if len(roots) == 0 {
		return nil
	}
	least := depth(slices.MinFunc(roots, func(a, b string) int { return depth(a) - depth(b) }))
	return slices.DeleteFunc(roots, func(root string) bool { return depth(root) > least })
}

func errNothingToTake(archive *zip.Reader, game string, known []string) error {
	if isExport(archive) && archive.Comment != exportMark(game) {
		return noSaves("the zip is an export of another game")
	}
	hint := "play until the game has saved once, so that the names of its files are known, and import again"
	if len(known) > 0 {
		hint = "it saves under names such as " + slices.Min(known) + ". If it has others, " + hint
	}
	return noSaves("the zip holds no saves of this game: %s", hint)
}

// isPhonePackage reports whether a file on a phone's memory card is a game or a plugin, and so no save.
func isPhonePackage(name string) bool { return strings.EqualFold(path.Ext(name), ".mrp") }
