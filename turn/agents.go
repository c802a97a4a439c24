package turn

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

const (
	relistEvery = 250 * time.Millisecond
	// agentGrace keeps games going while their agent dials the signaling server again.
	agentGrace = 2 * time.Minute
)

// agents remembers where agents listen, since every packet asks.
type agents struct {
	list func() []netip.AddrPort
	// onLoopback is set when the server itself is. Otherwise an agent's loopback is not this machine's.
	onLoopback bool

	mu         sync.Mutex
	listedAt   time.Time
	lastListed map[netip.AddrPort]time.Time
}

func (a *agents) has(address netip.AddrPort) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.relist()
	_, listed := a.lastListed[address]
	return listed
}

func (a *agents) hasHost(host netip.Addr) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.relist()
	for address := range a.lastListed {
		if address.Addr() == host {
			return true
		}
	}
	return false
}

func (a *agents) relist() {
	now := time.Now()
	if now.Sub(a.listedAt) < relistEvery {
		return
	}
	a.listedAt = now
	for _, address := range a.list() {
		if host := address.Addr().Unmap(); host.IsGlobalUnicast() || host.IsLoopback() && a.onLoopback {
			a.lastListed[netip.AddrPortFrom(host, address.Port())] = now
		}
	}
	maps.DeleteFunc(a.lastListed, func(_ netip.AddrPort, at time.Time) bool { return now.Sub(at) > agentGrace })
}
