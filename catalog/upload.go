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

func (c *Catalog) uploadGame(ctx context.Context, _ *struct{}) (api.UploadedGame, error) {
	return c.upload(ctx, "")
}

func (c *Catalog) uploadVersion(ctx context.Context, in *gamePath) (api.UploadedGame, error) {
	e, err := anyEntry(ctx, c.db, in.ID)
	if err != nil {
		return api.UploadedGame{}, err
	}
	return c.upload(ctx, e.ID)
}

// upload adds the request's game, as a version of the game with the id if there is one.
func (c *Catalog) upload(ctx context.Context, id string) (answer api.UploadedGame, err error) {
	w, r := httpapi.Exchange(ctx)
	// A form that is too long is refused before it waits for a turn.
	if err := formfile.CheckLength(r, gamepack.MaxBytes); err != nil {
		return answer, err
	}
	if err := c.uploads.Acquire(ctx, 1); err != nil {
		return answer, err
	}
	defer c.uploads.Release(1)
	// The main file and the parameters come on top of the resources.
	form, err := formfile.Read(w, r, gamepack.MaxBytes, gamepack.MaxFiles+2)
	if err != nil {
		return answer, err
	}
	access.Note(ctx, "file", clip(form.Name, maxTitle))
	given, err := c.formats.ReadFiles(form.Name, form.Files, c.checkMain(ctx))
	if err != nil {
		return answer, badPackage(err)
	}
	answer, err = c.addUpload(ctx, given, id)
	if err != nil {
		return answer, err
	}
	access.Note(ctx, "game", answer.ID, "title", answer.Title, "version", answer.Version)
	if answer.Duplicate {
		httpapi.SetStatus(ctx, http.StatusOK)
	}
	return answer, nil
}
