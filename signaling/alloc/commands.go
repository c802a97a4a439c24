package alloc

import (
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// The commands that go to the agent of a seat which is in use.

const maxCandidateRequests = 16

// ErrUnknownSession is for a Reservation.Session that no seat has any more.
var ErrUnknownSession = api.UnknownSession.Errorf("the session has ended; ask for a new one")

// PassCandidates sends a player's later ICE candidates to their agent, which decides which of them to use.
func (al *Allocator) PassCandidates(session string, candidates []string) error {
	al.mu.Lock()
	defer al.mu.Unlock()
	s := al.bySession[session]
	if s == nil {
		return ErrUnknownSession
	}
	s.candidateRequests++
	if s.candidateRequests > maxCandidateRequests {
		return api.TooManyCandidates.Errorf("a session may send candidates %d times", maxCandidateRequests)
	}
	message := &ctlpb.Candidates{Seat: s.number, Epoch: s.status.GetEpoch(), Candidates: candidates}
	s.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Candidates{Candidates: message}})
	return nil
}

// RelayOrder asks the agent of a session to dial a relay. With no relay, it asks only whether there is such a session.
type RelayOrder struct {
	Session string `json:"session"`
	Relay   string `json:"relay"`
}

// CallAgent carries the order out, and reports whether there is such a session.
func (al *Allocator) CallAgent(order RelayOrder) (found bool) {
	al.mu.Lock()
	defer al.mu.Unlock()
	s := al.bySession[order.Session]
	if s != nil && order.Relay != "" {
		message := &ctlpb.Relay{Seat: s.number, Epoch: s.status.GetEpoch(), Id: order.Relay}
		s.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Relay{Relay: message}})
	}
	return s != nil
}

// ReleaseOrder picks the games to end: those that match each field that is set. It needs a player or a game.
type ReleaseOrder struct {
	Player string `json:"player"`
	Game   string `json:"game"`
	// Login picks the seat that this login asked for, and OtherThanLogin any that it did not.
	Login          string              `json:"login"`
	OtherThanLogin string              `json:"other_than_login"`
	Reason         ctlpb.ReleaseReason `json:"reason"`
}

// ReleaseSeats asks agents to store and end games, and reports whether there were any. It does not wait for them.
func (al *Allocator) ReleaseSeats(order ReleaseOrder) (found bool) {
	al.mu.Lock()
	defer al.mu.Unlock()
	seats := al.byPlayer
	if order.Player != "" || order.Game == "" {
		seats = map[string]*seat{order.Player: al.byPlayer[order.Player]}
	}
	for _, s := range seats {
		if s != nil && order.matches(s) {
			s.release(order.Reason)
			found = true
		}
	}
	return found
}

func (o ReleaseOrder) matches(s *seat) bool {
	login := s.grant.GetLogin()
	return (o.Game == "" || o.Game == s.status.GetGame()) &&
		(o.Login == "" || o.Login == login) &&
		(o.OtherThanLogin == "" || o.OtherThanLogin != login)
}
