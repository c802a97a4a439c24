package signaling

import (
	"crypto/rand"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/wsmsg"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// fleet is the server's view of every seat. The agents own the truth, and correct it with each status.
type fleet struct {
	mu     sync.Mutex
	agents []*agent
}

type agent struct {
	id, name string
	conn     *wsmsg.Conn
	seats    []*seat
	// addresses is where a TURN server may send to the agent.
	addresses []netip.AddrPort
}

type seat struct {
	agent  *agent
	number uint32
	// status is replaced, never changed, so it may be shared.
	status *ctlpb.SeatStatus
	// since is when the seat came into its state.
	since   time.Time
	address string

	// Of the latest claim. Its session is the secret in the WebSocket's address.
	session  string
	client   string
	reserved chan *ctlpb.Reserved
	// candidateRequests counts the times that the player has sent candidates.
	candidateRequests int
}

// claim is a seat set aside for a player under a new epoch.
type claim struct {
	agent    *agent
	seat     uint32
	epoch    uint64
	session  string
	reserved <-chan *ctlpb.Reserved
}

func (f *fleet) add(hello *ctlpb.Hello, conn *wsmsg.Conn) *agent {
	a := &agent{id: hello.GetAgent(), name: hello.GetName(), conn: conn}
	for number, status := range hello.GetSeats() {
		a.seats = append(a.seats, &seat{agent: a, number: uint32(number), status: status, since: time.Now()})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// An agent may dial again before its old link is seen to be dead.
	f.agents = append(slices.DeleteFunc(f.agents, func(old *agent) bool { return old.id == a.id }), a)
	return a
}

func (f *fleet) remove(a *agent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.agents = slices.DeleteFunc(f.agents, func(other *agent) bool { return other == a })
}

func (f *fleet) update(a *agent, status *ctlpb.SeatStatus) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A status from before the latest claim would free a seat that has just been given away.
	if s := a.seat(status.GetSeat()); s != nil && status.GetEpoch() >= s.status.GetEpoch() {
		s.setStatus(status)
	}
}

func (f *fleet) answer(a *agent, reserved *ctlpb.Reserved) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := a.seat(reserved.GetSeat()); s != nil && s.reserved != nil && reserved.GetEpoch() == s.status.GetEpoch() {
		s.reserved <- reserved
		s.reserved = nil
	}
}

func (a *agent) seat(number uint32) *seat {
	if number >= uint32(len(a.seats)) {
		return nil
	}
	return a.seats[number]
}

func (s *seat) setStatus(status *ctlpb.SeatStatus) {
	if status.GetState() != s.status.GetState() {
		s.since = time.Now()
	}
	s.status = status
}

// claim picks a seat and asks its agent for it, in one step, so that no two players get the same
// and an agent sees a seat's epochs in order.
func (f *fleet) claim(visitor Visitor, from caller, request *ctlpb.Reserve, seatsPerAddress int) (claim, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, err := place(f.agents, visitor, seatsPerAddress)
	if err != nil {
		return claim{}, err
	}
	if from.Reconnect && s.inUseByAnotherClient(from.Client) {
		return claim{}, errReplaced
	}
	if s.reserved != nil {
		close(s.reserved)
	}
	request.Seat, request.Epoch = s.number, s.status.GetEpoch()+1
	s.address, s.session, s.reserved = visitor.Address, rand.Text(), make(chan *ctlpb.Reserved, 1)
	s.client, s.candidateRequests = from.Client, 0
	s.setStatus(&ctlpb.SeatStatus{
		Seat:      s.number,
		Epoch:     request.GetEpoch(),
		State:     ctlpb.SeatState_SEAT_STATE_WAITING,
		Player:    request.GetPlayer(),
		Game:      request.GetGame(),
		BytesSent: s.status.GetBytesSent(),
	})
	s.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Reserve{Reserve: request}})
	return claim{s.agent, s.number, request.GetEpoch(), s.session, s.reserved}, nil
}

// find returns the claim on the first seat in use that matches.
func (f *fleet) find(matches func(*seat) bool) (claim, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, a := range f.agents {
		for _, s := range a.seats {
			if !s.idle() && matches(s) {
				return claim{agent: a, seat: s.number, epoch: s.status.GetEpoch()}, true
			}
		}
	}
	return claim{}, false
}

// inUseByAnotherClient is false when the client is not known, as after the agent has dialed again.
func (s *seat) inUseByAnotherClient(client string) bool {
	held := s.status.GetState() == ctlpb.SeatState_SEAT_STATE_HELD
	return !s.idle() && !held && s.client != "" && s.client != client
}

func (s *seat) idle() bool {
	return s.status.GetState() == ctlpb.SeatState_SEAT_STATE_IDLE
}
