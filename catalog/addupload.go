package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

// What becomes of an upload: a new game, a version of one, or nothing.

// uploadOptions say how an upload is meant.
type uploadOptions struct {
	Consent
	// id is that of the game, if the caller named one.
	id                string
	hidden, keepFiles bool
	// untried leaves the trial of a new game to Run.
	untried bool
}

// addUploads adds all that a file or an archive gave. It fails if that is no game.
func (c *Catalog) addUploads(ctx context.Context, games []gamepack.Game, options uploadOptions) (answer api.UploadedGame, err error) {
	only, err := gamepack.Only(games)
	switch {
	case errors.Is(err, gamepack.ErrSeveralGames) && options.id == "":
		// Hundreds of trials would outlast any client's patience.
		options.untried = true
	case err != nil:
		return answer, badPackage(err)
	case len(games) == 1, options.id != "":
		return c.addUpload(ctx, only, options)
	}
	var files []api.ImportedFile
	var firstRefusal error
	for _, game := range games {
		if game.Err != nil {
			files = append(files, api.RefusedFile(game.Path, game.Err))
			continue
		}
		taken, err := c.addUpload(ctx, game, options)
		switch {
		case api.BadPackage.Is(err), api.HarmfulVersion.Is(err), api.TooLarge.Is(err):
			files, firstRefusal = append(files, api.RefusedFile(game.Path, err)), cmp.Or(firstRefusal, err)
			continue
		case err != nil:
			return answer, err
		case answer.ID == "", answer.Duplicate && !taken.Duplicate:
			answer = taken
		}
		files = append(files, taken.AsFile(game.Path))
	}
	if answer.ID == "" {
		return answer, firstRefusal
	}
	answer.Files = files
	return answer, nil
}

func (c *Catalog) addUpload(ctx context.Context, given gamepack.Game, options uploadOptions) (api.UploadedGame, error) {
	// Taken before the search for a duplicate, so that two at once are tried once.
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return api.UploadedGame{}, err
	}
	defer c.trials.Release(1)

	a := newAddition(given)
	a.id, a.hidden = options.id, a.hidden || options.hidden
	if err := c.mend(ctx, a.candidate); err != nil {
		return api.UploadedGame{}, err
	}
	e, err := c.gameOf(ctx, &a)
	isNew := false
	switch {
	case errors.Is(err, ErrUnknownGame):
		a.complete(given)
		e, isNew, err = c.add(ctx, a, !options.untried)
	case err == nil:
		a.completeFor(e, given)
		e, isNew, err = c.addToGame(ctx, e, a, options)
	}
	if err == nil && e.current.Verdict == "" && !options.untried {
		if err = c.try(ctx, e.ID, e.current); err == nil {
			e, err = anyEntry(ctx, c.db, e.ID)
		}
	}
	if err != nil {
		return api.UploadedGame{}, err
	}
	e, notes, err := c.relist(ctx, e, given)
	if isNew {
		notes = append(notes, titleNotes(given.Package, e.Title)...)
	}
	return api.UploadedGame{AdminGame: e.forOperators(), Duplicate: !isNew, Notes: slices.Concat(given.Notes, notes)}, err
}

// completeFor is complete for a game that exists. A name alone does not replace its settings, or make a known file new.
func (a *addition) completeFor(e entry, given gamepack.Game) {
	none := gamepack.Settings{}
	if a.Parameters.Settings != none || a.main != e.current.main && e.current.parameters.Settings == none {
		a.complete(given)
	}
}

func titleNotes(given Package, title string) []string {
	if brought := clip(given.Parameters.Title, maxTitle); brought != "" && brought != title {
		return []string{fmt.Sprintf("the game keeps the title %q that an operator gave it; its parameters say %q", title, brought)}
	}
	return nil
}

