package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"path/filepath"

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
	// first has the source of each game, by its id. Copies and versions of one game would undo each other, so the first counts.
	first map[string]string
}

type stamp = [sha256.Size]byte

// folderFile is a source as it was last read.
type folderFile struct {
	stamp stamp
	// games are the ids of those that it was the first to give.
	games []string
	// added is set if its one game was new then.
	added *beginning
}

// Folder returns the folder dir, and reads nothing yet.
func (c *Catalog) Folder(dir string) *Folder {
	return &Folder{
		Catalog: c, dir: filepath.ToSlash(dir), finder: c.formats.In(gamepack.Host{}), files: map[string]*folderFile{}, first: map[string]string{},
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
}

// take leaves a source for later unless its files were at rest. Its error is never their fault.
func (p *folderPass) take(ctx context.Context, r reading) error {
	if r.offers == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	source := r.source
	before, file := p.files[source.Path], &folderFile{}
	p.forget(source.Path)
	p.files[source.Path] = file
	for _, o := range r.offers {
		err := o.game.Err
		if err == nil {
			err = p.takeGame(ctx, source.Path, o, before)
			if refusal, refused := errors.AsType[*api.Error](err); err != nil && (!refused || refusal == errStoreDown) {
				return err
			}
		}
		if err != nil {
			p.count.Skipped++
			p.log.Warn("skipping a game", "file", o.game.Path, "error", err)
		}
	}
	if before != nil && file.games == nil {
		file.added = before.added
	}
	file.stamp = r.stamp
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

// takeGame gets what its source was before, if it has been read before.
func (p *folderPass) takeGame(ctx context.Context, source string, o *offer, before *folderFile) error {
	game, a := o.game, o.addition
	e, err := p.gameOf(ctx, &a)
	isUnknown := errors.Is(err, ErrUnknownGame)
	isNew := isUnknown || o.wasAdded
	if isUnknown {
		e = a.newEntry()
	} else if err != nil {
		return err
	}
	if original, isCopy := p.first[e.ID]; isCopy {
		p.count.Known++
		p.log.Info("skipping a copy of a game", "file", game.Path, "first", original)
		return nil
	}
	if p.isLive && !isNew {
		if e.isDeleted() && before != nil {
			return nil // An operator deleted it while its file was there.
		}
		if err := p.checkLiveChange(ctx, e, a); err != nil {
			return err
		}
	}
	e, changed, err := p.follow(ctx, a)
	if err != nil {
		return err
	}
	file := p.files[source]
	p.first[e.ID], file.games = source, append(file.games, e.ID)
	if isNew && game.Name == source {
		file.added = beginningOf(e.ID, a.candidate)
		if err := p.dropBeginning(ctx, before, a.Main); err != nil {
			return err
		}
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
