// Package lan finds this machine's addresses on the local network.
package lan

import (
	"net"
	"net/netip"
	"slices"
)

// Addresses lists this machine's IPv4 addresses, with the likeliest for a home network first.
func Addresses() []netip.Addr {
	var hosts []netip.Addr
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() && prefix.Addr().IsGlobalUnicast() {
			hosts = append(hosts, prefix.Addr())
		}
	}
	// Home routers give out 192.168.x.x and offices 10.x.x.x, while 172.x.x.x is mostly a container's.
	rank := map[byte]int{192: -2, 10: -1}
	slices.SortStableFunc(hosts, func(a, b netip.Addr) int { return rank[a.As4()[0]] - rank[b.As4()[0]] })
	return hosts
}

// Reachable is where others reach a socket that is bound to host: host itself, unless that stands for every address.
func Reachable(host netip.Addr) netip.Addr {
	if !host.IsUnspecified() {
		return host
	}
	return append(Addresses(), netip.AddrFrom4([4]byte{127, 0, 0, 1}))[0]
}
