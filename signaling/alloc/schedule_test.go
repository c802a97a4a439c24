package alloc

import (
	"errors"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestPlacementPacksNodes(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.want(requestOf("ann"), errNoAgent)
		r.node("a", 2, "")
		r.node("b", 3, "")
		r.want(requestOf("ann"), "a")
		r.want(requestOf("bob"), "a")
		r.want(requestOf("cat"), "b")
		r.become("ann", idle)
		r.become("bob", idle)
		r.want(requestOf("dan"), "b")
		r.want(requestOf("cat"), "b")
	})
}

func TestPlacementFollowsLoad(t *testing.T) {
	for name, c := range map[string]struct {
		load *ctlpb.Load
		// want is for a second node with room, and alone for none.
		want, alone any
	}{
		"lightly loaded": {&ctlpb.Load{Cpu: 0.4}, "a", "a"},
		"busy":           {&ctlpb.Load{Cpu: 0.6}, "b", "a"},
		"full":           {&ctlpb.Load{Full: true}, "b", errNoSeat},
		"draining":       {&ctlpb.Load{Phase: ctlpb.Phase_PHASE_DRAINING}, "b", errNoSeat},
		"at its limit":   {&ctlpb.Load{Seats: new(uint32(1))}, "b", errNoSeat},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(_ *testing.T, r rig) {
				a, b := r.node("a", 4, ""), r.node("b", 4, "")
				r.want(requestOf("ann"), "a")
				r.setLoad(a, c.load)
				r.want(requestOf("bob"), c.want)
				r.remove(b)
				r.want(requestOf("cat"), c.alone)
				r.want(requestOf("ann"), "a")
			})
		})
	}
}

func TestSilentNodeGetsNobody(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.silenceTimeout = defaultSilenceTimeout
		a, b := r.node("a", 4, ""), r.node("b", 4, "")
		r.want(requestOf("ann"), "a")
		time.Sleep(defaultSilenceTimeout + time.Second)
		r.setLoad(b, &ctlpb.Load{})
		r.want(requestOf("ann"), "b")
		if lastCommand(a).GetRelease().GetReason() != ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER {
			t.Error("her first seat is not released")
		}
	})
}

func TestRequestWaitsForTheOnlyAgentWhenItIsLate(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.silenceTimeout = defaultSilenceTimeout
		a := r.node("a", 1, "")
		time.Sleep(defaultSilenceTimeout + time.Second)
		if err := <-r.allocating(t.Context(), requestOf("ann")); !errors.Is(err, errNoSeat) {
			t.Errorf("while it stays silent, she is told %v", err)
		}

		outcome := r.allocating(t.Context(), requestOf("ann"))
		r.setLoad(a, &ctlpb.Load{})
		time.Sleep(time.Second / 2)
		r.answer(a, &ctlpb.Reserved{Epoch: 1})
		if err := <-outcome; err != nil {
			t.Errorf("once it speaks again, she is told %v", err)
		}
	})
}

func TestPlacementByRegionAssignmentAndInventory(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		west, east := r.node("west", 9, "west"), r.node("east", 1, "east")
		eastern := func(player string) Request {
			w := requestOf(player)
			w.Region = "east"
			return w
		}
		r.want(requestOf("ann"), "west")
		r.want(eastern("bob"), "east")
		r.want(eastern("cat"), "west")
		r.become("bob", idle)

		rare := requestOf("ann")
		rare.Game, rare.Assigned = "rare", func(node string, _ map[string]string) bool { return node == "east" }
		r.setInventory(east, &ctlpb.Inventory{Lacks: []string{"rare"}})
		r.want(rare, errNoNodeHasGame)
		r.setInventory(east, &ctlpb.Inventory{Restricted: true, Only: []string{"rare"}})
		r.want(eastern("dan"), "west")
		r.want(rare, "east")
		if lastCommand(west).GetRelease().GetReason() != ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER {
			r.t.Error("her game on the other node is not ended")
		}
	})
}

func TestPlayersOfAFullGameWaitWhileOthersGetSeats(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		a := r.node("a", 9, "")
		r.setInventory(a, &ctlpb.Inventory{Full: []string{"popular"}})
		popular := func(w Request) Request {
			w.Game = "popular"
			return w
		}
		r.want(popular(requestOf("hasty")), errNoSeat)
		r.want(popular(waitingRequest("ann")), "position 1")
		tooLate := popular(waitingRequest("bob"))
		tooLate.refusedBy = []string{a.id}
		r.want(tooLate, "position 2")
		r.want(waitingRequest("cat"), "a")
		r.setInventory(a, &ctlpb.Inventory{})
		r.want(popular(waitingRequest("ann")), "a")
	})
}

func TestSeatHeldLongestYieldsWhenNoneIsIdle(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.node("a", 3, "")
		r.node("b", 1, "")
		for _, player := range []string{"ann", "bob", "cat"} {
			r.want(requestOf(player), "a")
		}
		r.become("bob", held)
		time.Sleep(time.Second)
		r.become("ann", held)
		r.want(requestOf("dan"), "b")
		r.want(requestOf("eve"), "a")
		if r.byPlayer["bob"] != nil || r.byPlayer["ann"] == nil {
			t.Error("the wrong seat yielded")
		}
	})
}

func TestSeatsPerAddressCountTheQueueToo(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.node("a", 2, "")
		from := func(player, address string) Request {
			w := requestOf(player)
			w.Network, w.Wait = address, true
			return w
		}
		r.want(from("ann", "home"), "a")
		r.want(from("bob", "work"), "a")
		r.want(from("cat", "home"), "position 1")
		r.want(from("dan", "home"), errAddressFull)
		r.want(from("ann", "home"), "a")
		r.want(from("cat", "home"), "position 1")
		r.become("ann", held)
		r.want(from("dan", "home"), "position 2")
	})
}

func TestPlayerWaitsAMomentForTheirAgentToDialAgain(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		a := r.node("a", 1, "")
		r.node("b", 2, "")
		unaided := requestOf("bob")
		unaided.Reconnect = true
		r.want(unaided, errUnsettled)
		r.want(requestOf("ann"), "a")
		time.Sleep(redialTimeout)
		unaided.stragglers = true
		r.want(unaided, errUnsettled)
		unaided.stragglers = false
		r.want(unaided, "b")

		r.remove(a)
		r.want(requestOf("ann"), errUnsettled)
		time.Sleep(redialTimeout)
		r.want(requestOf("ann"), "b")
	})
}

func TestPlayerWaitsForTheirAgentAfterAnOutage(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		a, b := r.node("a", 1, ""), r.node("b", 2, "")
		r.want(requestOf("ann"), "a")
		r.become("ann", held)
		hello := &ctlpb.Hello{Agent: "a", Name: "a", Seats: []*ctlpb.SeatStatus{a.seats[0].status}}
		r.remove(a)
		r.remove(b)
		time.Sleep(time.Minute)

		r.node("b", 2, "")
		r.want(requestOf("ann"), errUnsettled)
		r.want(requestOf("newcomer"), "b")
		r.add(hello, &recorder{}, &ctlpb.Welcome{})
		r.want(requestOf("ann"), "a")
	})
}
