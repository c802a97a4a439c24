package rtc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/pion/ice/v4"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"

	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/rawsock"
	"github.com/tilecast/tilecast/proto/api"
)

// maxCandidates bounds the addresses that one player may name.
const maxCandidates = 16

// AgentConfig sets an agent's endpoint up.
type AgentConfig struct {
	// Socket is closed by the endpoint.
	Socket net.PacketConn
	// Advertise lists outside addresses that lead to the socket. Port 0 stands for the socket's own.
	Advertise []lan.Outside
	Network   Network
	Log       *slog.Logger
}

// AgentEndpoint answers any number of offers on one UDP port.
//
// It is ICE-lite: it replies to a player's checks and makes none. That works from behind a NAT too,
// because the endpoint learns its outside address, knocks at each player's, and keeps a relay port.
type AgentEndpoint struct {
	config   AgentConfig
	settings *webrtc.SettingEngine
	socket   *socket
	direct   ice.UDPMux
	// serversChanged wakes StayReachable.
	serversChanged chan struct{}

	mu      sync.Mutex
	servers []api.ICEServer
	// advertised holds what each of config.Advertise was last found to stand for.
	advertised [][]netip.Addr
	// mapped is the socket's address beyond a NAT, if there is one.
	mapped netip.AddrPort
	// inTheOpen says that STUN last saw the socket at an address of its own.
	inTheOpen bool
	relay     *agentRelay
}

// NewAgentEndpoint returns an endpoint that is reachable at its socket's and its advertised addresses.
func NewAgentEndpoint(config AgentConfig) *AgentEndpoint {
	config.Network = config.Network.OrSystem()
	e := &AgentEndpoint{config: config, socket: &socket{PacketConn: rawsock.Packets(config.Socket)}, serversChanged: make(chan struct{}, 1)}
	e.advertised = make([][]netip.Addr, len(config.Advertise))
	for i, outside := range config.Advertise {
		// A name waits for StayReachable.
		if address, err := netip.ParseAddr(outside.Host); err == nil {
			e.advertised[i] = []netip.Addr{address.Unmap()}
		}
	}
	e.direct = newMux(e.socket)
	e.settings = newSettings(agentMux{e}, func(settings *webrtc.SettingEngine) {
		settings.SetLite(true)
		// A large picture goes out at once, not over several round trips. The agent paces itself.
		settings.SetSCTPMinCwnd(64 << 10)
		// ICE has already proved the player's address, so this round trip would add nothing.
		settings.SetDTLSInsecureSkipHelloVerify(true)
	})
	return e
}

// Close closes the socket. Close the peers first.
func (e *AgentEndpoint) Close() {
	_ = e.direct.Close()
}

// AgentPeer is the peer for one offer.
type AgentPeer struct {
	*Peer
	endpoint *AgentEndpoint

	mu    sync.Mutex
	named []candidate
}

// Answer returns a peer for the offer, and the answer to send back.
func (e *AgentEndpoint) Answer(ctx context.Context, offer string) (*AgentPeer, string, error) {
	bare, candidates, err := takeCandidates(offer)
	if err != nil {
		return nil, "", fmt.Errorf("the offer: %w", err)
	}
	peer := &AgentPeer{endpoint: e}
	if peer.Peer, err = newPeer(e.settings, peer.isRelayed); err != nil {
		return nil, "", err
	}
	answer, err := peer.describe(ctx, func(pc *webrtc.PeerConnection) (webrtc.SessionDescription, error) {
		if err := pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: bare}); err != nil {
			return webrtc.SessionDescription{}, fmt.Errorf("the offer: %w", err)
		}
		return pc.CreateAnswer(nil)
	})
	if err != nil {
		return nil, "", err
	}
	peer.AddCandidates(candidates)
	return peer, withCandidates(answer, e.candidates()), nil
}

// takeCandidates keeps an offer's addresses from pion, which would send to them unchecked if the offer
// said that it was ICE-lite too. It uses pion's own parser, so that no spelling gets past.
func takeCandidates(offer string) (bare string, candidates []string, err error) {
	var session sdp.SessionDescription
	if err := session.UnmarshalString(offer); err != nil {
		return "", nil, err
	}
	take := func(attribute sdp.Attribute) bool {
		if attribute.IsICECandidate() {
			candidates = append(candidates, attribute.Value)
		}
		return attribute.IsICECandidate()
	}
	session.Attributes = slices.DeleteFunc(session.Attributes, take)
	for _, media := range session.MediaDescriptions {
		media.Attributes = slices.DeleteFunc(media.Attributes, take)
	}
	text, err := session.Marshal()
	if err == nil && len(candidatesIn(string(text))) > 0 {
		err = errors.New("it has a malformed candidate")
	}
	return string(text), candidates, err
}

// AddCandidates takes addresses that the player says are theirs, and knocks once at each that is public.
// A player on the agent's own network needs no knock, so nobody is trusted with any other address.
func (p *AgentPeer) AddCandidates(texts []string) {
	own := p.endpoint.localAddresses()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, text := range texts {
		c, ok := parseCandidate(text)
		isOwn := slices.ContainsFunc(own, func(local netip.AddrPort) bool { return local.Addr() == c.address.Addr() })
		knock := isPublic(c.address) && !isOwn
		if !ok || !knock && c.kind != ice.CandidateTypeRelay || len(p.named) == maxCandidates || slices.Contains(p.named, c) {
			continue
		}
		p.named = append(p.named, c)
		if knock {
			p.endpoint.socket.knock(c.address)
		}
	}
}

// isRelayed goes by the port alone: a TURN server on the agent's own network sends from its inside address.
func (p *AgentPeer) isRelayed(pair *webrtc.ICECandidatePair) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.named, func(c candidate) bool {
		return c.kind == ice.CandidateTypeRelay && c.address.Port() == pair.Remote.Port
	})
}

// candidates lists the ways to the agent, the shortest first.
func (e *AgentEndpoint) candidates() []candidate {
	var candidates []candidate
	for _, address := range appendNew(e.localAddresses(), e.outsideAddresses()...) {
		candidates = append(candidates, candidate{address, ice.CandidateTypeHost})
	}
	if relay := e.currentRelay(); relay != nil {
		candidates = append(candidates, candidate{addrPort(relay.LocalAddr()), ice.CandidateTypeRelay})
	}
	return candidates
}

// agentMux gives each peer the socket, and the relay port while there is one.
type agentMux struct{ *AgentEndpoint }

func (m agentMux) GetListenAddresses() []net.Addr {
	addresses := m.direct.GetListenAddresses()
	if relay := m.currentRelay(); relay != nil {
		addresses = append(addresses, relay.LocalAddr())
	}
	return addresses
}

func (m agentMux) GetConn(ufrag string, address net.Addr) (net.PacketConn, error) {
	if relay := m.currentRelay(); relay != nil && address == relay.LocalAddr() {
		return relay.mux.GetConn(ufrag, address)
	}
	return m.direct.GetConn(ufrag, address)
}

func (m agentMux) RemoveConnByUfrag(ufrag string) {
	m.direct.RemoveConnByUfrag(ufrag)
	if relay := m.currentRelay(); relay != nil {
		relay.mux.RemoveConnByUfrag(ufrag)
	}
}

// Close does nothing: the endpoint owns the sockets.
func (m agentMux) Close() error { return nil }
