package signaling

import (
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var (
	errNoSeat = api.NoSeat.Errorf(
		"all seats are taken; try again soon")
	errNoAgent = api.Unavailable.Errorf(
		"no node is ready to run games; try again soon")
	errNoNodeHasGame = api.Unavailable.Errorf(
		"no node can run this game now; try again later")
	errCannotStart = api.Unavailable.Errorf(
		"the server could not fetch the game or its saves, or has no emulator free for it; try again soon")
	errReplaced = api.Replaced.Errorf(
		"a newer request of the same player took the seat")
	// errUnsettled passes within a few seconds.
	errUnsettled = errors.New("the player's game may still turn up")
	// errStaleLease asks for the lease to be read again, since there is a seat now.
	errStaleLease = errors.New("the lease was read before a wait")
)

// request is a request for a seat.
type request struct {
	Caller
	page
	constraints
	digest, offer string
	lease         openLease
	// leaseIsStale says that the request has waited since the lease was read.
	leaseIsStale bool
	// wait asks for a place in line, if there is no seat.
	wait bool
	// wasNext says that their turn had come, and the seat fell through.
	wasNext bool
	// stragglers says that agents may still be linked to a former leader.
	stragglers bool
}

// claim is a seat set aside for a player under a new epoch.
type claim struct {
	agent    *agent
	seat     uint32
	epoch    uint64
	session  string
	reserved <-chan *ctlpb.Reserved
}

// queued is the error for a player who has a place in line.
type queued struct {
	position int
	// isNew says that the player has not been told this position yet.
	isNew bool
	news  <-chan struct{}
	// request counts the times that they have asked.
	request int
}

func (queued) Error() string { return errNoSeat.Message }

func (l queued) refusal() error {
	refusal := *errNoSeat
	refusal.Position = l.position
	return &refusal
}

// claim picks a seat and asks its agent for it, in one step, so that no two players get the same
// and an agent sees a seat's epochs in order.
func (f *fleet) claim(w request) (claim, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	own := f.byPlayer[w.Player]
	s, err := f.findSeat(w, own, now)
	if errors.Is(err, errSavesWaiting) || errors.Is(err, errSavesFull) {
		f.standAside(w, now)
	}
	if err != nil {
		return claim{}, err
	}
	if w.leaseIsStale {
		return claim{}, errStaleLease
	}
	if own != nil && own != s {
		own.release(ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER)
		delete(f.byPlayer, w.Player)
	}
	return f.reserve(s, w, now), nil
}

// findSeat returns the player's own seat if it will do, or else another.
func (f *fleet) findSeat(w request, own *seat, now time.Time) (_ *seat, err error) {
	ownAnswers := own != nil && !own.agent.silent(now)
	if ownAnswers && w.Reconnect && own.inUseByAnotherClient(w.Client) {
		return nil, errReplaced
	}
	if w.holder, err = f.findProgress(w, own, now); err != nil {
		return nil, err
	}
	if ownAnswers && w.isMetBySeat(own) {
		return own, nil
	}
	return f.findRoom(w, own != nil, now)
}

// isMetBySeat lets a game that runs go on where it is, even if it is no longer assigned there.
func (n constraints) isMetBySeat(s *seat) bool {
	runsThere := s.status.GetGame() == n.game && !slices.Contains(n.refusedBy, s.agent.id)
	return runsThere && (n.holder == nil || n.holder == s.agent) || n.isMetBy(s.agent)
}

// findRoom returns a seat for a player with none that they can use.
func (f *fleet) findRoom(w request, hasSeat bool, now time.Time) (*seat, error) {
	away, known := f.absences.of(w.Player, now)
	// After an election or an outage, nobody knows who sits on the agents that have yet to dial.
	maySit := away.unlinked || !known && w.Reconnect
	relinking := w.stragglers || now.Before(f.firstLinkAt.Add(relinkTime))
	if !hasSeat && (now.Before(away.unsettledUntil) || maySit && relinking) {
		return nil, errUnsettled
	}
	waiting := f.queue.byPlayer[w.Player]
	// A player whom a drain or a dead node has displaced was counted when they began.
	isNew := !hasSeat && !away.displaced && (waiting == nil || !waiting.displaced)
	addressFull := isNew && waiting == nil && f.addressIsFull(w.Network)
	hasShare := isNew && f.hasShare(w.Network, f.share())
	if waiting != nil {
		// They compete afresh for what they were promised, since that agent may have filled up or gone.
		waiting.ask(w.constraints, now)
		waiting.promise(nil)
	}
	f.dispatch(now)
	if waiting != nil && waiting.promised != nil {
		return waiting.promised.vacancy(), nil
	}
	if a := place(f.agents, w.constraints, now); a != nil && !addressFull && !hasShare {
		return a.vacancy(), nil
	}
	switch unconnected, soon := f.findUnconnected(w, addressFull || hasShare, now); {
	case unconnected != nil:
		return unconnected, nil
	case addressFull, hasShare && !w.wait:
		return nil, errAddressFull
	case soon && waiting == nil:
		return nil, errSeatSoon
	case w.holder != nil:
		return nil, w.holder.waitingError(w.lease)
	}
	return nil, f.enqueueOrRefuse(w, away.displaced || hasSeat || w.wasNext, now)
}

// enqueueOrRefuse puts the player in line if they wish, and if waiting can help.
func (f *fleet) enqueueOrRefuse(w request, displaced bool, now time.Time) error {
	hopeless := len(f.agents) > 0 && !slices.ContainsFunc(f.agents, w.mayBeMetBy)
	switch {
	case hopeless && len(w.refusedBy) > 0:
		return errCannotStart
	case hopeless:
		f.queue.leave(w.Player)
		return errNoNodeHasGame
	case !w.wait && len(f.agents) == 0:
		return errNoAgent
	case !w.wait:
		return errNoSeat
	}
	waiting := f.queue.byPlayer[w.Player]
	if waiting == nil {
		if waiting = f.queue.join(w.Caller, displaced); waiting == nil {
			return errNoSeat
		}
		waiting.ask(w.constraints, now)
	}
	told := waiting.told
	waiting.told = f.queue.position(waiting)
	// Far back, the position changes with every seat, and to answer at once would have clients spin.
	return queued{waiting.told, told == 0 || told != waiting.told && waiting.told <= nearFront, waiting.news, waiting.requests}
}

func (f *fleet) reserve(s *seat, w request, now time.Time) claim {
	f.queue.leave(w.Player)
	holder := s.status.GetPlayer()
	if s.reserved != nil {
		// Only the same player's older request has been replaced. Another's asks for a seat again.
		if holder != w.Player {
			s.reserved <- &ctlpb.Reserved{Refusal: "the seat went to another player"}
		}
		close(s.reserved)
	}
	f.unindex(s)
	if !s.idle() && holder != w.Player {
		delete(f.unconnected, s)
		s.yielded = holder
		f.absences.note(holder, absence{unsettledUntil: now.Add(yieldTime)}, now)
	}
	s.address, s.session, s.client = w.Network, rand.Text(), w.Client
	s.reserved, s.candidateRequests, s.since = make(chan *ctlpb.Reserved, 1), 0, now
	s.status = &ctlpb.SeatStatus{
		Seat:      s.number,
		Epoch:     s.status.GetEpoch() + 1,
		State:     ctlpb.SeatState_SEAT_STATE_WAITING,
		Player:    w.Player,
		Game:      w.game,
		BytesSent: s.status.GetBytesSent(),
	}
	s.grant = &ctlpb.Grant{
		Agent: s.agent.id, Node: s.agent.name, Seat: s.number, Player: w.Player, Game: w.game,
		Lease: grant.NewLease(), IssuedUnixMs: now.UnixMilli(), Guest: w.Guest, Network: w.Network, Login: w.Login,
	}
	s.signedGrant = f.grantKey.Sign(s.grant)
	f.index(s)
	request := &ctlpb.Reserve{
		Seat: s.number, Epoch: s.status.GetEpoch(), Player: w.Player, Game: w.game,
		Package: w.digest, Offer: w.offer, Grant: s.signedGrant,
	}
	s.agent.link.Send(&ctlpb.Down{Kind: &ctlpb.Down_Reserve{Reserve: request}})
	return claim{s.agent, s.number, request.GetEpoch(), s.session, s.reserved}
}

func (f *fleet) isSilent(a *agent) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return a.silent(time.Now())
}
