// Package catalog keeps the games: what players see of each, and the versions of its deployment package.
//
// It caches nothing, so a change shows at once on every replica.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/cache"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/httpapi"
)

// Package is one version of a game: its main file, resources and parameters.
type Package = gamepack.Package

// Inspection is what a runtime can tell of a package.
type Inspection = gamepack.Inspection

// Config sets a catalog up. DB, Store and Inspect are required.
type Config struct {
	DB    *db.DB
	Store *blob.Store
	// Inspect describes a package: at once, or with a trial run. Its error tells an operator why the
	// package is no game that runs, or what is wrong with its settings.
	Inspect func(ctx context.Context, p Package, trial bool) (Inspection, error)
	// Parts yields all that a game could copy out of its package. It is required if SaveRules.Unpacks is ever set.
	Parts func(p Package) iter.Seq[[]byte]
	// EndGames ends every live session of a game that was deleted.
	EndGames func(ctx context.Context, game string)
	// Clock is what a deleted game's time counts from. Without it, the machine's clock is believed.
	Clock func() clock.Reading
	Log   *slog.Logger
}

// Catalog is safe for concurrent use. Replicas may share a database and a store.
type Catalog struct {
	db       *db.DB
	store    *blob.Store
	inspect  func(context.Context, Package, bool) (Inspection, error)
	parts    func(Package) iter.Seq[[]byte]
	endGames func(context.Context, string)
	clock    func() clock.Reading
	log      *slog.Logger

	// uploads bounds the memory that uploads take.
	uploads turns
	// decoding lets one uploaded picture at a time be in memory whole.
	decoding turns
	// trials lets one run at a time, and so leaves the other cores to players.
	trials turns
	// untried wakes Run.
	untried chan struct{}

	downloads *cache.Cache[[]byte]
}

const uploadsAtOnce = 4

// New returns a catalog. Imported games get their covers and verdicts only while Run runs.
func New(config Config) (*Catalog, error) {
	if config.DB == nil || config.Store == nil || config.Inspect == nil {
		return nil, errors.New("a catalog needs a database, a package store and Inspect")
	}
	if config.EndGames == nil {
		config.EndGames = func(context.Context, string) {}
	}
	if config.Clock == nil {
		config.Clock = func() clock.Reading { return clock.At(time.Now()) }
	}
	c := &Catalog{
		db: config.DB, store: config.Store, inspect: config.Inspect, parts: config.Parts, log: cmp.Or(config.Log, slog.Default()),
		endGames: config.EndGames, clock: config.Clock,
		uploads: make(turns, uploadsAtOnce), decoding: make(turns, 1), trials: make(turns, 1), untried: make(chan struct{}, 1),
	}
	c.downloads = c.newDownloads()
	return c, nil
}

// PublicRoutes adds the routes for anybody who may play.
func (c *Catalog) PublicRoutes(r httpapi.Router) {
	r.Get("/api/v1/games", httpapi.HandlerFunc(c.log, c.listPublished))
	r.Get("/api/v1/games/{id}", httpapi.HandlerFunc(c.log, c.getPublished))
	r.Get("/api/v1/games/{id}/cover", httpapi.HandlerFunc(c.log, c.getPublishedCover))
	r.Get("/api/v1/tags", httpapi.HandlerFunc(c.log, c.listTags))
}

// NodeRoutes adds the one route by which a game's files leave the catalog.
func (c *Catalog) NodeRoutes(r httpapi.Router) {
	r.Get("/api/v1/node/packages/{digest}", httpapi.HandlerFunc(c.log, c.downloadPackage))
}

// AdminRoutes adds the operator's routes.
func (c *Catalog) AdminRoutes(r httpapi.Router) {
	const games, game = "/api/v1/admin/games", "/api/v1/admin/games/{id}"
	r.Get(games, httpapi.HandlerFunc(c.log, c.listAll))
	r.Post(games, httpapi.HandlerFunc(c.log, c.uploadGame))
	r.Get(game, httpapi.HandlerFunc(c.log, c.getAny))
	r.Patch(game, httpapi.HandlerFunc(c.log, c.editGame))
	r.Delete(game, httpapi.HandlerFunc(c.log, c.deleteGame))
	r.Post(game+"/restore", httpapi.HandlerFunc(c.log, c.restoreGame))
	r.Get(game+"/cover", httpapi.HandlerFunc(c.log, c.getAnyCover))
	r.Put(game+"/cover", httpapi.HandlerFunc(c.log, c.uploadCover))
	r.Delete(game+"/cover", httpapi.HandlerFunc(c.log, c.deleteCover))
	r.Get(game+"/versions", httpapi.HandlerFunc(c.log, c.listVersions))
	r.Post(game+"/versions", httpapi.HandlerFunc(c.log, c.uploadVersion))
	r.Post(game+"/rollback", httpapi.HandlerFunc(c.log, c.rollBack))
}

// ErrUnknownGame is for a game that does not exist, or is hidden from the caller.
var ErrUnknownGame error = api.UnknownGame.Errorf("there is no such game")

func gameID(r *http.Request) string { return db.Text(chi.URLParam(r, "id")) }

// turns is a semaphore.
type turns chan struct{}

func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turns) release() { <-t }
