// Package usage records who played what, and sums it up for operators. See docs/company.md.
//
// Agents report a session's figures from its start, again and again (reports.go), so a record is stored by
// overwriting it (store.go) and nothing counts twice. Views read a summary for each quarter of an hour (summary.go):
// every time zone's days begin on one, so the same summaries serve them all (view.go).
package usage

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
)

const (
	day = 24 * time.Hour
	// DefaultDays is how long records are kept: a year, and the same month of the year before.
	DefaultDays = 400

	storeEvery = 5 * time.Second
	tidyEvery  = 30 * time.Second
	// lastStoreTimeout bounds the wait for the database when the server stops.
	lastStoreTimeout = 2 * time.Second
)

// Config sets a service up.
type Config struct {
	DB *db.DB
	// Days is how long a record is kept. The default is DefaultDays.
	Days int
	Log  *slog.Logger
}

// Service is safe for concurrent use. Replicas may share a database.
type Service struct {
	config  Config
	db      *db.DB
	now     func() time.Time
	inbox   inbox
	storing sync.Mutex
	ranking ranking
}

// New returns a service. Call Run beside it, and Prune now and then.
func New(config Config) *Service {
	if config.Days == 0 {
		config.Days = DefaultDays
	}
	return &Service{
		config: config, db: config.DB, now: time.Now,
		inbox: inbox{unstored: map[string]record{}, refusals: map[string]refusal{}},
	}
}

// Run stores what is reported and keeps the summaries current, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	storing, tidying := time.NewTicker(storeEvery), time.NewTicker(tidyEvery)
	defer storing.Stop()
	defer tidying.Stop()
	for {
		select {
		case <-storing.C:
			s.warn(ctx, "cannot store usage records yet", s.store(ctx))
		case <-tidying.C:
			s.warn(ctx, "cannot sum up usage records yet", s.tidy(ctx))
		case <-ctx.Done():
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastStoreTimeout)
			defer cancel()
			s.warn(context.Background(), "cannot store the last usage records", s.store(last))
			return
		}
	}
}

func (s *Service) tidy(ctx context.Context) error {
	// What waits here shows that its sessions are not lost.
	if err := s.store(ctx); err != nil {
		return err
	}
	if err := s.markLost(ctx); err != nil {
		return err
	}
	return s.summarize(ctx)
}

func (s *Service) warn(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil {
		s.config.Log.Warn(message, "error", err)
	}
}

func (s *Service) life() time.Duration { return time.Duration(s.config.Days) * day }
