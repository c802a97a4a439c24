package rtc

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/interceptor/pkg/nack"
	"github.com/pion/interceptor/pkg/report"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v4"
)

const (
	nackEvery = 50 * time.Millisecond
	maxNacks  = 3
	// nackWindow is the least that pion allows.
	nackWindow = 64
	// waitingPackets may come after a missing one before it is given up.
	waitingPackets = 6
)

// TrackPacket is one packet of Opus.
type TrackPacket struct {
	Opus []byte
	// Time is when it begins, counted from the first.
	Time time.Duration
}

// OfferTrack returns an offer that adds a track to the open connection. Give the reply to Accept.
// Until the peer is closed, one goroutine calls receive with the packets, in order.
func (p *Peer) OfferTrack(receive func(TrackPacket)) (string, error) {
	if err := p.allowTrack(); err != nil {
		return "", err
	}
	reporter, errReporter := report.NewReceiverInterceptor(report.ReceiverInterval(reportEvery), report.WithReceiverLoggerFactory(silent))
	asker, errAsker := nack.NewGeneratorInterceptor(nack.GeneratorSize(nackWindow), nack.GeneratorInterval(nackEvery),
		nack.GeneratorMaxNacksPerPacket(maxNacks), nack.WithGeneratorLoggerFactory(silent))
	if err := errors.Join(errReporter, errAsker); err != nil {
		return "", err
	}
	chain, err := newChain(reporter, asker)
	if err != nil {
		return "", err
	}
	transceiver, err := p.pc.AddTransceiverFromKind(webrtc.RTPCodecTypeAudio, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
	if err != nil {
		return "", err
	}
	// pion calls this at the first packet, so nothing runs for a game that is silent.
	arrived := make(chan *webrtc.TrackRemote, 1)
	p.pc.OnTrack(func(remote *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		select {
		case arrived <- remote:
		default:
		}
	})
	p.tracking.Go(func() {
		defer chain.Close()
		select {
		case remote := <-arrived:
			p.tracking.Go(func() { readRTCP(chain, transceiver.Receiver().Read) })
			p.readTrack(chain, remote, receive)
		case <-p.ended:
		}
	})
	offer, err := p.pc.CreateOffer(nil)
	if err != nil {
		return "", err
	}
	return withCandidates(offer.SDP, nil), p.pc.SetLocalDescription(offer)
}

func (p *Peer) readTrack(chain interceptor.Interceptor, remote *webrtc.TrackRemote, receive func(TrackPacket)) {
	var moved atomic.Bool
	chain.BindRTCPWriter(p.rtcpWriter(&moved))
	reader := chain.BindRemoteStream(streamInfo(remote.SSRC()), interceptor.RTPReaderFunc(
		func(buffer []byte, _ interceptor.Attributes) (int, interceptor.Attributes, error) {
			return remote.Read(buffer)
		}))
	order := packetOrder{early: map[uint16]*rtp.Packet{}, receive: receive}
	for buffer := make([]byte, rtpBytes); ; {
		size, _, err := reader.Read(buffer, nil)
		if err != nil {
			return
		}
		moved.Store(true)
		var packet rtp.Packet
		if packet.Unmarshal(buffer[:size]) == nil {
			order.add(packet.Clone())
		}
	}
}

// packetOrder holds packets back while one before them may yet be sent again.
type packetOrder struct {
	receive func(TrackPacket)
	early   map[uint16]*rtp.Packet

	begun    bool
	expected uint16
	// The last packet's timestamp, and how far that is from the first's.
	timestamp uint32
	ticks     int64
}

func (o *packetOrder) add(packet *rtp.Packet) {
	if !o.begun {
		o.begun, o.expected, o.timestamp = true, packet.SequenceNumber, packet.Timestamp
	}
	if late := int16(packet.SequenceNumber-o.expected) < 0; late {
		return
	}
	o.early[packet.SequenceNumber] = packet
	for ; o.early[o.expected] != nil || len(o.early) > waitingPackets; o.expected++ {
		if next := o.early[o.expected]; next != nil {
			delete(o.early, o.expected)
			o.ticks += int64(next.Timestamp - o.timestamp)
			o.timestamp = next.Timestamp
			o.receive(TrackPacket{Opus: next.Payload, Time: time.Duration(o.ticks) * time.Millisecond / (TrackRate / 1000)})
		}
	}
}
