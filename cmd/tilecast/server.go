package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/nodes"
	"github.com/tilecast/tilecast/catalog/saves"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/account"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/replica"
	"github.com/tilecast/tilecast/internal/telemetry"
	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/signaling/monitor"
)

const shutdownLimit = 2 * time.Second

// controlConfig is the flags, and what serve and control decide for themselves.
type controlConfig struct {
	controlFlags
	guests, lan bool
	// sharesData lets another process have the data folder.
	sharesData bool
	reach      reachFlags
	scaling    scaleFlags
	// runtime gives new games their verdicts and covers.
	runtimes *runtimes.Registry
	log      *slog.Logger
}

// controlPlane is everything that answers HTTP.
type controlPlane struct {
	controlConfig
	storage
	network
	autoscaling
	sockets *sockets

	replicas  *replica.Set
	clock     *clock.Clock
	grantKey  grant.Key
	accounts  *account.Service
	catalog   *catalog.Catalog
	nodes     *nodes.Registry
	saves     *saves.Store
	signaling *signaling.Server
	monitor   *monitor.Monitor
	metrics   *telemetry.Metrics
	router    httpapi.Router

	// imported is set once the games of --games are in.
	imported atomic.Bool
	// failed gets the error with which serving ends.
	failed chan error
	// undo is what stop calls, last first.
	undo []func()
}

// startControl answers requests until stop. The caller goes on to run.
func startControl(ctx context.Context, config controlConfig) (*controlPlane, error) {
	c := &controlPlane{controlConfig: config, failed: make(chan error, 1)}
	for _, step := range []func(context.Context) error{
		c.checkGamesFolder,
		c.startProfiles,
		c.openSockets,
		c.openNetwork,
		c.openStorage,
		c.sharePackages,
		c.startClock,
		c.joinReplicas,
		c.startCatalog,
		c.startSaves,
		c.startAccounts,
		c.startNodes,
		c.startSignaling,
		c.startTURN,
		c.startMonitor,
		c.openScaler,
		c.addRoutes,
		c.startHTTP,
		// After HTTP, so that a stopping replica first hands the lead on.
		c.runReplica,
		c.startScaler,
	} {
		if err := step(ctx); err != nil {
			c.stop()
			return nil, err
		}
	}
	return c, nil
}

// run imports --games, says where to go, and does the chores until ctx ends.
func (c *controlPlane) run(ctx context.Context, out io.Writer) error {
	err := c.importGames(ctx)
	if err == nil {
		err = c.announce(ctx, out)
	}
	if err == nil {
		c.inBackground(c.catalog.Run)
		c.inBackground(c.doChores)
		select {
		case err = <-c.failed:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return nil //nolint:nilerr // To be stopped, even while starting, is no failure.
	}
	return err
}

func (c *controlPlane) stop() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
}

func (c *controlPlane) onStop(undo func()) { c.undo = append(c.undo, undo) }

// inBackground runs work until stop, which waits for it.
func (c *controlPlane) inBackground(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	c.onStop(func() { cancel(); <-done })
}

func (c *controlPlane) openSockets(ctx context.Context) (err error) {
	if c.sockets, err = listen(ctx, c.Listen, c.lan); err == nil {
		c.onStop(c.sockets.close)
	}
	return err
}

func (c *controlPlane) openStorage(ctx context.Context) error {
	switch release, err := c.claimData(); {
	case err == nil:
		c.onStop(release)
	case !c.sharesData || !errors.Is(err, datadir.ErrInUse):
		return err
	}
	opened, err := c.connectChecked(ctx)
	if err != nil {
		return err
	}
	c.onStop(opened.close)
	c.storage = opened
	if err := c.db.Migrate(ctx); err != nil {
		return err
	}
	return c.noteDatabase()
}

func (c *controlPlane) startHTTP(context.Context) error {
	server := &http.Server{
		Handler:           c.router,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(c.log.Handler(), slog.LevelWarn),
	}
	go func() { c.failed <- server.Serve(c.sockets.tcp) }()
	c.onStop(func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownLimit)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	})
	return nil
}

func (c *controlPlane) announce(ctx context.Context, out io.Writer) error {
	code, err := c.accounts.NewSetupCode(ctx)
	if err != nil {
		return err
	}
	if code != "" {
		fmt.Fprintf(out, "To become the operator, open %s/admin#setup=%s\n", c.sockets.ownURL(), code)
	}
	c.sockets.announce(out)
	return nil
}
