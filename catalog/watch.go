package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
)

// The folder is looked at, since a system sends no events for a share that another machine writes to.
const (
	// settleTime is how long files must rest before they are read, and the least time between two looks.
	settleTime = 3 * time.Second
	// lookFactor keeps looking to a 400th of the time, until looks are longestRest apart.
	lookFactor  = 400
	longestRest = 30 * time.Second
	// longestStall tells a copy that goes on from a game that is replaced by a padded dump.
	longestStall = time.Hour
)

// Watch takes the files that appear or change after Import, until ctx ends.
func (f *Folder) Watch(ctx context.Context) {
	var before map[string]stamp
	var lastProblem string
	var lastLook time.Duration
	for rest := settleTime; ; {
		if pause.For(ctx, rest); ctx.Err() != nil {
			return
		}
		began := time.Now()
		sources, findErr := f.finder.Find(f.dir)
		if findErr == nil {
			f.forgetAllBut(sources)
		}
		changed, look := f.changesAmong(sources), time.Since(began)
		err := errors.Join(findErr, f.takeSettled(ctx, sources, before, changed))
		if err != nil && err.Error() != lastProblem && ctx.Err() == nil {
			f.log.Warn("cannot follow all of the folder of games for now", "error", err)
		}
		// One slow look may be due to a busy machine.
		if rest = settleTime; maps.Equal(changed, before) {
			rest = min(max(lookFactor*min(look, lastLook), settleTime), longestRest)
		}
		before, lastLook, lastProblem = changed, look, fmt.Sprint(err)
	}
}

func (f *Folder) forgetAllBut(sources []gamepack.Source) {
	found := make(map[string]bool, len(sources))
	for _, source := range sources {
		found[source.Path] = true
	}
	for path := range f.files {
		if !found[path] {
			f.forget(path)
		}
	}
}

// changesAmong returns the stamps of those that are not as they were last read.
func (f *Folder) changesAmong(sources []gamepack.Source) map[string]stamp {
	changed := map[string]stamp{}
	for _, source := range sources {
		if file, seen := f.files[source.Path], source.Stamp(); file == nil || file.stamp != seen {
			changed[source.Path] = seen
		}
	}
	return changed
}

// takeSettled takes the sources that had changed by the look before, and not since.
func (f *Folder) takeSettled(ctx context.Context, sources []gamepack.Source, before, changed map[string]stamp) error {
	settled := slices.DeleteFunc(slices.Clone(sources), func(source gamepack.Source) bool {
		seen, isChanged := changed[source.Path]
		return !isChanged || before[source.Path] != seen
	})
	pass := folderPass{Folder: f, mend: f.mendAtStart(ctx), isLive: true}
	err := pass.takeAll(ctx, settled, func(source gamepack.Source) stamp { return changed[source.Path] })
	if count := pass.count; count != (Imported{}) {
		f.log.Info("read what is new in the folder of games", "added", count.Added, "known", count.Known, "skipped", count.Skipped)
	}
	return err
}

// checkLiveChange refuses to change a game for the worse, as a copy that has stalled would.
func (f *Folder) checkLiveChange(ctx context.Context, e entry, a addition) error {
	if written := a.asWritten(); e.isDeleted() || e.Bundled || e.imported == written.digest || e.imported == "" && written.IsBare() {
		return nil
	}
	if err := f.trials.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.trials.Release(1)
	versions, err := versionsOf(ctx, f.db, e.ID)
	if err != nil {
		return err
	}
	change, err := f.reviewCandidate(ctx, e, versions, a.candidate, a.name)
	if err != nil {
		return err
	}
	// One that the store has lost has nothing to be cut short.
	current, _ := f.open(ctx, e.current.Package)
	harm := cutShort(current, a.asWritten().Package, e.imported == e.current.Package)
	if len(change.Harms) > 0 {
		harm = fmt.Sprint("the new version is harmful: ", change.Harms)
	}
	if harm == "" {
		return nil
	}
	return api.HarmfulVersion.Errorf("%s; the game stays as it is, so restart the server if that is meant", harm)
}

// cutShort says which file of next looks like the beginning of current's, or returns "".
func cutShort(current, next Package, isFromFolder bool) string {
	if none := (gamepack.Parameters{}); isFromFolder && next.Parameters == none && current.Parameters != none {
		return "its parameters are gone"
	}
	for name, content := range next.Resources {
		if old := current.Resources[name]; !bytes.Equal(old, content) && old != nil && bytes.HasPrefix(old, written(content)) {
			return name + " is cut short"
		}
	}
	return ""
}

// written leaves out the zeros with which Windows makes room for a file before it copies it.
func written(file []byte) []byte { return bytes.TrimRight(file, "\x00") }

// beginning is the main file of a new game, in case it turns out to be the beginning of a longer one.
// Some files do not say how long they are.
type beginning struct {
	game, main string
	// size and digest are those of the part that was written.
	size   int
	digest string
	at     time.Time
}

func beginningOf(game string, given *candidate) *beginning {
	part := written(given.Main)
	return &beginning{game, given.main, len(part), blob.Digest(part), time.Now()}
}

// dropBeginning deletes the game that a file gave while its copying had stalled, unless players have saves of it.
// It cannot tell that from a trimmed dump which a full one has replaced.
func (f *Folder) dropBeginning(ctx context.Context, file *folderFile, now *candidate) error {
	part := file.added
	if part == nil || now.main == part.main {
		return nil
	}
	file.added = nil
	if time.Since(part.at) > longestStall || len(now.Main) < part.size || blob.Digest(now.Main[:part.size]) != part.digest {
		return nil
	}
	var isPlayed bool
	if err := f.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM saves WHERE game = $1)`, part.game).Scan(&isPlayed); err != nil {
		return err
	}
	if isPlayed {
		f.log.Warn("keeping a game that may be only the beginning of its file, since players have saves of it", "game", part.game)
		return nil
	}
	f.log.Warn("deleting a game that was only the beginning of its file", "game", part.game)
	if err := f.deleteGame(ctx, &gamePath{ID: part.game}); !errors.Is(err, ErrUnknownGame) {
		return err
	}
	return nil
}
