// Package turn is a STUN and TURN server for players who cannot reach an agent directly.
// It is no open relay: it carries UDP to agents' ports and between its own, and nothing else.
package turn

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	pionturn "github.com/pion/turn/v5"

	"github.com/tilecast/tilecast/internal/turncred"
)

// The default limits. A browser takes an allocation for each URL and each network that it is on,
// and leaves them behind whenever its connection drops.
const (
	DefaultMaxAllocations     = 4096
	DefaultAllocationsPerUser = 24
	DefaultBytesPerSecond     = 256_000
)

// allocationLife is how soon an abandoned allocation goes. A live client keeps refreshing its own.
const allocationLife = 2 * time.Minute

// Config sets a server up. The server closes the sockets.
type Config struct {
	// Clients come by these, of which at least one is needed. TLS is a listener that does the handshake.
	UDP      net.PacketConn
	TCP, TLS net.Listener

	// Secret is shared with the signaling server, which issues credentials. Required.
	Secret string
	// Agents lists where agents listen. It is called a few times a second at most. Required.
	Agents func() []netip.AddrPort
	// RelayAddress is the address at which others see the relay ports. Required.
	RelayAddress netip.Addr
	// ListenRelay opens a relay port, or any free one for 0. The default binds RelayAddress.
	ListenRelay func(port uint16) (net.PacketConn, error)

	Limits
}

// Limits that are 0 have their defaults.
type Limits struct {
	MaxAllocations, AllocationsPerUser int
	// BytesPerSecond is for one player, over both directions of all their allocations.
	BytesPerSecond int
}

// Server is a running server.
type Server struct {
	secret   string
	pion     *pionturn.Server
	relays   *relays
	streams  *streams
	counters counters
}

// Start serves until Close.
func Start(config Config) (*Server, error) {
	switch {
	case config.Secret == "" || config.Agents == nil:
		return nil, errors.New("a TURN server needs a secret and a list of agents")
	case !config.RelayAddress.IsValid() || config.RelayAddress.IsUnspecified():
		return nil, errors.New("a TURN server needs the address of its relay ports")
	case min(config.MaxAllocations, config.AllocationsPerUser, config.BytesPerSecond) < 0:
		return nil, errors.New("a TURN server's limits cannot be negative")
	}
	config.MaxAllocations = cmp.Or(config.MaxAllocations, DefaultMaxAllocations)
	config.AllocationsPerUser = cmp.Or(config.AllocationsPerUser, DefaultAllocationsPerUser)
	config.BytesPerSecond = cmp.Or(config.BytesPerSecond, DefaultBytesPerSecond)
	if config.ListenRelay == nil {
		config.ListenRelay = ListenOn(config.RelayAddress)
	}
	s := &Server{secret: config.Secret, streams: newStreams(2 * config.MaxAllocations)}
	s.relays = newRelays(config, &s.counters)

	var err error
	if s.pion, err = pionturn.NewServer(s.pionConfig(config)); err != nil {
		return nil, fmt.Errorf("starting the TURN server: %w", err)
	}
	return s, nil
}

// ListenOn returns a Config.ListenRelay for a local address, which may be the unspecified one.
func ListenOn(local netip.Addr) func(port uint16) (net.PacketConn, error) {
	return func(port uint16) (net.PacketConn, error) {
		return net.ListenUDP(udpNetwork(local), net.UDPAddrFromAddrPort(netip.AddrPortFrom(local, port)))
	}
}

func udpNetwork(address netip.Addr) string {
	if address.Is4() {
		return "udp4"
	}
	return "udp6"
}

func (s *Server) pionConfig(config Config) pionturn.ServerConfig {
	pion := pionturn.ServerConfig{
		Realm:              "tilecast",
		LoggerFactory:      &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled},
		AuthHandler:        s.authenticate,
		QuotaHandler:       func(user, _ string, _ net.Addr) bool { return s.relays.hasRoomFor(turncred.User(user)) },
		AllocationLifetime: allocationLife,
		// A client on IPv6 then gets an IPv4 relay port, and is not refused.
		StrictAddressFamily: config.RelayAddress.Is4(),
		EventHandler: pionturn.EventHandler{
			OnAuth: func(_, _ net.Addr, _, _, _, _ string, passed bool) {
				if !passed {
					s.counters.refusedCredentials.Add(1)
				}
			},
			OnAllocationCreated: func(client, _ net.Addr, _, _, _ string, _ net.Addr, _ int) {
				s.counters.allocationsMade.Add(1)
				s.streams.trust(client)
			},
		},
	}
	if config.UDP != nil {
		pion.PacketConnConfigs = []pionturn.PacketConnConfig{
			{PacketConn: config.UDP, RelayAddressGenerator: s.relays, PermissionHandler: s.relays.permits},
		}
	}
	for _, listener := range []net.Listener{config.TCP, config.TLS} {
		if listener != nil {
			pion.ListenerConfigs = append(pion.ListenerConfigs, pionturn.ListenerConfig{
				Listener: s.streams.watch(listener), RelayAddressGenerator: s.relays, PermissionHandler: s.relays.permits,
			})
		}
	}
	return pion
}

// authenticate holds expiry only against a new allocation. Every other request needs an allocation
// that the same user made from the same address, and refusing it would end a game in progress.
func (s *Server) authenticate(request *pionturn.RequestAttributes) (userID string, key []byte, ok bool) {
	user, expires, ok := turncred.Parse(request.Username)
	if !ok || request.Method == stun.MethodAllocate && time.Now().After(expires) {
		s.counters.refusedCredentials.Add(1)
		return "", nil, false
	}
	password := turncred.Password(s.secret, request.Username)
	return string(user), pionturn.GenerateAuthKey(request.Username, request.Realm, password), true
}

// Close ends every allocation and connection.
func (s *Server) Close() {
	_ = s.pion.Close()
	s.streams.closeAll()
}
