package simnet

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

const udpHeaderBytes = 28

type packet struct {
	data    []byte
	from    netip.AddrPort
	arrival time.Time
}

// socket is a net.PacketConn with no deadlines.
type socket struct {
	host    *Host
	address netip.AddrPort
	posted  chan struct{}
	closed  chan struct{}
	close   func()

	mu sync.Mutex
	// inbox is in the order of arrival, which differs from that of sending when links differ.
	inbox []packet
}

// ListenUDP opens a socket on the port, or on a free one for 0.
func (h *Host) ListenUDP(port uint16) net.PacketConn {
	n := h.network
	n.mu.Lock()
	defer n.mu.Unlock()
	s := &socket{host: h, address: h.bind(port), posted: make(chan struct{}, 1), closed: make(chan struct{})}
	s.close = sync.OnceFunc(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.sockets, s.address)
		close(s.closed)
	})
	n.sockets[s.address] = s
	return s
}

func (s *socket) WriteTo(data []byte, to net.Addr) (int, error) {
	address, err := netip.ParseAddrPort(to.String())
	if err != nil {
		return 0, err
	}
	n := s.host.network
	n.mu.Lock()
	receiver := n.sockets[address]
	n.mu.Unlock()
	if receiver != nil {
		if arrival, delivered := n.carry(s.host, receiver.host, len(data)+udpHeaderBytes, true); delivered {
			receiver.post(packet{bytes.Clone(data), s.address, arrival})
		}
	}
	return len(data), nil
}

func (s *socket) post(p packet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	place := len(s.inbox)
	for place > 0 && s.inbox[place-1].arrival.After(p.arrival) {
		place--
	}
	s.inbox = slices.Insert(s.inbox, place, p)
	select {
	case s.posted <- struct{}{}:
	default:
	}
}

func (s *socket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		p, due := s.take()
		if p != nil {
			return copy(buffer, p.data), net.UDPAddrFromAddrPort(p.from), nil
		}
		select {
		case <-due:
		case <-s.posted:
		case <-s.closed:
			return 0, nil, net.ErrClosed
		}
	}
}

// take returns a packet that has arrived, or else a channel that fires when one will have.
func (s *socket) take() (*packet, <-chan time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.inbox) == 0 {
		return nil, nil
	}
	first := s.inbox[0]
	if wait := time.Until(first.arrival); wait > 0 {
		return nil, time.After(wait)
	}
	s.inbox = s.inbox[1:]
	return &first, nil
}

func (s *socket) Close() error                     { s.close(); return nil }
func (s *socket) LocalAddr() net.Addr              { return net.UDPAddrFromAddrPort(s.address) }
func (s *socket) SetDeadline(time.Time) error      { return nil }
func (s *socket) SetReadDeadline(time.Time) error  { return nil }
func (s *socket) SetWriteDeadline(time.Time) error { return nil }
