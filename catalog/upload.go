package catalog

import (
	"context"
	"net/http"

	"github.com/tilecast/tilecast/catalog/internal/formfile"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const maxFileListBytes = 48 << 20

func (c *Catalog) groupFiles(_ context.Context, in *struct{ Body api.FileList }) (api.GameGroups, error) {
	files := map[string][]byte{}
	for _, file := range in.Body.Files {
		files[file.Path] = file.Content
	}
	sources, err := c.formats.Group(files)
	if err != nil {
		return api.GameGroups{}, api.BadRequest.Errorf("%v", err)
	}
	groups := api.GameGroups{Games: [][]string{}, Gamelists: map[string]string{}}
	for _, source := range sources {
		names, _ := source.Files() // What is in memory can be read.
		if list, excerpt := source.Gamelist(); list != "" {
			names, groups.Gamelists[source.Path] = append(names, list), string(excerpt)
		}
		groups.Games = append(groups.Games, names)
	}
	return groups, nil
}

func (c *Catalog) uploadGame(ctx context.Context, in *struct {
	Hidden bool `query:"hidden" doc:"Keeps a new game from players, so that it can be looked at first."`
	ArchiveMember
	Consent
}) (api.UploadedGame, error) {
	return c.upload(ctx, in.Member, uploadOptions{Consent: in.Consent, hidden: in.Hidden})
}

// ArchiveMember is embedded in the requests that may carry an archive.
type ArchiveMember struct {
	Member string `query:"member" doc:"The path, in an archive, of the one game to take."`
}

// VersionUpload is embedded in the requests that carry a version of a game.
type VersionUpload struct {
	ID        string `path:"id"`
	KeepFiles bool   `query:"keep_files" doc:"Takes over the current version's resources, where the upload has none of the same name."`
	ArchiveMember
}

func (c *Catalog) uploadVersion(ctx context.Context, in *struct {
	VersionUpload
	Consent
}) (api.UploadedGame, error) {
	e, err := anyEntry(ctx, c.db, in.ID)
	if err != nil {
		return api.UploadedGame{}, err
	}
	return c.upload(ctx, in.Member, uploadOptions{Consent: in.Consent, id: e.ID, keepFiles: in.KeepFiles})
}

func (c *Catalog) previewVersion(ctx context.Context, in *VersionUpload) (change api.VersionChange, err error) {
	e, err := anyEntry(ctx, c.db, in.ID)
	if err != nil {
		return change, err
	}
	access.Note(ctx, "game", e.ID, "title", e.Title)
	err = c.withUpload(ctx, in.Member, func(games []gamepack.Game) error {
		given, err := gamepack.Only(games)
		if err != nil {
			return badPackage(err)
		}
		change, err = c.previewUpload(ctx, e, given, in.KeepFiles)
		return err
	})
	return change, err
}

func (c *Catalog) upload(ctx context.Context, member string, options uploadOptions) (answer api.UploadedGame, err error) {
	err = c.withUpload(ctx, member, func(games []gamepack.Game) (err error) {
		answer, err = c.addUploads(ctx, games, options)
		return err
	})
	if err != nil {
		return answer, err
	}
	access.Note(ctx, "game", answer.ID, "title", answer.Title, "version", answer.Version)
	if answer.Duplicate {
		httpapi.SetStatus(ctx, http.StatusOK)
	}
	return answer, nil
}

// withUpload reads the request's games, and counts them among the uploads in memory until use returns.
func (c *Catalog) withUpload(ctx context.Context, member string, use func([]gamepack.Game) error) error {
	w, r := httpapi.Exchange(ctx)
	// A form that is too long is refused before it waits for a turn.
	if err := formfile.CheckLength(r, gamepack.MaxBytes); err != nil {
		return err
	}
	if err := c.uploads.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.uploads.Release(1)
	// The main file, its parameters, cover and gamelist come on top of the resources.
	form, err := formfile.Read(w, r, gamepack.MaxBytes, gamepack.MaxFiles+4)
	if err != nil {
		return err
	}
	access.Note(ctx, "file", clip(form.Name, maxTitle))
	given, err := c.formats.ReadFiles(form.Name, member, form.Files, c.checkMain(ctx))
	if err != nil {
		return badPackage(err)
	}
	return use(given)
}
