package alloc

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestJoinerWaitsForTheHostAndTakesNoSeat(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		a, b := r.node("a", 1, "east"), r.node("b", 1, "west")
		bob, ann := requestOf("bob"), requestOf("ann")
		bob.Region, ann.Region = "east", "west"
		r.want(bob, "a")
		join := JoinRequest{Host: "ann", Game: "demo", Joiner: &ctlpb.Joiner{Player: "bob"}}
		if _, err := r.Admit(t.Context(), join); !errors.Is(err, errHostAway) {
			t.Fatalf("with no host: %v", err)
		}

		admitted := make(chan Reservation)
		go func() { way, _ := r.Admit(t.Context(), join); admitted <- way }()
		time.Sleep(pollTimeout / 2)
		r.want(ann, "b")
		time.Sleep(hostCheckEvery)
		synctest.Wait()
		admission := lastCommand(b).GetAdmit().GetAdmission()
		r.answer(a, &ctlpb.Reserved{Admission: admission, Answer: "another agent's"})
		r.answer(b, &ctlpb.Reserved{Admission: admission, Answer: "the host's agent's"})
		way := <-admitted
		if way.Answer != "the host's agent's" || r.byPlayer["bob"] != a.seats[0] || lastCommand(a).GetRelease() != nil {
			t.Errorf("he got %+v, and his own seat %v", way, lastCommand(a))
		}

		if !r.CallAgent(RelayOrder{Session: way.Session, Relay: "r"}) || lastCommand(b).GetRelay().GetAdmission() != admission {
			t.Errorf("his relay is %v", lastCommand(b))
		}
		r.become("ann", idle)
		if r.CallAgent(RelayOrder{Session: way.Session}) {
			t.Error("his way outlasts the host's seat")
		}
	})
}
