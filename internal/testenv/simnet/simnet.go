// Package simnet is a network in memory, with delay, loss and rate limits, for testing/synctest.
// Minutes of real WebRTC and HTTP on it take moments, however busy the machine is.
package simnet

import (
	"math/rand/v2"
	"net/netip"
	"sync"
	"time"
)

// Link is a host's connection to the network. It acts alike in both directions. The zero Link is perfect.
type Link struct {
	Delay time.Duration
	// Loss is the chance that a UDP packet is lost. TCP only suffers delay and rate.
	Loss          float64
	BitsPerSecond int
	UDPBlocked    bool
	// MaxUDPBytes, if set, loses every larger UDP packet.
	MaxUDPBytes int
	// Down loses every packet, and with that every TCP connection that sends meanwhile.
	Down bool
}

// maxQueueDelay is how much a slow link buffers before it drops UDP packets.
const maxQueueDelay = 500 * time.Millisecond

// Network joins hosts.
type Network struct {
	mu        sync.Mutex
	rng       *rand.Rand
	sockets   map[netip.AddrPort]*socket
	listeners map[netip.AddrPort]*listener
	lastPort  uint16
}

// New returns an empty network whose losses follow from the seed.
func New(seed uint64) *Network {
	return &Network{
		rng:       rand.New(rand.NewPCG(seed, 0)),
		sockets:   map[netip.AddrPort]*socket{},
		listeners: map[netip.AddrPort]*listener{},
		lastPort:  10_000,
	}
}

// Host is one machine.
type Host struct {
	network *Network
	address netip.Addr

	// Under the network's lock.
	link                 Link
	upFreeAt, downFreeAt time.Time
}

// Host adds a machine.
func (n *Network) Host(address string, link Link) *Host {
	return &Host{network: n, address: netip.MustParseAddr(address), link: link}
}

// SetLink changes the host's link from now on.
func (h *Host) SetLink(link Link) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.link = link
}

// bind picks a port for 0. The network must be locked.
func (h *Host) bind(port uint16) netip.AddrPort {
	if port == 0 {
		h.network.lastPort++
		port = h.network.lastPort
	}
	return netip.AddrPortFrom(h.address, port)
}

// carry returns when a packet arrives, or false if it never does.
func (n *Network) carry(from, to *Host, bytes int, udp bool) (arrival time.Time, delivered bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	arrival, delivered = n.cross(from.link, &from.upFreeAt, time.Now(), bytes, udp)
	if !delivered {
		return arrival, false
	}
	return n.cross(to.link, &to.downFreeAt, arrival, bytes, udp)
}

func (n *Network) cross(link Link, freeAt *time.Time, at time.Time, bytes int, udp bool) (time.Time, bool) {
	tooLarge := link.MaxUDPBytes > 0 && bytes > link.MaxUDPBytes
	if link.Down || udp && (link.UDPBlocked || tooLarge || n.rng.Float64() < link.Loss || freeAt.Sub(at) > maxQueueDelay) {
		return at, false
	}
	if link.BitsPerSecond > 0 {
		if freeAt.After(at) {
			at = *freeAt
		}
		at = at.Add(time.Duration(bytes*8) * time.Second / time.Duration(link.BitsPerSecond))
		*freeAt = at
	}
	return at.Add(link.Delay), true
}
