package alloc

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestSeatIsBelievedOnlyWithItsGrant(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*ctlpb.Grant)
		key      grant.Key
		believed bool
	}{
		"its own":          {change: func(*ctlpb.Grant) {}, believed: true},
		"another key's":    {change: func(*ctlpb.Grant) {}, key: grant.NewKey()},
		"another agent's":  {change: func(g *ctlpb.Grant) { g.Agent = "a" }},
		"another node's":   {change: func(g *ctlpb.Grant) { g.Node = "a" }},
		"another seat's":   {change: func(g *ctlpb.Grant) { g.Seat = 1 }},
		"another player's": {change: func(g *ctlpb.Grant) { g.Player = "bob" }},
		"another game's":   {change: func(g *ctlpb.Grant) { g.Game = "other" }},
	} {
		for _, in := range []string{"hello", "status"} {
			t.Run(name+" in a "+in, func(t *testing.T) {
				inRig(t, func(t *testing.T, r rig) {
					a := r.node("a", 1, "")
					r.want(requestOf("ann"), "a")
					granted := &ctlpb.Grant{Agent: "b", Node: "b", Player: "ann", Game: "demo", IssuedUnixMs: time.Now().UnixMilli() + 1}
					c.change(granted)
					status := &ctlpb.SeatStatus{State: busy, Player: "ann", Game: "demo", Grant: c.key.Sign(granted)}
					if in == "hello" {
						r.add(&ctlpb.Hello{Agent: "b", Name: "b", Seats: []*ctlpb.SeatStatus{status}}, &recorder{}, &ctlpb.Welcome{})
					} else {
						r.update(r.node("b", 1, ""), status)
					}
					if ended := lastCommand(a).GetRelease() != nil; ended != c.believed {
						t.Errorf("her game was ended: %v", ended)
					}
					r.want(requestOf("ann"), map[bool]string{true: "b", false: "a"}[c.believed])
				})
			})
		}
	}
}

func TestAnotherNodeCannotDisconnectAnAgentByItsID(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.node("a", 1, "")
		r.add(&ctlpb.Hello{Agent: "a", Name: "b"}, &recorder{}, &ctlpb.Welcome{})
		r.want(requestOf("ann"), "a")
	})
}

func TestOlderGrantNeverEndsANewerSeat(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		a, b := r.node("a", 1, ""), r.node("b", 1, "")
		r.want(requestOf("ann"), "a")
		hello := &ctlpb.Hello{Agent: "a", Name: "a", Seats: []*ctlpb.SeatStatus{a.seats[0].status}}
		r.remove(a)
		time.Sleep(redialTimeout)
		r.want(requestOf("ann"), "b")
		r.become("ann", held)
		a = r.add(hello, &recorder{}, &ctlpb.Welcome{})
		if lastCommand(a).GetRelease() == nil || lastCommand(b).GetRelease() != nil {
			t.Errorf("the older seat got %v, and the newer %v", lastCommand(a), lastCommand(b))
		}
		r.want(requestOf("ann"), "b")
	})
}

func TestNewLeaderLearnsLoginAndAddressFromTheGrant(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		a := r.node("a", 1, "")
		ann := requestOf("ann")
		ann.Login, ann.Network = "phone", "home"
		r.want(ann, "a")
		next := newAllocator()
		next.add(&ctlpb.Hello{Agent: "a", Name: "a", Seats: []*ctlpb.SeatStatus{proto.CloneOf(a.seats[0].status)}}, &recorder{}, &ctlpb.Welcome{})
		if next.ReleaseSeats(ReleaseOrder{Player: "ann", Login: "laptop"}) || !next.ReleaseSeats(ReleaseOrder{Player: "ann", Login: "phone"}) {
			t.Error("it does not know which login has the seat")
		}
		if next.perAddress["home"] != 1 {
			t.Errorf("it counts %v", next.perAddress)
		}
	})
}
