package webclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// lookupTimeout bounds a page's wait for the database. Without that it still loads, and can say what is wrong.
	lookupTimeout = 3 * time.Second
	// maxPreviewText counts characters. No chat app shows more.
	maxPreviewText = 200
)

// page is one of the three, with the files that it is bundled from.
type page struct {
	name, script, style string
	paths               []string
	// forPlayers says that its links have previews, and that other sites may frame it.
	forPlayers bool
}

// pageData fills index.html in. Its paths are below Base.
type pageData struct {
	Base, Title     string
	Brand           api.Brand
	Fallback, Style string
	Scripts         []string
	Preview         *preview
}

// BrandJSON is for the page's script.
func (d pageData) BrandJSON() (string, error) {
	encoded, err := json.Marshal(d.Brand)
	return string(encoded), err
}

// preview is what a chat app shows for a link.
type preview struct{ Title, Description, URL, Image string }

func (s *site) mountPage(p page) {
	s.files[p.name] = sync.OnceValues(p.bundle)
	for _, path := range p.paths {
		s.mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { s.servePage(w, r, p) })
	}
}

func (s *site) servePage(w http.ResponseWriter, r *http.Request, p page) {
	files, err := s.files[p.name]()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	data := pageData{Fallback: s.fallback, Style: files.style, Scripts: files.scripts}
	ctx, cancel := context.WithTimeout(r.Context(), lookupTimeout)
	defer cancel()
	data.Base, data.Brand = httpapi.BasePath(ctx), s.brand(ctx)
	data.Title = data.Brand.Name
	if p.forPlayers {
		w.Header().Set("Content-Security-Policy", contentPolicy(r, s.FrameSites))
		data.Preview = &preview{Title: data.Brand.Name, URL: httpapi.BaseURL(ctx) + "/", Image: httpapi.BaseURL(ctx) + data.Brand.Icon}
		s.describeGame(ctx, r.PathValue("game"), &data)
	}
	var html bytes.Buffer
	if err := s.template.Execute(&html, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	newPlainAsset("text/html; charset=utf-8", html.Bytes()).ServeHTTP(w, r)
}

// brand is the last that was seen, while the database is away.
func (s *site) brand(ctx context.Context) api.Brand {
	brand, err := s.Brand.Brand(ctx)
	if err != nil {
		return *cmp.Or(s.lastBrand.Load(), &brand)
	}
	s.lastBrand.Store(&brand)
	return brand
}

// describeGame leaves the page of a hidden game the same as that of an unknown one.
func (s *site) describeGame(ctx context.Context, id string, data *pageData) {
	if id == "" || s.Games == nil {
		return
	}
	game, err := s.Games.Game(ctx, id)
	if err != nil {
		return
	}
	data.Title = game.Title + " · " + data.Brand.Name
	data.Preview.Title, data.Preview.Description = game.Title, excerpt(cmp.Or(game.Description, game.Vendor))
	data.Preview.URL += "play/" + url.PathEscape(game.ID)
	if game.Cover != "" {
		// The query changes with the picture, which chat apps keep for long.
		_, version, _ := strings.Cut(game.Cover, "?")
		data.Preview.Image = data.Preview.URL + "/cover?" + version
	}
}

func excerpt(text string) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > maxPreviewText {
		line = append(line[:maxPreviewText-1], '…')
	}
	return string(line)
}

// serveCover is for previews. The API's own route may need a login, which a chat app does not have.
func (s *site) serveCover(w http.ResponseWriter, r *http.Request) {
	if s.Games == nil {
		http.NotFound(w, r)
		return
	}
	cover, err := s.Games.Cover(r.Context(), r.PathValue("game"))
	servePicture(w, r, cover, err)
}

func (s *site) serveIcon(w http.ResponseWriter, r *http.Request) {
	icon, err := s.Brand.Icon(r.Context())
	servePicture(w, r, icon, err)
}

func servePicture(w http.ResponseWriter, r *http.Request, picture []byte, err error) {
	switch {
	case api.UnknownGame.Is(err), api.NoCover.Is(err):
		http.NotFound(w, r)
	case err != nil:
		http.Error(w, "the picture cannot be read now", http.StatusServiceUnavailable)
	default:
		newPlainAsset(http.DetectContentType(picture), picture).ServeHTTP(w, r)
	}
}

// serveManifest describes the Home Screen app.
func (s *site) serveManifest(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), lookupTimeout)
	defer cancel()
	const ink = "#17181d"
	brand, base := s.brand(ctx), httpapi.BasePath(ctx)
	// Maps of strings always encode.
	manifest, _ := json.Marshal(map[string]any{
		"name": brand.Name, "short_name": brand.Name, "start_url": base + "/", "scope": base + "/", "display": "standalone",
		"background_color": ink, "theme_color": cmp.Or(brand.Color, ink),
		"icons": []map[string]string{{"src": base + brand.Icon, "sizes": "512x512", "type": "image/png", "purpose": "any maskable"}},
	})
	newPlainAsset("application/manifest+json", manifest).ServeHTTP(w, r)
}
