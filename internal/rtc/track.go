package rtc

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/pion/interceptor"
	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v4"
	"golang.org/x/time/rate"
)

// A peer begins with its data channel alone, and gets a track only when its game turns out to need one.
// So the interceptors belong to the track, and are bound here: a registry would start them for every peer.

const (
	// TrackRate is that of Opus's clock.
	TrackRate = 48000

	opusPayloadType = 111
	// rtpBytes holds any packet that fits in a datagram.
	rtpBytes = 1500
)

var errSecondTrack = errors.New("the connection has been offered a track already")

var opus = webrtc.RTPCodecCapability{
	MimeType: webrtc.MimeTypeOpus, ClockRate: TrackRate, Channels: 2,
	RTCPFeedback: []webrtc.RTCPFeedback{{Type: webrtc.TypeRTCPFBNACK}},
}

// allowTrack works once. Until then the peer knows no codec, and so turns all media down.
func (p *Peer) allowTrack() error {
	if p.trackAllowed {
		return errSecondTrack
	}
	p.trackAllowed = true
	return p.codecs.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus, PayloadType: opusPayloadType}, webrtc.RTPCodecTypeAudio)
}

func streamInfo(ssrc webrtc.SSRC) *interceptor.StreamInfo {
	return &interceptor.StreamInfo{
		SSRC: uint32(ssrc), MimeType: opus.MimeType, ClockRate: TrackRate,
		RTCPFeedback: []interceptor.RTCPFeedback{{Type: webrtc.TypeRTCPFBNACK}},
	}
}

// newChain makes interceptors, the one nearest the wire first.
func newChain(factories ...interceptor.Factory) (interceptor.Interceptor, error) {
	var registry interceptor.Registry
	for _, factory := range factories {
		registry.Add(factory)
	}
	return registry.Build("")
}

// rtcpWriter sends a report only if a packet has moved since the one before, so that silence costs nothing.
func (p *Peer) rtcpWriter(moved *atomic.Bool) interceptor.RTCPWriter {
	return interceptor.RTCPWriterFunc(func(packets []rtcp.Packet, _ interceptor.Attributes) (int, error) {
		if _, isNack := packets[0].(*rtcp.TransportLayerNack); !isNack && !moved.Swap(false) {
			return 0, nil
		}
		return 0, p.pc.WriteRTCP(packets)
	})
}

// readRTCP feeds the chain until the peer closes. Interceptors see only what somebody reads.
func readRTCP(chain interceptor.Interceptor, read func([]byte) (int, interceptor.Attributes, error)) {
	// Each NACK starts a goroutine, and draws many times its own size.
	flood := rate.NewLimiter(50, 50)
	buffer := make([]byte, rtpBytes)
	// The packet is in the buffer by the time that the chain asks for it.
	var size int
	reader := chain.BindRTCPReader(interceptor.RTCPReaderFunc(func([]byte, interceptor.Attributes) (int, interceptor.Attributes, error) {
		return size, nil, nil
	}))
	for {
		var err error
		if size, _, err = read(buffer); err != nil && !errors.Is(err, io.ErrShortBuffer) {
			return
		}
		if err == nil && flood.Allow() {
			// A malformed packet is passed over.
			_, _, _ = reader.Read(buffer, nil)
		}
	}
}
