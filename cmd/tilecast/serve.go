package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/runtimes"
)

const seatsPerCore = 25

type serveCommand struct {
	controlFlags
	LAN    bool          `help:"Listen on the local network, and print a QR code for phones."`
	Guests bool          `default:"true" negatable:"" help:"Let people play without an account."`
	Seats  int           `placeholder:"N" help:"How many may play at once. The default is 25 for each core."`
	Hold   time.Duration `default:"5m" help:"How long a game waits for a player whose connection dropped."`
	Idle   time.Duration `default:"15m" help:"How long a player may give no input before the game is held."`
	reachFlags
	runtimeFlags
}

func (c *serveCommand) Run(ctx context.Context, con console) error {
	collectOften()
	return c.serve(ctx, con, func(library emuagent.Library) emuagent.Library { return library })
}

// serve is the control plane and one agent, joined over HTTP as they are in a fleet. With wrap, a test watches the seats.
func (c *serveCommand) serve(ctx context.Context, con console, wrap func(emuagent.Library) emuagent.Library) error {
	games, err := runtimes.New(c.runtimes(c.logger(con.err)))
	if err != nil {
		return err
	}
	stop, err := games.Listen()
	if err != nil {
		return err
	}
	defer stop()
	control, err := startControl(ctx, controlConfig{
		controlFlags: c.controlFlags, guests: c.Guests, lan: c.LAN, reach: c.reachFlags,
		runtimes: games, log: c.logger(con.err),
	})
	if err != nil {
		return err
	}
	// This runs after the agent has stopped, so that it can still store its players' progress.
	defer control.stop()
	agent, err := c.newAgent(control, wrap(games.Library(control.catalog.Fetch)))
	if err != nil {
		return fmt.Errorf("starting the agent: %w", err)
	}

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return agent.Run(ctx) })
	go returnMemory(ctx, agent.Status)
	parts.Go(func() error {
		for !agent.Status().Linked && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		return control.run(ctx, con.out)
	})
	return parts.Wait()
}

func (c *serveCommand) newAgent(control *controlPlane, library emuagent.Library) (*emuagent.Agent, error) {
	hostname, _ := os.Hostname()
	return emuagent.New(emuagent.Config{
		Server:    control.sockets.ownURL(),
		NodeToken: control.ownNodeToken(),
		Name:      hostname,
		Seats:     cmp.Or(c.Seats, seatsPerCore*runtime.GOMAXPROCS(0)),
		Library:   library,
		Socket:    control.sockets.udp,
		Advertise: c.advertised(),
		HTTP:      control.certificate.ownClient(),
		UnsentDir: filepath.Join(c.Data, "unsent"),
		HoldFor:   c.Hold,
		IdleAfter: c.Idle,
		Log:       control.log,
	})
}
