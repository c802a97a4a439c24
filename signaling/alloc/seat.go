package alloc

import (
	"net/netip"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// AgentConn is an agent's control connection. Send never waits.
type AgentConn interface {
	Send(proto.Message)
	Done() <-chan struct{}
}

// agent and seat are the server's view of what the agent owns. The Allocator's lock guards what changes.
type agent struct {
	id, name string
	labels   map[string]string
	conn     AgentConn
	seats    []*seat
	gone     bool

	// load is replaced, never changed.
	load           *ctlpb.Load
	lastLoadAt     time.Time
	silenceTimeout time.Duration
	// only, lacks and full are its inventory, by game. only is nil unless that is restricted.
	only, lacks, full map[string]bool
	backlog           backlog
	// addresses is where a TURN server may send to the agent.
	addresses       []netip.AddrPort
	usageRepeatedAt time.Time

	// These count seats, and waiting players for whom a seat is kept.
	inUse, yielding, promised int
}

type seat struct {
	agent  *agent
	number uint32
	// status is replaced, never changed, so it may be shared.
	status *ctlpb.SeatStatus
	// since is when the seat came into its state.
	since time.Time

	// Of the latest reservation. Its session is the secret in the WebSocket's address.
	address, session, client string
	reserved                 chan *ctlpb.Reserved
	// grant is for the player in status, and nil if that has none. signedGrant is the same as agents pass it on.
	grant       *ctlpb.Grant
	signedGrant []byte
	// yielded is the player whose game the agent stores before it answers that reservation.
	yielded string
	// candidateRequests counts the times that the player has sent candidates.
	candidateRequests int
}

func (a *agent) seat(number uint32) *seat {
	if number >= uint32(len(a.seats)) {
		return nil
	}
	return a.seats[number]
}

// silent reports whether the agent is taken for dead. Its connection may take longer to fail.
func (a *agent) silent(now time.Time) bool {
	return now.Sub(a.lastLoadAt) > a.silenceTimeout
}

// hasGame reports whether the agent has what it takes to play a game.
func (a *agent) hasGame(game string) bool {
	return !a.lacks[game] && (a.only == nil || a.only[game])
}

// free counts the idle seats that may be filled.
func (a *agent) free() int {
	seats := len(a.seats)
	if a.load != nil && a.load.Seats != nil {
		seats = min(seats, int(a.load.GetSeats()))
	}
	return max(seats-a.inUse, 0)
}

func (a *agent) takesPlayers(now time.Time) bool {
	return !a.gone && !a.silent(now) && !a.load.GetPhase().Draining() && !a.load.GetFull()
}

// room counts the players that the agent could take now, beyond those that it is kept for.
func (a *agent) room(now time.Time) int {
	if !a.takesPlayers(now) {
		return 0
	}
	return a.free() + a.yielding - a.promised
}

func (s *seat) idle() bool {
	return s.status.GetState() == ctlpb.SeatState_SEAT_STATE_IDLE
}

func (s *seat) held() bool {
	return s.status.GetState() == ctlpb.SeatState_SEAT_STATE_HELD
}

// inUseByAnotherClient is false when the client is not known, as after the agent has dialed again.
func (s *seat) inUseByAnotherClient(client string) bool {
	return !s.idle() && !s.held() && s.client != "" && s.client != client
}

func (s *seat) release(reason ctlpb.ReleaseReason) {
	release := &ctlpb.Release{Seat: s.number, Epoch: s.status.GetEpoch(), Reason: reason}
	s.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Release{Release: release}})
}
