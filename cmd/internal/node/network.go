package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/tilecast/tilecast/internal/lan"
)

// portTimeout outlasts the agent of a node that was killed, which has the port while it moves its games.
const portTimeout = 12 * time.Second

// loopbackOf returns where a node listens whose server is on this machine alone.
func loopbackOf(server string) (netip.Addr, bool) {
	parsed, err := url.Parse(server)
	if err != nil {
		return netip.Addr{}, false
	}
	name := strings.ToLower(strings.TrimSuffix(parsed.Hostname(), "."))
	host, _ := netip.ParseAddr(name)
	host = host.Unmap()
	if host.Is6() {
		return netip.IPv6Loopback(), host.IsLoopback() || host.IsUnspecified()
	}
	local := host.IsLoopback() || host.IsUnspecified() || name == "" || name == "localhost" || strings.HasSuffix(name, ".localhost")
	return netip.AddrFrom4([4]byte{127, 0, 0, 1}), local
}

// gameAddress is where the agent with that number listens: each takes the port after the one before.
func (c Config) gameAddress(number int) (*net.UDPAddr, error) {
	if c.GameListen != "" {
		address, err := net.ResolveUDPAddr("udp", c.GameListen)
		if err != nil {
			return nil, fmt.Errorf("--game-listen %q is not a host and port like 0.0.0.0:40000", c.GameListen)
		}
		if address.Port != 0 {
			address.Port += number
		}
		return address, nil
	}
	loopback, local := loopbackOf(c.Server)
	switch {
	case local && len(c.PublicAddresses) > 0:
		return nil, errors.New("with --server on loopback the games listen there too, which --public-address cannot lead to; add --game-listen")
	case local:
		return &net.UDPAddr{IP: loopback.AsSlice()}, nil
	default:
		return &net.UDPAddr{}, nil
	}
}

func (c Config) listenForGames(number int) (net.PacketConn, error) {
	address, err := c.gameAddress(number)
	if err != nil {
		return nil, err
	}
	socket, err := net.ListenUDP("udp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --game-listen", err)
	}
	return socket, nil
}

func (c Config) checkGameAddress(ctx context.Context) error {
	for deadline := time.Now().Add(portTimeout); ; time.Sleep(100 * time.Millisecond) {
		socket, err := c.listenForGames(0)
		if err == nil {
			return socket.Close()
		}
		if !errors.Is(err, syscall.EADDRINUSE) || time.Now().After(deadline) || ctx.Err() != nil {
			return err
		}
	}
}

func (c Config) advertised(number int) (addresses []lan.Outside) {
	for _, address := range c.PublicAddresses {
		if address.Port != 0 {
			address.Port += uint16(number)
		}
		addresses = append(addresses, address)
	}
	return addresses
}
