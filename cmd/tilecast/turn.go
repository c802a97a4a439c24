package main

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/tlsconfig"
	"github.com/tilecast/tilecast/turn"
)

type turnCommand struct {
	Listen        string           `placeholder:"HOST:PORT" help:"Where to serve STUN and TURN, over UDP and TCP. The default is 127.0.0.1:3478, or :3478 with --https."`
	TURNSecret    string           `name:"turn-secret" placeholder:"SECRET" help:"The secret that control has too. Without it, only STUN is served."`
	Server        string           `and:"control" placeholder:"URL" help:"The control server, which knows where the agents are."`
	NodeToken     string           `and:"control" placeholder:"TOKEN" help:"A node token for --server."`
	Agent         []netip.AddrPort `placeholder:"IP:PORT" help:"Also relay to this address."`
	PublicAddress lan.Outside      `placeholder:"HOST" help:"This machine's outside address or its name, if a NAT hides it."`
	TURNTLSPort   *uint16          `name:"turn-tls-port" placeholder:"PORT" help:"For TURN over TLS. The default is 5349 with --tls-cert, and 443 with --https. 0 picks a free one."`
	Data          string           `default:"tilecast-turn" placeholder:"DIR" help:"Where --https keeps its certificate."`
	MetricsListen string           `placeholder:"HOST:PORT" help:"Serve /metrics and /livez here, to anybody."`
	turnLimitFlags
	tlsFlags
	trustFlags
	logFlags
}

func (c *turnCommand) Run(ctx context.Context, con console) (err error) {
	listen, tlsPort := "127.0.0.1:3478", uint16(5349)
	if c.HTTPS != "" {
		listen, tlsPort = ":3478", 443
	}
	server := turn.Standalone{
		Listen: cmp.Or(c.Listen, listen), TLSPort: *cmp.Or(c.TURNTLSPort, &tlsPort),
		PublicAddress: c.PublicAddress, Secret: c.TURNSecret,
		Agents: c.Agent, MetricsListen: c.MetricsListen, Limits: c.limits(), Log: c.logger(con.err),
	}
	if server.Certificate, server.Renewer, err = c.tls().Open(server.Log); err != nil {
		return err
	}
	if server.Renewer != nil {
		if err := server.Renewer.Open(ctx, tlsconfig.Folder(c.Data)); err != nil {
			return err
		}
	}
	if c.Server != "" {
		if server.Control, err = apiclient.New(c.Server, c.NodeToken, c.CA.Client()); err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		defer server.Control.HTTP.CloseIdleConnections()
	}
	return server.Run(ctx, con.out)
}
