package headless

import (
	"context"
	"net"
	"sync/atomic"
)

// Network is the client's way to the server.
type Network struct {
	// Dial opens a TCP connection.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// ListenUDP opens a socket from which the given host can be reached.
	ListenUDP func(ctx context.Context, host string) (net.PacketConn, error)
}

func systemNetwork() Network {
	var dialer net.Dialer
	return Network{
		Dial: dialer.DialContext,
		ListenUDP: func(ctx context.Context, host string) (net.PacketConn, error) {
			// Connecting a UDP socket sends nothing. It only asks the system for the route.
			route, err := dialer.DialContext(ctx, "udp", net.JoinHostPort(host, "9"))
			if err != nil {
				return nil, err
			}
			defer route.Close()
			local, _, _ := net.SplitHostPort(route.LocalAddr().String())
			return new(net.ListenConfig).ListenPacket(ctx, "udp", net.JoinHostPort(local, "0"))
		},
	}
}

// udpHeaderBytes is what IPv4 and UDP add to a packet.
const udpHeaderBytes = 28

// meteredNetwork counts the bytes at every socket.
type meteredNetwork struct {
	Network
	down, up atomic.Int64
}

func newMeteredNetwork(network Network) *meteredNetwork {
	if network.Dial == nil {
		network = systemNetwork()
	}
	return &meteredNetwork{Network: network}
}

func (m *meteredNetwork) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := m.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return meteredConn{conn, m}, nil
}

func (m *meteredNetwork) listenUDP(ctx context.Context, host string) (net.PacketConn, error) {
	socket, err := m.ListenUDP(ctx, host)
	if err != nil {
		return nil, err
	}
	return meteredSocket{socket, m}, nil
}

type meteredConn struct {
	net.Conn
	meter *meteredNetwork
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.meter.down.Add(int64(n))
	return n, err
}

func (c meteredConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.meter.up.Add(int64(n))
	return n, err
}

type meteredSocket struct {
	net.PacketConn
	meter *meteredNetwork
}

func (s meteredSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(p)
	if err == nil {
		s.meter.down.Add(int64(n + udpHeaderBytes))
	}
	return n, from, err
}

func (s meteredSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	n, err := s.PacketConn.WriteTo(p, to)
	if err == nil {
		s.meter.up.Add(int64(n + udpHeaderBytes))
	}
	return n, err
}
