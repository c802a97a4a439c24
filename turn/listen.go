package turn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"net/netip"
	"strconv"

	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/tlsconfig"
)

// Sockets are where a TURN server listens. UDP and TCP share a port number, and tls may be nil.
type Sockets struct {
	udp      net.PacketConn
	tcp, tls net.Listener
}

// Port is the port that a flag gave, or else the preferred one if it is free, or else any.
type Port struct {
	// Flag is named in an error.
	Flag      string
	Given     uint16
	Preferred int
}

func (p Port) open(listen func(port uint16) error) error {
	// A port that is free for TCP may be taken for UDP, so any may take several tries.
	ports := []uint16{0, 0, 0, 0, 0}
	if p.Given != 0 {
		ports = []uint16{p.Given}
	} else if p.Preferred <= math.MaxUint16 {
		ports[0] = uint16(p.Preferred)
	}
	var err error
	for _, port := range ports {
		if err = listen(port); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w; choose another port with %s", err, p.Flag)
}

// Listen opens the sockets, and the one for TLS only if there is a certificate.
func Listen(ctx context.Context, host netip.Addr, certificate *tlsconfig.Certificate, plain, secure Port) (*Sockets, error) {
	var config net.ListenConfig
	s := &Sockets{}
	err := plain.open(func(port uint16) (err error) {
		if s.tcp, err = config.Listen(ctx, "tcp", netip.AddrPortFrom(host, port).String()); err != nil {
			return err
		}
		if s.udp, err = config.ListenPacket(ctx, "udp", s.tcp.Addr().String()); err != nil {
			_ = s.tcp.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if certificate == nil {
		return s, nil
	}
	err = secure.open(func(port uint16) error {
		listener, err := config.Listen(ctx, "tcp", netip.AddrPortFrom(host, port).String())
		if err == nil {
			s.tls = certificate.Secure(listener)
		}
		return err
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close is for sockets that no server has taken over, and harms none that one has.
func (s *Sockets) Close() {
	_ = s.udp.Close()
	_ = s.tcp.Close()
	if s.tls != nil {
		_ = s.tls.Close()
	}
}

func listening(listener net.Listener) netip.AddrPort {
	return netip.MustParseAddrPort(listener.Addr().String())
}

// URLs are where clients find the server. They go by the name at which a client has reached the page, which suits the local network and the outside alike.
func (s *Sockets) URLs(host string) []string {
	// A certificate may name localhost, so TLS keeps the name as it came.
	plainHost := host
	if bound := listening(s.tcp).Addr(); (host == "localhost" || net.ParseIP(host).IsLoopback()) && !bound.IsUnspecified() {
		plainHost = bound.String()
	}
	at := func(host string, listener net.Listener) string {
		return net.JoinHostPort(host, strconv.Itoa(int(listening(listener).Port())))
	}
	urls := []string{"turn:" + at(plainHost, s.tcp) + "?transport=udp", "turn:" + at(plainHost, s.tcp) + "?transport=tcp"}
	if s.tls != nil {
		urls = append(urls, "turns:"+at(host, s.tls)+"?transport=tcp")
	}
	return urls
}

// LogValues name the addresses, for a log.
func (s *Sockets) LogValues() []any {
	values := []any{"turn_udp_and_tcp", s.tcp.Addr()}
	if s.tls != nil {
		values = append(values, "turn_tls", s.tls.Addr())
	}
	return values
}

// Config puts the relay ports on the sockets' host. The public address may be the zero one. The caller adds Secret and Agents.
func (s *Sockets) Config(public netip.Addr, limits Limits) Config {
	local := listening(s.tcp).Addr()
	if local.IsUnspecified() {
		local = netip.IPv4Unspecified()
	}
	if public.Is4() != local.Is4() {
		public = netip.Addr{}
	}
	relayAddress := cmp.Or(public, lan.Reachable(local))
	return Config{UDP: s.udp, TCP: s.tcp, TLS: s.tls, RelayAddress: relayAddress, ListenRelay: ListenOn(local), Limits: limits}
}
