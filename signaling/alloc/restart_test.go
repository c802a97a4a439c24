package alloc

import (
	"testing"
	"time"
)

// askingAgain is the request of a page that asks again by itself. With position 0 it was playing.
func askingAgain(player string, position int) Request {
	r := waitingRequest(player)
	r.Reconnect, r.Position = true, position
	return r
}

func TestAfterARestartPlayersComeFirstAndWaitersKeepTheirOrder(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.want(askingAgain("second", 2), "position 1")
		r.node("a", 1, "")
		time.Sleep(redialTimeout)
		r.want(askingAgain("first", 1), "position 1")
		r.want(waitingRequest("newcomer"), "position 3")
		time.Sleep(3 * time.Second)
		r.want(askingAgain("first", 1), "position 1")
		r.want(askingAgain("player", 0), "a")

		time.Sleep(returnTimeout)
		r.want(askingAgain("late", 1), "position 4")
		r.become("player", idle)
		r.want(askingAgain("second", 2), "position 2")
		r.want(askingAgain("first", 1), "a")
	})
}

func TestAfterARestartAWaiterGetsTheSeatOfAPlayerWhoStaysAway(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		began := time.Now()
		r.node("a", 1, "")
		for time.Since(began) < 2*returnTimeout {
			if _, err := r.awaitReservation(t.Context(), askingAgain("waiter", 1)); err == nil {
				break
			}
		}
		if waited := time.Since(began); waited < returnTimeout || waited > returnTimeout+time.Second {
			t.Errorf("the waiter waited %v, want %v", waited, returnTimeout)
		}
	})
}

func TestReturningDoesNotLiftAnAddressesLimit(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.node("a", 4, "")
		time.Sleep(redialTimeout)
		for i, outcome := range []any{"a", "a", errAddressFull} {
			request := askingAgain(string(rune('x'+i)), 0)
			request.Network = "home"
			r.want(request, outcome)
		}
	})
}
