package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/png"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	publicGames = "/api/v1/games"
	adminGames  = "/api/v1/admin/games"
)

// site is a catalog for a runtime whose games are the text "game TITLE". What follows an @ in that is their identity.
type site struct {
	*Catalog
	routetest.Client
	storeDir string
	tried    *atomic.Int32
}

func eachSite(t *testing.T, test func(t *testing.T, s site)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) { test(t, newSite(t, d, t.TempDir(), new(atomic.Int32))) })
}

func newSite(t testing.TB, d *db.DB, storeDir string, tried *atomic.Int32) site {
	store, err := blob.Open(storeDir)
	must(t, err)
	inspect := func(_ context.Context, p Package, trial bool) (Inspection, error) {
		title, isGame := strings.CutPrefix(string(p.Main), "game")
		kind := cmp.Or(p.Parameters.Program, "text")
		if strings.HasSuffix(title, " cartridge") {
			kind = "nes"
		}
		_, identity, _ := strings.Cut(title, "@")
		switch {
		case !isGame:
			return Inspection{}, errors.New("it does not start as a game does")
		case kind == "nes" && p.Parameters.HeapKB > 0:
			return Inspection{Kind: kind}, errors.New("a ROM has no heap")
		case p.Parameters.HeapKB == 1:
			return Inspection{}, errors.New("the heap is too small")
		case !trial:
			return Inspection{Title: title, Identity: identity, Vendor: "Acme", Kind: kind}, nil
		case strings.Contains(title, "rotten"):
			return Inspection{}, errors.New("a member does not inflate")
		}
		tried.Add(1)
		if strings.Contains(title, "crashing") || p.Parameters.HeapKB == 256 {
			return Inspection{Title: title, Identity: identity, Vendor: "Acme", Kind: kind, Verdict: "fault", Reason: "a bad jump"}, nil
		}
		if strings.Contains(title, "lacking") {
			return Inspection{Title: title, Kind: kind, Verdict: "plays", Charges: api.GameCharges{NotSold: "it lacks a pack"}}, nil
		}
		return Inspection{Title: title, Identity: identity, Vendor: "Acme", Kind: kind, Verdict: "plays", Reason: "it moves", Cover: picture(t, len(title)+1, 1)}, nil
	}
	formats := gamepack.Formats{{Suffixes: []string{".mrp"}, Preferred: true}, {Suffixes: []string{".nes", ".gb", ".gbc", ".gba"}}}
	c, err := New(Config{Formats: formats, DB: d, Store: store, Inspect: inspect, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	router := httpapi.NewRouter(slog.Default())
	c.PublicRoutes(router)
	c.NodeRoutes(router)
	c.AdminRoutes(router)
	return site{c, routetest.Client{T: t, Handler: router}, storeDir, tried}
}

func (s site) replica() site { return newSite(s.T, s.db, s.storeDir, s.tried) }

var must = testenv.Must

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func picture(t testing.TB, width, height int) []byte {
	var file bytes.Buffer
	must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))))
	return file.Bytes()
}

// shown is a game as an operator's program reads it.
type shown struct {
	api.Game
	Version, Resources, Order int
	Package, Verdict, Reason  string
	Settings                  map[string]any
	Published, Duplicate      bool
}

func (s site) send(path string, data []byte, status int) shown {
	s.T.Helper()
	return routetest.As[shown](s.Upload("POST "+path, "file.mrp", data).Is(status))
}

func (s site) addGame(title string) shown {
	s.T.Helper()
	return s.send(adminGames, []byte("game "+title), http.StatusCreated)
}

func (s site) patch(id, change string) shown {
	s.T.Helper()
	return routetest.As[shown](s.JSON("PATCH "+adminGames+"/"+id, change).Is(http.StatusOK))
}

type listing struct {
	Games []shown
	api.Paging
}

func (s site) list(path string) listing {
	s.T.Helper()
	return routetest.As[listing](s.Get(path).Is(http.StatusOK))
}

// titles lists them with a bar between.
func (s site) titles(path string) string {
	s.T.Helper()
	var titles []string
	for _, game := range s.list(path).Games {
		titles = append(titles, game.Title)
	}
	return strings.Join(titles, "|")
}

func (s site) storedPackages() int {
	digests, err := s.store.List(s.T.Context())
	must(s.T, err)
	return len(digests)
}

func writeFiles(t testing.TB, dir string, namesAndContents ...string) {
	for pair := range slices.Chunk(namesAndContents, 2) {
		path := filepath.Join(dir, pair[0])
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(pair[1]), 0o600)))
	}
}
