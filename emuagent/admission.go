package emuagent

import (
	"context"
	"errors"

	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// reserve readies the seat for a player, and waits for them to join.
func (s *seat) reserve(ctx context.Context, request reservation) {
	defer request.cancel()
	if request.GetEpoch() <= s.epoch {
		request.reply(&ctlpb.Reserved{Refusal: "the epoch is not new"})
		return
	}
	// The answer waits for this: a player who had connected would take a slow store for a dead connection.
	before := s.session
	refused := s.prepare(request.wanted, request.Reserve)
	if request.abandoned() {
		// Nobody will get a ticket, and a newer control connection may have given the epoch to somebody else.
		if s.session != before {
			s.finish(ctx, nil)
		}
		return
	}
	// The server takes the status under the new epoch as the truth, so a refusal frees the seat there.
	s.epoch = request.GetEpoch()
	s.cancelJoin()
	if refused != nil {
		s.report()
		request.reply(refused)
		return
	}
	s.grant = request.GetGrant()
	s.session.host.name = request.GetName()
	s.join = s.expect(ctx, joinID{seat: s.number, epoch: s.epoch})
	answer := s.join.awaitChannel(request.GetOffer())
	s.report()
	request.reply(&ctlpb.Reserved{Answer: answer})
}

// prepare leaves the seat with the session that was asked for, or says why not.
func (s *seat) prepare(ctx context.Context, request *ctlpb.Reserve) (refused *ctlpb.Reserved) {
	key := progress.Key{Player: request.GetPlayer(), Game: request.GetGame()}
	switch {
	case s.session == nil:
	case s.session.key.Player != key.Player && !s.canYield() && s.state() != waiting:
		return &ctlpb.Reserved{Refusal: "another player has the seat"}
	case s.session.key != key || s.session.isSuperseded(ctx):
		s.finish(ctx, takenOver())
	case s.agent.draining() && s.session.slots() > 0:
		// The player is asking already, so an older connection of theirs must not be told to.
		if s.state() == busy {
			s.drop(s.session.host, takenOver(), errors.New("the player asked for a seat again"))
		}
		s.session.requests.drain()
		if s.session.canMove() {
			s.depart(func() {})
		}
		s.awaitMove(ctx)
	default:
		s.awaitMove(ctx)
	}
	if s.session != nil {
		return nil
	}
	if err := s.beginSession(ctx, key, request); err != nil {
		return &ctlpb.Reserved{Refusal: err.Error(), TryElsewhere: true}
	}
	return nil
}

// awaitMove sees a move through, since a host cannot return to a game that may be leaving. The game stands still anyway.
func (s *seat) awaitMove(ctx context.Context) {
	if s.session.phase == moving {
		s.session.requests.drain()
	}
	if s.session.phase == moved {
		s.finish(ctx, nil)
	}
}

var errDraining = errors.New("the node is draining")

func (s *seat) beginSession(ctx context.Context, key progress.Key, request *ctlpb.Reserve) error {
	if s.agent.draining() {
		return errDraining
	}
	session := newSession(s.agent, key)
	err := session.fetch(ctx, request.GetPackage(), request.GetGrant(), s.wake)
	// A drain that began meanwhile took the seat for idle, and may be over.
	if s.agent.draining() {
		err = errDraining
	}
	if err != nil {
		// The next node must not take the lease for that of a session which was cut off.
		return errors.Join(err, session.close(ctx))
	}
	s.session, s.meter = session, meter{grant: request.GetGrant(), bytesBefore: s.bytesSent}
	return nil
}

// admit takes a connection that shows a ticket.
func (s *seat) admit(ctx context.Context, h handshake) {
	j, err := s.checkTicket(h.hello)
	switch {
	case err != nil:
		s.log().Info("refused a connection", "error", err)
		s.agent.reject(h.conn, refusal(err))
	case j.joiner != nil:
		s.admitJoiner(h, j)
	default:
		s.admitHost(ctx, h)
	}
}

// admitHost seats the player, in place of any older connection of theirs.
func (s *seat) admitHost(ctx context.Context, h handshake) {
	session := s.session
	s.cancelJoin()
	session.hangUp(session.host, takenOver())
	interrupted, replayed := session.interruption()
	resumed, err := session.enter()
	if err != nil {
		end := s.endFor(err)
		s.agent.reject(h.conn, end)
		s.finish(ctx, end)
		return
	}
	welcome := session.welcome(playpb.Role_ROLE_HOST)
	welcome.Resumed, welcome.Interrupted, welcome.Replayed = resumed, interrupted, replayed
	session.host.connection = s.agent.connect(h, session, welcome)
	session.dealPads()
	s.report()
	s.log().Info("a player joined", "path", h.conn.Path(), "resumed", resumed)
}
