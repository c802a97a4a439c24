package rtc

import (
	"bytes"
	"net"
	"net/netip"
	"sync"
	"time"
)

// route is the socket that a player's peer sees. Its checks go out directly, and through a relay too
// once there is one. The way by which the agent first answers is the only one from then on.
//
// pion could gather relay candidates itself, but only before the offer, and it keeps failures to itself.
type route struct {
	*socket
	incoming chan packet
	// answered is closed when the way is chosen.
	answered chan struct{}
	closed   chan struct{}
	close    func()

	mu     sync.Mutex
	direct bool
	relay  *Allocation
	// queues holds what waits to be relayed to each host, so that asking for a permission blocks nobody.
	queues  map[netip.Addr]chan packet
	refusal error
}

type packet struct {
	data []byte
	peer net.Addr
}

func newRoute(conn net.PacketConn) *route {
	r := &route{
		socket:   &socket{PacketConn: conn},
		incoming: make(chan packet, 64),
		answered: make(chan struct{}),
		closed:   make(chan struct{}),
		direct:   true,
		queues:   map[netip.Addr]chan packet{},
	}
	r.close = sync.OnceFunc(func() { close(r.closed) })
	go r.receive(r.socket, false)
	return r
}

func (r *route) addRelay(relay *Allocation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if isClosed(r.answered) || isClosed(r.closed) {
		_ = relay.Close()
		return
	}
	r.relay = relay
	go r.receive(relay, true)
}

func (r *route) receive(from net.PacketConn, relayed bool) {
	buffer := make([]byte, maxPacketBytes)
	for {
		n, peer, err := from.ReadFrom(buffer)
		if err != nil {
			return
		}
		if !r.accepts(buffer[:n], relayed) {
			continue
		}
		if relayed && isIPv6(r.socket) {
			peer = net.UDPAddrFromAddrPort(aliasOf(addrPort(peer)))
		}
		select {
		case r.incoming <- packet{bytes.Clone(buffer[:n]), peer}:
		case <-r.closed:
			return
		}
	}
}

func (r *route) accepts(data []byte, relayed bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if relayed && r.relay == nil || !relayed && !r.direct {
		return false
	}
	if !isClosed(r.answered) && isBindingSuccess(data) {
		r.direct = !relayed
		if r.direct {
			r.dropRelay()
		}
		close(r.answered)
	}
	return true
}

// dropRelay needs the lock.
func (r *route) dropRelay() {
	if r.relay != nil {
		_ = r.relay.Close()
		r.relay = nil
	}
}

func (r *route) isRelayed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.direct
}

func (r *route) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case arrived := <-r.incoming:
		return copy(buffer, arrived.data), arrived.peer, nil
	case <-r.closed:
		return 0, nil, net.ErrClosed
	}
}

func (r *route) WriteTo(data []byte, to net.Addr) (int, error) {
	peer := withoutAlias(addrPort(to))
	r.mu.Lock()
	direct := r.direct && peer == addrPort(to)
	if r.relay != nil && peer.Addr().Is4() {
		select {
		case r.queueFor(peer.Addr()) <- packet{bytes.Clone(data), net.UDPAddrFromAddrPort(peer)}:
		default:
		}
	}
	r.mu.Unlock()
	if direct {
		return r.socket.WriteTo(data, to)
	}
	return len(data), nil
}

// queueFor needs the lock.
func (r *route) queueFor(host netip.Addr) chan packet {
	if r.queues[host] == nil {
		r.queues[host] = make(chan packet, 256)
		go r.forward(r.relay, r.queues[host])
	}
	return r.queues[host]
}

func (r *route) forward(relay *Allocation, queue <-chan packet) {
	for {
		select {
		case <-r.closed:
			return
		case next := <-queue:
			if _, err := relay.WriteTo(next.data, next.peer); err != nil {
				r.mu.Lock()
				r.refusal = err
				r.mu.Unlock()
				return
			}
		}
	}
}

func (r *route) Close() error {
	r.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropRelay()
	return r.socket.Close()
}

// The socket's deadlines would not reach the relay, and nothing here blocks but ReadFrom, which Close ends.
func (r *route) SetDeadline(time.Time) error      { return nil }
func (r *route) SetReadDeadline(time.Time) error  { return nil }
func (r *route) SetWriteDeadline(time.Time) error { return nil }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
