package control

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"

	qr "github.com/piglig/go-qr"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/tlsconfig"
)

// sockets are where a server listens: TCP for HTTP, and UDP for every player's WebRTC.
type sockets struct {
	tcp    net.Listener
	udp    net.PacketConn
	lan    bool
	public httpapi.PublicURL
	// certificate is set when tcp speaks TLS.
	certificate *tlsconfig.Certificate
	// renewer is set when the certificate comes by ACME.
	renewer *tlsconfig.Renewer
}

func listen(ctx context.Context, c Config) (*sockets, error) {
	host, port, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen %q is not a host and port like 127.0.0.1:8080", c.Listen)
	}
	if c.LAN && (net.ParseIP(host).IsLoopback() || host == "localhost") {
		host = ""
	}
	s := &sockets{lan: c.LAN}
	if err := s.secure(c); err != nil {
		return nil, err
	}
	if s.tcp, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port)); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if s.certificate != nil {
		s.tcp = s.certificate.Secure(s.tcp)
	}
	games := s.address()
	// With --https the relay's ports stay the usual ones too.
	if s.renewer != nil && games.Port() == httpsPort || !browsersReach(games, c.PublicAddresses) {
		games = netip.AddrPortFrom(games.Addr(), usualPort)
	}
	if s.udp, err = listenForGames(ctx, c.GameListen, games); err != nil {
		_ = s.tcp.Close()
		return nil, err
	}
	return s, nil
}

// browsersReach reports whether browsers would send to any address of a games' port there.
func browsersReach(games netip.AddrPort, public []netip.AddrPort) bool {
	addresses := []netip.AddrPort{games}
	if games.Addr().IsUnspecified() {
		for _, host := range lan.Addresses() {
			addresses = append(addresses, netip.AddrPortFrom(host, games.Port()))
		}
	}
	for _, address := range public {
		addresses = append(addresses, netip.AddrPortFrom(address.Addr(), cmp.Or(address.Port(), games.Port())))
	}
	return slices.ContainsFunc(addresses, rtc.BrowsersAccept)
}

// listenForGames takes the given address, or else the page's if it is free for UDP, or else any port on its host.
func listenForGames(ctx context.Context, given string, page netip.AddrPort) (net.PacketConn, error) {
	var config net.ListenConfig
	socket, err := config.ListenPacket(ctx, "udp", cmp.Or(given, page.String()))
	if err != nil && given == "" {
		socket, err = config.ListenPacket(ctx, "udp", netip.AddrPortFrom(page.Addr(), 0).String())
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --game-listen", err)
	}
	return socket, nil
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
	if s.certificate != nil {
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

// nodesURL is where another process on this machine reaches the server: by its name, if a certificate is for that.
func (s *sockets) nodesURL() string {
	if s.renewer != nil {
		return s.public.Origin
	}
	return s.ownURL()
}

// playersURL is where people are told to go.
func (s *sockets) playersURL() string { return cmp.Or(s.public.String(), s.ownURL()) }

func (s *sockets) announce(out io.Writer) {
	fmt.Fprintf(out, "Play at %s\n", s.playersURL())
	if !s.lan {
		return
	}
	hosts := []netip.Addr{s.address().Addr()}
	if hosts[0].IsUnspecified() {
		hosts = lan.Addresses()
	}
	if len(hosts) == 0 {
		fmt.Fprintln(out, "This machine has no address on a local network.")
		return
	}
	for _, host := range hosts {
		fmt.Fprintf(out, "On your phone, open %s\n", s.url(host))
	}
	if code, err := qr.EncodeText(s.url(hosts[0]), qr.Low); err == nil {
		printQRCode(out, code)
	}
}

// printQRCode draws two rows of modules in each line, for a terminal with light text.
func printQRCode(out io.Writer, code *qr.QrCode) {
	const quiet = 4
	blocks := map[[2]bool]string{{false, false}: "█", {false, true}: "▀", {true, false}: "▄", {true, true}: " "}
	for y := -quiet; y < code.Size()+quiet; y += 2 {
		for x := -quiet; x < code.Size()+quiet; x++ {
			fmt.Fprint(out, blocks[[2]bool{code.Module(x, y), code.Module(x, y+1)}])
		}
		fmt.Fprintln(out)
	}
}
