// Package rtc makes WebRTC data channels, with the settings that keep their delay low under loss,
// adds a track for sound where one is needed, and finds a way through NATs and firewalls. See docs/network.md.
package rtc

import (
	"context"
	"net"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/tilecast/tilecast/internal/transport"
)

var silent = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}

// cipherSuites are pion's own, with ChaCha20 moved first. It sends no nonce, which saves 8 bytes
// of each packet, and most of ours have about a hundred.
var cipherSuites = []dtls.CipherSuiteID{
	dtls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, dtls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
	dtls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, dtls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
	dtls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA, dtls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA,
	dtls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, dtls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
}

func newMux(socket net.PacketConn) ice.UDPMux {
	return webrtc.NewICEUDPMux(silent.NewLogger("mux"), socket)
}

func newSettings(mux ice.UDPMux, adjust func(*webrtc.SettingEngine)) *webrtc.SettingEngine {
	settings := webrtc.SettingEngine{LoggerFactory: silent}
	settings.SetICEUDPMux(mux)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	// The timeouts are pion's own, but it sends no keep-alives: heartbeats and reports keep the way open, and prove it.
	settings.SetICETimeouts(5*time.Second, 25*time.Second, 0)
	settings.DetachDataChannels()
	// A peer is closed only by its owner.
	settings.DisableCloseByDTLS(true)
	settings.SetSCTPMaxMessageSize(transport.MaxDatagramBytes)
	// pion's least timeout is a second, and only this cap lowers it. A lower one resends needlessly.
	settings.SetSCTPRTOMax(400 * time.Millisecond)
	settings.SetDTLSRetransmissionInterval(100 * time.Millisecond)
	settings.SetDTLSCipherSuites(cipherSuites...)
	// A peer learns of a codec only when it gets a track.
	settings.DisableMediaEngineCopy(true)
	adjust(&settings)
	return &settings
}

func newPeerConnection(settings *webrtc.SettingEngine, codecs *webrtc.MediaEngine) (*webrtc.PeerConnection, error) {
	// The default interceptors would cost each peer four goroutines.
	return webrtc.NewAPI(
		webrtc.WithSettingEngine(*settings),
		webrtc.WithMediaEngine(codecs),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	).NewPeerConnection(webrtc.Configuration{})
}

type describer func(*webrtc.PeerConnection) (webrtc.SessionDescription, error)

// describe returns the peer's own session description. It closes the peer if it fails.
func (p *Peer) describe(ctx context.Context, create describer) (string, error) {
	gathered := webrtc.GatheringCompletePromise(p.pc)
	description, err := create(p.pc)
	if err == nil {
		err = p.pc.SetLocalDescription(description)
	}
	if err == nil {
		select {
		case <-gathered:
			return p.pc.LocalDescription().SDP, nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	p.Close(0)
	return "", err
}
