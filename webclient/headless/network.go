package headless

import (
	"context"
	"net"
	"sync/atomic"

	"github.com/tilecast/tilecast/internal/rtc"
)

// udpHeaderBytes is what IPv4 and UDP add to a packet.
const udpHeaderBytes = 28

// meteredNetwork counts the bytes at every socket.
type meteredNetwork struct {
	rtc.Network
	down, up atomic.Int64
}

func newMeteredNetwork(network rtc.Network) *meteredNetwork {
	plain := network.OrSystem()
	m := &meteredNetwork{Network: plain}
	m.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := plain.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return meteredConn{conn, m}, nil
	}
	m.ListenUDP = func(ctx context.Context, host string) (net.PacketConn, error) {
		socket, err := plain.ListenUDP(ctx, host)
		if err != nil {
			return nil, err
		}
		return meteredSocket{socket, m}, nil
	}
	return m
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
