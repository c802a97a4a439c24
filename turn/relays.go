package turn

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	pionturn "github.com/pion/turn/v5"
	"golang.org/x/time/rate"

	"github.com/tilecast/tilecast/internal/turncred"
)

// packetCost makes empty packets count against a player's bandwidth too.
const packetCost = 64

// relays opens the relay ports, and knows whose they are. It is pion's RelayAddressGenerator.
type relays struct {
	config   Config
	counters *counters
	agents   agents

	mu    sync.Mutex
	ports map[uint16]*relay
	users map[turncred.User]*usage
}

type usage struct {
	allocations int
	bandwidth   *rate.Limiter
}

func newRelays(config Config, counters *counters) *relays {
	return &relays{
		config:   config,
		counters: counters,
		agents:   agents{list: config.Agents, onLoopback: config.RelayAddress.IsLoopback(), lastListed: map[netip.AddrPort]time.Time{}},
		ports:    map[uint16]*relay{},
		users:    map[turncred.User]*usage{},
	}
}

func (r *relays) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ports)
}

func (r *relays) hasRoomFor(user turncred.User) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.checkQuota(user)
}

// checkQuota needs the lock. Players who fill the server never shut an agent out.
func (r *relays) checkQuota(user turncred.User) bool {
	used := r.users[user]
	full := len(r.ports) >= r.config.MaxAllocations && !user.IsAgent()
	if full || used != nil && used.allocations >= r.config.AllocationsPerUser {
		r.counters.refusedQuota.Add(1)
		return false
	}
	return true
}

// permits decides on a permission, which names no port. Each packet's port is checked as it passes.
func (r *relays) permits(_ net.Addr, peer net.IP) bool {
	host, _ := netip.AddrFromSlice(peer)
	host = host.Unmap()
	if host == r.config.RelayAddress || r.agents.hasHost(host) {
		return true
	}
	r.counters.refusedPeers.Add(1)
	return false
}

func (r *relays) Validate() error { return nil }

func (r *relays) AllocatePacketConn(request pionturn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	if request.Network != udpNetwork(r.config.RelayAddress) {
		return nil, nil, fmt.Errorf("there is no relay address for %s", request.Network)
	}
	user := turncred.User(request.UserID)
	r.mu.Lock()
	defer r.mu.Unlock()
	// Requests on several connections at once may all have passed pion's own check.
	if !r.checkQuota(user) {
		return nil, nil, errors.New("the quota is used up")
	}
	socket, err := r.config.ListenRelay(uint16(request.RequestedPort))
	if err != nil {
		return nil, nil, err
	}
	if r.users[user] == nil {
		r.users[user] = &usage{bandwidth: r.newBandwidth(user)}
	}
	r.users[user].allocations++
	opened := &relay{PacketConn: socket, relays: r, user: user, bandwidth: r.users[user].bandwidth, local: localAddress(socket)}
	r.ports[opened.local.Port()] = opened
	return opened, net.UDPAddrFromAddrPort(opened.public()), nil
}

func (r *relays) newBandwidth(user turncred.User) *rate.Limiter {
	if user.IsAgent() {
		// All that an agent relays also passes some player's limit.
		return rate.NewLimiter(rate.Inf, 0)
	}
	// Two seconds' worth lets a large picture through whole.
	return rate.NewLimiter(rate.Limit(r.config.BytesPerSecond), max(2*r.config.BytesPerSecond, 4096))
}

var errNoTCP = errors.New("this server does not relay TCP")

func (r *relays) AllocateListener(pionturn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	r.counters.refusedTCP.Add(1)
	return nil, nil, errNoTCP
}

func (r *relays) AllocateConn(pionturn.AllocateConnConfig) (net.Conn, error) {
	r.counters.refusedTCP.Add(1)
	return nil, errNoTCP
}

func (r *relays) at(port uint16) *relay {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ports[port]
}

func (r *relays) remove(closed *relay) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ports[closed.local.Port()] != closed {
		return
	}
	delete(r.ports, closed.local.Port())
	r.users[closed.user].allocations--
	if r.users[closed.user].allocations == 0 {
		delete(r.users, closed.user)
	}
}

// relay is one relay port. It drops what may not pass, as a network would.
type relay struct {
	net.PacketConn
	relays    *relays
	user      turncred.User
	bandwidth *rate.Limiter
	// local is where the other relay ports reach this one. Its public address may be
	// that of a NAT, which need not turn packets back in.
	local netip.AddrPort
}

func (r *relay) public() netip.AddrPort {
	return netip.AddrPortFrom(r.relays.config.RelayAddress, r.local.Port())
}

func (r *relay) WriteTo(packet []byte, to net.Addr) (int, error) {
	peer := addrPort(to)
	if other := r.relays.at(peer.Port()); other != nil && peer == other.public() {
		to = net.UDPAddrFromAddrPort(other.local)
	} else if !r.isAgent(peer) {
		return len(packet), nil
	}
	if !r.affords(len(packet)) {
		return len(packet), nil
	}
	r.relays.counters.bytesToPeers.Add(uint64(len(packet)))
	return r.PacketConn.WriteTo(packet, to)
}

func (r *relay) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		n, from, err := r.PacketConn.ReadFrom(buffer)
		if err != nil {
			return 0, nil, err
		}
		peer := addrPort(from)
		if other := r.relays.at(peer.Port()); other != nil && peer == other.local {
			from = net.UDPAddrFromAddrPort(other.public())
		} else if !r.isAgent(peer) {
			continue
		}
		if r.affords(n) {
			r.relays.counters.bytesToClients.Add(uint64(n))
			return n, from, nil
		}
	}
}

func (r *relay) isAgent(peer netip.AddrPort) bool {
	known := r.relays.agents.has(peer)
	if !known {
		r.relays.counters.refusedPeers.Add(1)
	}
	return known
}

func (r *relay) affords(bytes int) bool {
	allowed := r.bandwidth.AllowN(time.Now(), max(bytes, packetCost))
	if !allowed {
		r.relays.counters.refusedBandwidth.Add(1)
	}
	return allowed
}

func (r *relay) Close() error {
	r.relays.remove(r)
	return r.PacketConn.Close()
}

func localAddress(socket net.PacketConn) netip.AddrPort {
	local := addrPort(socket.LocalAddr())
	switch local.Addr() {
	case netip.IPv4Unspecified():
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), local.Port())
	case netip.IPv6Unspecified():
		return netip.AddrPortFrom(netip.IPv6Loopback(), local.Port())
	default:
		return local
	}
}

func addrPort(address net.Addr) netip.AddrPort {
	udp, _ := address.(*net.UDPAddr)
	return netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), udp.AddrPort().Port())
}
