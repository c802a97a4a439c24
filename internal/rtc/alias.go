package rtc

import (
	"net"
	"net/netip"
)

// A relay port is IPv4, and so are the agent's addresses that it reaches. But pion pairs a socket on IPv6
// only with addresses of that family. So such a player's peer knows each IPv4 address by an alias,
// which never leaves the process.

// aliases lies in the block that RFC 6666 sets aside for packets to be discarded.
var aliases = netip.MustParsePrefix("100::/96")

func aliasOf(address netip.AddrPort) netip.AddrPort {
	if !address.Addr().Is4() {
		return address
	}
	alias := aliases.Addr().As16()
	copy(alias[12:], address.Addr().AsSlice())
	return netip.AddrPortFrom(netip.AddrFrom16(alias), address.Port())
}

// withoutAlias returns any other address as it is.
func withoutAlias(address netip.AddrPort) netip.AddrPort {
	if !aliases.Contains(address.Addr()) {
		return address
	}
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(address.Addr().AsSlice()[12:])), address.Port())
}

func withAliases(answer string) string {
	var candidates []candidate
	for _, text := range candidatesIn(answer) {
		if c, ok := parseCandidate(text); ok {
			candidates = append(candidates, candidate{aliasOf(c.address), c.kind})
		}
	}
	return withCandidates(answer, candidates)
}

func isIPv6(socket net.PacketConn) bool {
	return addrPort(socket.LocalAddr()).Addr().Is6()
}
