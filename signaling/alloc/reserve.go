package alloc

import (
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var (
	errNoSeat        = api.NoSeat.Errorf("all seats are taken; try again soon")
	errNoAgent       = api.Unavailable.Errorf("no node is ready to run games; try again soon")
	errNoNodeHasGame = api.Unavailable.Errorf("no node can run this game now; try again later")
	errCannotStart   = api.Unavailable.Errorf(
		"the server could not fetch the game or its saves, or has no emulator free for it; try again soon")
	errReplaced = api.Replaced.Errorf("a newer request of the same player took the seat")
	// errUnsettled says to wait, for a few seconds at most, until agents have said who sits on their seats.
	errUnsettled = errors.New("the player's game may still turn up")
	// errSeatSoon says to wait a moment before refusing the player.
	errSeatSoon = errors.New("a seat may be about to come free")
	// errStaleLease asks for the lease to be read again, since there is a seat now.
	errStaleLease = errors.New("the lease was read before a wait")
)

// Caller is who made a request.
type Caller struct {
	// Player is a stable id. A player has at most one seat.
	Player string
	// Name is what others in their game see. A guest has none.
	Name string
	// Network is their address as limits count it, on seats and on what they store. Empty means no limit.
	Network string
	// Login names the login that they came with.
	Login string
	Guest bool
}

// Request asks for a seat.
type Request struct {
	Caller
	Constraints
	// Digest names the version of the game in which a new session begins.
	Digest string
	// These are as in api.SessionRequest.
	Offer, Client   string
	Reconnect, Wait bool
	Position        int

	lease openLease
	// leaseIsStale says that the request has waited since the lease was read.
	leaseIsStale bool
	// wasNext says that their turn had come, and the seat fell through.
	wasNext bool
	// stragglers says that agents may still be connected to a former leader.
	stragglers bool
}

// Reservation is a seat set aside for a player under a new epoch, or a joiner's way to the host's seat.
type Reservation struct {
	AgentID string
	Seat    uint32
	Epoch   uint64
	// Admission stands for the epoch of a joiner.
	Admission uint64
	// Session is the secret by which the player names the seat in later requests.
	Session string
	// Answer is the agent's, to the WebRTC offer. It is empty if there was no usable one.
	Answer string

	agent    *agent
	reserved <-chan *ctlpb.Reserved
}

// queued is the error for a player who has a position in the queue.
type queued struct {
	position int
	// isNew says that the player has not been told this position yet.
	isNew bool
	// changed is nil if only time will bring news.
	changed <-chan struct{}
	// request counts the times that they have asked.
	request int
}

func (queued) Error() string { return errNoSeat.Message }

func (q queued) refusal() error {
	refusal := *errNoSeat
	refusal.Position = q.position
	return &refusal
}

// tryReserve picks a seat and asks its agent for it, in one step, so that no two players get the same
// and an agent sees a seat's epochs in order.
func (al *Allocator) tryReserve(r Request) (Reservation, error) {
	al.mu.Lock()
	defer al.mu.Unlock()
	now := time.Now()
	own := al.byPlayer[r.Player]
	s, err := al.findSeat(r, own, now)
	if errors.Is(err, errSavesWaiting) || errors.Is(err, errSavesFull) {
		al.skipTurn(r, now)
	}
	if err != nil {
		return Reservation{}, err
	}
	if r.leaseIsStale {
		return Reservation{}, errStaleLease
	}
	if own != nil && own != s {
		own.release(ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER)
		delete(al.byPlayer, r.Player)
	}
	return al.reserve(s, r, now), nil
}

// findSeat returns the player's own seat if it will do, or else another.
func (al *Allocator) findSeat(r Request, own *seat, now time.Time) (_ *seat, err error) {
	ownAnswers := own != nil && !own.agent.silent(now)
	if ownAnswers && r.Reconnect && own.inUseByAnotherClient(r.Client) {
		return nil, errReplaced
	}
	if r.holder, err = al.findProgress(r, own, now); err != nil {
		return nil, err
	}
	if ownAnswers && r.isMetBySeat(own) {
		return own, nil
	}
	return al.findRoom(r, own != nil, now)
}

// isMetBySeat lets a game that runs go on where it is, even if it is no longer assigned there.
func (c Constraints) isMetBySeat(s *seat) bool {
	runsThere := s.status.GetGame() == c.Game && !slices.Contains(c.refusedBy, s.agent.id)
	return runsThere && (c.holder == nil || c.holder == s.agent) || c.isMetBy(s.agent)
}

// findRoom returns a seat for a player with none that they can use.
func (al *Allocator) findRoom(r Request, hasSeat bool, now time.Time) (*seat, error) {
	away, known := al.absences.of(r.Player, now)
	// After an election or an outage, nobody knows who sits on the agents that have yet to dial.
	maySit := away.disconnected || !known && r.Reconnect && r.Position == 0
	redialing := r.stragglers || now.Before(al.firstConnectAt.Add(redialTimeout))
	if !hasSeat && (now.Before(away.unsettledUntil) || maySit && redialing) {
		return nil, errUnsettled
	}
	waiting := al.queue.byPlayer[r.Player]
	// A player whom a drain or a dead node has displaced was counted when they began.
	isNew := !hasSeat && !away.displaced && (waiting == nil || !waiting.displaced)
	addressFull := isNew && waiting == nil && al.addressIsFull(r.Network)
	hasShare := isNew && al.hasShare(r.Network, al.share())
	if isNew && waiting == nil && !addressFull && r.Reconnect && r.Wait && al.awaitsReturns(now) {
		waiting = al.queue.rejoin(r.Caller, r.Position)
	}
	if waiting != nil {
		// They compete afresh for what they were promised, since that agent may have filled up or gone.
		waiting.renew(r.Constraints, now)
		waiting.promise(nil)
	}
	al.dispatch(now)
	if waiting != nil && waiting.promised != nil {
		if waiting.former > 0 && al.awaitsReturns(now) {
			// The seat is kept from newcomers, but one who was playing may yet come for it.
			inQueue := al.queue.report(waiting)
			inQueue.changed = nil
			return nil, inQueue
		}
		return waiting.promised.freeSeat(), nil
	}
	if a := schedule(al.agents, r.Constraints, now); a != nil && !addressFull && !hasShare {
		return a.freeSeat(), nil
	}
	switch unconnected, soon := al.findUnconnected(r, addressFull || hasShare, now); {
	case unconnected != nil:
		return unconnected, nil
	case addressFull, hasShare && !r.Wait:
		return nil, errAddressFull
	case soon && waiting == nil:
		return nil, errSeatSoon
	case r.holder != nil:
		return nil, r.holder.waitingError(r.lease)
	case !r.Wait && slices.ContainsFunc(al.agents, func(a *agent) bool { return a.silent(now) && r.isMetBy(a) }):
		// On a starved machine, an agent that is still connected may only be late.
		return nil, errSeatSoon
	}
	return nil, al.enqueueOrRefuse(r, away.displaced || hasSeat || r.wasNext, now)
}

// enqueueOrRefuse puts the player in the queue if they asked to wait, and if waiting can help.
func (al *Allocator) enqueueOrRefuse(r Request, displaced bool, now time.Time) error {
	hopeless := len(al.agents) > 0 && !slices.ContainsFunc(al.agents, r.mayBeMetBy)
	switch {
	case hopeless && len(r.refusedBy) > 0:
		return errCannotStart
	case hopeless:
		al.queue.leave(r.Player)
		return errNoNodeHasGame
	case !r.Wait && len(al.agents) == 0:
		return errNoAgent
	case !r.Wait:
		return errNoSeat
	}
	waiting := al.queue.byPlayer[r.Player]
	if waiting == nil {
		waiting = al.queue.join(r.Caller, displaced)
		if waiting == nil {
			return errNoSeat
		}
		waiting.renew(r.Constraints, now)
	}
	return al.queue.report(waiting)
}

// report notes that the waiter is told their position.
func (q *queue) report(waiting *waiter) queued {
	reported := waiting.reported
	waiting.reported = q.position(waiting)
	// Far back, the position changes with every seat, and to answer at once would have clients spin.
	isNew := reported == 0 || reported != waiting.reported && waiting.reported <= nearFront
	return queued{waiting.reported, isNew, waiting.changed, waiting.requests}
}

func (al *Allocator) reserve(s *seat, r Request, now time.Time) Reservation {
	al.queue.leave(r.Player)
	holder := s.status.GetPlayer()
	if s.reserved != nil {
		// Only the same player's older request has been replaced. Another's asks for a seat again.
		if holder != r.Player {
			s.reserved <- &ctlpb.Reserved{Refusal: "the seat went to another player"}
		}
		close(s.reserved)
	}
	al.unindex(s)
	if !s.idle() && holder != r.Player {
		delete(al.unconnected, s)
		s.yielded = holder
		al.absences.note(holder, absence{unsettledUntil: now.Add(yieldTimeout)}, now)
	}
	s.address, s.session, s.client = r.Network, rand.Text(), r.Client
	s.reserved, s.candidateRequests, s.since = make(chan *ctlpb.Reserved, 1), 0, now
	var joiners []*ctlpb.Joiner
	if holder == r.Player {
		joiners = s.status.GetJoiners()
	}
	s.status = &ctlpb.SeatStatus{
		Seat:      s.number,
		Epoch:     s.status.GetEpoch() + 1,
		State:     ctlpb.SeatState_SEAT_STATE_WAITING,
		Player:    r.Player,
		Game:      r.Game,
		BytesSent: s.status.GetBytesSent(),
		Joiners:   joiners,
	}
	s.grant = &ctlpb.Grant{
		Agent: s.agent.id, Node: s.agent.name, Seat: s.number, Player: r.Player, Game: r.Game,
		Lease: grant.NewLease(), IssuedUnixMs: now.UnixMilli(), Guest: r.Guest, Network: r.Network, Login: r.Login,
	}
	s.signedGrant = al.config.GrantKey.Sign(s.grant)
	al.index(s)
	command := &ctlpb.Reserve{
		Seat: s.number, Epoch: s.status.GetEpoch(), Player: r.Player, Game: r.Game,
		Package: r.Digest, Offer: r.Offer, Grant: s.signedGrant, Name: r.Name,
	}
	s.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Reserve{Reserve: command}})
	return Reservation{AgentID: s.agent.id, Seat: s.number, Epoch: command.GetEpoch(), Session: s.session, agent: s.agent, reserved: s.reserved}
}

func (al *Allocator) isSilent(a *agent) bool {
	al.mu.Lock()
	defer al.mu.Unlock()
	return a.silent(time.Now())
}
