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

const maxFileListBytes = 32 << 20

func (c *Catalog) groupFiles(_ context.Context, in *struct{ Body api.FileList }) (api.GameGroups, error) {
	files := map[string][]byte{}
	for _, file := range in.Body.Files {
		files[file.Path] = file.Content
	}
	games, err := c.formats.Group(files)
	if err != nil {
		return api.GameGroups{}, api.BadRequest.Errorf("%v", err)
	}
	return api.GameGroups{Games: games}, nil
}

func (c *Catalog) uploadGame(ctx context.Context, in *struct {
	Hidden bool `query:"hidden" doc:"Keeps a new game from players, so that it can be looked at first."`
	Consent
}) (api.UploadedGame, error) {
	return c.upload(ctx, uploadOptions{Consent: in.Consent, hidden: in.Hidden})
}

// VersionUpload is embedded in the requests that carry a version of a game.
type VersionUpload struct {
	ID        string `path:"id"`
	KeepFiles bool   `query:"keep_files" doc:"Takes over the current version's resources, where the upload has none of the same name."`
}

func (c *Catalog) uploadVersion(ctx context.Context, in *struct {
	VersionUpload
	Consent
}) (api.UploadedGame, error) {
	e, err := anyEntry(ctx, c.db, in.ID)
	if err != nil {
		return api.UploadedGame{}, err
	}
	return c.upload(ctx, uploadOptions{Consent: in.Consent, id: e.ID, keepFiles: in.KeepFiles})
}

func (c *Catalog) previewVersion(ctx context.Context, in *VersionUpload) (change api.VersionChange, err error) {
	e, err := anyEntry(ctx, c.db, in.ID)
	if err != nil {
		return change, err
	}
	access.Note(ctx, "game", e.ID, "title", e.Title)
	err = c.withUpload(ctx, func(given gamepack.Upload) (err error) {
		change, err = c.previewUpload(ctx, e, given, in.KeepFiles)
		return err
	})
	return change, err
}

func (c *Catalog) upload(ctx context.Context, options uploadOptions) (answer api.UploadedGame, err error) {
	err = c.withUpload(ctx, func(given gamepack.Upload) (err error) {
		answer, err = c.addUpload(ctx, given, options)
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

// withUpload reads the request's game, and counts it among the uploads in memory until use returns.
func (c *Catalog) withUpload(ctx context.Context, use func(gamepack.Upload) error) error {
	w, r := httpapi.Exchange(ctx)
	// A form that is too long is refused before it waits for a turn.
	if err := formfile.CheckLength(r, gamepack.MaxBytes); err != nil {
		return err
	}
	if err := c.uploads.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.uploads.Release(1)
	// The main file and the parameters come on top of the resources.
	form, err := formfile.Read(w, r, gamepack.MaxBytes, gamepack.MaxFiles+2)
	if err != nil {
		return err
	}
	access.Note(ctx, "file", clip(form.Name, maxTitle))
	given, err := c.formats.ReadFiles(form.Name, form.Files, c.checkMain(ctx))
	if err != nil {
		return badPackage(err)
	}
	return use(given)
}
