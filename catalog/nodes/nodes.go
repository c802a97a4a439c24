// Package nodes says which games go to which nodes, and keeps what the nodes report of them.
package nodes

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

// Config sets a registry up.
type Config struct {
	// DB is the catalog's. It is required.
	DB *db.DB
	// Admit refuses a name or labels that are not the caller's to claim, and Release frees the name
	// of a node that has stopped. Without them, every node is believed.
	Admit   func(ctx context.Context, name string, labels map[string]string) error
	Release func(ctx context.Context, name string) error
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Registry is safe for concurrent use. Replicas may share a database.
type Registry struct {
	db      *db.DB
	log     *slog.Logger
	admit   func(ctx context.Context, name string, labels map[string]string) error
	release func(ctx context.Context, name string) error
	index   indexKeeper
	reports reports
}

// New returns a registry.
func New(config Config) (*Registry, error) {
	if config.DB == nil {
		return nil, errors.New("a registry of nodes needs a database")
	}
	if config.Admit == nil {
		config.Admit = func(context.Context, string, map[string]string) error { return nil }
	}
	if config.Release == nil {
		config.Release = func(context.Context, string) error { return nil }
	}
	return &Registry{
		db: config.DB, log: cmp.Or(config.Log, slog.Default()), admit: config.Admit, release: config.Release,
		index: indexKeeper{db: config.DB, trustFor: trustIndexFor},
	}, nil
}

// Reports are kept in memory, and come again every few seconds. Where there are several
// replicas, the router that is called live must lead to the same one on all of them.

// NodeRoutes adds the routes for node managers.
func (g *Registry) NodeRoutes(r, live httpapi.Router) {
	r.Post(nodeapi.PollPath, httpapi.HandlerFunc(g.log, g.answerPoll))
	live.Put(nodeapi.ReportPath+"{name}", httpapi.HandlerFunc(g.log, g.takeReport))
}

// AdminRoutes adds the operator's routes.
func (g *Registry) AdminRoutes(r, live httpapi.Router) {
	r.Get("/api/v1/admin/assignments", httpapi.HandlerFunc(g.log, g.listAssignments))
	r.Get("/api/v1/admin/games/{id}/assignment", httpapi.HandlerFunc(g.log, g.showAssignment))
	r.Put("/api/v1/admin/games/{id}/assignment", httpapi.HandlerFunc(g.log, g.assign))
	live.Get("/api/v1/admin/reports", httpapi.HandlerFunc(g.log, g.listReports))
	live.Get("/api/v1/admin/reports/{name}/packages", httpapi.HandlerFunc(g.log, g.listPackages))
}
