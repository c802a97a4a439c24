package alloc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func waitingRequest(player string) Request {
	w := requestOf(player)
	w.Wait = true
	return w
}

func TestQueueIsServedInOrder(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.want(waitingRequest("ann"), "position 1")
		r.want(waitingRequest("bob"), "position 2")
		r.want(waitingRequest("cat"), "position 3")
		r.node("a", 1, "")
		r.want(requestOf("hasty"), errNoSeat)
		r.want(waitingRequest("bob"), "position 2")
		r.want(waitingRequest("ann"), "a")
		r.want(waitingRequest("cat"), "position 2")
		r.become("ann", idle)
		r.want(waitingRequest("ann"), "position 3")
		r.want(waitingRequest("bob"), "a")
	})
}

func TestQueueForgetsThoseWhoStopAsking(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.want(waitingRequest("ann"), "position 1")
		r.node("a", 1, "")
		time.Sleep(queueTimeout)
		r.want(waitingRequest("bob"), "position 2")
		time.Sleep(queueTimeout)
		r.want(waitingRequest("bob"), "a")
	})
}

func TestQueueDoesNotWaitForAPlayerWhoCannotUseTheSeat(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.node("a", 1, "")
		r.want(requestOf("ann"), "a")
		choosy := waitingRequest("bob")
		choosy.Assigned = func(node string, _ map[string]string) bool { return node == "a" }
		r.want(choosy, "position 1")
		r.want(waitingRequest("cat"), "position 2")
		r.node("b", 1, "")
		r.want(waitingRequest("cat"), "b")
		r.want(choosy, "position 1")
	})
}

// allocating runs a request, and returns once that waits.
func (r rig) allocating(ctx context.Context, w Request) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		_, err := r.Allocate(ctx, w)
		outcome <- err
	}()
	synctest.Wait()
	return outcome
}

func TestPlayerWhoHangsUpKeepsTheirPositionButNoSeat(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.want(waitingRequest("ann"), "position 1")
		r.want(waitingRequest("bob"), "position 2")
		r.want(waitingRequest("cat"), "position 3")
		hangUp := func(meanwhile func()) {
			ctx, cancel := context.WithCancel(t.Context())
			outcome := r.allocating(ctx, waitingRequest("ann"))
			meanwhile()
			cancel()
			if err := <-outcome; !errors.Is(err, context.Canceled) {
				t.Errorf("her request was not held: %v", err)
			}
		}
		hangUp(func() {})
		r.node("a", 1, "")
		r.want(waitingRequest("bob"), "a")

		// A page that is reloaded may ask again before its first request is seen to have ended.
		hangUp(func() { r.want(waitingRequest("ann"), "position 1") })
		r.node("b", 1, "")
		r.want(waitingRequest("cat"), "position 2")
		r.want(waitingRequest("ann"), "b")
	})
}

func TestPlayerWhoseSeatFallsThroughIsStillNext(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.node("a", 1, "")
		r.want(requestOf("zoe"), "a")
		r.want(waitingRequest("ann"), "position 1")
		r.want(waitingRequest("bob"), "position 2")
		b := r.node("b", 1, "")
		outcome := r.allocating(t.Context(), waitingRequest("ann"))
		r.setLoad(b, &ctlpb.Load{Phase: ctlpb.Phase_PHASE_DRAINING})
		r.become("ann", idle)
		r.answer(b, &ctlpb.Reserved{Epoch: 1, Refusal: "the node is draining", TryElsewhere: true})
		if refusal, ok := errors.AsType[*api.Error](<-outcome); !ok || refusal.Position != 1 {
			t.Errorf("she is told %+v", refusal)
		}
	})
}

func TestIndexesHoldUnderRandomEvents(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		random, seated := rand.New(rand.NewPCG(1, 2)), 0
		for step := range 20_000 {
			player, node := fmt.Sprint("p", random.IntN(30)), fmt.Sprint("n", random.IntN(4))
			i := slices.IndexFunc(r.agents, func(a *agent) bool { return a.name == node })
			switch event := random.IntN(20); {
			case event < 10:
				w := waitingRequest(player)
				w.Network, w.Game = fmt.Sprint(random.IntN(20)), fmt.Sprint(random.IntN(2))
				if r.ask(w) == node {
					seated++
				}
			case event < 16 && r.byPlayer[player] != nil:
				r.become(player, []ctlpb.SeatState{idle, held}[random.IntN(2)])
			case event == 16 && i >= 0:
				r.setLoad(r.agents[i], &ctlpb.Load{Phase: ctlpb.Phase(random.IntN(3) / 2), Seats: new(random.Uint32N(6))})
			case event == 17 && i >= 0:
				r.remove(r.agents[i])
			case event == 18:
				r.node(node, 4, "")
			default:
				time.Sleep(500 * time.Millisecond)
			}
			if problem := r.audit(); problem != "" {
				t.Fatalf("after step %d: %s", step, problem)
			}
		}
		if seated == 0 {
			t.Error("nobody got a seat")
		}
	})
}

// audit counts everything afresh.
func (r rig) audit() string {
	addresses, sessions := map[string]int{}, 0
	for _, a := range r.agents {
		inUse, yielding, promised := 0, 0, 0
		for _, s := range a.seats {
			if s.idle() {
				continue
			}
			inUse++
			sessions++
			if s.status.GetCanYield() {
				yielding++
			} else {
				addresses[s.address]++
			}
		}
		for _, w := range r.queue.waiters {
			if w.promised == a {
				promised++
			}
		}
		if inUse != a.inUse || yielding != a.yielding || promised != a.promised {
			return fmt.Sprintf("%+v has %d in use, %d yielding and %d promised", a, inUse, yielding, promised)
		}
	}
	for player, s := range r.byPlayer {
		if s.status.GetPlayer() != player || s.agent.gone {
			return player + " is on a seat that is not theirs"
		}
	}
	if !maps.Equal(addresses, r.perAddress) || sessions != len(r.bySession) || len(r.queue.waiters) != len(r.queue.byPlayer) {
		return "an index is off"
	}
	return ""
}
