package android

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

const reloadEvery = 5 * time.Second

// Loader returns a package version: what is installed on a device, and what the app is sent for each player.
type Loader func(ctx context.Context, digest string) (*App, emu.Game, error)

// Agent is an agent whose seats are the copies in a pool.
type Agent struct {
	*emuagent.Agent
	pool   *Pool
	loader Loader

	// assigned maps each game to its version, and reassigned signals a change.
	assigned   atomic.Pointer[map[string]string]
	reassigned chan struct{}

	// mu guards the rest, and keeps an older offer of seats from overtaking a newer one.
	mu sync.Mutex
	// versions are by digest. unloaded has the failures of assigned versions that are not among them.
	versions map[string]loadedVersion
	unloaded []Problem
}

type loadedVersion struct {
	app  *App
	game emu.Game
}

// NewAgent gives an agent the seats and the library of a new pool. The caller must go on to Run.
func NewAgent(config emuagent.Config, pool Config, loader Loader) (*Agent, error) {
	a := &Agent{loader: loader, reassigned: make(chan struct{}, 1), versions: map[string]loadedVersion{}}
	var err error
	if a.pool, err = New(pool); err != nil {
		return nil, err
	}
	config.Seats, config.Library, config.ChooseVersion = pool.Count()*MaxCopies, a, a.chooseVersion
	if a.Agent, err = emuagent.New(config); err != nil {
		return nil, errors.Join(err, a.pool.listener.Close())
	}
	a.offerSeats()
	return a, nil
}

// Assign sets the games to play, with the version of each. It must be called before Run, and does not block.
func (a *Agent) Assign(games map[string]string, _ []string) {
	a.assigned.Store(&games)
	select {
	case a.reassigned <- struct{}{}:
	default:
	}
}

// Run runs the agent and its pool. The pool stops last, since games need their apps in order to save.
func (a *Agent) Run(ctx context.Context) error {
	serving, stopServing := context.WithCancel(ctx)
	defer stopServing()
	pooling, stopPooling := context.WithCancel(context.WithoutCancel(ctx))
	var parts sync.WaitGroup
	var poolErr error
	parts.Go(func() {
		defer stopServing()
		poolErr = a.pool.Run(pooling)
	})
	parts.Go(func() { a.followAssignments(serving) })
	parts.Go(func() { a.followPool(serving) })

	err := a.Agent.Run(serving)
	stopPooling()
	parts.Wait()
	return errors.Join(err, poolErr)
}

func (a *Agent) followAssignments(ctx context.Context) {
	for ctx.Err() == nil {
		var again <-chan time.Time
		if !a.loadAssigned(ctx) {
			again = time.After(reloadEvery)
		}
		select {
		case <-ctx.Done():
		case <-a.reassigned:
		case <-again:
		}
	}
}

// loadAssigned hands the assigned versions to the pool, and reports whether all loaded. For one that did not, the old version serves on.
func (a *Agent) loadAssigned(ctx context.Context) bool {
	var wanted []Version
	var unloaded []Problem
	assigned := *a.assigned.Load()
	for _, game := range slices.Sorted(maps.Keys(assigned)) {
		digest := assigned[game]
		if err := a.load(ctx, digest); err != nil {
			unloaded = append(unloaded, Problem{Game: game, Digest: digest, Text: err.Error()})
			digest = a.pool.Status().Games[game].Digest
		}
		if version, loaded := a.version(digest); loaded {
			wanted = append(wanted, Version{Game: game, Digest: digest, App: version.app})
		}
	}
	a.pool.Want(wanted)
	needed := slices.Collect(maps.Values(assigned))
	for _, game := range a.pool.Status().Games {
		needed = append(needed, game.Digest)
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	a.unloaded = unloaded
	maps.DeleteFunc(a.versions, func(digest string, _ loadedVersion) bool { return !slices.Contains(needed, digest) })
	return len(unloaded) == 0
}

func (a *Agent) load(ctx context.Context, digest string) error {
	if _, loaded := a.version(digest); loaded {
		return nil
	}
	app, game, err := a.loader(ctx, digest)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.versions[digest] = loadedVersion{app, game}
	return nil
}

func (a *Agent) version(digest string) (loadedVersion, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	version, loaded := a.versions[digest]
	return version, loaded
}

func (a *Agent) followPool(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-a.pool.Changed():
			a.offerSeats()
		}
	}
}

// offerSeats tells the server how many seats the pool has now, and for which games.
func (a *Agent) offerSeats() {
	a.mu.Lock()
	defer a.mu.Unlock()
	status := a.pool.Status()
	a.Limit(status.Seats)
	a.OfferOnly(status.Offered())
}

// Status counts the versions that the pool needs among the packages in use, and has the pool's problems.
func (a *Agent) Status() nodeapi.AgentStatus {
	status := a.Agent.Status()
	status.Problems = a.Problems()
	a.mu.Lock()
	defer a.mu.Unlock()
	status.Packages = slices.AppendSeq(status.Packages, maps.Keys(a.versions))
	return status
}

// Problems lists what is wrong with devices, copies and versions.
func (a *Agent) Problems() (problems []api.Problem) {
	pool := a.pool.Status()
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, problem := range slices.Concat(a.unloaded, pool.Problems) {
		reported := api.Problem{Game: problem.Game, Package: problem.Digest, Error: problem.Text}
		switch game := pool.Games[problem.Game]; {
		case game.Digest != problem.Digest:
			reported.Serving = game.Digest
		case game.Healthy > 0:
			// The version plays, so the console must not count it as bad.
			reported.Game, reported.Package = "", ""
		}
		problems = append(problems, reported)
	}
	return problems
}
