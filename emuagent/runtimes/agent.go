package runtimes

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/internal/cache"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

// Fetch returns a package in its stored form, checked against the digest.
type Fetch func(ctx context.Context, digest string) ([]byte, error)

func (fetch Fetch) decode(ctx context.Context, digest string) (p gamepack.Package, bytes int, err error) {
	encoded, err := fetch(ctx, digest)
	if err != nil {
		return p, 0, err
	}
	p, err = gamepack.Decode(encoded)
	return p, cap(encoded), err
}

// Library gives an agent the games that it fetches. Seats that play the same version share one copy of it.
func (r *Registry) Library(fetch Fetch) emuagent.Library {
	config := cache.Config{MaxBytes: 128 << 20, LoadTimeout: 2 * time.Minute, IdleTimeout: 24 * time.Hour}
	return library{r, cache.New(config, fetch.decode)}
}

type library struct {
	registry *Registry
	packages *cache.Cache[gamepack.Package]
}

func (l library) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	p, err := l.packages.Get(ctx, digest)
	if err != nil {
		return emuagent.Package{}, err
	}
	runtime, game, err := l.registry.Open(ctx, p)
	return emuagent.Package{Runtime: runtime, Game: game}, err
}

// Pool is a driver's own seats, such as the copies of an app on a node's devices. They come and go, and serve no other kind,
// so a node runs them in an agent of their own. Both methods get the same folder at each start.
type Pool interface {
	NewAgent(config emuagent.Config, fetch Fetch, dir string) (Agent, error)
	// CleanUp removes what a crash has left. It leaves that to an agent that is running.
	CleanUp(ctx context.Context, dir string) error
}

// Agent is one of a node's agents: that of a Pool, or the shared one, which plays all other kinds.
// Its other methods are those of emuagent.Agent.
type Agent interface {
	// Assign gives a pool's agent its games with their versions, and tells the shared agent which games it lacks.
	// It must be called before Run, and does not block.
	Assign(games map[string]string, lacks []string)

	Run(ctx context.Context) error
	Drain(ctx context.Context) error
	Responsive(ctx context.Context) bool
	Status() nodeapi.AgentStatus
}

// Validate says why this node cannot play a package, or else which agent does: the kind of a Pool, or "" for the shared agent.
// It starts no process.
func (r *Registry) Validate(_ context.Context, p gamepack.Package) (agentKind string, err error) {
	driver := r.driverOf(p)
	if traits := driver.Traits(); traits.Pool != nil {
		agentKind = traits.Kind
	}
	if _, err := describe(driver, p); err != nil {
		return agentKind, err
	}
	return agentKind, driver.Available(p)
}

// NewAgent makes an agent that Validate has named, as the body of a process. It supplies config.Library.
func (r *Registry) NewAgent(agentKind string, config emuagent.Config, fetch Fetch, dir string) (Agent, error) {
	for _, driver := range r.drivers {
		if traits := driver.Traits(); traits.Kind == agentKind && traits.Pool != nil {
			return traits.Pool.NewAgent(config, fetch, dir)
		}
	}
	// Programs are accepted for as long as the process lives.
	if _, err := r.Listen(); err != nil {
		return nil, err
	}
	config.Library = r.Library(fetch)
	agent, err := emuagent.New(config)
	if err != nil {
		return nil, err
	}
	return sharedAgent{agent}, nil
}

type sharedAgent struct{ *emuagent.Agent }

func (a sharedAgent) Assign(_ map[string]string, lacks []string) { a.OfferAllBut(lacks) }

// CleanUp removes what the pools left in a crash. Each has a folder in agentsDir, named after its kind.
// A node calls it at its start, since it may no longer have a game for which to start a pool's agent.
func (r *Registry) CleanUp(ctx context.Context, agentsDir string) (err error) {
	for _, driver := range r.drivers {
		if traits := driver.Traits(); traits.Pool != nil {
			err = errors.Join(err, traits.Pool.CleanUp(ctx, filepath.Join(agentsDir, traits.Kind)))
		}
	}
	return err
}
