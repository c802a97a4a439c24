package rtc

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/pion/ice/v4"
)

const candidatePrefix = "a=candidate:"

// candidate is a UDP address at which one end may be reached.
type candidate struct {
	address netip.AddrPort
	kind    ice.CandidateType
}

// parseCandidate fails for TCP, and for the .local names behind which browsers hide addresses.
func parseCandidate(text string) (candidate, bool) {
	parsed, err := ice.UnmarshalCandidate(strings.TrimPrefix(text, "candidate:"))
	if err != nil || !parsed.NetworkType().IsUDP() {
		return candidate{}, false
	}
	host, err := netip.ParseAddr(parsed.Address())
	return candidate{netip.AddrPortFrom(host.Unmap(), uint16(parsed.Port())), parsed.Type()}, err == nil
}

// format gives a candidate of a lower rank the higher priority.
func (c candidate) format(rank int) string {
	priority := int(c.kind.Preference())<<24 | (0xffff-rank)<<8 | 0xff
	text := fmt.Sprintf("candidate:%d 1 udp %d %s %d typ %s", rank+1, priority, c.address.Addr(), c.address.Port(), c.kind)
	if c.kind != ice.CandidateTypeHost {
		text += " raddr 0.0.0.0 rport 0"
	}
	return text
}

// withCandidates puts the candidates in place of a description's own.
func withCandidates(description string, candidates []candidate) string {
	var text strings.Builder
	for line := range strings.Lines(description) {
		if !strings.HasPrefix(line, candidatePrefix) {
			text.WriteString(line)
			continue
		}
		for rank, c := range candidates {
			text.WriteString("a=" + c.format(rank) + "\r\n")
		}
		candidates = nil
	}
	return text.String()
}

func candidatesIn(description string) []string {
	var candidates []string
	for line := range strings.Lines(description) {
		if strings.HasPrefix(line, candidatePrefix) {
			candidates = append(candidates, strings.TrimSpace(line[len("a="):]))
		}
	}
	return candidates
}

// DirectAddresses lists where an answer says that the agent is, relays aside.
func DirectAddresses(answer string) []netip.AddrPort {
	var addresses []netip.AddrPort
	for _, text := range candidatesIn(answer) {
		if c, ok := parseCandidate(text); ok && c.kind != ice.CandidateTypeRelay {
			addresses = append(addresses, c.address)
		}
	}
	return addresses
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// notPublic holds the ranges that are not the Internet's, or that wrap an IPv4 address which need not be,
	// besides those that netip knows.
	notPublic = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/32"),
		netip.MustParsePrefix("2002::/16"),
	}
)

// isPublic reports whether an address could be a player's on the Internet. No NAT maps to a well-known port.
func isPublic(address netip.AddrPort) bool {
	return address.Port() >= 1024 && isOnInternet(address.Addr())
}

// BrowsersAccept reports whether a browser would send to an agent's address. It passes over any other without a word.
func BrowsersAccept(address netip.AddrPort) bool {
	port := address.Port()
	return port >= 1024 || (port == 80 || port == 443) && isOnInternet(address.Addr())
}

func isOnInternet(host netip.Addr) bool {
	return host.IsGlobalUnicast() && !host.IsPrivate() &&
		(host.Is4() || globalIPv6.Contains(host)) &&
		!slices.ContainsFunc(notPublic, func(prefix netip.Prefix) bool { return prefix.Contains(host) })
}

func addrPort(address net.Addr) netip.AddrPort {
	udp, _ := address.(*net.UDPAddr)
	return netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), udp.AddrPort().Port())
}
