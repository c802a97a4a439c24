package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/pion/stun/v4"

	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/turn"
)

const (
	// A server's own TURN ports are its game port plus the standard ones, so servers on neighbouring ports never clash.
	standardTURNPort    = 3478
	standardTURNTLSPort = 5349
)

// networkFlags belong to serve and control.
type networkFlags struct {
	tlsFlags
	TURNURL    []string `name:"turn-url" placeholder:"URL" help:"Where clients find the TURN server, best first, such as turn:turn.example.com:3478?transport=udp."`
	TURNSecret string   `name:"turn-secret" placeholder:"SECRET" help:"The secret shared with the outside TURN server at --turn-url."`
}

// reachFlags say how players reach the agent and the TURN server inside serve.
type reachFlags struct {
	GameListen    string          `placeholder:"HOST:PORT" help:"Where games listen over UDP, and on which host TURN does. The default follows --listen."`
	PublicAddress []publicAddress `placeholder:"IP[:PORT]" help:"An outside address that is forwarded to the games' UDP port."`
	TURN          bool            `name:"turn" default:"true" negatable:"" help:"Run a TURN server, unless --turn-secret is an outside one's."`
	TURNPort      uint16          `name:"turn-port" placeholder:"PORT" help:"For TURN over UDP and TCP. The default is the games' port plus 3478, if that is free."`
	TURNTLSPort   uint16          `name:"turn-tls-port" placeholder:"PORT" help:"For TURN over TLS. The default is the games' port plus 5349, if that is free."`
	turnLimitFlags
}

// publicAddress has port 0 if none was given.
type publicAddress netip.AddrPort

func (a *publicAddress) UnmarshalText(text []byte) error {
	address, err := netip.ParseAddrPort(string(text))
	if host, hostErr := netip.ParseAddr(string(text)); hostErr == nil {
		address, err = netip.AddrPortFrom(host, 0), nil
	}
	if err != nil || address.Addr().IsUnspecified() || address.Addr().IsMulticast() {
		return fmt.Errorf("%q is not an address like 203.0.113.7 or 203.0.113.7:40000", text)
	}
	*a = publicAddress(netip.AddrPortFrom(address.Addr().Unmap(), address.Port()))
	return nil
}

func (f reachFlags) advertised() []netip.AddrPort {
	var addresses []netip.AddrPort
	for _, address := range f.PublicAddress {
		addresses = append(addresses, netip.AddrPort(address))
	}
	return addresses
}

// network is the part of the control plane that these flags make.
type network struct {
	certificate *certificate
	// offeredTURN is what clients are told.
	offeredTURN signaling.TURN
	// turnSockets and turnServer are nil unless TURN runs in this process.
	turnSockets *turnSockets
	turnServer  *turn.Server
}

// openNetwork follows openSockets.
func (c *controlPlane) openNetwork(ctx context.Context) (err error) {
	if c.certificate, err = c.loadCertificate(c.log); err != nil {
		return err
	}
	if c.certificate != nil {
		c.sockets.tcp, c.sockets.secure = c.certificate.secure(c.sockets.tcp), true
	}
	if c.reach.GameListen != "" {
		_ = c.sockets.udp.Close()
		socket, err := new(net.ListenConfig).ListenPacket(ctx, "udp", c.reach.GameListen)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --game-listen", err)
		}
		c.sockets.udp = socket
	}
	return c.chooseTURN(ctx)
}

func (c *controlPlane) chooseTURN(ctx context.Context) (err error) {
	for _, url := range c.TURNURL {
		if _, err := stun.ParseURI(url); err != nil {
			return fmt.Errorf("--turn-url %q is not like turn:turn.example.com:3478?transport=udp: %w", url, err)
		}
	}
	if len(c.TURNURL) > 0 {
		c.offeredTURN = signaling.TURN{URLs: func(string) []string { return c.TURNURL }, Secret: c.TURNSecret}
	}
	switch {
	case c.TURNSecret != "" && len(c.TURNURL) == 0:
		return errors.New("--turn-secret needs --turn-url, to say where the TURN server is")
	case c.TURNSecret == "" && len(c.TURNURL) > 0 && !c.reach.TURN:
		return errors.New("--turn-url needs --turn-secret, the secret that the TURN server has")
	case c.TURNSecret != "" || !c.reach.TURN:
		return nil
	}

	games := netip.MustParseAddrPort(c.sockets.udp.LocalAddr().String())
	c.turnSockets, err = listenTURN(ctx, games.Addr(), c.certificate,
		turnPort{flag: "--turn-port", given: c.reach.TURNPort, preferred: int(games.Port()) + standardTURNPort},
		turnPort{flag: "--turn-tls-port", given: c.reach.TURNTLSPort, preferred: int(games.Port()) + standardTURNTLSPort})
	if err != nil {
		return err
	}
	c.onStop(c.turnSockets.close)
	c.offeredTURN.Secret = rand.Text()
	if c.offeredTURN.URLs == nil {
		c.offeredTURN.URLs = c.turnSockets.urls
	}
	return nil
}

// startTURN follows startSignaling, which knows the agents.
func (c *controlPlane) startTURN(context.Context) (err error) {
	if c.turnSockets == nil {
		return nil
	}
	var public netip.Addr
	if advertised := c.reach.advertised(); len(advertised) > 0 {
		public = advertised[0].Addr()
	}
	config := c.turnSockets.config(public, c.reach.turnLimitFlags)
	config.Secret, config.Agents = c.offeredTURN.Secret, c.signaling.AgentAddresses
	if c.turnServer, err = turn.Start(config); err != nil {
		return err
	}
	c.onStop(c.turnServer.Close)
	c.log.Info("listening", append([]any{"games_udp", c.sockets.udp.LocalAddr()}, c.turnSockets.logValues()...)...)
	return nil
}

func (f controlFlags) seatsPerAddress() *int {
	if f.SeatsPerAddress == nil {
		return nil
	}
	return new(int(*f.SeatsPerAddress))
}
