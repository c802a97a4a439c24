// Package android keeps copies of Android apps running on a node's devices, each joined to the agent
// and ready for a player. See docs/emulators.md.
//
// One mutex guards the pool's state, and every change to it ends in reconcile, which starts and
// retires workers. Goroutines, one for each device and each worker, do the slow work outside it.
package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/tilecast/tilecast/emuagent/external"
)

// Config sets a pool up. The fields without a default are required.
type Config struct {
	Devices
	// Dir is the pool's own folder. It must be the same after a crash, for the pool to clean up.
	Dir string
	// BootTimeout is how long a device may take to be cloned, and to boot. The default is five minutes.
	BootTimeout time.Duration
	// JoinTimeout is how long an app may take to connect. The default is a minute.
	JoinTimeout time.Duration
	// Beat is the unit of every pause between checks and between tries. The default is a second.
	Beat time.Duration
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Pool is a node's devices, and the apps on them.
type Pool struct {
	config Config
	// listener is where apps connect, on this port of the loopback address.
	listener *external.Listener
	port     int
	changed  chan struct{}
	// cloning lets one clone at a time read the template.
	cloning sync.Mutex

	mu      sync.Mutex
	devices []*device
	games   map[string]*game
	leases  map[*Lease]bool
	// problem is one that no single device has.
	problem string
}

// New checks the configuration. The caller must go on to Run.
func New(config Config) (*Pool, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if config.Dir == "" {
		return nil, errors.New("an Android pool needs a folder")
	}
	config.BootTimeout = cmp.Or(config.BootTimeout, 5*time.Minute)
	config.JoinTimeout = cmp.Or(config.JoinTimeout, time.Minute)
	config.Beat = cmp.Or(config.Beat, time.Second)
	config.Log = cmp.Or(config.Log, slog.Default())
	var err error
	// A relative path could begin like an option.
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("listening for Android apps: %w", err)
	}
	return &Pool{
		config: config, listener: external.NewListener(socket, external.ListenerConfig{Log: config.Log}), port: socket.Addr().(*net.TCPAddr).Port,
		changed: make(chan struct{}, 1), games: map[string]*game{}, leases: map[*Lease]bool{},
	}, nil
}

// Run keeps the devices up until ctx ends. Before it returns, it takes the apps off them,
// stops those that it started, and deletes its clones.
func (p *Pool) Run(ctx context.Context) error {
	defer p.listener.Close()
	unlock, err := p.claimDir(ctx)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	clones, err := p.loadClones()
	if err != nil {
		return err
	}

	devices := p.newDevices(clones)
	p.update(func() { p.devices = devices })
	var running sync.WaitGroup
	running.Go(func() { clones.sweep(ctx) })
	for _, d := range devices {
		running.Go(func() { d.run(ctx) })
	}
	running.Wait()
	<-ctx.Done()
	return nil
}

// claimDir waits its turn, since the agent of a node that was killed may still be cleaning up.
func (p *Pool) claimDir(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(p.config.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(p.config.Dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", p.config.Dir, err)
	}
	unlock = func() { _ = lock.Close() }
	// On Windows, a daemon may still hold some of it open.
	_ = os.RemoveAll(p.scratch())
	if err := os.MkdirAll(p.scratch(), 0o700); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (p *Pool) scratch() string { return filepath.Join(p.config.Dir, "scratch") }

// Changed receives when Status may have changed.
func (p *Pool) Changed() <-chan struct{} { return p.changed }

func (p *Pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.reconcile()
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// backOff is the pause after some failures in a row: one beat, and twice as long each time, up to 64.
func (p *Pool) backOff(failures int) time.Duration {
	return p.config.Beat << min(max(failures-1, 0), 6)
}

// cleanUpTimeout bounds each part of the work that must be done after a context has ended.
const cleanUpTimeout = time.Minute

// cleanUpContext is for work that must be done though ctx has ended.
func cleanUpContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
}
