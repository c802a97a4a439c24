package main

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/nodemgr"
	"github.com/tilecast/tilecast/nodemgr/android"
)

const androidReloadEvery = 5 * time.Second

// androidAgent is an agent whose seats are the copies in a pool. It is its own emuagent.Library.
type androidAgent struct {
	managedAgent
	pool  *android.Pool
	door  androidDoor
	fetch func(ctx context.Context, digest string) ([]byte, error)

	// ordered maps each game to its version, and reordered tells of a change.
	ordered   atomic.Pointer[map[string]string]
	reordered chan struct{}

	// mu also keeps an older offer from overtaking a newer one.
	mu sync.Mutex
	// versions are by digest. unloaded tells of those that are ordered, and not among them.
	versions map[string]androidVersion
	unloaded []android.Problem
}

type androidVersion struct {
	app  *android.App
	game emu.Game
}

func (c *nodeCommand) newAndroidAgent(child *nodemgr.Child, log *slog.Logger) (nodemgr.Agent, error) {
	door, err := openAndroidDoor(log)
	if err != nil {
		return nil, err
	}
	a := &androidAgent{door: door, fetch: child.Fetch, reordered: make(chan struct{}, 1), versions: map[string]androidVersion{}}
	devices := c.androidDevices()
	a.pool, err = android.New(android.Config{Devices: devices, Door: door, Dir: child.Dir, BootLimit: c.AndroidBootLimit, Beat: c.AndroidBeat, Log: log})
	if err != nil {
		return nil, err
	}
	config, err := c.agentConfig(child, log)
	if err != nil {
		return nil, err
	}
	config.Seats, config.Library = devices.Count()*android.MaxCopies, a
	if a.Agent, err = emuagent.New(config); err != nil {
		return nil, err
	}
	a.offerSeats()
	return a, nil
}

func (a *androidAgent) Take(stock nodemgr.Stock) {
	a.ordered.Store(&stock.Games)
	select {
	case a.reordered <- struct{}{}:
	default:
	}
}

// Run stops the pool after the agent, whose games need their apps in order to save.
func (a *androidAgent) Run(ctx context.Context) error {
	defer a.door.Close()
	serving, stopServing := context.WithCancel(ctx)
	defer stopServing()
	pooling, stopPooling := context.WithCancel(context.WithoutCancel(ctx))
	var parts sync.WaitGroup
	var poolErr error
	parts.Go(func() {
		defer stopServing()
		poolErr = a.pool.Run(pooling)
	})
	parts.Go(func() { a.followOrders(serving) })
	parts.Go(func() { a.followPool(serving) })

	err := a.Agent.Run(serving)
	stopPooling()
	parts.Wait()
	return errors.Join(err, poolErr)
}

func (a *androidAgent) followOrders(ctx context.Context) {
	for ctx.Err() == nil {
		var again <-chan time.Time
		if !a.loadOrders(ctx) {
			again = time.After(androidReloadEvery)
		}
		select {
		case <-ctx.Done():
		case <-a.reordered:
		case <-again:
		}
	}
}

// loadOrders reports whether it could load them all. Where it cannot, the version that serves goes on.
func (a *androidAgent) loadOrders(ctx context.Context) bool {
	var wanted []android.Version
	var unloaded []android.Problem
	ordered := *a.ordered.Load()
	for _, game := range slices.Sorted(maps.Keys(ordered)) {
		digest := ordered[game]
		if err := a.load(ctx, digest); err != nil {
			unloaded = append(unloaded, android.Problem{Game: game, Digest: digest, Text: err.Error()})
			digest = a.pool.Status().Games[game].Digest
		}
		if version, loaded := a.version(digest); loaded {
			wanted = append(wanted, android.Version{Game: game, Digest: digest, App: version.app})
		}
	}
	a.pool.Want(wanted)
	needed := slices.Collect(maps.Values(ordered))
	for _, game := range a.pool.Status().Games {
		needed = append(needed, game.Digest)
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	a.unloaded = unloaded
	maps.DeleteFunc(a.versions, func(digest string, _ androidVersion) bool { return !slices.Contains(needed, digest) })
	return len(unloaded) == 0
}

func (a *androidAgent) load(ctx context.Context, digest string) error {
	if _, loaded := a.version(digest); loaded {
		return nil
	}
	encoded, err := a.fetch(ctx, digest)
	if err != nil {
		return err
	}
	p, err := gamepack.Decode(encoded)
	if err != nil {
		return err
	}
	app, resources, err := splitAndroid(p)
	if err != nil {
		return err
	}
	game := gamefile.FromPackage(p).Game
	// The app has its own APK already.
	game.Package, game.Resources = []byte(digest), resources

	a.mu.Lock()
	defer a.mu.Unlock()
	a.versions[digest] = androidVersion{app, game}
	return nil
}

func (a *androidAgent) version(digest string) (androidVersion, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	version, loaded := a.versions[digest]
	return version, loaded
}

func (a *androidAgent) followPool(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-a.pool.Changed():
			a.offerSeats()
		}
	}
}

func (a *androidAgent) offerSeats() {
	a.mu.Lock()
	defer a.mu.Unlock()
	status := a.pool.Status()
	a.Limit(status.Seats)
	games, full := status.Offered()
	// An empty list would offer every game, so it has an id that none has.
	a.Offer(append(games, ""), nil, full)
}

func (a *androidAgent) Status() nodemgr.AgentStatus {
	status, pool := a.managedAgent.Status(), a.pool.Status()
	a.mu.Lock()
	defer a.mu.Unlock()
	status.Packages = slices.AppendSeq(status.Packages, maps.Keys(a.versions))
	for _, problem := range slices.Concat(a.unloaded, pool.Problems) {
		reported := nodemgr.Problem{Game: problem.Game, Package: problem.Digest, Error: problem.Text}
		switch game := pool.Games[problem.Game]; {
		case game.Digest != problem.Digest:
			reported.Serving = game.Digest
		case game.Sound > 0:
			// The version plays, so the console must not count it as bad.
			reported.Game, reported.Package = "", ""
		}
		status.Problems = append(status.Problems, reported)
	}
	return status
}
