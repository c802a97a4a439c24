package alloc

import (
	"testing"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// An Android agent has far more seats than copies, and the idle ones beyond its limit are not listed.
func TestAListedSeatKeepsItsNumber(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		a := r.node("a", 4, "")
		r.want(requestOf("ann"), "a")
		r.want(requestOf("bob"), "a")
		r.become("ann", idle)
		r.setLoad(a, &ctlpb.Load{Seats: new(uint32(1))})
		seats := r.Agents()[0].Seats
		if len(seats) != 1 || seats[0].Number != 1 || seats[0].Status.GetPlayer() != "bob" {
			t.Errorf("got %+v, want bob alone, on seat 1", seats)
		}
	})
}
