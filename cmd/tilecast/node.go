package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/tilecast/tilecast/cmd/internal/node"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/textfile"
)

type nodeCommand struct {
	Server    string   `required:"" placeholder:"URL" help:"The control server's address."`
	NodeToken string   `placeholder:"TOKEN" help:"A token with the role node. Prefer the environment, which other users cannot read."`
	Data      string   `placeholder:"DIR" help:"Where to keep packages and unsent saves. The default is tilecast-node, or the first of tilecast-node-2, -3 and so on that no node is using."`
	Name      string   `placeholder:"NAME" help:"What operators call this node. The default is made once for each data folder."`
	Label     []string `placeholder:"KEY=VALUE" help:"A label by which games can be assigned to this node."`
	Region    string   `placeholder:"NAME" help:"The label region. Players who name it come here first."`

	GameListen    string        `placeholder:"HOST:PORT" help:"Where games listen over UDP. The default is a free port, on loopback alone if --server is there."`
	PublicAddress []lan.Outside `placeholder:"HOST[:PORT]" help:"An outside address, or a name for one, that is forwarded to the games' UDP port."`
	HealthListen  string        `placeholder:"HOST:PORT" help:"Serve /livez and /readyz here, to anybody."`

	seatFlags
	SnapshotEvery time.Duration `default:"20s" help:"How often a game that cannot be replayed is stored whole, so that it outlives the node. 0 is never, and keeps no journals either."`
	DrainLimit    time.Duration `positive:"" default:"1m" help:"How long games have to move away when the node is stopped."`
	PollEvery     time.Duration `positive:"" default:"5s" help:"How often to ask for changes to the packages, and to report."`
	HungAfter     time.Duration `positive:"" default:"10s" help:"How long an agent may be silent before it is restarted."`
	trustFlags
	profileFlags
	logFlags
	runtimeFlags
	androidFlags
}

// Validate is called by the parser, for the node and again for each of its agents.
func (c *nodeCommand) Validate() error {
	if c.PollEvery > nodeapi.SlowestPoll {
		return fmt.Errorf("--poll-every must be at most %v", nodeapi.SlowestPoll)
	}
	c.Name, c.NodeToken = strings.TrimSpace(c.Name), textfile.Trim(c.NodeToken)
	if strings.ContainsFunc(c.NodeToken, unicode.IsControl) {
		return errors.New("--node-token has a line break or another control character in it")
	}
	if err := nodeapi.CheckName(c.Name); c.Name != "" && err != nil {
		return fmt.Errorf("--name: %w", err)
	}
	if c.Server != "" {
		server, err := apiclient.ParseServer(strings.TrimSpace(c.Server))
		if err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		c.Server = server.String()
	}
	return c.seatFlags.Validate()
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

func (c *nodeCommand) config(con console) (node.Config, error) {
	labels, err := c.labels()
	log := c.logger(con.err)
	emulators := c.runtimes(log)
	emulators.Android = c.android()
	return node.Config{
		Server: c.Server, NodeToken: c.NodeToken, CA: c.CA, Data: c.Data, Name: c.Name, Labels: labels,
		GameListen: c.GameListen, PublicAddresses: c.PublicAddress, HealthListen: c.HealthListen, ProfilePort: c.ProfilePort,
		Seats: node.Seats(c.seatFlags), SnapshotEvery: c.SnapshotEvery, PollEvery: c.PollEvery, HungAfter: c.HungAfter, DrainTimeout: c.DrainLimit,
		Runtimes: emulators, Log: log,
	}, err
}

func (c *nodeCommand) Run(ctx context.Context, con console, parsed *kong.Context) error {
	if c.NodeToken == "" {
		return errors.New("give --node-token or set TILECAST_NODE_TOKEN; `tilecast admin tokens create NAME --role node` makes one")
	}
	config, err := c.config(con)
	if err != nil {
		return err
	}
	// Agents get the node token through the manager's pipe, and need none of the other secrets.
	config.Args, config.Env = parsed.Args, environmentWithoutSecrets()
	return node.Run(ctx, config, con.out, con.err)
}

// agentCommand is a node's child process. It has no flags of its own: the node's come on standard input.
type agentCommand struct{}

func (agentCommand) Run(ctx context.Context, con console) error {
	return node.RunAgent(ctx, os.Stdin, con.out, func(args []string) (node.Config, error) {
		all, _, err := parse(ctx, args, con)
		if err != nil {
			return node.Config{}, err
		}
		return all.Node.config(con)
	})
}
