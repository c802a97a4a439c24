package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

// Folder is a folder of games on this machine, which the catalog follows. It is not safe for concurrent use.
type Folder struct {
	*Catalog
	dir    string
	finder *gamepack.Finder
	// files has each source that has been read, by its path.
	files map[string]*folderFile
	// first has the source of each game, by its id. Copies and versions of one game would undo each other, so only one counts.
	first map[string]string
	// awaited has the sources that the log has named as open for writing.
	awaited map[string]bool
}

type stamp = [sha256.Size]byte

// folderFile is a source as it was last read.
type folderFile struct {
	stamp stamp
	// games are the ids of those that it was the first to give.
	games []string
	// isKnown says that it had been read before.
	isKnown bool
	// added is set if its one game was new to a running server.
	added *beginning
}

// Folder returns the folder dir, and reads nothing yet.
func (c *Catalog) Folder(dir string) *Folder {
	return &Folder{
		Catalog: c, dir: filepath.ToSlash(dir), finder: c.formats.In(gamepack.Host{}),
		files: map[string]*folderFile{}, first: map[string]string{}, awaited: map[string]bool{},
	}
}

// Imported counts the games of a folder, and the files that look like games and give none.
type Imported struct{ Added, Known, Skipped int }

// Import publishes every game below the folder, and leaves their trials to Run. It logs and skips a bad file.
func (f *Folder) Import(ctx context.Context) (Imported, error) {
	sources, err := f.finder.Find(f.dir)
	if err != nil {
		if len(sources) == 0 {
			return Imported{}, err
		}
		f.log.Warn("skipping a folder of games", "error", err)
	}
	pass := folderPass{Folder: f, mend: f.mendAtStart(ctx)}
	err = pass.takeAll(ctx, sources, gamepack.Source.Stamp)
	return pass.count, err
}

// folderPass takes some of a folder's files.
type folderPass struct {
	*Folder
	mend func(*candidate)
	// isLive says that the server is running, and nobody has said that the files are complete by starting it.
	isLive bool
	count  Imported
	// putOff has, by source, the paths of the games that wait for the second round.
	putOff        map[string][]string
	isSecondRound bool
}

// takeAll takes the sources in their order, but changes a known game only once it has seen them all: a source
// may be a copy of a later one, which gives the game as it is. stampOf is called from several goroutines.
func (p *folderPass) takeAll(ctx context.Context, sources []gamepack.Source, stampOf func(gamepack.Source) stamp) error {
	p.putOff = map[string][]string{}
	if err := p.takeInBatches(ctx, sources, stampOf); err != nil {
		return err
	}
	sources = slices.DeleteFunc(slices.Clone(sources), func(source gamepack.Source) bool { return p.putOff[source.Path] == nil })
	// Of two that would both change a game, the one that was edited last is meant.
	modified := map[string]time.Time{}
	for _, source := range sources {
		modified[source.Path] = source.Modified()
	}
	slices.SortStableFunc(sources, func(a, b gamepack.Source) int { return modified[b.Path].Compare(modified[a.Path]) })
	p.isSecondRound = true
	return p.takeInBatches(ctx, sources, stampOf)
}

// take leaves a source for later unless its files were at rest. Its error is never their fault.
func (p *folderPass) take(ctx context.Context, r reading) error {
	path := r.source.Path
	if r.isOpen && !p.awaited[path] {
		p.log.Warn("waiting for a game whose files a program has open for writing", "file", path)
		p.awaited[path] = true
	}
	if r.offers == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	delete(p.awaited, path)
	if !p.isSecondRound {
		file := &folderFile{}
		if before := p.files[path]; before != nil {
			file.isKnown, file.added = true, before.added
		}
		p.forget(path)
		p.files[path] = file
	}
	for _, o := range r.offers {
		if p.isSecondRound && !slices.Contains(p.putOff[path], o.game.Path) {
			continue
		}
		err := o.game.Err
		if err == nil {
			err = p.takeGame(ctx, path, o)
			if refusal, refused := errors.AsType[*api.Error](err); err != nil && (!refused || refusal == errStoreDown) {
				return err
			}
		}
		if err != nil {
			p.count.Skipped++
			p.log.Warn("skipping a game", "file", o.game.Path, "error", err)
		}
	}
	if p.isSecondRound || p.putOff[path] == nil {
		p.files[path].stamp = r.stamp
	}
	return nil
}

func (f *Folder) forget(path string) {
	if file := f.files[path]; file != nil {
		for _, id := range file.games {
			delete(f.first, id)
		}
	}
	delete(f.files, path)
}

func (p *folderPass) takeGame(ctx context.Context, source string, o *offer) error {
	game, a, file := o.game, o.addition, p.files[source]
	e, err := p.gameOf(ctx, &a)
	isUnknown := errors.Is(err, ErrUnknownGame)
	isNew := isUnknown || o.wasAdded
	if isUnknown {
		e = a.newEntry()
	} else if err != nil {
		return err
	}
	if err := p.dropBeginning(ctx, file, a.candidate); err != nil {
		return err
	}
	switch original, isCopy := p.first[e.ID]; {
	case isCopy:
		p.count.Known++
		if e.imported == a.imported || a.asWritten().IsBare() {
			p.log.Info("skipping a copy of a game", "file", game.Path, "first", original)
		} else {
			p.log.Warn("skipping a copy of a game, with its resources and parameters; to use those, remove the other and restart",
				"file", game.Path, "other", original)
		}
		return nil
	case isNew:
	case p.isLive && e.isDeleted() && file.isKnown:
		return nil // An operator deleted it while its file was there.
	case !p.isSecondRound && e.imported != "" && e.imported != a.imported:
		p.putOff[source] = append(p.putOff[source], game.Path)
		return nil
	case p.isLive:
		if err := p.checkLiveChange(ctx, e, a); err != nil {
			return err
		}
	}
	e, changed, err := p.follow(ctx, a)
	if err != nil {
		return err
	}
	p.first[e.ID], file.games = source, append(file.games, e.ID)
	if p.isLive && isNew && game.Name == source {
		file.added = beginningOf(e.ID, a.candidate)
	}
	_, notes, err := p.relist(ctx, e, game)
	for _, note := range notes {
		p.log.Warn("a note on a game", "file", game.Path, "note", note)
	}
	if !changed && !o.wasAdded {
		p.count.Known++
		return err
	}
	p.count.Added++
	for _, note := range game.Notes {
		p.log.Warn("a note on a new game", "file", game.Path, "note", note)
	}
	return err
}
