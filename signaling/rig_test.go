package signaling

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	idle = ctlpb.SeatState_SEAT_STATE_IDLE
	busy = ctlpb.SeatState_SEAT_STATE_BUSY
	held = ctlpb.SeatState_SEAT_STATE_HELD
)

// rig is a fleet whose agents the test speaks for, in virtual time.
type rig struct {
	*fleet
	t *testing.T
}

func inRig(t *testing.T, test func(*testing.T, rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, rig{newFleet(new(2)), t}) })
}

// notebook is a link that keeps what it is sent.
type notebook struct{ orders []*ctlpb.Down }

func (n *notebook) Send(message proto.Message) { n.orders = append(n.orders, message.(*ctlpb.Down)) }
func (n *notebook) Done() <-chan struct{}      { return nil }

func (r rig) node(name string, seats int, region string) *agent {
	hello := &ctlpb.Hello{Agent: name, Name: name, Labels: map[string]string{"region": region}}
	for number := range uint32(seats) {
		hello.Seats = append(hello.Seats, &ctlpb.SeatStatus{Seat: number, State: idle})
	}
	return r.add(hello, &notebook{}, nil)
}

func requestOf(player string) request {
	return request{Caller: Caller{Player: player}, constraints: constraints{game: "demo"}}
}

// ask returns the node that the player gets, or their position in line, or the error's code.
func (r rig) ask(w request) string {
	c, err := r.claim(w)
	if place, waiting := errors.AsType[queued](err); waiting {
		return fmt.Sprint("position ", place.position)
	}
	if err != nil {
		return err.Error()
	}
	r.answer(c.agent, &ctlpb.Reserved{Seat: c.seat, Epoch: c.epoch})
	r.become(w.Player, busy)
	return c.agent.name
}

func (r rig) want(w request, outcome any) {
	r.t.Helper()
	if got := r.ask(w); got != fmt.Sprint(outcome) {
		r.t.Errorf("%s got %q, want %q", w.Player, got, outcome)
	}
}

func (r rig) become(player string, state ctlpb.SeatState) {
	s := r.byPlayer[player]
	status := &ctlpb.SeatStatus{Seat: s.number, Epoch: s.status.GetEpoch(), State: state, CanYield: state == held}
	if state != idle {
		status.Player, status.Game, status.Grant = player, s.status.GetGame(), s.signedGrant
	}
	r.update(s.agent, status)
}

func lastOrder(a *agent) *ctlpb.Down {
	orders := a.link.(*notebook).orders
	return orders[len(orders)-1]
}
