// Package serve joins a control server and one agent in one process. They talk over HTTP, as they do in a fleet.
package serve

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/cmd/internal/node"
	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/internal/lan"
)

// Config sets both up.
type Config struct {
	Control control.Config
	Seats   node.Seats
	// PublicAddresses are outside addresses that are forwarded to the games' port.
	PublicAddresses []lan.Outside
	// WrapLibrary, if set, lets a test watch the games that the agent runs.
	WrapLibrary func(emuagent.Library) emuagent.Library
}

// Run prints where to play once games can be, and serves until ctx ends.
func Run(ctx context.Context, c Config, out io.Writer) error {
	c.Control.HasAgent = true
	for _, outside := range c.PublicAddresses {
		// The agent warns of a name that fails, and follows one that changes. The relay ports talk
		// only to this machine, so it does no harm that they keep their first address.
		addresses, _ := outside.LookUp(ctx)
		for _, address := range addresses {
			c.Control.PublicAddresses = append(c.Control.PublicAddresses, netip.AddrPortFrom(address, outside.Port))
		}
	}
	stopPrograms, err := c.Control.Runtimes.Listen()
	if err != nil {
		return err
	}
	defer stopPrograms()
	server, err := control.Start(ctx, c.Control)
	if err != nil {
		return err
	}
	// This runs after the agent has stopped, so that it can still store its players' progress.
	defer server.Stop()

	config := c.Seats.AgentConfig()
	config.Name, _ = os.Hostname()
	config.Server, config.HTTP, config.NodeToken = server.URL, server.HTTP, server.NodeToken
	config.Socket, config.Advertise = server.GameSocket, c.PublicAddresses
	config.UnsentDir, config.Log = filepath.Join(c.Control.Storage.Data, "unsent"), c.Control.Log
	config.Library = c.Control.Runtimes.Library(server.Fetch)
	if c.WrapLibrary != nil {
		config.Library = c.WrapLibrary(config.Library)
	}
	agent, err := emuagent.New(config)
	if err != nil {
		return fmt.Errorf("starting the agent: %w", err)
	}

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return agent.Run(ctx) })
	go node.KeepMemoryLow(ctx, func() bool { return agent.Status().InUse > 0 })
	parts.Go(func() error {
		for !agent.Status().Linked && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		return server.Run(ctx, out)
	})
	defer func() { server.ReportUsage(agent.LastUsage()) }()
	return parts.Wait()
}
