package emuagent

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/internal/ticket"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// joinTimeout is how long a player with a ticket has to connect.
	joinTimeout = 20 * time.Second
	// maxRelays bounds the WebSockets that one pendingJoin may try.
	maxRelays = 4
)

// pendingJoin waits for a player on each path that they may come by. The first to show
// the ticket wins, and cancelling the join closes the others.
type pendingJoin struct {
	agent      *Agent
	id         joinID
	handshakes chan<- handshake
	ctx        context.Context
	cancel     context.CancelFunc
	expires    time.Time
	relays     int
}

// joinID finds a pendingJoin from outside its seat.
type joinID struct {
	seat  uint32
	epoch uint64
}

// handshake is a new connection with its first message. hello is nil if that was something else.
type handshake struct {
	conn  *transport.Conn
	hello *playpb.Hello
}

func (s *seat) expectPlayer(ctx context.Context) *pendingJoin {
	j := &pendingJoin{agent: s.agent, id: joinID{s.number, s.epoch}, handshakes: s.handshakes}
	j.expires = time.Now().Add(joinTimeout)
	j.ctx, j.cancel = context.WithDeadline(ctx, j.expires)
	return j
}

func (s *seat) cancelJoin() {
	if s.join != nil {
		s.join.cancel()
		s.join = nil
	}
}

// awaitChannel waits for the player by WebRTC. It returns the answer to the offer, or "" if there is no usable offer.
func (j *pendingJoin) awaitChannel(offer string) (answer string) {
	if offer == "" {
		return ""
	}
	peer, answer, err := j.agent.endpoint.Answer(j.ctx, offer)
	if err != nil {
		j.agent.config.Log.Info("leaving a player to the WebSocket", "error", err)
		return ""
	}
	j.agent.peers.Store(j.id, peer)
	j.agent.connections.Go(func() {
		defer j.agent.peers.Delete(j.id)
		if peer.Open(j.ctx) != nil {
			peer.Close(0)
			return
		}
		j.awaitHello(peer)
	})
	return answer
}

// awaitRelay waits for the player on a WebSocket that the server relays.
func (j *pendingJoin) awaitRelay(id string) {
	j.relays++
	if j.relays > maxRelays {
		return
	}
	j.agent.connections.Go(func() {
		socket, err := j.agent.dial(j.ctx, "/api/v1/node/relays/"+url.PathEscape(id))
		if err != nil {
			j.agent.config.Log.Info("could not reach a player's WebSocket", "error", err)
			return
		}
		j.awaitHello(transport.NewWebSocket(socket))
	})
}

func (j *pendingJoin) awaitHello(carrier transport.Transport) {
	conn := transport.NewAgentEnd(carrier)
	aborted := make(chan struct{})
	keep := context.AfterFunc(j.ctx, func() {
		conn.Abort()
		close(aborted)
	})
	var first playpb.Up
	err := conn.Receive(&first)
	switch {
	case !keep():
		<-aborted
	case errors.Is(err, transport.ErrProtocol):
		j.agent.reject(conn, refusal(err))
	case err != nil:
		conn.Abort()
	default:
		select {
		case j.handshakes <- handshake{conn, first.GetHello()}:
		case <-j.ctx.Done():
			conn.Abort()
		}
	}
}

// checkTicket accepts only the ticket of the pending join. Admission ends that, so it works once.
func (s *seat) checkTicket(hello *playpb.Hello) error {
	if hello == nil {
		return errors.New("the first message must be a Hello")
	}
	if hello.GetVersion() < playpb.Version {
		return fmt.Errorf("the client speaks protocol version %d at most, and this agent %d", hello.GetVersion(), playpb.Version)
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
	case s.join == nil || shown.GetEpoch() != s.epoch || shown.GetPlayer() != s.session.key.Player:
		return errors.New("the ticket has been used or replaced")
	}
	return nil
}

func refusal(cause error) *playpb.End {
	return &playpb.End{Reason: playpb.EndReason_END_REASON_REFUSED, Detail: cause.Error()}
}

// reject tells a connection that never got a seat why, and closes it.
func (a *Agent) reject(conn *transport.Conn, end *playpb.End) {
	// If this fails, the player has gone already.
	_, _ = conn.Send(&playpb.Down{Kind: &playpb.Down_End{End: end}})
	a.connections.Go(conn.Close)
}
