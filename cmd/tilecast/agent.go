package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/nodemgr"
)

// agentCommand is a node's child process. It has no flags of its own: the node's come on standard input.
type agentCommand struct{}

func (agentCommand) Run(ctx context.Context, con console) error {
	// Otherwise the first write to a manager that was killed would end the process, with its games unstored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return nodemgr.RunAgent(ctx, os.Stdin, con.out, func(child *nodemgr.Child) (nodemgr.Agent, error) {
		all, _, err := parse(ctx, child.Args, con)
		if err != nil {
			return nil, err
		}
		return all.Node.newAgent(child, all.Node.logger(con.err).With("agent", os.Getpid()))
	})
}

// agentConfig lacks only the library.
func (c *nodeCommand) agentConfig(child *nodemgr.Child, log *slog.Logger) (emuagent.Config, error) {
	labels, err := c.labels()
	if err != nil {
		return emuagent.Config{}, err
	}
	socket, err := c.listenForGames(child.Number)
	if err != nil {
		return emuagent.Config{}, err
	}
	log.Info("listening", "games_udp", socket.LocalAddr())
	return emuagent.Config{
		Server:        c.Server,
		NodeToken:     child.NodeToken,
		Name:          child.Name,
		Labels:        labels,
		Seats:         cmp.Or(c.Seats, seatsPerCore*runtime.GOMAXPROCS(0)),
		Socket:        socket,
		Advertise:     c.advertised(child.Number),
		Network:       emuagent.Network{RootCAs: c.CA.pool},
		HTTP:          c.client(),
		UnsentDir:     child.UnsentDir,
		HoldFor:       c.Hold,
		IdleAfter:     c.Idle,
		SnapshotEvery: cmp.Or(c.SnapshotEvery, -1),
		Log:           log,
	}, nil
}

func (c *nodeCommand) newAgent(child *nodemgr.Child, log *slog.Logger) (nodemgr.Agent, error) {
	games, err := c.registry(log)
	if err != nil {
		return nil, err
	}
	config, err := c.agentConfig(child, log)
	if err != nil {
		return nil, err
	}
	config.ChooseVersion = child.Choose
	agent, err := games.NewAgent(child.Kind, config, child.Fetch, child.Dir)
	if err != nil {
		return nil, err
	}
	// The first agent has the port. One that is taken, as by another node with the same environment, must not cost the node its agent.
	if child.Number == 0 {
		if _, err := c.serveProfiles(log); err != nil {
			log.Warn("serving no profiles", "error", err)
		}
	}
	collectOften()
	go returnMemory(context.Background(), agent.Status)
	return managedAgent{agent}, nil
}

// managedAgent is a nodemgr.Agent.
type managedAgent struct{ runtimes.Agent }

func (a managedAgent) Take(stock nodemgr.Stock) { a.Assign(stock.Games, stock.Lacks) }

func (a managedAgent) Status() nodemgr.AgentStatus {
	s := a.Agent.Status()
	return nodemgr.AgentStatus{
		Seats: s.Seats, InUse: s.InUse, Linked: s.Linked, Phase: s.Phase, Packages: s.Packages, CPU: s.CPU, MemoryBytes: s.MemoryBytes,
		Unsent: s.Unsent, DiskFailing: s.DiskFailing, Problems: a.Problems(),
	}
}
