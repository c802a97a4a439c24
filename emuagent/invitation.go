package emuagent

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/internal/link"
	"github.com/tilecast/tilecast/internal/ticket"
	"github.com/tilecast/tilecast/proto/playpb"
)

// maxRelays bounds the WebSockets that one invitation may try.
const maxRelays = 4

// invitation waits for a player on each path that they may come by. The first to show
// the ticket wins, and withdrawing the invitation closes the others.
type invitation struct {
	agent    *Agent
	id       invitationID
	arrivals chan<- arrival
	ctx      context.Context
	withdraw context.CancelFunc
	expires  time.Time
	relays   int
}

// arrival is a connection that has said hello.
type arrival struct {
	conn  *link.Conn
	hello *playpb.Hello
}

func (s *seat) invite(ctx context.Context) *invitation {
	i := &invitation{agent: s.agent, id: invitationID{s.number, s.epoch}, arrivals: s.arrivals, expires: time.Now().Add(s.agent.config.WaitFor)}
	i.ctx, i.withdraw = context.WithDeadline(ctx, i.expires)
	return i
}

func (s *seat) withdrawInvitation() {
	if s.invitation != nil {
		s.invitation.withdraw()
		s.invitation = nil
	}
}

// awaitChannel returns the answer to the offer, or "" if there is no usable offer.
func (i *invitation) awaitChannel(offer string) (answer string) {
	if offer == "" {
		return ""
	}
	peer, answer, err := i.agent.endpoint.Answer(i.ctx, offer)
	if err != nil {
		i.agent.config.Log.Info("leaving a player to the WebSocket", "error", err)
		return ""
	}
	i.agent.guests.Store(i.id, peer)
	i.agent.connections.Go(func() {
		defer i.agent.guests.Delete(i.id)
		if peer.Open(i.ctx) != nil {
			peer.Close(0)
			return
		}
		i.awaitHello(peer)
	})
	return answer
}

func (i *invitation) awaitRelay(id string) {
	if i.relays++; i.relays > maxRelays {
		return
	}
	i.agent.connections.Go(func() {
		socket, err := i.agent.dial(i.ctx, "/api/v1/node/relays/"+url.PathEscape(id))
		if err != nil {
			i.agent.config.Log.Info("could not reach a player's WebSocket", "error", err)
			return
		}
		i.awaitHello(link.NewWebSocket(socket))
	})
}

func (i *invitation) awaitHello(transport link.Transport) {
	conn := link.NewAgentEnd(transport)
	aborted := make(chan struct{})
	keep := context.AfterFunc(i.ctx, func() {
		conn.Abort()
		close(aborted)
	})
	var first playpb.Up
	err := conn.Receive(&first)
	switch {
	case !keep():
		<-aborted
	case errors.Is(err, link.ErrProtocol):
		i.agent.turnAway(conn, refusal(err))
	case err != nil:
		conn.Abort()
	default:
		select {
		case i.arrivals <- arrival{conn, first.GetHello()}:
		case <-i.ctx.Done():
			conn.Abort()
		}
	}
}

// checkTicket accepts only the ticket of the open invitation. Admission closes that, so it works once.
func (s *seat) checkTicket(hello *playpb.Hello) error {
	if hello == nil {
		return errors.New("the first message must be a Hello")
	}
	if hello.GetVersion() == 0 {
		return fmt.Errorf("the Hello names no protocol version; this agent speaks %d", playpb.Version)
	}
	key := s.agent.ticketKey.Load()
	if key == nil {
		return ticket.ErrForged
	}
	shown, err := ticket.Verify(*key, hello.GetTicket(), time.Now())
	switch {
	case err != nil:
		return err
	case shown.GetAgent() != s.agent.id || shown.GetSeat() != s.number:
		return errors.New("the ticket is for another seat")
	case s.invitation == nil || shown.GetEpoch() != s.epoch || shown.GetPlayer() != s.visit.key.Player:
		return errors.New("the ticket has been used or replaced")
	}
	return nil
}

func refusal(cause error) *playpb.End {
	return &playpb.End{Reason: playpb.EndReason_END_REASON_REFUSED, Detail: cause.Error()}
}

// turnAway tells a connection that never got a seat why, and closes it.
func (a *Agent) turnAway(conn *link.Conn, end *playpb.End) {
	// If this fails, the player has gone already.
	_, _ = conn.Send(&playpb.Down{Kind: &playpb.Down_End{End: end}})
	a.connections.Go(conn.Close)
}
