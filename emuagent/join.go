package emuagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/ticket"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// joinTimeout is how long a player with a ticket has to connect.
	joinTimeout = 20 * time.Second
	// maxRelays bounds the WebSockets that one pendingJoin may try.
	maxRelays = 4
)

// pendingJoin waits for a player on each path that they may come by. The first to show the ticket wins.
// The others may still become carriers of that connection, and so may those of a later join.
type pendingJoin struct {
	agent      *Agent
	id         joinID
	handshakes chan<- handshake
	// ctx lasts while the ticket works.
	ctx    context.Context
	cancel context.CancelFunc
	// opening lasts while carriers may open: as long as ctx, and then as the winner, but never past expires.
	opening context.Context
	winner  atomic.Pointer[transport.Conn]
	expires time.Time
	relays  int
	// joiner is nil for the host.
	joiner *ctlpb.Joiner
}

// joinID finds a pendingJoin from outside its seat: the host's by its epoch, and a joiner's by its admission.
type joinID struct {
	seat             uint32
	epoch, admission uint64
}

// joinIDOf reads a message or a ticket that is about a pendingJoin.
func joinIDOf(named interface {
	GetSeat() uint32
	GetEpoch() uint64
	GetAdmission() uint64
}) joinID {
	if named.GetAdmission() != 0 {
		return joinID{seat: named.GetSeat(), admission: named.GetAdmission()}
	}
	return joinID{seat: named.GetSeat(), epoch: named.GetEpoch()}
}

// findJoin returns nil for one that is over.
func (s *seat) findJoin(id joinID) *pendingJoin {
	for _, j := range append([]*pendingJoin{s.join}, s.admissions...) {
		if j != nil && j.id == id && j.ctx.Err() == nil {
			return j
		}
	}
	return nil
}

// handshake is a new connection with its first message. hello is nil if that was something else.
type handshake struct {
	conn  *transport.Conn
	hello *playpb.Hello
}

func (s *seat) expect(ctx context.Context, id joinID) *pendingJoin {
	j := &pendingJoin{agent: s.agent, id: id, handshakes: s.handshakes}
	j.expires = time.Now().Add(joinTimeout)
	j.ctx, j.cancel = context.WithDeadline(ctx, j.expires)
	opening, stopOpening := context.WithDeadline(ctx, j.expires)
	j.opening = opening
	context.AfterFunc(j.ctx, func() {
		defer stopOpening()
		if winner := j.winner.Load(); winner != nil {
			select {
			case <-winner.Done():
			case <-opening.Done():
			}
		}
	})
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
		if peer.Open(j.opening) != nil {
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
		socket, err := j.agent.dial(j.opening, "/api/v1/node/relays/"+url.PathEscape(id))
		if err != nil {
			// Once a data channel has won, the player closes the WebSocket.
			if j.winner.Load() == nil {
				j.agent.config.Log.Info("could not reach a player's WebSocket", "error", err)
			}
			return
		}
		j.awaitHello(transport.NewWebSocket(socket))
	})
}

func (j *pendingJoin) awaitHello(carrier transport.Carrier) {
	conn := j.agent.switchboard.Accept(j.opening, carrier)
	if conn == nil {
		return
	}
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
		j.winner.Store(conn)
		select {
		case j.handshakes <- handshake{conn, first.GetHello()}:
		case <-j.ctx.Done():
			conn.Abort()
		}
	}
}

// checkTicket returns the pending join that a ticket is for. Admission ends that, so it works once.
func (s *seat) checkTicket(hello *playpb.Hello) (*pendingJoin, error) {
	if hello == nil {
		return nil, errors.New("the first message must be a Hello")
	}
	if hello.GetVersion() < playpb.Version {
		return nil, fmt.Errorf("the client speaks protocol version %d at most, and this agent %d", hello.GetVersion(), playpb.Version)
	}
	key := s.agent.ticketKey.Load()
	if key == nil {
		return nil, ticket.ErrForged
	}
	shown, err := ticket.Verify(*key, hello.GetTicket(), time.Now())
	if err != nil {
		return nil, err
	}
	if shown.GetAgent() != s.agent.id || shown.GetSeat() != s.number {
		return nil, errors.New("the ticket is for another seat")
	}
	j := s.findJoin(joinIDOf(shown))
	if j == nil || shown.GetPlayer() != cmp.Or(j.joiner.GetPlayer(), s.session.key.Player) {
		return nil, errors.New("the ticket has been used or replaced")
	}
	return j, nil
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
