// Package node builds a node: a manager, and the agents that it starts as processes of their own.
package node

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/telemetry"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/internal/tlsconfig"
	"github.com/tilecast/tilecast/nodemgr"
)

const seatsPerCore = 25

// Seats says how an agent treats its players.
type Seats struct {
	// Seats defaults to 25 for each core.
	Seats int
	// Hold is how long a game waits for a player who dropped out, and Idle how long one may give no input.
	Hold, Idle time.Duration
}

// AgentConfig has these fields filled in.
func (s Seats) AgentConfig() emuagent.Config {
	return emuagent.Config{Seats: cmp.Or(s.Seats, seatsPerCore*runtime.GOMAXPROCS(0)), HoldFor: s.Hold, IdleAfter: s.Idle}
}

// Config sets a node up, and each of its agents. Its errors name the flags that fill it, whose help says more of each field.
type Config struct {
	Server, NodeToken string
	CA                tlsconfig.Authorities
	// Data defaults to the first free folder of tilecast-node, tilecast-node-2 and so on. Name defaults to one that is kept there.
	Data, Name string
	Labels     map[string]string

	// GameListen is the first agent's UDP address, and PublicAddresses are forwarded to it. Each further agent takes the next port.
	GameListen      string
	PublicAddresses []lan.Outside
	// HealthListen, if set, is where to serve /livez and /readyz.
	HealthListen string
	ProfilePort  *uint16

	Seats Seats
	// SnapshotEvery is 0 for never.
	SnapshotEvery, PollEvery, HungAfter, DrainTimeout time.Duration

	// Runtimes says which games the node can play.
	Runtimes runtimes.Config

	// Args are handed to each agent, which makes this Config again from them. Env is the agents' environment.
	Args, Env []string
	Log       *slog.Logger
}

// Run is a node's manager, until ctx ends and its games have moved away. Its agents write their logs to agentLog.
func Run(ctx context.Context, c Config, out, agentLog io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// What would keep every agent from starting is found before a data folder is taken.
	games, err := runtimes.New(c.Runtimes)
	if err != nil {
		return err
	}
	if err := c.checkGameAddress(ctx); err != nil {
		return err
	}
	dir, release, err := claimData(c.Data)
	if err != nil {
		return err
	}
	defer release()
	name := c.Name
	if name == "" {
		if name, err = storedName(dir); err != nil {
			return err
		}
	}
	cleaning, stopCleaning := context.WithCancel(ctx)
	var cleanUp sync.WaitGroup
	defer cleanUp.Wait()
	defer stopCleaning()
	cleanUp.Go(func() {
		if err := games.CleanUp(cleaning, filepath.Join(dir, "agents")); err != nil && cleaning.Err() == nil {
			c.Log.Warn("looking for what a crash has left", "error", err)
		}
	})

	client := c.CA.Client()
	defer client.CloseIdleConnections()
	manager, err := nodemgr.New(nodemgr.Config{
		Server: c.Server, NodeToken: c.NodeToken, HTTP: client, Dir: dir, Name: name, Labels: c.Labels, Validate: games.Validate,
		PollEvery: c.PollEvery, HungAfter: c.HungAfter, DrainTimeout: c.DrainTimeout, Args: c.Args, Log: c.Log,
		Command: func() *exec.Cmd {
			command := exec.Command(self, "agent")
			command.Env, command.Stderr = c.Env, agentLog
			return command
		},
	})
	if err != nil {
		return err
	}

	if c.HealthListen != "" {
		routes := telemetry.Probes()
		routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
			if !manager.Ready() {
				http.Error(w, "the node is draining, or has no link to the server", http.StatusServiceUnavailable)
			}
		})
		url, stop, err := telemetry.Serve(c.HealthListen, routes)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --health-listen", err)
		}
		defer stop()
		fmt.Fprintf(out, "Probes at %s\n", url)
	}
	fmt.Fprintf(out, "Node %s, with its data in %s\n", terminal.Printable(name), terminal.Printable(dir))
	return explain(manager.Run(ctx))
}

// explain adds the fix where a flag is the cause.
func explain(err error) error {
	if errors.Is(err, apiclient.ErrTokenRefused) {
		return fmt.Errorf("%w; give one with the role node as --node-token or TILECAST_NODE_TOKEN", err)
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w; check --server, or name the certificate's authority with --ca", err)
	}
	return err
}
