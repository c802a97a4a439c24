package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"net/netip"
	"strconv"

	"github.com/tilecast/tilecast/turn"
)

// turnLimitFlags belong to the commands that run a TURN server.
type turnLimitFlags struct {
	TURNAllocations uint16 `name:"turn-allocations" placeholder:"N" help:"How many relay ports may be open. The default is 4096."`
	TURNPerPlayer   uint16 `name:"turn-per-player" placeholder:"N" help:"How many relay ports one player may have. The default is 24."`
	TURNBandwidth   uint16 `name:"turn-bandwidth" placeholder:"KB/S" help:"How much one player may relay. The default is 256."`
}

// turnSockets are where a TURN server listens. UDP and TCP share a port number, and tls may be nil.
type turnSockets struct {
	udp      net.PacketConn
	tcp, tls net.Listener
}

// turnPort is the port that a flag gave, or else the preferred one if it is free, or else any.
type turnPort struct {
	flag      string
	given     uint16
	preferred int
}

func (p turnPort) open(listen func(port uint16) error) error {
	// A port that is free for TCP may be taken for UDP, so any may take several tries.
	ports := []uint16{0, 0, 0, 0, 0}
	if p.given != 0 {
		ports = []uint16{p.given}
	} else if p.preferred <= math.MaxUint16 {
		ports[0] = uint16(p.preferred)
	}
	var err error
	for _, port := range ports {
		if err = listen(port); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w; choose another port with %s", err, p.flag)
}

func listenTURN(ctx context.Context, host netip.Addr, certificate *certificate, plain, secure turnPort) (*turnSockets, error) {
	var config net.ListenConfig
	s := &turnSockets{}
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
			s.tls = certificate.secure(listener)
		}
		return err
	})
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *turnSockets) close() {
	_ = s.udp.Close()
	_ = s.tcp.Close()
	if s.tls != nil {
		_ = s.tls.Close()
	}
}

func listening(listener net.Listener) netip.AddrPort {
	return netip.MustParseAddrPort(listener.Addr().String())
}

// urls go by the name at which a client has reached the page, which suits the local network and the outside alike.
func (s *turnSockets) urls(host string) []string {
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

func (s *turnSockets) logValues() []any {
	values := []any{"turn_udp_and_tcp", s.tcp.Addr()}
	if s.tls != nil {
		values = append(values, "turn_tls", s.tls.Addr())
	}
	return values
}

// config puts the relay ports on the sockets' host. The public address may be the zero one.
func (s *turnSockets) config(public netip.Addr, limits turnLimitFlags) turn.Config {
	local := listening(s.tcp).Addr()
	seenAt := local
	if local.IsUnspecified() {
		local = netip.IPv4Unspecified()
		seenAt = append(lanAddresses(), netip.AddrFrom4([4]byte{127, 0, 0, 1}))[0]
	}
	if public.Is4() != local.Is4() {
		public = netip.Addr{}
	}
	return turn.Config{
		UDP: s.udp, TCP: s.tcp, TLS: s.tls,
		RelayAddress:       cmp.Or(public, seenAt),
		ListenRelay:        turn.ListenOn(local),
		MaxAllocations:     int(limits.TURNAllocations),
		AllocationsPerUser: int(limits.TURNPerPlayer),
		BytesPerSecond:     int(limits.TURNBandwidth) * 1000,
	}
}
