// Package catalog keeps the games: what players see of each, and the versions of its deployment package.
//
// It caches only what is known by its digest, so a change shows at once on every replica.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/cache"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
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
	// Formats say which files of an upload or a folder are games.
	Formats gamepack.Formats
	// Parts yields all that a game could copy out of its package. It is required if SaveRules.Unpacks is ever set.
	Parts func(p Package) iter.Seq[[]byte]
	// EndGames ends every live session of a game that was deleted.
	EndGames func(ctx context.Context, game string)
	// IsIdle reports whether nobody plays, so that background trials may take the machine. Without it, they never do.
	IsIdle func(context.Context) bool
	// Clock is what a deleted game's time counts from. Without it, the machine's clock is believed.
	Clock func() clock.Reading
	Log   *slog.Logger
}

// Catalog is safe for concurrent use. Replicas may share a database and a store.
type Catalog struct {
	db       *db.DB
	store    *blob.Store
	inspect  func(context.Context, Package, bool) (Inspection, error)
	formats  gamepack.Formats
	parts    func(Package) iter.Seq[[]byte]
	endGames func(context.Context, string)
	isIdle   func(context.Context) bool
	clock    func() clock.Reading
	log      *slog.Logger

	// uploads bounds the memory that uploads take.
	uploads *semaphore.Weighted
	// decoding lets one uploaded picture at a time be in memory whole.
	decoding *semaphore.Weighted
	// trials lets one run at a time, and so leaves the other cores to players.
	trials *semaphore.Weighted
	// idleTrials run in one turn while nobody plays. They leave a core for requests.
	idleTrials int
	// untried wakes Run.
	untried chan struct{}

	downloads, thumbnails *cache.Cache[[]byte]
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
	if config.IsIdle == nil {
		config.IsIdle = func(context.Context) bool { return false }
	}
	if config.Clock == nil {
		config.Clock = func() clock.Reading { return clock.At(time.Now()) }
	}
	c := &Catalog{
		db: config.DB, store: config.Store, inspect: config.Inspect, parts: config.Parts, log: cmp.Or(config.Log, slog.Default()),
		formats: config.Formats, endGames: config.EndGames, isIdle: config.IsIdle, clock: config.Clock,
		uploads: semaphore.NewWeighted(uploadsAtOnce), decoding: semaphore.NewWeighted(1), trials: semaphore.NewWeighted(1),
		untried: make(chan struct{}, 1), idleTrials: min(max(runtime.GOMAXPROCS(0)-1, 1), maxIdleTrials),
	}
	c.downloads, c.thumbnails = c.newDownloads(), c.newThumbnails()
	return c, nil
}

// ErrUnknownGame is for a game that does not exist, or is hidden from the caller.
var ErrUnknownGame error = api.UnknownGame.Errorf("there is no such game")
