package rtc

import (
	"context"
	"crypto/x509"
	"net"
	"net/netip"

	"github.com/tilecast/tilecast/internal/lan"
)

// Network opens the connections to a server, or to a TURN server. Each field defaults to the system's.
type Network struct {
	// Dial opens a TCP connection.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// ListenUDP opens a socket from which the given host can be reached.
	ListenUDP func(ctx context.Context, host string) (net.PacketConn, error)
	// RootCAs are trusted for HTTPS and for TURN over TLS.
	RootCAs *x509.CertPool
}

// OrSystem fills what is missing from the system's own network.
func (n Network) OrSystem() Network {
	if n.Dial == nil {
		n.Dial = new(net.Dialer).DialContext
	}
	if n.ListenUDP == nil {
		n.ListenUDP = listenTowards
	}
	return n
}

func listenTowards(ctx context.Context, host string) (net.PacketConn, error) {
	address, err := resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	local, err := sourceFor(ctx, address)
	if err != nil {
		return nil, err
	}
	return new(net.ListenConfig).ListenPacket(ctx, "udp", net.JoinHostPort(local, "0"))
}

// sourceFor asks the system for the route to an address. Connecting a UDP socket sends nothing.
func sourceFor(ctx context.Context, address netip.Addr) (string, error) {
	route, err := new(net.Dialer).DialContext(ctx, "udp", net.JoinHostPort(address.String(), "9"))
	if err != nil {
		return "", err
	}
	defer route.Close()
	local, _, err := net.SplitHostPort(route.LocalAddr().String())
	return local, err
}

// resolve takes the first of a host's addresses that this machine has a route to.
func resolve(ctx context.Context, host string) (netip.Addr, error) {
	addresses, err := lan.LookUp(ctx, host)
	if err != nil {
		return netip.Addr{}, err
	}
	last := len(addresses) - 1
	for _, address := range addresses[:last] {
		if _, err := sourceFor(ctx, address); err == nil {
			return address, nil
		}
	}
	return addresses[last], nil
}
