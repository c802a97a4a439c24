package rtc

import (
	"context"
	"crypto/x509"
	"net"
	"net/netip"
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
	// Connecting a UDP socket sends nothing. It only asks the system for the route.
	route, err := new(net.Dialer).DialContext(ctx, "udp", net.JoinHostPort(address.String(), "9"))
	if err != nil {
		return nil, err
	}
	defer route.Close()
	local, _, _ := net.SplitHostPort(route.LocalAddr().String())
	return new(net.ListenConfig).ListenPacket(ctx, "udp", net.JoinHostPort(local, "0"))
}

// resolve prefers IPv4, which is where NATs are and what relays speak.
func resolve(ctx context.Context, host string) (netip.Addr, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.Addr{}, err
	}
	for _, address := range addresses {
		if address.Unmap().Is4() {
			return address.Unmap(), nil
		}
	}
	return addresses[0], nil
}
