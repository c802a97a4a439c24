// Package fleet is the server's one view of the nodes. It joins each api.Node from three sources: the links
// of its agents, the last report of its manager, and its stored record, which holds its drain. The admin API,
// the metrics and the autoscaler all read that.
//
// Agents link to the leading replica, so the routes here must be served by that one.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const tickEvery = 2 * time.Second

// Links is the agents' links and the queue for seats. A *signaling.Server is one.
type Links interface {
	Agents() []ctlpb.LinkedAgent
	Waiting() int
	// Drain gives or ends the order to a node's agents, also to those that link later.
	Drain(node string, on bool)
}

// Assignments says which games go to a node. An *assignments.Service is one.
type Assignments interface {
	// Games returns no games if their etag is the known one. The answer may be a second old.
	Games(ctx context.Context, node string, labels map[string]string, known string) (etag string, games []api.AssignedGame, err error)
	// Invalidate makes the next answer current.
	Invalidate()
}

// Accounts knows whose a node's name is, and what players are called. An *account.Service is one.
type Accounts interface {
	AdmitNode(ctx context.Context, name string, labels map[string]string) error
	ReleaseNode(ctx context.Context, name string) error
	// Name returns "" for a guest.
	Name(ctx context.Context, player string) (string, error)
}

// Config sets a fleet up. All but Log is required.
type Config struct {
	DB          *db.DB
	Links       Links
	Assignments Assignments
	Accounts    Accounts
	// GameTitle returns "" for a game that is gone.
	GameTitle func(ctx context.Context, game string) (string, error)
	// EndSession stores and ends a player's game, and reports whether there was one.
	EndSession func(ctx context.Context, player string) bool
	Log        *slog.Logger
}

// Fleet is safe for concurrent use. It is a prometheus.Collector.
type Fleet struct {
	config  Config
	records records
	reports reports
	traffic traffic
}

// New reads the stored drains, so that they hold for the first agent that links. The caller goes on to Run.
func New(ctx context.Context, config Config) (*Fleet, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	f := &Fleet{config: config}
	f.records = records{db: config.DB, links: config.Links, unstored: map[string]int{}}
	f.reports.byName = map[string]*report{}
	if err := f.records.refresh(ctx); err != nil {
		return nil, fmt.Errorf("reading the nodes' drains: %w", err)
	}
	return f, nil
}

// Run samples the traffic, and keeps the records in step with the database, until ctx ends.
// Every replica runs it, so that a new leader knows the drains.
func (f *Fleet) Run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	// This has a loop of its own, since the database may hang.
	loops.Go(func() {
		eachTick(ctx, func() {
			if err := f.records.refresh(ctx); err != nil {
				f.config.Log.Debug("cannot refresh the nodes' records", "error", err)
			}
		})
	})
	eachTick(ctx, f.sample)
}

func (f *Fleet) sample() {
	agents, unsent := f.config.Links.Agents(), map[string]int{}
	f.traffic.sample(time.Now(), agents, f.Waiting())
	for _, agent := range agents {
		unsent[agent.Name] += agent.Unsent
	}
	f.records.noteUnsent(unsent)
}

func eachTick(ctx context.Context, work func()) {
	for ticks := time.Tick(tickEvery); ctx.Err() == nil; {
		work()
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

// Waiting counts the players in the queue for a seat.
func (f *Fleet) Waiting() int { return f.config.Links.Waiting() }
