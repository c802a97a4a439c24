package catalog

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"image/jpeg"
	"image/png"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/formfile"
	"github.com/tilecast/tilecast/catalog/internal/pictures"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxCoverUpload = pictures.MaxBytes
	maxCoverSide   = 640
	// maxLosslessCover is the size above which a picture is taken for a photograph.
	maxLosslessCover = 128 << 10
)

func coverTag(digest string) string { return digest[:16] }

func addCover(ctx context.Context, tx *sql.Tx, game string, picture []byte) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO game_covers (game, digest, image) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		game, blob.Digest(picture), picture)
	return err
}

type coverRequest struct {
	ID   string `path:"id"`
	Tag  string `query:"v" doc:"As in the game's cover. With it, the picture may be cached for ever."`
	Size string `query:"size" enum:"full,small" default:"full" doc:"A small one is a thumbnail of about 7 KB."`
}

// serveCover returns a handler for the covers of those games that find returns.
func (c *Catalog) serveCover(
	find func(context.Context, db.Querier, string) (entry, error),
) func(http.ResponseWriter, *http.Request, *coverRequest) error {
	return func(w http.ResponseWriter, r *http.Request, in *coverRequest) error {
		e, err := find(r.Context(), c.db, in.ID)
		if err != nil {
			return err
		}
		return c.writeCover(w, r, e, in)
	}
}

// Cover returns the picture of a published game.
func (c *Catalog) Cover(ctx context.Context, id string) ([]byte, error) {
	e, err := publishedEntry(ctx, c.db, id)
	if err != nil {
		return nil, err
	}
	return c.loadCover(ctx, e.ID, e.cover())
}

func (c *Catalog) loadCover(ctx context.Context, game, digest string) (picture []byte, err error) {
	err = c.db.QueryRowContext(ctx, `SELECT image FROM game_covers WHERE game = $1 AND digest = $2`, game, digest).Scan(&picture)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, api.NoCover.Errorf("the game has no cover yet")
	}
	return picture, err
}

func (c *Catalog) writeCover(w http.ResponseWriter, r *http.Request, e entry, in *coverRequest) (err error) {
	var picture []byte
	if in.Size == "small" {
		picture, err = c.thumbnails.Get(r.Context(), e.ID+" "+e.cover())
	} else {
		picture, err = c.loadCover(r.Context(), e.ID, e.cover())
	}
	if err != nil {
		return err
	}
	// Private, since a login may be needed to see it.
	caching, tag := "private, no-cache", coverTag(e.cover())
	if in.Tag == tag {
		caching = "private, max-age=31536000, immutable"
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("ETag", `"`+tag+`"`)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(picture))
	return nil
}

func (c *Catalog) uploadCover(ctx context.Context, in *gamePath) (api.AdminGame, error) {
	picture, err := c.readCover(httpapi.Exchange(ctx))
	if err != nil {
		return api.AdminGame{}, err
	}
	return c.setCover(ctx, in.ID, picture)
}

func (c *Catalog) readCover(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	// A form that is too long is refused before it waits for a turn.
	if err := formfile.CheckLength(r, maxCoverUpload); err != nil {
		return nil, err
	}
	if err := c.uploads.Acquire(r.Context(), 1); err != nil {
		return nil, err
	}
	defer c.uploads.Release(1)
	form, err := formfile.Read(w, r, maxCoverUpload, 1)
	if err != nil {
		return nil, err
	}
	return c.encodeCoverInTurn(r.Context(), form.Files[form.Name])
}

func (c *Catalog) encodeCoverInTurn(ctx context.Context, picture []byte) ([]byte, error) {
	if err := c.decoding.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.decoding.Release(1)
	return encodeCover(picture)
}

// deleteCover brings back the one from the trial.
func (c *Catalog) deleteCover(ctx context.Context, in *gamePath) (api.AdminGame, error) {
	return c.setCover(ctx, in.ID, nil)
}

func (c *Catalog) setCover(ctx context.Context, id string, picture []byte) (api.AdminGame, error) {
	access.Note(ctx, "game", id)
	e, err := c.change(ctx, id, func(tx *sql.Tx, e *entry) error { return e.setCover(ctx, tx, picture) })
	return e.forOperators(), err
}

// setCover takes nil for the one from the trial. The caller writes the game.
func (e *entry) setCover(ctx context.Context, tx *sql.Tx, picture []byte) error {
	e.uploadedCover = ""
	_, err := tx.ExecContext(ctx,
		`DELETE FROM game_covers WHERE game = $1 AND digest NOT IN (SELECT cover FROM game_versions WHERE game = $1)`, e.ID)
	if err != nil || picture == nil {
		return err
	}
	e.uploadedCover = blob.Digest(picture)
	return addCover(ctx, tx, e.ID, picture)
}

// encodeCover keeps nothing of an upload but its pixels.
func encodeCover(data []byte) ([]byte, error) {
	given, err := pictures.Decode(data, "a cover", api.BadCover)
	if err != nil {
		return nil, err
	}
	small := pictures.Shrink(given, maxCoverSide)
	var file bytes.Buffer
	if err := png.Encode(&file, small); err != nil || file.Len() <= maxLosslessCover {
		return file.Bytes(), err
	}
	file.Reset()
	err = jpeg.Encode(&file, small, &jpeg.Options{Quality: 85})
	return file.Bytes(), err
}
