// Package scale grows and shrinks a fleet of nodes with its load.
//
// A pure function decides, from the linked agents, the provider's list and a ledger. The ledger is
// stored before each step and every step may be repeated, so any leader can finish another's work.
package scale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// callLimit is how long a provider or the database may take over one request.
const callLimit = 2 * time.Minute

// Fleet is the linked agents and the waiting line. A *signaling.Server is one.
type Fleet interface {
	Agents() []ctlpb.LinkedAgent
	Waiting() int
	Drain(node string, on bool) (found bool)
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
	// Every is the time between two looks at the fleet.
	Every time.Duration
	Fleet Fleet
	// Provider is nil to publish the wanted size and do nothing else.
	Provider Provider
	DB       *db.DB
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
	decided  map[action]int
	failures int
}

// outcome is that of the last look.
type outcome struct {
	checkedAt time.Time
	fleet     *fleetStatus
	wanted    *int
	note      string
	failure   string
}

// New returns a scaler that does nothing until Run.
func New(config Config) (*Scaler, error) {
	if config.Fleet == nil || config.DB == nil {
		return nil, errors.New("a scaler needs a Fleet and a DB")
	}
	if config.Every <= 0 {
		return nil, errors.New("the time between two looks must be above 0")
	}
	if err := config.Policy.Validate(); err != nil {
		return nil, err
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Scaler{config: config, decided: map[action]int{}}, nil
}

// term is one unbroken time of leading.
type term struct {
	// book is nil until the ledger has been claimed.
	book   *book
	memory memory
}

// Run scales until ctx ends. Call it for each term in which this replica leads.
func (s *Scaler) Run(ctx context.Context) {
	defer s.update(func(o *outcome) { *o = outcome{} })
	var t term
	for ctx.Err() == nil {
		err := s.look(ctx, &t)
		if errors.Is(err, errDeposed) {
			t = term{}
		}
		if ctx.Err() == nil {
			s.report(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(s.config.Every):
		}
	}
}

func (s *Scaler) look(ctx context.Context, t *term) error {
	v, err := s.observe(ctx, t)
	if err != nil {
		// What the load did meanwhile is unknown.
		t.memory.lull = lull{}
		return err
	}
	choose := decide
	if s.config.Provider == nil {
		choose = advise
	}
	p, next := choose(s.config.Policy, v, t.memory)
	if len(p.decisions) > 0 || !maps.Equal(next.Departures, t.memory.Departures) {
		if err := within(ctx, func(ctx context.Context) error { return t.book.write(ctx, next.ledger, p.decisions) }); err != nil {
			return fmt.Errorf("storing a decision: %w", err)
		}
	}
	t.memory = next
	if p.note == "" && len(p.decisions) > 0 {
		p.note = p.decisions[0].Reason
	}
	s.update(func(o *outcome) { o.checkedAt, o.fleet, o.wanted, o.note = v.now, &p.fleet, next.Wanted, p.note })
	return s.carryOut(ctx, t.book, p)
}

func (s *Scaler) observe(ctx context.Context, t *term) (v view, err error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if t.book == nil {
		book, stored, err := claimBook(ctx, s.config.DB)
		if err != nil {
			return view{}, fmt.Errorf("reading the last leader's work: %w", err)
		}
		*t = term{book, recall(stored, time.Now())}
	}
	// The slow part comes first, so that the seats are fresh.
	if s.config.Provider != nil {
		if v.pool, err = s.config.Provider.List(ctx); err != nil {
			return view{}, fmt.Errorf("listing the nodes: %w", err)
		}
	}
	v.now, v.linked, v.waiting = time.Now(), nodesOf(s.config.Fleet.Agents()), s.config.Fleet.Waiting()
	return v, nil
}

func (s *Scaler) carryOut(ctx context.Context, book *book, p plan) (failed error) {
	for name, on := range p.drains {
		s.config.Fleet.Drain(name, on)
	}
	for _, d := range p.decisions {
		s.config.Log.Info("scaling", "action", d.Action, "nodes", d.Nodes, "from", d.From, "to", d.To, "reason", d.Reason)
		s.mu.Lock()
		s.decided[d.Action]++
		s.mu.Unlock()
		if err := within(ctx, func(ctx context.Context) error { return s.ask(ctx, d) }); err != nil {
			noting := within(ctx, func(ctx context.Context) error { return book.noteFailure(ctx, d.ID, err) })
			failed = errors.Join(failed, fmt.Errorf("%s: %w", d.Action, err), noting)
		}
	}
	return failed
}

// ask passes on what is the provider's to do.
func (s *Scaler) ask(ctx context.Context, d decision) error {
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

// report logs a failure when it begins, and not at each look while it lasts.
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
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	return call(ctx)
}
