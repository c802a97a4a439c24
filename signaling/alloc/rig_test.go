package alloc

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	idle = ctlpb.SeatState_SEAT_STATE_IDLE
	busy = ctlpb.SeatState_SEAT_STATE_BUSY
	held = ctlpb.SeatState_SEAT_STATE_HELD
)

// rig is an Allocator whose agents the test speaks for, in virtual time.
type rig struct {
	*Allocator
	t *testing.T
}

// newAllocator never takes an agent for dead, so the agents need not keep sending their load.
func newAllocator() *Allocator {
	al := New(Config{
		SeatsPerAddress:   new(2),
		ExpectsStragglers: func() bool { return false }, Log: slog.New(slog.DiscardHandler),
	})
	al.silenceTimeout = 1000 * time.Hour
	return al
}

func inRig(t *testing.T, test func(*testing.T, rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, rig{newAllocator(), t}) })
}

// recorder is a connection that keeps what it is sent.
type recorder struct{ commands []*ctlpb.Down }

func (n *recorder) Send(message proto.Message) {
	n.commands = append(n.commands, message.(*ctlpb.Down))
}
func (n *recorder) Done() <-chan struct{} { return nil }

func (r rig) node(name string, seats int, region string) *agent {
	hello := &ctlpb.Hello{Agent: name, Name: name, Labels: map[string]string{"region": region}}
	for number := range uint32(seats) {
		hello.Seats = append(hello.Seats, &ctlpb.SeatStatus{Seat: number, State: idle})
	}
	return r.add(hello, &recorder{}, &ctlpb.Welcome{})
}

func requestOf(player string) Request {
	return Request{Caller: Caller{Player: player}, Constraints: Constraints{Game: "demo"}}
}

// ask returns the node that the player gets, or their position in the queue, or the error's code.
func (r rig) ask(w Request) string {
	c, err := r.tryReserve(w)
	if inQueue, waiting := errors.AsType[queued](err); waiting {
		return fmt.Sprint("position ", inQueue.position)
	}
	if err != nil {
		return err.Error()
	}
	r.answer(c.agent, &ctlpb.Reserved{Seat: c.Seat, Epoch: c.Epoch})
	r.become(w.Player, busy)
	return c.agent.name
}

func (r rig) want(w Request, outcome any) {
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

func lastCommand(a *agent) *ctlpb.Down {
	commands := a.conn.(*recorder).commands
	return commands[len(commands)-1]
}
