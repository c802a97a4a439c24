package headless

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/link"
	"github.com/tilecast/tilecast/internal/rtc"
)

// Transport is the path that a client may take.
type Transport string

// The transports. Auto takes the best that works.
const (
	Auto      Transport = "auto"
	Direct    Transport = Transport(link.Direct)
	Relay     Transport = Transport(link.Relay)
	WebSocket Transport = Transport(link.WebSocket)
)

const (
	// channelPatience is how long Auto waits for a data channel before it takes the WebSocket.
	channelPatience = 1500 * time.Millisecond
	channelLimit    = 10 * time.Second
	connectLimit    = 30 * time.Second
)

// connect gets a seat and opens a transport to it. It returns the ticket to show there.
func (p *player) connect(ctx context.Context) (transport link.Transport, ticket string, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	switch p.config.Transport {
	case Relay:
		return nil, "", errors.New("the server offers no TURN relay; use another transport")
	case WebSocket:
		invited, err := p.api.allocate(ctx, p.config.Game, "")
		if err != nil {
			return nil, "", err
		}
		return p.openSocket(ctx, invited)
	default:
		return p.connectByChannel(ctx)
	}
}

func (p *player) connectByChannel(ctx context.Context) (link.Transport, string, error) {
	channel, offer, err := p.offer(ctx)
	if err != nil {
		return nil, "", err
	}
	invited, err := p.api.allocate(ctx, p.config.Game, offer)
	if err != nil {
		channel.Close(0)
		return nil, "", err
	}
	patience := channelLimit
	if p.config.Transport == Auto {
		patience = channelPatience
	}
	if err = channel.open(ctx, invited.Answer, patience); err == nil {
		return channel, invited.Ticket, nil
	}
	channel.Close(0)
	if p.config.Transport == Auto {
		return p.openSocket(ctx, invited)
	}
	return nil, "", fmt.Errorf("no data channel opened (%w); check that UDP reaches the agent, or use the websocket transport", err)
}

func (p *player) openSocket(ctx context.Context, invited invitation) (link.Transport, string, error) {
	//nolint:bodyclose // Dial closes the body itself.
	socket, _, err := websocket.Dial(ctx, p.api.server.String()+invited.Socket, &websocket.DialOptions{HTTPClient: p.api.http})
	if err != nil {
		return nil, "", fmt.Errorf("opening the WebSocket: %w", err)
	}
	return link.NewWebSocket(socket), invited.Ticket, nil
}

// channel is a peer with a socket of its own, which is new each time since the address may have changed.
type channel struct {
	*rtc.Peer
	endpoint *rtc.Endpoint
}

func (p *player) offer(ctx context.Context) (channel, string, error) {
	socket, err := p.network.listenUDP(ctx, p.api.server.Hostname())
	if err != nil {
		return channel{}, "", fmt.Errorf("cannot reach %s: %w", p.api.server.Redacted(), err)
	}
	endpoint := rtc.NewPlayerEndpoint(socket)
	peer, offer, err := endpoint.Offer(ctx)
	if err != nil {
		endpoint.Close()
		return channel{}, "", err
	}
	return channel{peer, endpoint}, offer, nil
}

func (c channel) open(ctx context.Context, answer string, patience time.Duration) error {
	if err := c.Accept(answer); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return c.Open(ctx)
}

func (c channel) Close(flush time.Duration) {
	c.Peer.Close(flush)
	c.endpoint.Close()
}
