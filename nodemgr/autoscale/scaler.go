// Package autoscale grows and shrinks a fleet of nodes with its load.
//
// A pure function, decide, makes a plan from the fleet's nodes and the provider's list. The plan's drains and
// decisions are stored before a provider is called, and every call may be repeated, so any leader can finish another's work.
package autoscale

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
)

// callTimeout is how long a provider or the database may take over one request.
const callTimeout = 2 * time.Minute

// Fleet is a *fleet.Fleet.
type Fleet interface {
	Nodes() []api.Node
	Waiting() int
	SetDrains(ctx context.Context, drains map[string]*api.Drain, first func(*sql.Tx) error) error
}

// Provider starts and ends nodes.
type Provider interface {
	// Name is the kind of provider, for the console.
	Name() string
	List(ctx context.Context) (Pool, error)
	// Add starts more nodes. It need not wait for them, but List must count them from then on.
	Add(ctx context.Context, count int) error
	// Remove ends nodes. It may be asked again for one that is already going or gone.
	Remove(ctx context.Context, names []string) error
}

// Pool is the nodes that a provider manages.
type Pool struct {
	// Names are those under which they link, or will. Each comes once.
	Names []string
	// Unsettled is set while the provider could not remove the very node that it is asked to.
	Unsettled bool
}

// Config sets a scaler up.
type Config struct {
	Policy Policy
	// Every is the time between two checks of the fleet.
	Every time.Duration
	Fleet Fleet
	// Provider is nil to publish the wanted size and do nothing else.
	Provider Provider
	DB       *db.DB
	// CheckLead fails unless the database names this replica as the leader. It keeps one that has
	// been replaced, and does not know it yet, from beginning anything.
	CheckLead func(context.Context, db.Querier) error
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Scaler is the autoscaler. A nil one is off, and its routes say so.
type Scaler struct {
	config Config

	mu sync.Mutex
	// latest is empty outside a term.
	latest outcome
	// decided and failures count since the process began.
	decided  map[string]int
	failures int
}

// outcome is that of the last round.
type outcome struct {
	checkedAt time.Time
	fleet     *api.ScalingFleet
	wanted    *int
	note      string
	failure   string
}

// New returns a scaler that does nothing until Run.
func New(config Config) (*Scaler, error) {
	if config.Fleet == nil || config.DB == nil || config.CheckLead == nil {
		return nil, errors.New("a scaler needs a Fleet, a DB and CheckLead")
	}
	if config.Every <= 0 {
		return nil, errors.New("the time between two checks must be above 0")
	}
	if err := config.Policy.Validate(); err != nil {
		return nil, err
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Scaler{config: config, decided: map[string]int{}}, nil
}

// Run scales until ctx ends. Call it for each term in which this replica leads.
func (s *Scaler) Run(ctx context.Context) {
	defer s.update(func(o *outcome) { *o = outcome{} })
	var m memory
	for ctx.Err() == nil {
		err := s.reconcile(ctx, &m)
		if ctx.Err() == nil {
			s.report(err)
		}
		pause.For(ctx, s.config.Every)
	}
}

// reconcile is one round: it observes, decides, stores and acts.
func (s *Scaler) reconcile(ctx context.Context, m *memory) error {
	v, err := s.observe(ctx, m)
	if err != nil {
		// What the load did meanwhile is unknown.
		m.lowLoad = lowLoad{}
		return err
	}
	choose := decide
	if s.config.Provider == nil {
		choose = advise
	}
	p, next := choose(s.config.Policy, v, *m)
	if err := s.store(ctx, p); err != nil {
		return fmt.Errorf("storing a decision: %w", err)
	}
	*m = next
	if p.note == "" && len(p.decisions) > 0 {
		p.note = p.decisions[0].Reason
	}
	s.update(func(o *outcome) { o.checkedAt, o.fleet, o.wanted, o.note = v.now, &p.fleet, next.wanted, p.note })
	return s.carryOut(ctx, p)
}

func (s *Scaler) observe(ctx context.Context, m *memory) (v view, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if m.termBegan.IsZero() {
		latest, _, err := readDecisions(ctx, s.config.DB, api.PageQuery{Page: 1})
		if err != nil {
			return view{}, fmt.Errorf("reading the last leader's work: %w", err)
		}
		*m = recall(latest, time.Now())
	}
	// The slow part comes first, so that the seats are fresh.
	if s.config.Provider != nil {
		if v.pool, err = s.config.Provider.List(ctx); err != nil {
			return view{}, fmt.Errorf("listing the nodes: %w", err)
		}
	}
	v.now, v.nodes, v.waiting = time.Now(), s.config.Fleet.Nodes(), s.config.Fleet.Waiting()
	return v, nil
}

func (s *Scaler) store(ctx context.Context, p plan) error {
	if len(p.decisions)+len(p.drains) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.config.Fleet.SetDrains(ctx, p.drains, func(tx *sql.Tx) error {
		if err := s.config.CheckLead(ctx, tx); err != nil {
			return err
		}
		return writeDecisions(ctx, tx, p.decisions)
	})
}

func (s *Scaler) carryOut(ctx context.Context, p plan) (failed error) {
	for _, d := range p.decisions {
		s.config.Log.Info("scaling", "action", d.Action, "nodes", d.Nodes, "from", d.From, "to", d.To, "reason", d.Reason)
		s.mu.Lock()
		s.decided[d.Action]++
		s.mu.Unlock()
		if err := within(ctx, func(ctx context.Context) error { return s.ask(ctx, d) }); err != nil {
			noting := within(ctx, func(ctx context.Context) error { return noteFailure(ctx, s.config.DB, d.ID, err) })
			failed = errors.Join(failed, fmt.Errorf("%s: %w", d.Action, err), noting)
		}
	}
	return failed
}

// ask passes on what is the provider's to do.
func (s *Scaler) ask(ctx context.Context, d api.ScalingDecision) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case d.Action == actGrow:
		return s.config.Provider.Add(ctx, d.To-d.From)
	case d.Action == actRemove, d.Action == actGiveUp:
		return s.config.Provider.Remove(ctx, d.Nodes)
	default:
		return nil
	}
}

// report logs a failure when it begins, and not at each round while it lasts.
func (s *Scaler) report(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.latest.failure = ""
		return
	}
	s.failures++
	if err.Error() != s.latest.failure {
		s.config.Log.Error("scaling failed", "error", err)
	}
	s.latest.failure = err.Error()
}

func (s *Scaler) update(change func(*outcome)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.latest)
}

func within(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return call(ctx)
}
