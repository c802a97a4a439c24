package alloc

import (
	"net/netip"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const maxAgentAddresses = 64

// Connect adds an agent that has said hello. The caller passes each later message of the agent to handle,
// and calls disconnect when the connection ends.
func (al *Allocator) Connect(hello *ctlpb.Hello, conn AgentConn, welcome *ctlpb.Welcome) (handle func(*ctlpb.Up), disconnect func()) {
	a := al.add(hello, conn, welcome)
	return func(message *ctlpb.Up) { al.handleMessage(a, message) }, func() { al.remove(a) }
}

func (al *Allocator) handleMessage(a *agent, message *ctlpb.Up) {
	switch kind := message.GetKind().(type) {
	case *ctlpb.Up_Status:
		al.update(a, kind.Status)
	case *ctlpb.Up_Figures:
		al.update(a, kind.Figures.GetSeats()...)
	case *ctlpb.Up_Reserved:
		al.answer(a, kind.Reserved)
	case *ctlpb.Up_Load:
		al.setLoad(a, kind.Load)
	case *ctlpb.Up_Backlog:
		al.setBacklog(a, kind.Backlog)
	case *ctlpb.Up_Inventory:
		al.setInventory(a, kind.Inventory)
	case *ctlpb.Up_Addresses:
		al.setAddresses(a, kind.Addresses)
	}
}

// add sends the welcome itself, so that it comes before any command, and after the agent is known here.
func (al *Allocator) add(hello *ctlpb.Hello, conn AgentConn, welcome *ctlpb.Welcome) *agent {
	now := time.Now()
	a := &agent{id: hello.GetAgent(), name: hello.GetName(), labels: hello.GetLabels(), conn: conn, load: hello.GetLoad()}
	a.lastLoadAt, a.silenceTimeout = now, al.silenceTimeout
	a.only, a.lacks, a.full = setsOf(hello.GetInventory())
	a.backlog = backlogOf(hello.GetBacklog())
	al.mu.Lock()
	defer al.mu.Unlock()
	if len(al.agents) == 0 {
		// Another replica may have led meanwhile, so what this one knew no longer holds.
		al.firstConnectAt, al.departed = now, nil
	}
	// An agent may dial again before its old connection is seen to be dead. Its id alone is no secret.
	isSame := func(old *agent) bool { return old.id == a.id && old.name == a.name }
	if i := slices.IndexFunc(al.agents, isSame); i >= 0 {
		al.forget(al.agents[i])
	}
	al.departed = slices.DeleteFunc(al.departed, isSame)
	al.agents = append(al.agents, a)
	welcome.Drain = al.drained[a.name]
	conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Welcome{Welcome: welcome}})
	for number, status := range hello.GetSeats() {
		s := &seat{agent: a, number: uint32(number), since: now}
		al.passUsage(s, status.GetUsage())
		s.status = al.verify(s, status)
		a.seats = append(a.seats, s)
		al.noteConnection(s, now)
		al.index(s)
	}
	al.dispatch(now)
	return a
}

func (al *Allocator) remove(a *agent) {
	al.mu.Lock()
	defer al.mu.Unlock()
	al.forget(a)
}

func (al *Allocator) forget(a *agent) {
	if a.gone {
		return
	}
	now := time.Now()
	for _, s := range a.seats {
		if player := s.status.GetPlayer(); al.byPlayer[player] == s {
			al.absences.note(player, absence{unsettledUntil: now.Add(redialTimeout), displaced: true, disconnected: true}, now)
		}
		al.unindex(s)
		delete(al.unconnected, s)
	}
	a.gone = true
	al.departed = slices.DeleteFunc(al.departed, func(old *agent) bool { return now.Sub(old.lastLoadAt) > nodeTimeout })
	al.departed = append(al.departed, a)
	al.agents = slices.DeleteFunc(al.agents, func(other *agent) bool { return other == a })
}

func (al *Allocator) update(a *agent, statuses ...*ctlpb.SeatStatus) {
	al.mu.Lock()
	defer al.mu.Unlock()
	for _, status := range statuses {
		al.updateSeat(a, status)
	}
}

func (al *Allocator) updateSeat(a *agent, status *ctlpb.SeatStatus) {
	s := a.seat(status.GetSeat())
	if s == nil || a.gone {
		return
	}
	al.passUsage(s, status.GetUsage())
	// A status from before the latest reservation would free a seat that has just been given away.
	if status.GetEpoch() < s.status.GetEpoch() {
		return
	}
	now, player, hadGame := time.Now(), s.status.GetPlayer(), s.status.GetState() > ctlpb.SeatState_SEAT_STATE_WAITING
	if status.GetOver() && al.byPlayer[player] == s && al.config.GameOver != nil {
		al.config.GameOver(player)
	}
	al.setStatus(s, status)
	al.noteConnection(s, now)
	if s.idle() && hadGame && a.load.GetPhase().Draining() {
		al.absences.note(player, absence{displaced: true}, now)
	}
	if s.idle() || status.GetCanYield() {
		al.dispatch(now)
	}
}

// answer passes an agent's reply on to the request that waits for it.
func (al *Allocator) answer(a *agent, reserved *ctlpb.Reserved) {
	al.mu.Lock()
	defer al.mu.Unlock()
	if reserved.GetAdmission() != 0 {
		al.answerAdmission(a, reserved)
	} else if s := a.seat(reserved.GetSeat()); s != nil && s.reserved != nil && reserved.GetEpoch() == s.status.GetEpoch() {
		s.reserved <- reserved
		delete(al.absences.byPlayer, s.yielded)
		s.reserved, s.yielded = nil, ""
	}
}

func (al *Allocator) setLoad(a *agent, load *ctlpb.Load) {
	al.mu.Lock()
	defer al.mu.Unlock()
	now := time.Now()
	before := a.room(now)
	a.load, a.lastLoadAt = load, now
	al.repeatUsage(a, now)
	if a.room(now) > before {
		al.dispatch(now)
	}
}

func (al *Allocator) setInventory(a *agent, inventory *ctlpb.Inventory) {
	only, lacks, full := setsOf(inventory)
	al.mu.Lock()
	defer al.mu.Unlock()
	a.only, a.lacks, a.full = only, lacks, full
	al.dispatch(time.Now())
}

func setsOf(inventory *ctlpb.Inventory) (only, lacks, full map[string]bool) {
	if inventory.GetRestricted() {
		only = setOf(inventory.GetOnly())
	}
	return only, setOf(inventory.GetLacks()), setOf(inventory.GetFull())
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func (al *Allocator) setStatus(s *seat, status *ctlpb.SeatStatus) {
	al.unindex(s)
	status = al.verify(s, status)
	if status.GetState() != s.status.GetState() {
		s.since = time.Now()
	}
	s.status = status
	al.index(s)
}

func (al *Allocator) setAddresses(a *agent, report *ctlpb.Addresses) {
	var addresses []netip.AddrPort
	for _, text := range report.GetAddresses() {
		if address, err := netip.ParseAddrPort(text); err == nil && len(addresses) < maxAgentAddresses {
			addresses = append(addresses, address)
		}
	}
	al.mu.Lock()
	defer al.mu.Unlock()
	a.addresses = addresses
}

// AgentAddresses lists where the connected agents listen, which is all that a TURN server may relay to.
func (al *Allocator) AgentAddresses() []netip.AddrPort {
	al.mu.Lock()
	defer al.mu.Unlock()
	addresses := []netip.AddrPort{}
	for _, a := range al.agents {
		addresses = append(addresses, a.addresses...)
	}
	return addresses
}
