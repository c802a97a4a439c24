package rtc

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/interceptor/pkg/nack"
	"github.com/pion/interceptor/pkg/report"
	"github.com/pion/interceptor/pkg/stats"
	"github.com/pion/rtp"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v4"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	reportEvery = 2 * time.Second
	// keptPackets can be sent again. An older one would come too late to be played.
	keptPackets = 16
)

// Track sends Opus to a player, until its peer is closed.
type Track struct {
	ssrc      webrtc.SSRC
	stats     stats.Getter
	queue     chan *rtp.Packet
	firstTime uint32
}

// AnswerTrack takes a second offer from the player, which adds a track to the open connection.
// It may be called once, and not while the peer closes.
func (p *AgentPeer) AnswerTrack(offer string) (*Track, string, error) {
	if err := p.allowTrack(); err != nil {
		return nil, "", err
	}
	offer, err := p.prepareTrackOffer(offer)
	if err != nil {
		return nil, "", fmt.Errorf("the offer of a track: %w", err)
	}
	local, err := webrtc.NewTrackLocalStaticRTP(opus, "sound", "game")
	if err != nil {
		return nil, "", err
	}
	if err := p.pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return nil, "", fmt.Errorf("the offer of a track: %w", err)
	}
	sender, err := p.pc.AddTrack(local)
	if err != nil {
		return nil, "", err
	}
	answer, err := p.pc.CreateAnswer(nil)
	if err != nil {
		return nil, "", err
	}
	if err := p.pc.SetLocalDescription(answer); err != nil {
		return nil, "", err
	}
	track, err := p.startTrack(local, sender)
	if err != nil {
		return nil, "", err
	}
	// The player has the candidates that the endpoint chose to name, and is not to learn of others.
	return track, withCandidates(answer.SDP, nil), nil
}

// prepareTrackOffer lets through only an offer that changes nothing else. It adds NACK,
// which browsers do not offer for audio.
func (p *AgentPeer) prepareTrackOffer(offer string) (string, error) {
	offer, _, err := takeCandidates(offer)
	if err != nil {
		return "", err
	}
	var session sdp.SessionDescription
	if err := session.UnmarshalString(offer); err != nil {
		return "", err
	}
	sections := session.MediaDescriptions
	if len(sections) != 2 || sections[0].MediaName.Media != "application" || sections[1].MediaName.Media != "audio" {
		return "", errors.New("it must have the data channel and one audio section")
	}
	if _, receives := sections[1].Attribute(sdp.AttrKeyRecvOnly); !receives {
		return "", errors.New("its audio must only receive")
	}
	if ufragIn(offer) != ufragIn(p.pc.CurrentRemoteDescription().SDP) {
		return "", errors.New("it restarts ICE")
	}
	payloadType, err := session.GetPayloadTypeForCodec(sdp.Codec{Name: "opus"})
	if err != nil {
		return "", errors.New("it has no Opus")
	}
	if feedback := fmt.Sprintf("%d nack", payloadType); !strings.Contains(offer, "a=rtcp-fb:"+feedback) {
		sections[1].WithValueAttribute("rtcp-fb", feedback)
	}
	text, err := session.Marshal()
	return string(text), err
}

func ufragIn(description string) string {
	_, rest, _ := strings.Cut(description, "a=ice-ufrag:")
	ufrag, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(ufrag)
}

func (p *Peer) startTrack(local *webrtc.TrackLocalStaticRTP, sender *webrtc.RTPSender) (*Track, error) {
	t := &Track{ssrc: sender.GetParameters().Encodings[0].SSRC, queue: make(chan *rtp.Packet, keptPackets), firstTime: rand.Uint32()}
	counter, errCounter := stats.NewInterceptor(stats.WithLoggerFactory(silent))
	reporter, errReporter := report.NewSenderInterceptor(report.SenderInterval(reportEvery), report.WithSenderLoggerFactory(silent))
	responder, errResponder := nack.NewResponderInterceptor(nack.ResponderSize(keptPackets), nack.WithResponderLoggerFactory(silent))
	if err := errors.Join(errCounter, errReporter, errResponder); err != nil {
		return nil, err
	}
	counter.OnNewPeerConnection(func(_ string, getter stats.Getter) { t.stats = getter })
	chain, err := newChain(counter, reporter, responder)
	if err != nil {
		return nil, err
	}

	var moved atomic.Bool
	chain.BindRTCPWriter(p.rtcpWriter(&moved))
	writer := chain.BindLocalStream(streamInfo(t.ssrc), interceptor.RTPWriterFunc(
		func(header *rtp.Header, payload []byte, _ interceptor.Attributes) (int, error) {
			moved.Store(true)
			return len(payload), local.WriteRTP(&rtp.Packet{Header: *header, Payload: payload})
		}))
	p.tracking.Go(func() { readRTCP(chain, sender.Read) })
	p.tracking.Go(func() {
		defer chain.Close()
		t.write(writer, p.ended)
	})
	return t, nil
}

// write has a goroutine, since a write to a relay over TCP can block.
func (t *Track) write(writer interceptor.RTPWriter, ended <-chan struct{}) {
	// SRTP's receiver must not miss the first wrap of the numbers.
	for number := rand.N[uint16](1 << 15); ; number++ {
		select {
		case packet := <-t.queue:
			packet.SequenceNumber = number
			// It is for the data channel to find the connection dead.
			_, _ = writer.Write(&packet.Header, packet.Payload, nil)
		case <-ended:
			return
		}
	}
}

// Send sends a copy of a packet that begins at the given time, or drops it. It never blocks.
func (t *Track) Send(packet []byte, at time.Duration, first bool) {
	ticks := uint32(at.Microseconds() * (TrackRate / 1000) / 1000)
	header := rtp.Header{Version: 2, Marker: first, SSRC: uint32(t.ssrc), Timestamp: t.firstTime + ticks}
	select {
	case t.queue <- &rtp.Packet{Header: header, Payload: bytes.Clone(packet)}:
	default:
	}
}

// Stats counts since the track began. Packets that were sent again count again.
func (t *Track) Stats() *ctlpb.SoundStats {
	counted := t.stats.Get(uint32(t.ssrc))
	if counted == nil {
		return nil
	}
	sent, remote := counted.OutboundRTPStreamStats, counted.RemoteInboundRTPStreamStats
	result := &ctlpb.SoundStats{PacketsSent: sent.PacketsSent, Nacks: uint64(sent.NACKCount), JitterMs: uint32(remote.Jitter * 1000)}
	// Duplicates can make a player's count negative, which arrives as a large number.
	if lost := uint64(remote.PacketsLost); lost <= sent.PacketsSent {
		result.PacketsLost = lost
	}
	return result
}
