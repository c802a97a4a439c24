package rtc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tilecast/tilecast/internal/transport"
)

// Peer is one connection with its one data channel. Once Open returns, it is a transport.Carrier.
type Peer struct {
	pc      *webrtc.PeerConnection
	channel *webrtc.DataChannel
	opened  chan struct{}
	ended   chan struct{}
	end     func()
	// isRelayed tells whether a pair of candidates goes through a TURN server.
	isRelayed func(*webrtc.ICECandidatePair) bool
	relayed   atomic.Bool

	codecs       *webrtc.MediaEngine
	trackAllowed bool
	// tracking holds the track's goroutines.
	tracking sync.WaitGroup

	// Set by Open.
	stream io.ReadWriter
	buffer [transport.MaxDatagramBytes]byte
}

func newPeer(settings *webrtc.SettingEngine, isRelayed func(*webrtc.ICECandidatePair) bool) (*Peer, error) {
	codecs := &webrtc.MediaEngine{}
	pc, err := newPeerConnection(settings, codecs)
	if err != nil {
		return nil, err
	}
	p := &Peer{pc: pc, codecs: codecs, opened: make(chan struct{}), ended: make(chan struct{}), isRelayed: isRelayed}
	p.end = sync.OnceFunc(func() { close(p.ended) })
	// Agreeing on the channel beforehand saves a round trip.
	p.channel, err = pc.CreateDataChannel("play", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false),
	})
	if err != nil {
		_ = pc.Close()
		return nil, err
	}
	p.channel.OnOpen(sync.OnceFunc(func() { close(p.opened) }))
	// A browser moves to a better pair when it finds one.
	p.ice().OnSelectedCandidatePairChange(p.notePair)
	pc.OnDataChannel(func(unwanted *webrtc.DataChannel) { _ = unwanted.Close() })
	pc.SCTP().OnClose(func(error) { p.end() })
	pc.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			p.end()
		}
	})
	return p, nil
}

// Accept takes the answer to the peer's offer.
func (p *Peer) Accept(answer string) error {
	return p.pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer})
}

// Open waits for the data channel. Whatever it returns, the peer must be closed.
func (p *Peer) Open(ctx context.Context) error {
	select {
	case <-p.opened:
	case <-p.ended:
		return errors.New("the data channel did not open")
	case <-ctx.Done():
		return ctx.Err()
	}
	stream, err := p.channel.Detach()
	if err != nil {
		return err
	}
	p.stream = stream
	if pair, err := p.ice().GetSelectedCandidatePair(); err == nil && pair != nil {
		p.notePair(pair)
	}
	return nil
}

func (p *Peer) ice() *webrtc.ICETransport {
	return p.pc.SCTP().Transport().ICETransport()
}

func (p *Peer) notePair(pair *webrtc.ICECandidatePair) {
	p.relayed.Store(p.isRelayed(pair))
}

// Remote is the address that the peer sends to, or the zero one.
func (p *Peer) Remote() netip.AddrPort {
	pair, err := p.ice().GetSelectedCandidatePair()
	if err != nil || pair == nil {
		return netip.AddrPort{}
	}
	host, _ := netip.ParseAddr(pair.Remote.Address)
	return withoutAlias(netip.AddrPortFrom(host, pair.Remote.Port))
}

// Path implements transport.Carrier.
func (p *Peer) Path() transport.Path {
	if p.relayed.Load() {
		return transport.Relay
	}
	return transport.Direct
}

// Send implements transport.Carrier.
func (p *Peer) Send(datagram []byte) error {
	// pion's own queue has no bound.
	if p.channel.BufferedAmount() > transport.MaxQueuedBytes {
		return transport.ErrBacklog
	}
	_, err := p.stream.Write(datagram)
	return err
}

// Receive implements transport.Carrier.
func (p *Peer) Receive() ([]byte, error) {
	n, err := p.stream.Read(p.buffer[:])
	switch {
	case errors.Is(err, io.ErrShortBuffer):
		return nil, fmt.Errorf("%w: a datagram is over %d bytes", transport.ErrProtocol, len(p.buffer))
	case err != nil:
		return nil, err
	}
	return p.buffer[:n], nil
}

// Close implements transport.Carrier.
func (p *Peer) Close(flush time.Duration) {
	acknowledged := make(chan struct{})
	p.channel.OnBufferedAmountLow(sync.OnceFunc(func() { close(acknowledged) }))
	if flush > 0 && p.channel.BufferedAmount() > 0 {
		select {
		case <-acknowledged:
		case <-p.ended:
		case <-time.After(flush):
		}
	}
	// If the far end's close arrives in the same instant, pion sleeps on a lock that its own report
	// of that needs. In a test's virtual time such a sleep never ends, so pick an instant of our own.
	time.Sleep(1 + rand.N(time.Millisecond))
	_ = p.pc.GracefulClose()
	p.end()
	p.tracking.Wait()
}
