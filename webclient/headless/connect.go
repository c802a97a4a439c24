package headless

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/transport"
)

// Transport is the path that a client may take.
type Transport string

// The transports. Auto takes the best that works.
const (
	Auto      Transport = "auto"
	Direct    Transport = Transport(transport.Direct)
	Relay     Transport = Transport(transport.Relay)
	WebSocket Transport = Transport(transport.WebSocket)
)

const (
	// defaultPatience leaves time for a first frame by WebSocket within three seconds.
	defaultPatience = 1800 * time.Millisecond
	connectTimeout  = 30 * time.Second
)

func (c Config) patience() time.Duration {
	return cmp.Or(c.Patience, defaultPatience)
}

// connect gets a seat and opens a transport to it. It returns the ticket to show there.
func (p *player) connect(ctx context.Context) (_ transport.Transport, ticket string, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if p.config.Transport == WebSocket {
		invited, err := p.api.allocate(ctx, p.config.Game, "")
		if err != nil {
			return nil, "", err
		}
		return p.openSocket(ctx, invited)
	}

	channel, offer, err := p.offer(ctx)
	if err != nil {
		return nil, "", err
	}
	invited, err := p.api.allocate(ctx, p.config.Game, offer)
	if err != nil {
		channel.Close(0)
		return nil, "", err
	}
	if err = channel.open(ctx, invited); err == nil {
		return channel, invited.Ticket, nil
	}
	channel.Close(0)
	if p.config.Transport == Auto {
		return p.openSocket(ctx, invited)
	}
	return nil, "", pathError{p.config.Transport, err}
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

func (p *player) openSocket(ctx context.Context, invited invitation) (transport.Transport, string, error) {
	//nolint:bodyclose // Dial closes the body itself.
	socket, _, err := websocket.Dial(ctx, p.api.server.String()+invited.Socket, &websocket.DialOptions{HTTPClient: p.api.http})
	if err != nil {
		return nil, "", fmt.Errorf("opening the WebSocket: %w", err)
	}
	return transport.NewWebSocket(socket), invited.Ticket, nil
}
