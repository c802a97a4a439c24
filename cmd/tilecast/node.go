package main

import (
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
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/nodemgr"
)

const maxNodeSeats = 10_000

type nodeCommand struct {
	Server    string   `required:"" placeholder:"URL" help:"The control server's address."`
	NodeToken string   `placeholder:"TOKEN" help:"A token with the role node. Prefer the environment, which other users cannot read."`
	Data      string   `placeholder:"DIR" help:"Where to keep packages and unsent saves. The default is tilecast-node, or the first of tilecast-node-2, -3 and so on that no node is using."`
	Seats     int      `placeholder:"N" help:"How many may play at once. The default is 25 for each core."`
	Name      string   `placeholder:"NAME" help:"What operators call this node. The default is made once for each data folder."`
	Label     []string `placeholder:"KEY=VALUE" help:"A label by which games can be assigned to this node."`
	Region    string   `placeholder:"NAME" help:"The label region. Players who name it come here first."`

	GameListen    string          `placeholder:"HOST:PORT" help:"Where games listen over UDP. The default is a free port, on loopback alone if --server is there."`
	PublicAddress []publicAddress `placeholder:"IP[:PORT]" help:"An outside address that is forwarded to the games' UDP port."`
	HealthListen  string          `placeholder:"HOST:PORT" help:"Serve /livez and /readyz here, to anybody."`

	Hold          time.Duration `default:"5m" help:"How long a game waits for a player whose connection dropped."`
	Idle          time.Duration `default:"15m" help:"How long a player may give no input before the game is held."`
	SnapshotEvery time.Duration `default:"20s" help:"How often a running game is stored whole, so that it outlives the node. 0 is never."`
	DrainLimit    time.Duration `default:"1m" help:"How long games have to move away when the node is stopped."`
	PollEvery     time.Duration `default:"5s" help:"How often to ask for changes to the packages, and to report."`
	HungAfter     time.Duration `default:"10s" help:"How long an agent may be silent before it is restarted."`
	trustFlags
	profileFlags
	logFlags
	runtimeFlags
	androidFlags
}

// Validate is called by the parser, for the node and again for each of its agents.
func (c *nodeCommand) Validate() error {
	for flag, value := range map[string]time.Duration{"--hold": c.Hold, "--idle": c.Idle, "--drain-limit": c.DrainLimit, "--hung-after": c.HungAfter,
		"--android-boot-limit": c.AndroidBootLimit, "--android-beat": c.AndroidBeat} {
		if value <= 0 {
			return fmt.Errorf("%s must be above 0", flag)
		}
	}
	switch {
	case c.SnapshotEvery < 0:
		return errors.New("--snapshot-every must not be below 0")
	case c.PollEvery <= 0 || c.PollEvery > nodeapi.SlowestPoll:
		return fmt.Errorf("--poll-every must be above 0 and at most %v", nodeapi.SlowestPoll)
	case c.Seats < 0 || c.Seats > maxNodeSeats:
		return fmt.Errorf("--seats must be from 1 to %d", maxNodeSeats)
	}
	c.Name, c.NodeToken = strings.TrimSpace(c.Name), strings.TrimSpace(c.NodeToken)
	if strings.ContainsFunc(c.NodeToken, unicode.IsControl) {
		return errors.New("--node-token has a line break or another control character in it")
	}
	if err := nodeapi.CheckName(c.Name); c.Name != "" && err != nil {
		return fmt.Errorf("--name: %w", err)
	}
	if c.Server != "" {
		server, err := httpapi.ParseServer(strings.TrimSpace(c.Server))
		if err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		c.Server = server.String()
	}
	_, err := c.labels()
	return err
}

func (c *nodeCommand) labels() (map[string]string, error) {
	given := c.Label
	if strings.TrimSpace(c.Region) != "" {
		given = append(slices.Clone(given), "region="+c.Region)
	}
	labels := map[string]string{}
	for _, text := range given {
		if strings.TrimSpace(text) == "" {
			continue
		}
		key, value, err := nodeapi.ParseLabel(text)
		if err != nil {
			return nil, fmt.Errorf("--label or --region: %w", err)
		}
		if before, twice := labels[key]; twice && before != value {
			return nil, fmt.Errorf("the label %s is given as both %s and %s", key, before, value)
		}
		labels[key] = value
	}
	return labels, nil
}

