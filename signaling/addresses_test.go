package signaling

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

func visiting(address string, number int) request {
	w := requestOf(fmt.Sprint(address, "#", number))
	w.Network = address
	return w
}

func queueing(address string, number int) request {
	w := visiting(address, number)
	w.wait = true
	return w
}

// reserveOnly asks for a seat and never connects.
func (r rig) reserveOnly(w request) {
	if c, err := r.claim(w); err == nil {
		r.become(w.Player, ctlpb.SeatState_SEAT_STATE_WAITING)
		r.answer(c.agent, &ctlpb.Reserved{Seat: c.seat, Epoch: c.epoch})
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
				r.seatsPerAddress = nil
				r.node("a", c.seats, "")
				for i := range 300 {
					r.ask(queueing(c.address, i))
				}
				if len(r.byPlayer) != c.seated || len(r.queue.waiters) != c.queued {
					t.Errorf("%d are seated and %d queued", len(r.byPlayer), len(r.queue.waiters))
				}
				if c.seated < c.seats {
					r.want(visiting(c.address, 300), errAddressFull)
					r.want(visiting("198.51.100.1", 0), "a")
				}
			})
		})
	}
}

func TestAddressWithItsShareIsServedAsItsOwnPlayersLeave(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.seatsPerAddress = nil
		r.node("a", 10, "")
		for i := range 9 {
			r.want(visiting("10.0.0.1", i), "a")
		}
		r.want(queueing("10.0.0.1", 9), "position 1")
		r.become("10.0.0.1#0", idle)
		r.want(queueing("10.0.0.1", 9), "a")

		r.seatsPerAddress = new(0)
		r.want(visiting("10.0.0.1", 10), "a")
	})
}

func TestDisplacedPlayersAreNotHeldToTheirAddressesShare(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.seatsPerAddress = nil
		a := r.node("a", 3, "")
		r.node("b", 5, "")
		for i, node := range []string{"a", "a", "a", "b", "b", "b"} {
			r.want(visiting("10.0.0.1", i), node)
		}
		r.remove(a)
		time.Sleep(relinkTime)
		r.want(queueing("10.0.0.1", 0), "b")
		r.want(queueing("10.0.0.1", 1), "b")
		r.want(queueing("10.0.0.1", 2), "position 1")
		r.node("c", 1, "")
		r.want(queueing("10.0.0.1", 2), "c")
	})
}

func TestSeatsThatNobodyConnectsToKeepNobodyOut(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.seatsPerAddress = nil
		r.node("a", 50, "")
		hoard := func() {
			for i := range 64 {
				r.reserveOnly(queueing(fmt.Sprint("203.0.113.", i/16), i))
			}
		}
		hoard()
		r.want(visiting("198.51.100.0", 0), errSeatSoon)
		for i := range 30 {
			// Asking again buys no time.
			hoard()
			time.Sleep(hoardTimeout)
			r.want(visiting(fmt.Sprint("198.51.100.", i), i), "a")
		}
		if problem := r.audit(); problem != "" {
			t.Error(problem)
		}
	})
}

func TestPlayerHasTimeToConnect(t *testing.T) {
	for address, refusal := range map[string]error{"198.51.100.1": errNoSeat, "203.0.113.7": errAddressFull} {
		inRig(t, func(t *testing.T, r rig) {
			r.seatsPerAddress = new(1)
			r.node("a", 1, "")
			r.reserveOnly(visiting("203.0.113.7", 0))
			time.Sleep(connectTimeout - time.Second)
			r.want(visiting(address, 1), refusal)
			time.Sleep(time.Second)

			// A request of theirs that is under way is not told that they replaced it themselves.
			outcome := r.allocating(t.Context(), visiting("203.0.113.7", 0))
			r.want(visiting(address, 1), "a")
			if err := <-outcome; err == nil || errors.Is(err, errReplaced) {
				t.Errorf("they are told %v", err)
			}
		})
	}
}
