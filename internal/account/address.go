package account

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/httpapi"
)

// address returns where a request comes from: its peer, or else the nearest hop of
// X-Forwarded-For that is not a trusted proxy. Hops before that one are the caller's own invention.
func (s *Service) address(r *http.Request) netip.Addr {
	address, _ := parseHop(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		previous, ok := parseHop(hop)
		if !ok || !s.isProxy(address) {
			break
		}
		address = previous
	}
	return address
}

// network is what limits count by. One IPv6 subscriber has a whole /64.
func (s *Service) network(r *http.Request) string {
	address := s.address(r)
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

func (s *Service) isProxy(address netip.Addr) bool {
	return slices.ContainsFunc(s.config.TrustedProxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// warnOfUndeclaredProxy looks only at local peers, since anybody can send the header.
func (s *Service) warnOfUndeclaredProxy(r *http.Request) {
	if r.Header.Get("X-Forwarded-For") == "" {
		return
	}
	if peer, _ := parseHop(r.RemoteAddr); (peer.IsLoopback() || peer.IsPrivate()) && !s.isProxy(peer) {
		s.proxyWarning.Do(func() {
			s.log.Warn("requests come through a proxy that is not among the trusted proxies, so all its players share one address's limits", "proxy", peer)
		})
	}
}

// parseHop reads an address with or without a port.
func parseHop(hop string) (netip.Addr, bool) {
	hop = strings.TrimSpace(hop)
	address, err := netip.ParseAddr(hop)
	if err != nil {
		var withPort netip.AddrPort
		withPort, err = netip.ParseAddrPort(hop)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone(""), err == nil
}

// isCrossSite reports whether a page on another site made a browser send a request that changes something.
func (s *Service) isCrossSite(r *http.Request) bool {
	// Safari 15 sends no Sec-Fetch-Site, so its Origin is held against the host, which a proxy may have replaced.
	host, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ",")
	if peer, _ := parseHop(r.RemoteAddr); host != "" && s.isProxy(peer) {
		asSent := *r
		asSent.Host = strings.TrimSpace(host)
		r = &asSent
	}
	var protection http.CrossOriginProtection
	return protection.Check(r) != nil && !isOwnOrigin(r)
}

// isOwnOrigin reports whether the page that sent a request is at the public address, whatever a proxy did to the host.
func isOwnOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin != "" && r.Header.Get("Sec-Fetch-Site") == "" && origin == httpapi.BaseOrigin(r.Context())
}
