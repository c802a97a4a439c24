package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
)

const seatsPerCore = 25

type serveCommand struct {
	Listen string        `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve the page. Games use the same port over UDP if it is free."`
	LAN    bool          `help:"Listen on the local network, and print a QR code for phones."`
	Data   string        `default:"tilecast-data" placeholder:"DIR" help:"Where to keep what must outlive the server."`
	Games  string        `placeholder:"DIR" help:"Add every game below this folder."`
	Seats  int           `placeholder:"N" help:"How many may play at once. The default is 25 for each core."`
	Hold   time.Duration `default:"5m" help:"How long a game waits for a player whose connection dropped."`
	Idle   time.Duration `default:"15m" help:"How long a player may give no input before the game is held."`
	runtimeFlags
}

func (c *serveCommand) Run(ctx context.Context, con console) error {
	games, err := c.runtime()
	if err != nil {
		return err
	}
	return c.serve(ctx, con, games)
}

// serve is the control plane and one agent, joined over HTTP as they are in a fleet.
func (c *serveCommand) serve(ctx context.Context, con console, games emu.Runtime) error {
	log := slog.New(slog.NewTextHandler(con.err, nil))
	sockets, err := listen(ctx, c.Listen, c.LAN)
	if err != nil {
		return err
	}
	defer sockets.close()

	nodeToken := rand.Text()
	library, err := loadInterimLibrary(games, c.Games, log)
	if err != nil {
		return err
	}
	control, err := startControl(sockets.tcp, library, nodeToken, log)
	if err != nil {
		return err
	}
	// This runs after the agent has stopped, so that it can still store its players' progress.
	defer control.stop()

	if c.Seats == 0 {
		c.Seats = seatsPerCore * runtime.GOMAXPROCS(0)
	}
	hostname, _ := os.Hostname()
	agent, err := emuagent.New(emuagent.Config{
		Server:    sockets.ownURL(),
		NodeToken: nodeToken,
		Name:      hostname,
		Seats:     c.Seats,
		Library:   library,
		Socket:    sockets.udp,
		UnsentDir: filepath.Join(c.Data, "unsent"),
		HoldFor:   c.Hold,
		IdleAfter: c.Idle,
		Log:       log,
	})
	if err != nil {
		return fmt.Errorf("starting the agent: %w", err)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- agent.Run(ctx) }()
	for !control.signaling.Ready() {
		select {
		case err := <-stopped:
			return err
		case <-time.After(5 * time.Millisecond):
		}
	}
	sockets.announce(con.out)
	return <-stopped
}
