package alloc

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const annsLease = 77

// returning is ann, whose session on a node has not stored its last save.
func returning(node string, reconnect bool) Request {
	w := requestOf("ann")
	w.lease, w.Reconnect = openLease{annsLease, node}, reconnect
	return w
}

var (
	annsSaveWaits     = &ctlpb.Backlog{Waiting: []uint64{annsLease}}
	annsSaveIsRefused = &ctlpb.Backlog{Refused: []uint64{annsLease}}
)

func TestPlayerGoesWhereTheirSaveWaits(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.node("fuller", 9, "")
		a := r.node("a", 1, "")
		r.want(requestOf("bob"), "fuller")
		r.setBacklog(a, annsSaveWaits)
		r.want(returning("a", false), "a")
		r.become("ann", idle)

		r.setLoad(a, &ctlpb.Load{Phase: ctlpb.Phase_PHASE_DRAINING})
		r.want(returning("a", false), errSavesWaiting)
		r.setBacklog(a, annsSaveIsRefused)
		r.want(returning("a", false), errSavesFull)
		r.setBacklog(a, &ctlpb.Backlog{Waiting: []uint64{annsLease + 1}})
		r.want(returning("a", false), "fuller")
	})
}

func TestPlayerLeavesAnotherSeatForTheirSave(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		b, a := r.node("b", 1, ""), r.node("a", 1, "")
		r.want(requestOf("ann"), "b")
		r.setBacklog(a, annsSaveWaits)
		r.want(returning("a", false), "a")
		if lastCommand(b).GetRelease() == nil {
			t.Error("her other seat is not released")
		}
	})
}

func TestPlayerWaitsForTheSeatThatIsStoringTheirGame(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		a := r.node("a", 1, "")
		r.node("b", 1, "")
		r.want(requestOf("ann"), "a")
		r.want(returning("a", false), "a")
		other := requestOf("ann")
		other.Game, other.Assigned = "other", func(node string, _ map[string]string) bool { return node == "b" }
		r.want(other, "b")
		r.want(returning("a", false), errSavesWaiting)
		r.update(a, &ctlpb.SeatStatus{Epoch: 2, State: idle})
		r.want(returning("a", false), "b")
	})
}

func TestPlayerWaitsForAMissingNode(t *testing.T) {
	for name, c := range map[string]struct {
		seated, reconnect, waits bool
		backlog                  *ctlpb.Backlog
	}{
		"with her save":                    {backlog: annsSaveWaits, waits: true},
		"with her save, as she reconnects": {backlog: annsSaveWaits, seated: true, reconnect: true, waits: true},
		"with her game":                    {seated: true, waits: true},
		"with her game, as she reconnects": {seated: true, reconnect: true},
		"with nothing of hers":             {},
	} {
		for _, how := range []string{"disconnected", "silent"} {
			t.Run(how+" "+name, func(t *testing.T) {
				inRig(t, func(_ *testing.T, r rig) {
					a := r.node("a", 1, "")
					r.node("b", 1, "")
					time.Sleep(time.Hour)
					a.silenceTimeout = defaultSilenceTimeout
					r.setLoad(a, &ctlpb.Load{})
					if c.seated {
						r.want(requestOf("ann"), "a")
					}
					r.setBacklog(a, c.backlog)
					if how == "disconnected" {
						r.remove(a)
					}
					time.Sleep(defaultSilenceTimeout + time.Second)
					if c.waits {
						time.Sleep(nodeTimeout - defaultSilenceTimeout - 2*time.Second)
						r.want(returning("a", c.reconnect), errSavesWaiting)
						time.Sleep(time.Second)
					}
					r.want(returning("a", c.reconnect), "b")
				})
			})
		}
	}
}

func TestNewLeaderWaitsForTheNodeThatTookTheLease(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		// What it saw in an earlier term does not count.
		r.remove(r.node("a", 1, ""))
		r.node("b", 1, "")
		r.add(&ctlpb.Hello{Agent: "android", Name: "a", Inventory: &ctlpb.Inventory{Restricted: true, Only: []string{"app"}}}, &recorder{}, &ctlpb.Welcome{})
		time.Sleep(nodeTimeout - time.Second)
		r.want(returning("a", true), errSavesWaiting)
		r.want(returning("b", true), "b")
		r.become("ann", idle)
		time.Sleep(time.Second)
		r.want(returning("a", true), "b")
	})
}

func TestRestartedAgentEndsTheWait(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		r.node("b", 1, "")
		r.want(returning("a", false), errSavesWaiting)
		r.add(&ctlpb.Hello{Agent: "new", Name: "a", Seats: []*ctlpb.SeatStatus{{State: idle}}, Backlog: annsSaveWaits}, &recorder{}, &ctlpb.Welcome{})
		r.want(returning("a", false), "a")
	})
}

func TestNoSeatIsKeptForAPlayerWhoseSaveIsOnItsWay(t *testing.T) {
	inRig(t, func(_ *testing.T, r rig) {
		ann := returning("a", true)
		ann.Wait = true
		r.want(ann, "position 1")
		r.want(waitingRequest("bob"), "position 2")
		r.node("b", 1, "")
		r.want(ann, errSavesWaiting)
		r.want(waitingRequest("bob"), "b")
		r.want(waitingRequest("cat"), "position 2")
	})
}

func TestLeaseIsReadAgainAfterAWait(t *testing.T) {
	inRig(t, func(t *testing.T, r rig) {
		r.node("roomy", 1, "")
		a, b := r.node("a", 0, ""), r.node("b", 0, "")
		r.setBacklog(a, annsSaveWaits)
		leases := make(chan openLease, 1)
		current := openLease{annsLease, "a"}
		r.config.Admit = func(context.Context, string, string, bool, string) (string, uint64, error) {
			select {
			case current = <-leases:
			default:
			}
			return current.node, current.id, nil
		}
		outcome := make(chan error)
		go func() {
			_, err := r.Allocate(t.Context(), requestOf("ann"))
			outcome <- err
		}()
		synctest.Wait()
		// Meanwhile her other device played on b, whose save was refused.
		leases <- openLease{annsLease + 1, "b"}
		r.setBacklog(b, &ctlpb.Backlog{Refused: []uint64{annsLease + 1}})
		r.setBacklog(a, nil)
		if err := <-outcome; !errors.Is(err, errSavesFull) {
			t.Errorf("she is told %v", err)
		}
	})
}
