package signaling

import (
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// fleet is the server's view of every seat. The agents own the truth, and correct it with each status.
type fleet struct {
	// seatsPerAddress is nil for the default limits.
	seatsPerAddress *int
	grantKey        grant.Key
	waitForNode     time.Duration

	mu     sync.Mutex
	agents []*agent
	// departed holds the agents that have left lately, as they last stood.
	departed []*agent
	// firstLinkAt is when the fleet last ceased to be empty.
	firstLinkAt time.Time
	// These index the seats in use. A seat that can yield counts against no address.
	byPlayer, bySession map[string]*seat
	perAddress          map[string]int
	// unconnected holds the seats that nobody has connected to, with when each was ready for that.
	unconnected map[*seat]time.Time
	queue       queue
	absences    absences
}

func newFleet(seatsPerAddress *int) *fleet {
	return &fleet{
		seatsPerAddress: seatsPerAddress,
		waitForNode:     defaultWaitForNode,
		byPlayer:        map[string]*seat{},
		bySession:       map[string]*seat{},
		perAddress:      map[string]int{},
		unconnected:     map[*seat]time.Time{},
		queue:           queue{byPlayer: map[string]*waiter{}, perAddress: map[string]int{}},
		absences:        absences{byPlayer: map[string]absence{}},
	}
}

// add sends the welcome itself, so that it comes before any order, and after the agent is known here.
func (f *fleet) add(hello *ctlpb.Hello, link agentLink, welcome *ctlpb.Welcome) *agent {
	now := time.Now()
	a := &agent{id: hello.GetAgent(), name: hello.GetName(), labels: hello.GetLabels(), link: link, load: hello.GetLoad(), lastLoadAt: now}
	a.only, a.lacks, a.full = setsOf(hello.GetInventory())
	a.backlog = backlogOf(hello.GetBacklog())
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.agents) == 0 {
		// Another replica may have led meanwhile, so what this one knew no longer holds.
		f.firstLinkAt, f.departed = now, nil
	}
	// An agent may dial again before its old link is seen to be dead. Its id alone is no secret.
	isSame := func(old *agent) bool { return old.id == a.id && old.name == a.name }
	if i := slices.IndexFunc(f.agents, isSame); i >= 0 {
		f.forget(f.agents[i])
	}
	f.departed = slices.DeleteFunc(f.departed, isSame)
	f.agents = append(f.agents, a)
	link.Send(&ctlpb.Down{Kind: &ctlpb.Down_Welcome{Welcome: welcome}})
	for number, status := range hello.GetSeats() {
		s := &seat{agent: a, number: uint32(number), since: now}
		s.status = f.verify(s, status)
		a.seats = append(a.seats, s)
		f.noteConnection(s, now)
		f.index(s)
	}
	f.dispatch(now)
	return a
}

func (f *fleet) remove(a *agent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forget(a)
}

func (f *fleet) forget(a *agent) {
	if a.gone {
		return
	}
	now := time.Now()
	for _, s := range a.seats {
		if player := s.status.GetPlayer(); f.byPlayer[player] == s {
			f.absences.note(player, absence{unsettledUntil: now.Add(relinkTime), displaced: true, unlinked: true}, now)
		}
		f.unindex(s)
		delete(f.unconnected, s)
	}
	a.gone = true
	f.departed = slices.DeleteFunc(f.departed, func(old *agent) bool { return now.Sub(old.lastLoadAt) > f.waitForNode })
	f.departed = append(f.departed, a)
	f.agents = slices.DeleteFunc(f.agents, func(other *agent) bool { return other == a })
}

func (f *fleet) update(a *agent, statuses ...*ctlpb.SeatStatus) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, status := range statuses {
		f.updateSeat(a, status)
	}
}

func (f *fleet) updateSeat(a *agent, status *ctlpb.SeatStatus) {
	s := a.seat(status.GetSeat())
	// A status from before the latest claim would free a seat that has just been given away.
	if s == nil || a.gone || status.GetEpoch() < s.status.GetEpoch() {
		return
	}
	now, player, hadGame := time.Now(), s.status.GetPlayer(), s.status.GetState() > ctlpb.SeatState_SEAT_STATE_WAITING
	f.setStatus(s, status)
	f.noteConnection(s, now)
	if s.idle() && hadGame && a.load.GetDraining() {
		f.absences.note(player, absence{displaced: true}, now)
	}
	if s.idle() || status.GetCanYield() {
		f.dispatch(now)
	}
}

func (f *fleet) answer(a *agent, reserved *ctlpb.Reserved) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := a.seat(reserved.GetSeat()); s != nil && s.reserved != nil && reserved.GetEpoch() == s.status.GetEpoch() {
		s.reserved <- reserved
		delete(f.absences.byPlayer, s.yielded)
		s.reserved, s.yielded = nil, ""
	}
}

func (f *fleet) setLoad(a *agent, load *ctlpb.Load) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	before := a.room(now)
	a.load, a.lastLoadAt = load, now
	if a.room(now) > before {
		f.dispatch(now)
	}
}

func (f *fleet) setInventory(a *agent, stock *ctlpb.Inventory) {
	only, lacks, full := setsOf(stock)
	f.mu.Lock()
	defer f.mu.Unlock()
	a.only, a.lacks, a.full = only, lacks, full
	f.dispatch(time.Now())
}

func setsOf(stock *ctlpb.Inventory) (only, lacks, full map[string]bool) {
	return setOf(stock.GetOnly()), setOf(stock.GetLacks()), setOf(stock.GetFull())
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func (f *fleet) setStatus(s *seat, status *ctlpb.SeatStatus) {
	f.unindex(s)
	status = f.verify(s, status)
	if status.GetState() != s.status.GetState() {
		s.since = time.Now()
	}
	s.status = status
	f.index(s)
}

func (f *fleet) index(s *seat) {
	if s.idle() {
		return
	}
	f.count(s, 1)
	if s.session != "" {
		f.bySession[s.session] = s
	}
	// A player can come by a second seat while the first one's agent is cut off. The older one goes.
	player := s.status.GetPlayer()
	switch other := f.byPlayer[player]; {
	case s.grant == nil:
	case other == nil:
		f.byPlayer[player] = s
		delete(f.absences.byPlayer, player)
	case s.grant.GetIssuedUnixMs() > other.grant.GetIssuedUnixMs():
		other.release(ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER)
		f.byPlayer[player] = s
	default:
		s.release(ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER)
	}
}

func (f *fleet) unindex(s *seat) {
	if s.idle() {
		return
	}
	f.count(s, -1)
	delete(f.bySession, s.session)
	if player := s.status.GetPlayer(); f.byPlayer[player] == s {
		delete(f.byPlayer, player)
	}
}

func (f *fleet) count(s *seat, change int) {
	s.agent.inUse += change
	if s.status.GetCanYield() {
		s.agent.yielding += change
	} else {
		addTo(f.perAddress, s.address, change)
	}
}

func addTo(counts map[string]int, key string, change int) {
	if counts[key] += change; counts[key] == 0 {
		delete(counts, key)
	}
}
