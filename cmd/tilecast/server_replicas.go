package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/replica"
)

// replicaFlags matter only on PostgreSQL, which several servers can share.
type replicaFlags struct {
	PeerListen  string `placeholder:"HOST:PORT" help:"Where to listen for other replicas. The default is a free port on the host of --listen."`
	PeerAddress string `placeholder:"HOST[:PORT]" help:"Where other replicas reach this one. The default follows --peer-listen."`
	Region      string `placeholder:"NAME" help:"The region of the nodes that this server's players should get, unless they name one."`
}

// joinReplicas follows openStorage.
func (c *controlPlane) joinReplicas(ctx context.Context) error {
	if c.db.Engine != db.PostgreSQL {
		c.replicas = replica.Alone()
		return nil
	}
	where := cmp.Or(c.PeerListen, netip.AddrPortFrom(c.sockets.address().Addr(), 0).String())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", where)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --peer-listen", err)
	}
	c.onStop(func() { _ = listener.Close() })
	address, err := peerAddress(c.PeerAddress, netip.MustParseAddrPort(listener.Addr().String()))
	if err != nil {
		return err
	}
	c.replicas, err = replica.Join(ctx, replica.Config{DB: c.db, Listener: listener, Address: address, Log: c.log})
	return err
}

// runReplica follows addRoutes.
func (c *controlPlane) runReplica(context.Context) error {
	c.inBackground(func(ctx context.Context) { c.replicas.Run(ctx, c.router) })
	return nil
}

// peerAddress fills in what the operator left out.
func peerAddress(given string, listening netip.AddrPort) (string, error) {
	host, port, err := net.SplitHostPort(given)
	if err != nil {
		host, port = strings.Trim(given, "[]"), strconv.Itoa(int(listening.Port()))
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(host, "/ ") {
		return "", fmt.Errorf("--peer-address %q is not a host, or a host and port like 10.0.0.7:8081", given)
	}
	if host == "" {
		own := listening.Addr()
		if own.IsUnspecified() {
			own = append(lanAddresses(), netip.AddrFrom4([4]byte{127, 0, 0, 1}))[0]
		}
		host = own.String()
	}
	return net.JoinHostPort(host, port), nil
}
