package brand

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/catalog/internal/formfile"
	"github.com/tilecast/tilecast/catalog/internal/pictures"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const logoPath = "/api/v1/brand/logo"

// logo returns a PNG, or nil if there is none.
func (s *Store) logo(ctx context.Context) (logo []byte, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT logo FROM brand WHERE logo_tag <> ''`).Scan(&logo)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return logo, err
}

func logoTagOf(logo []byte) string {
	if logo == nil {
		return ""
	}
	return tagOf(logo)
}

type logoRequest struct {
	Tag string `query:"v" doc:"As in the brand's logo. With it, the picture may be cached for ever."`
}

func (s *Store) serveLogo(w http.ResponseWriter, r *http.Request, in *logoRequest) error {
	logo, err := s.logo(r.Context())
	if err != nil {
		return err
	}
	if logo == nil {
		return api.NotFound.Errorf("the operator has set no logo")
	}
	// Private, since the answer may also renew a login.
	caching, tag := "private, no-cache", tagOf(logo)
	if in.Tag == tag {
		caching = "private, max-age=31536000, immutable"
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(logo))
	return nil
}

func (s *Store) uploadLogo(ctx context.Context, _ *struct{}) (api.Brand, error) {
	w, r := httpapi.Exchange(ctx)
	form, err := formfile.Read(w, r, pictures.MaxBytes, 1)
	if err != nil {
		return api.Brand{}, err
	}
	logo, err := s.encodeLogo(form.Files[form.Name])
	if err != nil {
		return api.Brand{}, err
	}
	return s.change(ctx, `UPDATE brand SET logo = $1, logo_tag = $2`, logo, tagOf(logo))
}

// encodeLogo keeps nothing of an upload but its pixels.
func (s *Store) encodeLogo(data []byte) ([]byte, error) {
	s.drawing.Lock()
	defer s.drawing.Unlock()
	given, err := pictures.Decode(data, "a logo", api.BadLogo)
	if err != nil {
		return nil, err
	}
	return encode(pictures.Shrink(given, iconSide))
}

func (s *Store) deleteLogo(ctx context.Context, _ *struct{}) (api.Brand, error) {
	return s.change(ctx, `UPDATE brand SET logo = NULL, logo_tag = ''`)
}
