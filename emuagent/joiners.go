package emuagent

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// How a seat lets in, serves and sends away those who join its host. Nothing that befalls them touches the game.

// expectJoiner readies the session for somebody with an invite.
func (s *seat) expectJoiner(ctx context.Context, request admission) {
	joiner := request.GetJoiner()
	if s.session == nil || s.session.key.Player != request.GetHost() || s.session.key.Game != request.GetGame() {
		request.reply(&ctlpb.Reserved{Refusal: "the host is not on this seat"})
		return
	}
	s.cancelAdmissions(func(j *pendingJoin) bool { return j.joiner.GetPlayer() == joiner.GetPlayer() })
	taken := 1 + len(s.session.joiners)
	for _, j := range s.admissions {
		if s.session.joinerOf(j.joiner.GetPlayer()) == nil {
			taken++
		}
	}
	if taken >= maxParticipants && s.session.joinerOf(joiner.GetPlayer()) == nil {
		request.reply(&ctlpb.Reserved{Refusal: "the session is full", Full: true})
		return
	}
	j := s.expect(ctx, joinID{seat: s.number, admission: request.GetAdmission()})
	j.joiner = joiner
	s.admissions = append(s.admissions, j)
	request.reply(&ctlpb.Reserved{Answer: j.awaitChannel(request.GetOffer())})
}

func (s *seat) cancelAdmissions(matches func(*pendingJoin) bool) {
	s.admissions = slices.DeleteFunc(s.admissions, func(j *pendingJoin) bool {
		cancels := matches(j)
		if cancels {
			j.cancel()
		}
		return cancels
	})
}

func (s *seat) admitJoiner(h handshake, j *pendingJoin) {
	s.cancelAdmissions(func(other *pendingJoin) bool { return other == j })
	welcome := s.session.welcome(roleOf(j.joiner))
	welcome.Resumed = true
	s.session.addJoiner(j.joiner, s.agent.connect(h, s.session, welcome))
	s.report()
	s.log().Info("somebody joined the host", "joiner", j.joiner.GetPlayer(), "path", h.conn.Path())
}

func (s *seat) dismiss(order *ctlpb.Dismiss) {
	if s.session == nil || s.session.key.Player != order.GetHost() {
		return
	}
	fits := func(wanted, has string) bool { return wanted == "" || wanted == has }
	matches := func(j *ctlpb.Joiner) bool {
		return fits(order.GetPlayer(), j.GetPlayer()) && fits(order.GetInvite(), j.GetInvite()) && fits(order.GetLogin(), j.GetLogin())
	}
	end := &playpb.End{Reason: playpb.EndReason_END_REASON_REMOVED}
	if order.GetLogin() != "" {
		end.Reason = playpb.EndReason_END_REASON_LOGGED_OUT
	}
	s.cancelAdmissions(func(j *pendingJoin) bool { return matches(j.joiner) })
	for _, p := range slices.Clone(s.session.joiners) {
		if matches(p.joiner) {
			s.dropJoiner(p, end, errors.New("dismissed"))
		}
	}
}

func (s *seat) dropJoiner(p *participant, end *playpb.End, cause error) {
	s.log().Info("somebody left the host", "joiner", p.player, "cause", cause)
	s.session.removeJoiner(p, end)
	s.report()
}

// serveJoiners sends each what is new, and drops those who are gone. It returns when to come again.
func (s *seat) serveJoiners(next time.Time) time.Time {
	if len(s.session.joiners) == 0 {
		return next
	}
	defer s.allowance.noteSince(time.Now())
	wait := s.session.joinersWait()
	for _, p := range slices.Clone(s.session.joiners) {
		p.stream.ShowWait(wait)
		again, err := p.stream.Flush(s.session.clock.now)
		if err == nil && p.isSilent() {
			err = errSilent
		}
		if err != nil {
			s.dropJoiner(p, nil, err)
			return time.Now()
		}
		next = earliest(next, again, p.heardAt().Add(transport.SilenceTimeout))
	}
	return next
}

// finalEnds are those after which the host does not go on elsewhere.
var finalEnds = []playpb.EndReason{
	playpb.EndReason_END_REASON_QUIT, playpb.EndReason_END_REASON_EXITED, playpb.EndReason_END_REASON_FAULT,
	playpb.EndReason_END_REASON_OPERATOR, playpb.EndReason_END_REASON_GAME_REMOVED, playpb.EndReason_END_REASON_LOGGED_OUT,
}

// releaseJoiners is for a session that ends, for the reason that its host is given.
func (s *seat) releaseJoiners(end *playpb.End) {
	s.cancelAdmissions(func(*pendingJoin) bool { return true })
	for _, p := range s.session.joiners {
		if slices.Contains(finalEnds, end.GetReason()) {
			s.session.hangUp(p, &playpb.End{Reason: playpb.EndReason_END_REASON_HOST_LEFT})
		} else {
			s.session.sendAway(p)
		}
	}
	s.session.joiners = nil
}
