package signaling

import (
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestPlacementPacksNodes(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.want(wishOf("ann"), errNoAgent)
		r.node("a", 2, "")
		r.node("b", 3, "")
		r.want(wishOf("ann"), "a")
		r.want(wishOf("bob"), "a")
		r.want(wishOf("cat"), "b")
		r.become("ann", idle)
		r.become("bob", idle)
		r.want(wishOf("dan"), "b")
		r.want(wishOf("cat"), "b")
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
		"draining":       {&ctlpb.Load{Draining: true}, "b", errNoSeat},
		"at its limit":   {&ctlpb.Load{Seats: new(uint32(1))}, "b", errNoSeat},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(_ *testing.T, r rig) {
				a, b := r.node("a", 4, ""), r.node("b", 4, "")
				r.want(wishOf("ann"), "a")
				r.weigh(a, c.load)
				r.want(wishOf("bob"), c.want)
				r.remove(b)
				r.want(wishOf("cat"), c.alone)
				r.want(wishOf("ann"), "a")
			})
		})
	}
}

func TestSilentNodeGetsNobody(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		a := r.node("a", 4, "")
		r.node("too old to tell its load", 4, "")
		r.weigh(a, &ctlpb.Load{})
		r.want(wishOf("ann"), "a")
		time.Sleep(silentAfter + time.Second)
		r.want(wishOf("ann"), "too old to tell its load")
		if lastOrder(a).GetRelease().GetReason() != ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER {
			t.Error("her first seat is not released")
		}
	})
}

func TestPlacementByRegionAssignmentAndStock(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		west, east := r.node("west", 9, "west"), r.node("east", 1, "east")
		eastern := func(player string) wish {
			w := wishOf(player)
			w.region = "east"
			return w
		}
		r.want(wishOf("ann"), "west")
		r.want(eastern("bob"), "east")
		r.want(eastern("cat"), "west")
		r.become("bob", idle)

		rare := wishOf("ann")
		rare.game, rare.assigned = "rare", func(node string, _ map[string]string) bool { return node == "east" }
		r.restock(east, &ctlpb.Stock{Lacks: []string{"rare"}})
		r.want(rare, errNoNodeHasGame)
		r.restock(east, &ctlpb.Stock{Only: []string{"rare"}})
		r.want(eastern("dan"), "west")
		r.want(rare, "east")
		if lastOrder(west).GetRelease().GetReason() != ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER {
			r.t.Error("her game on the other node is not ended")
		}
	})
}

func TestPlayersOfAFullGameWaitWhileOthersGetSeats(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		a := r.node("a", 9, "")
		r.restock(a, &ctlpb.Stock{Full: []string{"popular"}})
		popular := func(w wish) wish {
			w.game = "popular"
			return w
		}
		r.want(popular(wishOf("hasty")), errNoSeat)
		r.want(popular(patient("ann")), "position 1")
		tooLate := popular(patient("bob"))
		tooLate.refusedBy = []string{a.id}
		r.want(tooLate, "position 2")
		r.want(patient("cat"), "a")
		r.restock(a, &ctlpb.Stock{})
		r.want(popular(patient("ann")), "a")
	})
}

func TestSeatHeldLongestYieldsWhenNoneIsIdle(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.node("a", 3, "")
		r.node("b", 1, "")
		for _, player := range []string{"ann", "bob", "cat"} {
			r.want(wishOf(player), "a")
		}
		r.become("bob", held)
		time.Sleep(time.Second)
		r.become("ann", held)
		r.want(wishOf("dan"), "b")
		r.want(wishOf("eve"), "a")
		if r.byPlayer["bob"] != nil || r.byPlayer["ann"] == nil {
			t.Error("the wrong seat yielded")
		}
	})
}

func TestSeatsPerAddressCountTheLineToo(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.node("a", 2, "")
		from := func(player, address string) wish {
			w := wishOf(player)
			w.Network, w.wait = address, true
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
		unaided := wishOf("bob")
		unaided.Reconnect = true
		r.want(unaided, errUnsettled)
		r.want(wishOf("ann"), "a")
		time.Sleep(relinkTime)
		unaided.stragglers = true
		r.want(unaided, errUnsettled)
		unaided.stragglers = false
		r.want(unaided, "b")

		r.remove(a)
		r.want(wishOf("ann"), errUnsettled)
		time.Sleep(relinkTime)
		r.want(wishOf("ann"), "b")
	})
}

func TestPlayerWaitsForTheirAgentAfterAnOutage(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		a, b := r.node("a", 1, ""), r.node("b", 2, "")
		r.want(wishOf("ann"), "a")
		r.become("ann", held)
		hello := &ctlpb.Hello{Agent: "a", Name: "a", Seats: []*ctlpb.SeatStatus{a.seats[0].status}}
		r.remove(a)
		r.remove(b)
		time.Sleep(time.Minute)

		r.node("b", 2, "")
		r.want(wishOf("ann"), errUnsettled)
		r.want(wishOf("newcomer"), "b")
		r.add(hello, &notebook{}, nil)
		r.want(wishOf("ann"), "a")
	})
}
