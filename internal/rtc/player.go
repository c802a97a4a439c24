package rtc

import (
	"context"
	"fmt"
	"math"
	"net"
	"sync/atomic"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"

	"github.com/tilecast/tilecast/proto/api"
)

// PlayerEndpoint makes one offer.
type PlayerEndpoint struct {
	settings *webrtc.SettingEngine
	mux      ice.UDPMux
	route    *route
	peer     *Peer
	wakeups  atomic.Int32
}

// NewPlayerEndpoint takes the socket over.
func NewPlayerEndpoint(socket net.PacketConn) *PlayerEndpoint {
	e := &PlayerEndpoint{route: newRoute(socket)}
	e.mux = newMux(e.route)
	e.settings = newSettings(e.mux, func(settings *webrtc.SettingEngine) {
		settings.SetHostAcceptanceMinWait(0)
		settings.SetSrflxAcceptanceMinWait(0)
		settings.SetPrflxAcceptanceMinWait(0)
		settings.SetRelayAcceptanceMinWait(0)
		// An address that has not answered may yet do so, through a relay or after the agent's knock.
		settings.SetICEMaxBindingRequests(math.MaxUint16)
	})
	return e
}

// Close closes the socket. Close the peer first.
func (e *PlayerEndpoint) Close() {
	_ = e.mux.Close()
}

// Offer returns a peer, and the offer to send. Give the reply to Accept.
func (e *PlayerEndpoint) Offer(ctx context.Context) (*Peer, string, error) {
	peer, err := newPeer(e.settings, func(pair *webrtc.ICECandidatePair) bool {
		return e.route.isRelayed() || pair.Remote.Typ == webrtc.ICECandidateTypeRelay
	})
	if err != nil {
		return nil, "", err
	}
	offer, err := peer.describe(ctx, func(pc *webrtc.PeerConnection) (webrtc.SessionDescription, error) {
		return pc.CreateOffer(nil)
	})
	if err != nil {
		return nil, "", err
	}
	e.peer = peer
	go e.nominateSoon()
	return peer, offer, nil
}

// Accept takes the answer to the offer.
func (e *PlayerEndpoint) Accept(answer string) error {
	if isIPv6(e.route) {
		answer = withAliases(answer)
	}
	return e.peer.Accept(answer)
}

// Answered is closed once the agent has answered a check, by any way.
func (e *PlayerEndpoint) Answered() <-chan struct{} {
	return e.route.answered
}

// SkipDirect leaves the relay as the only way. Call it before Accept.
func (e *PlayerEndpoint) SkipDirect() {
	e.route.mu.Lock()
	defer e.route.mu.Unlock()
	e.route.direct = false
}

// OutsideCandidate learns the socket's address beyond any NAT, for an agent to knock at.
func (e *PlayerEndpoint) OutsideCandidate(ctx context.Context, servers []api.ICEServer) (string, error) {
	mapped, err := e.route.mappedAddress(ctx, servers)
	if err != nil {
		return "", err
	}
	return candidate{mapped, ice.CandidateTypeServerReflexive}.format(0), nil
}

// AddRelay sends checks through the allocation too, and takes it over. It returns its candidate.
func (e *PlayerEndpoint) AddRelay(relay *Allocation) string {
	e.route.addRelay(relay)
	e.CheckNow()
	return candidate{addrPort(relay.LocalAddr()), ice.CandidateTypeRelay}.format(0)
}

// RelayRefusal is the relay's latest reason for not sending to one of the agent's addresses, or nil.
func (e *PlayerEndpoint) RelayRefusal() error {
	e.route.mu.Lock()
	defer e.route.mu.Unlock()
	return e.route.refusal
}

// CheckNow spares the wait for pion's next round of checks, which no setting brings below 200 ms.
// Any new candidate starts a round, and one for TCP has no other effect here.
func (e *PlayerEndpoint) CheckNow() {
	inert := fmt.Sprintf("candidate:0 1 tcp 1 0.0.0.0 %d typ host tcptype passive", e.wakeups.Add(1))
	_ = e.peer.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: inert})
}

// nominateSoon starts the round that picks the pair which has just answered. A full ICE agent's own
// check would do that, but a lite one sends none.
func (e *PlayerEndpoint) nominateSoon() {
	select {
	case <-e.route.answered:
	case <-e.peer.ended:
		return
	}
	// pion gives no sign of having read the answer.
	for _, wait := range []time.Duration{time.Millisecond, 9 * time.Millisecond, 40 * time.Millisecond} {
		select {
		case <-time.After(wait):
		case <-e.peer.ended:
			return
		}
		if e.peer.ice().State() == webrtc.ICETransportStateConnected {
			return
		}
		e.CheckNow()
	}
}
