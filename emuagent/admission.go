package emuagent

import (
	"context"
	"errors"

	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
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
	s.join = s.expectPlayer(ctx)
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
			s.drop(takenOver(), errors.New("the player asked for a seat again"))
		}
		s.depart(ctx)
	}
	if s.session != nil {
		return nil
	}
	if err := s.beginSession(ctx, key, request); err != nil {
		return &ctlpb.Reserved{Refusal: err.Error(), TryElsewhere: true}
	}
	return nil
}

var errDraining = errors.New("the node is draining")

func (s *seat) beginSession(ctx context.Context, key progress.Key, request *ctlpb.Reserve) error {
	if s.agent.draining() {
		return errDraining
	}
	session := newSession(s.agent, key, request.GetPackage())
	err := session.fetch(ctx, request.GetGrant(), s.wake)
	// A drain that began meanwhile took the seat for idle, and may be over.
	if s.agent.draining() {
		err = errDraining
	}
	if err != nil {
		// The next node must not take the lease for that of a session which was cut off.
		return errors.Join(err, session.close(ctx))
	}
	s.session = session
	return nil
}

// admit seats a player who shows the ticket, in place of any older connection of theirs.
func (s *seat) admit(ctx context.Context, h handshake) {
	if err := s.checkTicket(h.hello); err != nil {
		s.log().Info("refused a connection", "error", err)
		s.agent.reject(h.conn, refusal(err))
		return
	}
	s.cancelJoin()
	s.disconnect(takenOver())
	interrupted := s.session.stored.GetInterrupted()
	resumed, err := s.session.enter(ctx)
	if err != nil {
		s.agent.reject(h.conn, s.endFor(err))
		s.finish(ctx, nil)
		return
	}
	welcome := &playpb.Welcome{
		Version:     playpb.Version,
		Resumed:     resumed,
		GameTimeMs:  stream.Milliseconds(s.session.clock.now),
		Slots:       s.session.slots(),
		Interrupted: interrupted,
	}
	s.player = s.agent.connect(h, s.session, welcome)
	s.report()
	s.log().Info("a player joined", "path", h.conn.Path(), "resumed", resumed)
}
