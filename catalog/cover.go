package catalog

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"image"
	_ "image/gif" // a format for covers
	"image/jpeg"
	"image/png"
	"net/http"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // a format for covers

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/formfile"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxCoverUpload = 8 << 20
	maxCoverPixels = 16 << 20
	// maxUploadSide bounds what the count of pixels does not: decoding and scaling take memory for each row.
	maxUploadSide = 16384
	maxCoverSide  = 640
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
	ID  string `path:"id"`
	Tag string `query:"v" doc:"As in the game's cover. With it, the picture may be cached for ever."`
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
		return c.writeCover(w, r, e, in.Tag)
	}
}

func (c *Catalog) writeCover(w http.ResponseWriter, r *http.Request, e entry, wantedTag string) error {
	var picture []byte
	err := c.db.QueryRowContext(r.Context(), `SELECT image FROM game_covers WHERE game = $1 AND digest = $2`, e.ID, e.cover()).Scan(&picture)
	if errors.Is(err, sql.ErrNoRows) {
		return api.NoCover.Errorf("the game has no cover yet")
	}
	if err != nil {
		return err
	}
	// Private, since a login may be needed to see it.
	caching, tag := "private, no-cache", coverTag(e.cover())
	if wantedTag == tag {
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
	if err := c.decoding.Acquire(r.Context(), 1); err != nil {
		return nil, err
	}
	defer c.decoding.Release(1)
	return encodeCover(form.Files[form.Name])
}

// deleteCover brings back the one from the trial.
func (c *Catalog) deleteCover(ctx context.Context, in *gamePath) (api.AdminGame, error) {
	return c.setCover(ctx, in.ID, nil)
}

func (c *Catalog) setCover(ctx context.Context, id string, picture []byte) (api.AdminGame, error) {
	access.Note(ctx, "game", id)
	e, err := c.change(ctx, id, func(tx *sql.Tx, e *entry) error {
		e.uploadedCover = ""
		_, err := tx.ExecContext(ctx,
			`DELETE FROM game_covers WHERE game = $1 AND digest NOT IN (SELECT cover FROM game_versions WHERE game = $1)`, e.ID)
		if err != nil || picture == nil {
			return err
		}
		e.uploadedCover = blob.Digest(picture)
		return addCover(ctx, tx, e.ID, picture)
	})
	return e.forOperators(), err
}

// encodeCover keeps nothing of an upload but its pixels.
func encodeCover(data []byte) ([]byte, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width < 1 || size.Height < 1 {
		return nil, api.BadCover.Errorf("a cover must be a PNG, JPEG, GIF or WebP picture")
	}
	if max(size.Width, size.Height) > maxUploadSide || size.Width*size.Height > maxCoverPixels {
		return nil, api.TooLarge.Errorf(
			"a picture of %dx%d is over the limit of %d megapixels, or of %d pixels a side", size.Width, size.Height, maxCoverPixels>>20, maxUploadSide)
	}
	given, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, api.BadCover.Errorf("the picture is damaged: %v", err)
	}
	picture := shrink(given)
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil || file.Len() <= maxLosslessCover {
		return file.Bytes(), err
	}
	file.Reset()
	err = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 85})
	return file.Bytes(), err
}

func shrink(picture image.Image) image.Image {
	size := picture.Bounds().Size()
	longest := max(size.X, size.Y)
	if longest <= maxCoverSide {
		return picture
	}
	small := image.NewRGBA(image.Rect(0, 0, max(1, size.X*maxCoverSide/longest), max(1, size.Y*maxCoverSide/longest)))
	// Scale would be quicker, but takes a buffer of up to 80 MiB.
	x, y, from := float64(small.Rect.Dx())/float64(size.X), float64(small.Rect.Dy())/float64(size.Y), picture.Bounds().Min
	draw.BiLinear.Transform(small, f64.Aff3{x, 0, -x * float64(from.X), 0, y, -y * float64(from.Y)}, picture, picture.Bounds(), draw.Src, nil)
	return small
}