// addToGame makes an upload the current version of a game that exists, or was deleted. Unless the caller
// named the game, a package that it has had changes nothing, and nor does its main file alone.
func (c *Catalog) addToGame(ctx context.Context, e entry, a addition, options uploadOptions) (_ entry, isNew bool, err error) {
	versions, err := versionsOf(ctx, c.db, e.ID)
	if err != nil {
		return e, false, err
	}
	isBare := a.asWritten().IsBare()
	if e.isDeleted() && a.isOnlyMainOf(e) {
		back, err := c.bringBack(ctx, e.ID, new(!a.hidden))
		if errors.Is(err, ErrUnknownGame) {
			// It has just gone for good.
			return c.add(ctx, a, true)
		}
		if api.NotDeleted.Is(err) {
			return back, false, nil
		}
		return back, true, err
	}
	if a.candidate, err = c.completed(ctx, e, versions, a.candidate, options.keepFiles); err != nil {
		return e, false, err
	}
	if a.id == "" && !e.isDeleted() && (isBare || indexOfPackage(versions, a.digest) >= 0) {
		return e, false, nil
	}
	change, err := c.reviewCandidate(ctx, e, versions, a.candidate, a.name)
	if err == nil {
		err = options.allows(ctx, change)
	}
	if err != nil {
		return e, false, err
	}
	a.reviewed = &change
	if !e.isDeleted() {
		a.id = e.ID
	}
	return c.addExamined(ctx, a)
}

// reviewCandidate examines it, with a trial unless it has had one as a version. The caller holds the turn.
func (c *Catalog) reviewCandidate(ctx context.Context, e entry, versions []version, given *candidate, name string) (api.VersionChange, error) {
	i := indexOfPackage(versions, given.digest)
	if err := c.examine(ctx, given, i < 0 || versions[i].Verdict == ""); err != nil {
		return api.VersionChange{}, err
	}
	return c.review(ctx, e, versions, given.asBuild(versions), name), nil
}

// completed gives an upload what it takes over from the game: the resources that it lacks, if that
// is asked for, and the settings, if it has none and they suit it.
func (c *Catalog) completed(ctx context.Context, e entry, versions []version, given *candidate, keepFiles bool) (*candidate, error) {
	if keepFiles && e.current.Resources > 0 {
		current, err := c.open(ctx, e.current.Package)
		if err != nil {
			return nil, err
		}
		given = newCandidate(withResourcesOf(current, given.Package))
		if len(given.Resources) > gamepack.MaxFiles || given.Size() > gamepack.MaxBytes {
			return nil, api.TooLarge.Errorf("with the files that it keeps, the game is over %d MiB or %d files", gamepack.MaxBytes>>20, gamepack.MaxFiles)
		}
	} else if indexOfPackage(versions, given.digest) >= 0 {
		return given, nil
	}
	none := gamepack.Settings{}
	if given.Parameters.Settings != none || e.current.parameters.Settings == none {
		return given, nil
	}
	p := given.Package
	p.Parameters.Settings = e.current.parameters.Settings
	if found, err := c.inspect(ctx, p, false); err != nil && found.Kind != e.current.kind {
		return given, nil
	}
	return newCandidate(p), nil
}

// withResourcesOf adds to p those of old whose names it lacks.
func withResourcesOf(old, p Package) Package {
	own := byLowerName(p.Resources)
	merged := maps.Clone(old.Resources)
	maps.DeleteFunc(merged, func(name string, _ []byte) bool { _, replaced := own[strings.ToLower(name)]; return replaced })
	maps.Copy(merged, p.Resources)
	p.Resources = merged
	return p
}

// previewUpload is addUpload for a named game, up to where that would store something.
func (c *Catalog) previewUpload(ctx context.Context, e entry, given gamepack.Game, keepFiles bool) (api.VersionChange, error) {
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return api.VersionChange{}, err
	}
	defer c.trials.Release(1)
	versions, err := versionsOf(ctx, c.db, e.ID)
	if err != nil {
		return api.VersionChange{}, err
	}
	a := newAddition(given)
	a.completeFor(e, given)
	next, err := c.completed(ctx, e, versions, a.candidate, keepFiles)
	if err != nil {
		return api.VersionChange{}, err
	}
	change, err := c.reviewCandidate(ctx, e, versions, next, given.Name)
	change.Notes = slices.Concat(given.Notes, titleNotes(given.Package, change.To.Title))
	return change, err
}
