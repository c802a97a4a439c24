package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/cmd/internal/storage"
	"github.com/tilecast/tilecast/emuagent/runtimes"
)

type controlCommand struct {
	controlFlags
	Guests bool `negatable:"" help:"Let people play without an account."`
	emulatorFlags
	scaleFlags
}

func (c *controlCommand) Run(ctx context.Context, con console) error {
	if c.Scale == "processes" {
		if _, _, err := parse(ctx, append([]string{"node", "--server", "localhost"}, c.ScaleNodeFlags...), console{}); err != nil {
			return fmt.Errorf("--scale-node-flags: %w", err)
		}
	}
	config := c.controlFlags.config(con)
	games, err := runtimes.New(c.runtimes(config.Log))
	if err != nil {
		return err
	}
	config.Runtimes, config.Guests, config.Scale = games, c.Guests, c.scaleFlags.config(c.Data, c.logFlags)
	if config.WaysIn, err = c.waysIn(); err != nil {
		return err
	}
	config.Billing, err = c.billingFlags.policy()
	if err != nil {
		return err
	}
	server, err := control.Start(ctx, config)
	if err != nil {
		return err
	}
	defer server.Stop()
	return server.Run(ctx, con.out)
}

// runtimes are for trying uploads. Control holds the database's credentials, so it starts no core that it cannot confine.
func (c *controlCommand) runtimes(log *slog.Logger) runtimes.Config {
	config := c.emulators(log)
	config.ConfinedOnly = true
	return config
}

// controlFlags belong to serve and control.
type controlFlags struct {
	Listen     string   `placeholder:"HOST:PORT" help:"Where to serve the page and the API. The default is 127.0.0.1:8080, or :443 with --https."`
	PublicURL  string   `name:"public-url" placeholder:"URL" help:"The address that players use, such as https://example.com/games. A proxy passes its path on unchanged."`
	FrameSites []string `placeholder:"URL" help:"The sites that may show the player in a frame, such as https://www.example.com or https://*.example.com."`
	storageFlags
	Games string `placeholder:"DIR" help:"Add every game below this folder, also those that come later."`

	Signup          string         `default:"open" enum:"open,closed" help:"Whether anybody may make an account: open or closed."`
	GuestStorage    uint32         `default:"10240" placeholder:"MIB" help:"What all guests together may store. Past that, a guest who begins another game is asked to sign up."`
	PasswordHelp    string         `placeholder:"TEXT" help:"What the page tells a player who forgot their password, such as how to reach you."`
	AdminToken      string         `placeholder:"TOKEN" help:"A fixed token for the admin API. Prefer the environment, which other users cannot read."`
	NodeToken       string         `placeholder:"TOKEN" help:"A fixed token with which nodes may join."`
	TrustedProxies  []addressRange `placeholder:"CIDR" help:"The proxies whose X-Forwarded-For to believe, such as 127.0.0.1 or 10.0.0.0/8."`
	SeatsPerAddress *uint16        `placeholder:"N" help:"How many may play at once from one address, or 0 for no limit. The default is nine seats in ten, and at most 16 for a public address."`
	UsageDays       usageDays      `default:"400" placeholder:"DAYS" help:"How long to keep the record of each session. Older ones are deleted."`
	loginFlags
	billingFlags
	networkFlags
	replicaFlags
	profileFlags
	logFlags
}

type usageDays uint16

func (d usageDays) Validate() error {
	if d == 0 {
		return errors.New("must be at least 1")
	}
	return nil
}

// networkFlags belong to serve and control.
type networkFlags struct {
	tlsFlags
	TURNURL    []string `name:"turn-url" placeholder:"URL" help:"Where clients find the TURN server, best first, such as turn:turn.example.com:3478?transport=udp."`
	TURNSecret string   `name:"turn-secret" placeholder:"SECRET" help:"The secret shared with the outside TURN server at --turn-url."`
}

// replicaFlags matter only on PostgreSQL, which several servers can share.
type replicaFlags struct {
	PeerListen  string `placeholder:"HOST:PORT" help:"Where to listen for other replicas. The default is a free port on the host of --listen."`
	PeerAddress string `placeholder:"HOST[:PORT]" help:"Where other replicas reach this one. The default follows --peer-listen."`
	Region      string `placeholder:"NAME" help:"The region of the nodes that this server's players should get, unless they name one."`
}

func (f controlFlags) listen() string {
	if f.HTTPS != "" {
		return cmp.Or(f.Listen, ":443")
	}
	return cmp.Or(f.Listen, "127.0.0.1:8080")
}

func (f controlFlags) config(con console) control.Config {
	config := control.Config{
		Listen: f.listen(), PublicURL: f.PublicURL, FrameSites: f.FrameSites,
		TLS: f.tls(), TURN: control.TURNConfig{URLs: f.TURNURL, Secret: f.TURNSecret},
		Storage: storage.Config(f.storageFlags), GamesDir: f.Games,
		Signup: f.Signup == "open", GuestBytes: int64(f.GuestStorage) << 20, PasswordHelp: f.PasswordHelp,
		AdminToken: f.AdminToken, NodeToken: f.NodeToken, UsageDays: int(f.UsageDays),
		PeerListen: f.PeerListen, PeerAddress: f.PeerAddress, Region: f.Region, ProfilePort: f.ProfilePort, Log: f.logger(con.err),
	}
	for _, proxy := range f.TrustedProxies {
		config.TrustedProxies = append(config.TrustedProxies, netip.Prefix(proxy))
	}
	if f.SeatsPerAddress != nil {
		config.SeatsPerAddress = new(int(*f.SeatsPerAddress))
	}
	return config
}
