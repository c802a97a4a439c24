package alloc

import (
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// The commands that go to the agent of a seat which is in use.

const maxCandidateRequests = 16

// ErrUnknownSession is for a Reservation.Session that no seat has any more.
var ErrUnknownSession = api.UnknownSession.Errorf("the session has ended; ask for a new one")

// way is how commands name one connection to a seat: a host's by its epoch, and a joiner's by its admission.
type way struct {
	seat              *seat
	epoch, admission  uint64
	candidateRequests *int
}

func (al *Allocator) wayOf(session string) (_ way, found bool) {
	if s := al.bySession[session]; s != nil {
		return way{seat: s, epoch: s.status.GetEpoch(), candidateRequests: &s.candidateRequests}, true
	}
	if a := al.admissions[session]; a != nil && a.stands(time.Now()) {
		return way{seat: a.seat, admission: a.id, candidateRequests: &a.candidateRequests}, true
	}
	return way{}, false
}

// PassCandidates sends a player's later ICE candidates to their agent, which decides which of them to use.
func (al *Allocator) PassCandidates(session string, candidates []string) error {
	al.mu.Lock()
	defer al.mu.Unlock()
	w, found := al.wayOf(session)
	if !found {
		return ErrUnknownSession
	}
	*w.candidateRequests++
	if *w.candidateRequests > maxCandidateRequests {
		return api.TooManyCandidates.Errorf("a session may send candidates %d times", maxCandidateRequests)
	}
	message := &ctlpb.Candidates{Seat: w.seat.number, Epoch: w.epoch, Admission: w.admission, Candidates: candidates}
	w.seat.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Candidates{Candidates: message}})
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
	w, found := al.wayOf(order.Session)
	if found && order.Relay != "" {
		message := &ctlpb.Relay{Seat: w.seat.number, Epoch: w.epoch, Admission: w.admission, Id: order.Relay}
		w.seat.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Relay{Relay: message}})
	}
	return found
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
