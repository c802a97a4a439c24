// Package rtc makes WebRTC data channels, with the settings that keep their delay low under loss.
package rtc

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/tilecast/tilecast/internal/link"
)

// Endpoint serves any number of peers on one UDP port.
type Endpoint struct {
	api *webrtc.API
	mux ice.UDPMux
}

// NewAgentEndpoint returns an endpoint that answers offers. It is ICE-lite: it only replies to
// the player's checks, so no offer can make it send to an address of the player's choice.
// It takes the socket over.
func NewAgentEndpoint(socket net.PacketConn) *Endpoint {
	return newEndpoint(socket, func(settings *webrtc.SettingEngine) {
		settings.SetLite(true)
		// A large picture goes out at once, not over several round trips. The agent paces itself.
		settings.SetSCTPMinCwnd(64 << 10)
		// ICE has already proved the player's address, so this round trip would add nothing.
		settings.SetDTLSInsecureSkipHelloVerify(true)
	})
}

// NewPlayerEndpoint returns an endpoint that makes one offer at a time. It takes the socket over.
func NewPlayerEndpoint(socket net.PacketConn) *Endpoint {
	return newEndpoint(socket, func(settings *webrtc.SettingEngine) {
		settings.SetHostAcceptanceMinWait(0)
		settings.SetSrflxAcceptanceMinWait(0)
		settings.SetPrflxAcceptanceMinWait(0)
	})
}

func newEndpoint(socket net.PacketConn, adjust func(*webrtc.SettingEngine)) *Endpoint {
	logs := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}
	mux := webrtc.NewICEUDPMux(logs.NewLogger("mux"), socket)
	settings := webrtc.SettingEngine{LoggerFactory: logs}
	settings.SetICEUDPMux(mux)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.DetachDataChannels()
	// A peer is closed only by its owner.
	settings.DisableCloseByDTLS(true)
	settings.SetSCTPMaxMessageSize(link.MaxDatagramBytes)
	// pion's least timeout is a second, and only this cap lowers it. A lower one resends needlessly.
	settings.SetSCTPRTOMax(400 * time.Millisecond)
	settings.SetDTLSRetransmissionInterval(100 * time.Millisecond)
	adjust(&settings)
	// There are no media tracks, and the default interceptors would cost each peer four goroutines.
	api := webrtc.NewAPI(
		webrtc.WithSettingEngine(settings),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	)
	return &Endpoint{api: api, mux: mux}
}

// Close closes the socket. Close the peers first.
func (e *Endpoint) Close() {
	_ = e.mux.Close()
}

// Answer returns a peer for the offer, and the answer to send back.
func (e *Endpoint) Answer(ctx context.Context, offer string) (*Peer, string, error) {
	return e.describe(ctx, func(pc *webrtc.PeerConnection) (webrtc.SessionDescription, error) {
		if err := pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
			return webrtc.SessionDescription{}, fmt.Errorf("the offer: %w", err)
		}
		return pc.CreateAnswer(nil)
	})
}

// Offer returns a peer, and the offer to send. Give the reply to Peer.Accept.
func (e *Endpoint) Offer(ctx context.Context) (*Peer, string, error) {
	return e.describe(ctx, func(pc *webrtc.PeerConnection) (webrtc.SessionDescription, error) {
		return pc.CreateOffer(nil)
	})
}

type describer func(*webrtc.PeerConnection) (webrtc.SessionDescription, error)

func (e *Endpoint) describe(ctx context.Context, create describer) (*Peer, string, error) {
	peer, err := newPeer(e.api)
	if err != nil {
		return nil, "", err
	}
	gathered := webrtc.GatheringCompletePromise(peer.pc)
	description, err := create(peer.pc)
	if err == nil {
		err = peer.pc.SetLocalDescription(description)
	}
	if err == nil {
		select {
		case <-gathered:
			return peer, peer.pc.LocalDescription().SDP, nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	peer.Close(0)
	return nil, "", err
}
