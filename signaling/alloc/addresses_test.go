package alloc

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

func requestFrom(address string, number int) Request {
	w := requestOf(fmt.Sprint(address, "#", number))
	w.Network = address
	return w
}

func waitingFrom(address string, number int) Request {
	w := requestFrom(address, number)
	w.Wait = true
	return w
}

// reserveOnly asks for a seat and never connects.
func (r rig) reserveOnly(w Request) {
	if c, err := r.tryReserve(w); err == nil {
		r.become(w.Player, ctlpb.SeatState_SEAT_STATE_WAITING)
		r.answer(c.agent, &ctlpb.Reserved{Seat: c.Seat, Epoch: c.Epoch})
	}
}

func TestNoAddressTakesEverythingByDefault(t *testing.T) {
	for _, c := range []struct {
		address               string
		seats, seated, queued int
	}{
		{"203.0.113.7", 50, 16, 0},
		{"2001:db8::/64", 50, 16, 0},
		{"203.0.113.7", 10, 9, 7},
		{"10.0.0.1", 50, 45, 16},
		{"127.0.0.1", 50, 45, 16},
		{"fd00::/64", 50, 45, 16},
		{"192.168.1.7", 2, 2, 16},
		{"", 50, 50, 250},
	} {
		t.Run(fmt.Sprint(c.address, " of ", c.seats), func(t *testing.T) {
			inRig(t, func(t *testing.T, r rig) {
				r.config.SeatsPerAddress = nil
				r.node("a", c.seats, "")
				for i := range 300 {
					r.ask(waitingFrom(c.address, i))
				}
				if len(r.byPlayer) != c.seated || len(r.queue.waiters) != c.queued {
					t.Errorf("%d are seated and %d queued", len(r.byPlayer), len(r.queue.waiters))
				}
				if c.seated < c.seats {
					r.want(requestFrom(c.address, 300), errAddressFull)
					r.want(requestFrom("198.51.100.1", 0), "a")
				}
			})
		})
	}
}

func TestAddressWithItsShareIsServedAsItsOwnPlayersLeave(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.config.SeatsPerAddress = nil
		r.node("a", 10, "")
		for i := range 9 {
			r.want(requestFrom("10.0.0.1", i), "a")
		}
		r.want(waitingFrom("10.0.0.1", 9), "position 1")
		r.become("10.0.0.1#0", idle)
		r.want(waitingFrom("10.0.0.1", 9), "a")

		r.config.SeatsPerAddress = new(0)
		r.want(requestFrom("10.0.0.1", 10), "a")
	})
}

func TestDisplacedPlayersAreNotHeldToTheirAddressesShare(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.config.SeatsPerAddress = nil
		a := r.node("a", 3, "")
		r.node("b", 5, "")
		for i, node := range []string{"a", "a", "a", "b", "b", "b"} {
			r.want(requestFrom("10.0.0.1", i), node)
		}
		r.remove(a)
		time.Sleep(redialTimeout)
		r.want(waitingFrom("10.0.0.1", 0), "b")
		r.want(waitingFrom("10.0.0.1", 1), "b")
		r.want(waitingFrom("10.0.0.1", 2), "position 1")
		r.node("c", 1, "")
		r.want(waitingFrom("10.0.0.1", 2), "c")
	})
}

func TestSeatsThatNobodyConnectsToKeepNobodyOut(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.config.SeatsPerAddress = nil
		r.node("a", 50, "")
		hoard := func() {
			for i := range 64 {
				r.reserveOnly(waitingFrom(fmt.Sprint("203.0.113.", i/16), i))
			}
		}
		hoard()
		r.want(requestFrom("198.51.100.0", 0), errSeatSoon)
		for i := range 30 {
			// Asking again buys no time.
			hoard()
			time.Sleep(hoardTimeout)
			r.want(requestFrom(fmt.Sprint("198.51.100.", i), i), "a")
		}
		if problem := r.audit(); problem != "" {
			t.Error(problem)
		}
	})
}

func TestPlayerHasTimeToConnect(t *testing.T) {
	for address, refusal := range map[string]error{"198.51.100.1": errNoSeat, "203.0.113.7": errAddressFull} {
		inRig(t, func(t *testing.T, r rig) {
			r.config.SeatsPerAddress = new(1)
			r.node("a", 1, "")
			r.reserveOnly(requestFrom("203.0.113.7", 0))
			time.Sleep(connectTimeout - time.Second)
			r.want(requestFrom(address, 1), refusal)
			time.Sleep(time.Second)

			// A request of theirs that is under way is not told that they replaced it themselves.
			outcome := r.allocating(t.Context(), requestFrom("203.0.113.7", 0))
			r.want(requestFrom(address, 1), "a")
			if err := <-outcome; err == nil || errors.Is(err, errReplaced) {
				t.Errorf("they are told %v", err)
			}
		})
	}
}
