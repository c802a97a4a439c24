package main

import (
	"context"

	"github.com/tilecast/tilecast/cmd/internal/node"
	"github.com/tilecast/tilecast/cmd/internal/serve"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/lan"
)

type serveCommand struct {
	controlFlags
	LAN    bool `help:"Listen on the local network, and print a QR code for phones."`
	Guests bool `default:"true" negatable:"" help:"Let people play without an account."`
	seatFlags
	reachFlags
	runtimeFlags
}

// reachFlags say how players reach the agent and the TURN server inside serve.
type reachFlags struct {
	GameListen    string        `placeholder:"HOST:PORT" help:"Where games listen over UDP, and on which host TURN does. The default follows --listen."`
	PublicAddress []lan.Outside `placeholder:"HOST[:PORT]" help:"An outside address, or a name for one, that is forwarded to the games' UDP port."`
	TURN          bool          `name:"turn" default:"true" negatable:"" help:"Run a TURN server, unless --turn-secret is an outside one's."`
	TURNPort      uint16        `name:"turn-port" placeholder:"PORT" help:"For TURN over UDP and TCP. The default is the games' port plus 3478, if that is free."`
	TURNTLSPort   uint16        `name:"turn-tls-port" placeholder:"PORT" help:"For TURN over TLS. The default is the games' port plus 5349, if that is free."`
	turnLimitFlags
}

func (c *serveCommand) Run(ctx context.Context, con console) error {
	config, err := c.config(con)
	if err != nil {
		return err
	}
	return serve.Run(ctx, config, con.out)
}

func (c *serveCommand) config(con console) (_ serve.Config, err error) {
	server := c.controlFlags.config(con)
	server.Guests, server.LAN, server.GameListen = c.Guests, c.LAN, c.GameListen
	server.TURN.Own, server.TURN.Port, server.TURN.TLSPort, server.TURN.Limits = c.TURN, c.TURNPort, c.TURNTLSPort, c.limits()
	if server.WaysIn, err = c.waysIn(); err != nil {
		return serve.Config{}, err
	}
	server.Billing, err = c.policy()
	if err != nil {
		return serve.Config{}, err
	}
	server.Runtimes, err = runtimes.New(c.runtimes(server.Log))
	return serve.Config{Control: server, Seats: node.Seats(c.seatFlags), PublicAddresses: c.PublicAddress}, err
}