func (c *nodeCommand) Run(ctx context.Context, con console, parsed *kong.Context) error {
	if c.NodeToken == "" {
		return errors.New("give --node-token or set TILECAST_NODE_TOKEN; `tilecast admin tokens create NAME --role node` makes one")
	}
	config := nodemgr.Config{
		Server: c.Server, NodeToken: c.NodeToken, Args: parsed.Args, HTTP: c.client(), Log: c.logger(con.err),
		PollEvery: c.PollEvery, HungAfter: c.HungAfter, DrainLimit: c.DrainLimit,
	}
	defer config.HTTP.CloseIdleConnections()
	games, err := c.registry(config.Log)
	if err != nil {
		return err
	}
	config.Judge = games.Judge
	release, err := c.configure(ctx, &config, con.err)
	if err != nil {
		return err
	}
	defer release()
	cleaning, stopCleaning := context.WithCancel(ctx)
	var cleanUp sync.WaitGroup
	defer cleanUp.Wait()
	defer stopCleaning()
	cleanUp.Go(func() {
		if err := games.CleanUp(cleaning, filepath.Join(config.Dir, "agents")); err != nil && cleaning.Err() == nil {
			config.Log.Warn("looking for what a crash has left", "error", err)
		}
	})
	manager, err := nodemgr.New(config)
	if err != nil {
		return err
	}
	stopProbes, err := c.serveProbes(ctx, manager, con.out)
	if err != nil {
		return err
	}
	defer stopProbes()
	fmt.Fprintf(con.out, "Node %s, with its data in %s\n", terminal.Printable(config.Name), terminal.Printable(config.Dir))
	return explainNodeFailure(manager.Run(ctx))
}

func (c *nodeCommand) registry(log *slog.Logger) (*runtimes.Registry, error) {
	config := c.runtimes(log)
	config.Android = c.android()
	return runtimes.New(config)
}

// configure finds what would keep every agent from starting, before it takes a data folder.
func (c *nodeCommand) configure(ctx context.Context, config *nodemgr.Config, agentLog io.Writer) (release func(), err error) {
	if config.Labels, err = c.labels(); err != nil {
		return nil, err
	}
	if config.Command, err = agentCommands(agentLog); err != nil {
		return nil, err
	}
	if err := c.checkGameAddress(ctx); err != nil {
		return nil, err
	}
	if config.Dir, release, err = claimNodeData(c.Data); err != nil {
		return nil, err
	}
	if config.Name = c.Name; c.Name == "" {
		if config.Name, err = keptNodeName(config.Dir); err != nil {
			release()
		}
	}
	return release, err
}

func explainNodeFailure(err error) error {
	if errors.Is(err, nodemgr.ErrTokenRefused) {
		return fmt.Errorf("%w; give one with the role node as --node-token or TILECAST_NODE_TOKEN", err)
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w; check --server, or name the certificate's authority with --ca", err)
	}
	return err
}

func (f trustFlags) client() *http.Client {
	return &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: f.CA.pool},
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     time.Minute,
	}}
}

// agentCommands starts this very program. The node token goes by the manager's pipe,
// and the secrets of a control server that shares the environment stay behind.
func agentCommands(log io.Writer) (func() *exec.Cmd, error) {
	self, err := os.Executable()
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(secretVariables, name)
	})
	return func() *exec.Cmd {
		command := exec.Command(self, "agent")
		command.Env, command.Stderr = environment, log
		return command
	}, err
}

var secretVariables = []string{"TILECAST_NODE_TOKEN", "TILECAST_ADMIN_TOKEN", "TILECAST_TURN_SECRET", "TILECAST_DB", "TILECAST_STORE"}
