package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
)

var (
	errNoAnswer     = errors.New("the agent did not answer")
	errNoTURNAnswer = errors.New("the TURN server did not answer")
	errOnlyIPv4     = errors.New("the server is reached over IPv6 from here, and the agent has only IPv4 addresses")
	errNoOffer      = errors.New("the agent did not take the WebRTC offer")
)

// channel is a peer with a socket of its own, which is new each time since the address may have changed.
type channel struct {
	*rtc.Peer
	player   *player
	endpoint *rtc.PlayerEndpoint
	isIPv6   bool
}

func (p *player) offer(ctx context.Context) (*channel, string, error) {
	socket, err := p.network.ListenUDP(ctx, p.api.Server.Hostname())
	if err != nil {
		return nil, "", fmt.Errorf("cannot reach %s: %w", p.api.Server.Redacted(), err)
	}
	endpoint := rtc.NewPlayerEndpoint(socket)
	peer, offer, err := endpoint.Offer(ctx)
	if err != nil {
		endpoint.Close()
		return nil, "", err
	}
	local, isUDP := socket.LocalAddr().(*net.UDPAddr)
	return &channel{peer, p, endpoint, isUDP && local.IP.To4() == nil}, offer, nil
}

// prove opens the channel, and sees that it would bring pictures. It closes the channel if it fails.
func (c *channel) prove(ctx context.Context, seat api.Session, key transport.Key) opening {
	if err := c.open(ctx, seat); err != nil {
		c.Close(0)
		return opening{err: err}
	}
	greeting, cancel := context.WithTimeout(ctx, 2*c.player.config.patience())
	defer cancel()
	if err := transport.Greet(greeting, c, key); err != nil {
		return opening{err: cmp.Or(ctx.Err(), err)}
	}
	return opening{carrier: c}
}

// open tries ever longer ways until the agent answers. One allocation request serves them all.
func (c *channel) open(ctx context.Context, seat api.Session) error {
	config := c.player.config
	if seat.Answer == "" {
		return errNoOffer
	}
	hasIPv6 := slices.ContainsFunc(rtc.DirectAddresses(seat.Answer), func(a netip.AddrPort) bool { return a.Addr().Is6() })
	if config.Transport == Direct && c.isIPv6 && !hasIPv6 {
		return errOnlyIPv4
	}
	if config.Transport == Relay {
		c.endpoint.SkipDirect()
	}
	if err := c.endpoint.Accept(seat.Answer); err != nil {
		return err
	}
	patience := config.patience()
	timeout := 3 * patience

	// The searches end with this call, and not with the answer: the agent names the path by their candidates.
	ctx, cancel := context.WithTimeout(ctx, timeout+2*patience)
	var searches sync.WaitGroup
	defer searches.Wait()
	defer cancel()
	if config.Transport != Relay {
		searches.Go(func() {
			if c.unansweredAfter(ctx, 50*time.Millisecond) {
				c.askForKnock(ctx, seat)
			}
		})
	}
	relayed := make(chan error, 1)
	if config.Transport != Direct {
		searches.Go(func() {
			if config.Transport == Relay || c.unansweredAfter(ctx, patience/4) {
				relayed <- c.addRelay(ctx, seat)
			}
		})
	}
	if err := c.awaitAnswer(ctx, timeout, relayed); err != nil {
		return err
	}
	if err := c.Open(ctx); err != nil {
		return fmt.Errorf("the agent answered, but the handshake did not finish: %w", err)
	}
	return nil
}

func (c *channel) awaitAnswer(ctx context.Context, timeout time.Duration, relayed <-chan error) error {
	onlyRelay := c.player.config.Transport == Relay
	silence := errNoAnswer
	if onlyRelay {
		silence = errNoTURNAnswer
	}
	for deadline := time.After(timeout); ; {
		select {
		case <-c.endpoint.Answered():
			return nil
		case err := <-relayed:
			if err != nil && onlyRelay {
				return err
			}
			silence = errNoAnswer
		case <-deadline:
			return errors.Join(silence, c.endpoint.RelayRefusal())
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *channel) unansweredAfter(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-c.endpoint.Answered():
	case <-ctx.Done():
	}
	return false
}

// askForKnock tells an agent behind a NAT whom to let in.
func (c *channel) askForKnock(ctx context.Context, seat api.Session) {
	candidate, err := c.endpoint.OutsideCandidate(ctx, seat.ICEServers)
	if err == nil && c.unansweredAfter(ctx, time.Millisecond) {
		c.player.api.sendCandidate(ctx, seat, candidate)
		c.endpoint.CheckNow()
	}
}

func (c *channel) addRelay(ctx context.Context, seat api.Session) error {
	allocation, err := rtc.Allocate(ctx, c.player.network.Network, c.player.relays(seat))
	if err == nil {
		c.player.api.sendCandidate(ctx, seat, c.endpoint.AddRelay(allocation))
	}
	return err
}

func (c *channel) Close(flush time.Duration) {
	c.Peer.Close(flush)
	c.endpoint.Close()
}
