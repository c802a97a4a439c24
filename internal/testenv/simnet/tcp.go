package simnet

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
)

const (
	segmentBytes   = 1400
	tcpHeaderBytes = 52
	// bufferedSegments stands for the kernel's buffers, past which a writer blocks.
	bufferedSegments = 256
	synEvery         = time.Second
)

type listener struct {
	host     *Host
	address  netip.AddrPort
	accepted chan net.Conn
	closed   chan struct{}
	close    func()
}

// Listen accepts TCP connections on the port.
func (h *Host) Listen(port uint16) net.Listener {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	l := &listener{host: h, address: h.bind(port), accepted: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	h.network.listeners[l.address] = l
	return l
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error   { l.close(); return nil }
func (l *listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.address) }

var errRefused = errors.New("connection refused")

// Dial is a net.Dialer's DialContext, for TCP and numeric addresses.
func (h *Host) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	remote, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	n := h.network
	n.mu.Lock()
	l, local := n.listeners[remote], h.bind(0)
	n.mu.Unlock()
	if l == nil {
		return nil, errRefused
	}
	if err := h.shakeHands(ctx, l.host); err != nil {
		return nil, err
	}

	client, clientWire := net.Pipe()
	server, serverWire := net.Pipe()
	go n.carryStream(h, l.host, clientWire, serverWire)
	go n.carryStream(l.host, h, serverWire, clientWire)
	select {
	case l.accepted <- tcpConn{server, remote, local}:
		return tcpConn{client, local, remote}, nil
	case <-l.closed:
		return nil, errors.Join(errRefused, client.Close(), server.Close())
	}
}

func (h *Host) shakeHands(ctx context.Context, server *Host) error {
	for {
		arrival, delivered := h.network.carry(h, server, tcpHeaderBytes, false)
		wait := synEvery
		if delivered {
			wait = 2 * time.Until(arrival)
		}
		if !pause.For(ctx, wait) {
			return ctx.Err()
		}
		if delivered {
			return nil
		}
	}
}

// carryStream moves one direction of a connection. Once a segment is lost, so is all after it,
// the close included: the far end learns nothing, as when a phone goes into a tunnel.
func (n *Network) carryStream(from, to *Host, source, sink net.Conn) {
	segments := make(chan packet, bufferedSegments)
	go func() {
		for segment := range segments {
			time.Sleep(time.Until(segment.arrival))
			if segment.data == nil {
				_ = sink.Close()
			} else {
				_, _ = sink.Write(segment.data)
			}
		}
	}()
	defer close(segments)
	for alive := true; ; {
		data := make([]byte, segmentBytes)
		size, err := source.Read(data)
		data = data[:size]
		if err != nil {
			data = nil
		}
		arrival, delivered := n.carry(from, to, size+tcpHeaderBytes, false)
		alive = alive && delivered
		if alive {
			segments <- packet{data: data, arrival: arrival}
		}
		if err != nil {
			return
		}
	}
}

type tcpConn struct {
	net.Conn
	local, remote netip.AddrPort
}

func (c tcpConn) LocalAddr() net.Addr  { return net.TCPAddrFromAddrPort(c.local) }
func (c tcpConn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.remote) }
