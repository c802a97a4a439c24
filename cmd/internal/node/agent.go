package node

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/telemetry"
	"github.com/tilecast/tilecast/nodemgr"
)

// RunAgent is the body of an agent's process, which talks with its manager over in and out.
// Configure turns the manager's Config.Args into a Config again.
func RunAgent(ctx context.Context, in io.Reader, out io.Writer, configure func(args []string) (Config, error)) error {
	// Otherwise the first write to a manager that was killed would end the process, with its games unstored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return nodemgr.RunAgent(ctx, in, out, func(child *nodemgr.Child) (nodemgr.Agent, error) {
		c, err := configure(child.Args)
		if err != nil {
			return nil, err
		}
		return c.newAgent(ctx, child)
	})
}

func (c Config) newAgent(ctx context.Context, child *nodemgr.Child) (nodemgr.Agent, error) {
	log := c.Log.With("agent", os.Getpid())
	c.Runtimes.Log = log
	games, err := runtimes.New(c.Runtimes)
	if err != nil {
		return nil, err
	}
	socket, err := c.listenForGames(child.Number)
	if err != nil {
		return nil, err
	}
	log.Info("listening", "games_udp", socket.LocalAddr())

	config := c.Seats.AgentConfig()
	config.Server, config.NodeToken, config.HTTP = c.Server, child.NodeToken, c.CA.Client()
	config.Name, config.Labels = child.Name, c.Labels
	config.Socket, config.Advertise, config.Network = socket, c.advertised(child.Number), rtc.Network{RootCAs: c.CA.Pool}
	config.UnsentDir, config.SnapshotEvery, config.Log = child.UnsentDir, cmp.Or(c.SnapshotEvery, -1), log
	config.ChooseVersion = child.Choose
	agent, err := games.NewAgent(child.Kind, config, child.Fetch, child.Dir)
	if err != nil {
		return nil, err
	}

	// The first agent has the port. One that is taken, as by another node with the same environment, must not cost the node its agent.
	if child.Number == 0 {
		if _, err := telemetry.ServeProfiles(c.ProfilePort, log); err != nil {
			log.Warn("serving no profiles", "error", err)
		}
	}
	go KeepMemoryLow(ctx, func() bool { return agent.Status().InUse > 0 })
	return managedAgent{agent}, nil
}

// managedAgent is a nodemgr.Agent.
type managedAgent struct{ runtimes.Agent }

func (a managedAgent) SetInventory(games nodemgr.Inventory) { a.Assign(games.Games, games.Lacks) }
