package control

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/replica"
)

// joinReplicas joins the other servers on a PostgreSQL database. On SQLite a server is alone.
func joinReplicas(ctx context.Context, c Config, database *db.DB, host netip.Addr, cleanup *cleanups) (*replica.Set, error) {
	if database.Engine != db.PostgreSQL {
		return replica.Alone(), nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(c.PeerListen, netip.AddrPortFrom(host, 0).String()))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --peer-listen", err)
	}
	cleanup.add(func() { _ = listener.Close() })
	address, err := peerAddress(c.PeerAddress, netip.MustParseAddrPort(listener.Addr().String()))
	if err != nil {
		return nil, err
	}
	return replica.Join(ctx, replica.Config{DB: database, Listener: listener, Address: address, Log: c.Log})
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
	return net.JoinHostPort(cmp.Or(host, lan.Reachable(listening.Addr()).String()), port), nil
}
