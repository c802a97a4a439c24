package headless

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
)

// Transport is the path that a client may take.
type Transport string

// The transports. Auto takes the first that works, and moves up to the best.
const (
	Auto      Transport = "auto"
	Direct    Transport = Transport(transport.Direct)
	Relay     Transport = Transport(transport.Relay)
	WebSocket Transport = Transport(transport.WebSocket)
)

const (
	defaultPatience = 1800 * time.Millisecond
	connectTimeout  = 30 * time.Second
)

func (c Config) patience() time.Duration {
	return cmp.Or(c.Patience, defaultPatience)
}

// search opens the ways to a seat side by side.
type search struct {
	key    transport.Key
	ticket string
	// opened brings each carrier that works and is better than those before. It is closed when no more can come.
	opened chan transport.Carrier
	// err is set by then, if none came.
	err    error
	cancel context.CancelFunc
}

// opening is one way to a seat, which ends in a carrier or an error.
type opening struct {
	carrier transport.Carrier
	err     error
}

// search gets a seat, and begins to open carriers for the connection with that key. It must be ended.
func (p *player) search(ctx context.Context, key transport.Key) (*search, error) {
	ctx, cancel := context.WithTimeout(ctx, max(connectTimeout, 8*p.config.patience()))
	only := p.config.Transport
	var socket *earlySocket
	if only == Auto || only == WebSocket {
		socket = p.openEarlySocket(ctx)
	}
	channel, seat, err := p.askForSeat(ctx)
	if err != nil {
		cancel()
		socket.discard()
		return nil, err
	}

	bySocket, byChannel := make(chan opening), make(chan opening)
	channelTried, socketWaits := make(chan struct{}), p.socketWasMute && channel != nil
	if socket == nil {
		bySocket = nil
	} else {
		go func() {
			if socketWaits {
				<-channelTried
			}
			bySocket <- socket.open(ctx, seat, key)
		}()
	}
	if channel == nil {
		byChannel = nil
	} else {
		go func() {
			defer close(channelTried)
			byChannel <- channel.prove(ctx, seat, key)
		}()
	}
	s := &search{key: key, ticket: seat.Ticket, opened: make(chan transport.Carrier, 2), cancel: cancel}
	go s.collect(bySocket, byChannel, only)
	return s, nil
}

// askForSeat returns no channel if only the WebSocket is allowed.
func (p *player) askForSeat(ctx context.Context) (*channel, api.Session, error) {
	if p.config.Transport == WebSocket {
		seat, err := p.api.allocate(ctx, p.config.Game, "")
		return nil, seat, err
	}
	channel, offer, err := p.offer(ctx)
	if err != nil {
		return nil, api.Session{}, err
	}
	seat, err := p.api.allocate(ctx, p.config.Game, offer)
	if err != nil {
		channel.Close(0)
	}
	return channel, seat, err
}

// collect takes nil for a way that is not tried.
func (s *search) collect(bySocket, byChannel <-chan opening, only Transport) {
	defer close(s.opened)
	defer s.cancel()
	var socket, channel opening
	for bySocket != nil || byChannel != nil {
		select {
		case socket = <-bySocket:
			bySocket = nil
			if socket.err == nil && channel.carrier != nil {
				socket.carrier.Close(0)
			} else if socket.err == nil {
				s.opened <- socket.carrier
			}
		case channel = <-byChannel:
			byChannel = nil
			if channel.err == nil {
				s.opened <- channel.carrier
				s.cancel()
			}
		}
	}
	switch {
	case socket.carrier != nil || channel.carrier != nil:
	case socket.err != nil:
		s.err = socket.err
	default:
		s.err = pathError{only, channel.err}
	}
}

// end closes whatever has not been taken. A nil search has ended.
func (s *search) end() {
	if s == nil {
		return
	}
	s.cancel()
	for carrier := range s.opened {
		carrier.Close(0)
	}
}

// connect gets a seat, and returns the first carrier that opens. The search may yet bring a better one.
func (p *player) connect(ctx context.Context) (transport.Carrier, *search, error) {
	s, err := p.search(ctx, transport.NewKey())
	if err != nil {
		return nil, nil, err
	}
	carrier, opened := <-s.opened
	if !opened {
		return nil, nil, s.err
	}
	return carrier, s, nil
}

// pathError says that the one transport which was allowed does not work.
type pathError struct {
	path  Transport
	cause error
}

func (e pathError) Error() string {
	return fmt.Sprintf("no %s path: %v; try --transport auto, or tilecast doctor", e.path, e.cause)
}

func (e pathError) Unwrap() error { return e.cause }
