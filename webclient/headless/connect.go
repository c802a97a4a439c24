package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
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
		seat, err := p.api.allocate(ctx, p.config.Game, "")
		if err != nil {
			return nil, "", err
		}
		return p.openSocket(ctx, seat)
	}

	channel, offer, err := p.offer(ctx)
	if err != nil {
		return nil, "", err
	}
	seat, err := p.api.allocate(ctx, p.config.Game, offer)
	if err != nil {
		channel.Close(0)
		return nil, "", err
	}
	if err = channel.open(ctx, seat); err == nil {
		return channel, seat.Ticket, nil
	}
	channel.Close(0)
	if p.config.Transport == Auto {
		return p.openSocket(ctx, seat)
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

func (p *player) openSocket(ctx context.Context, seat api.Session) (transport.Transport, string, error) {
	socket, err := p.api.Dial(ctx, seat.Socket)
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		// Callers take an *api.Error for the refusal of a seat, which may be final. This one is the fault of a path.
		err = errors.New(refusal.Message)
	}
	if err != nil {
		return nil, "", fmt.Errorf("opening the WebSocket: %w", err)
	}
	return transport.NewWebSocket(socket), seat.Ticket, nil
}
