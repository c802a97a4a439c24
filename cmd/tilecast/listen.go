package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/skip2/go-qrcode"
)

// sockets are where a server listens: TCP for HTTP, and UDP for every player's WebRTC.
type sockets struct {
	tcp net.Listener
	udp net.PacketConn
	lan bool
	// secure is set when tcp speaks TLS.
	secure bool
}

func listen(ctx context.Context, address string, lan bool) (*sockets, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen %q is not a host and port like 127.0.0.1:8080", address)
	}
	if ip := net.ParseIP(host); lan && (ip.IsLoopback() || host == "localhost") {
		host = ""
	}
	var config net.ListenConfig
	s := &sockets{lan: lan}
	if s.tcp, err = config.Listen(ctx, "tcp", net.JoinHostPort(host, port)); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if s.udp, err = config.ListenPacket(ctx, "udp", s.address().String()); err != nil {
		s.udp, err = config.ListenPacket(ctx, "udp", netip.AddrPortFrom(s.address().Addr(), 0).String())
	}
	if err != nil {
		_ = s.tcp.Close()
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return s, nil
}

func (s *sockets) close() {
	_ = s.tcp.Close()
	_ = s.udp.Close()
}

func (s *sockets) address() netip.AddrPort {
	return netip.MustParseAddrPort(s.tcp.Addr().String())
}

func (s *sockets) url(host netip.Addr) string {
	scheme := "http://"
	if s.secure {
		scheme = "https://"
	}
	return scheme + net.JoinHostPort(host.String(), strconv.Itoa(int(s.address().Port())))
}

// ownURL is where this machine reaches the server.
func (s *sockets) ownURL() string {
	host := s.address().Addr()
	if host.IsUnspecified() {
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return s.url(host)
}

func (s *sockets) announce(out io.Writer) {
	fmt.Fprintf(out, "Play at %s\n", s.ownURL())
	if !s.lan {
		return
	}
	hosts := []netip.Addr{s.address().Addr()}
	if hosts[0].IsUnspecified() {
		hosts = lanAddresses()
	}
	if len(hosts) == 0 {
		fmt.Fprintln(out, "This machine has no address on a local network.")
		return
	}
	for _, host := range hosts {
		fmt.Fprintf(out, "On your phone, open %s\n", s.url(host))
	}
	if code, err := qrcode.New(s.url(hosts[0]), qrcode.Low); err == nil {
		fmt.Fprint(out, code.ToSmallString(false))
	}
}

// lanAddresses lists this machine's IPv4 addresses, with the likeliest for a home network first.
func lanAddresses() []netip.Addr {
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
