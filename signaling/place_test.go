package signaling

import (
	"errors"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestPlace(t *testing.T) {
	free := func() *seat { return &seat{status: &ctlpb.SeatStatus{State: ctlpb.SeatState_SEAT_STATE_IDLE}} }
	busy := func(player, address string) *seat {
		return &seat{address: address, status: &ctlpb.SeatStatus{State: ctlpb.SeatState_SEAT_STATE_BUSY, Player: player}}
	}
	held := func(player string, since int64, canYield bool) *seat {
		status := &ctlpb.SeatStatus{State: ctlpb.SeatState_SEAT_STATE_HELD, Player: player, CanYield: canYield}
		return &seat{since: time.Unix(since, 0), status: status}
	}
	ann := Visitor{Player: "ann", Address: "home"}
	for name, c := range map[string]struct {
		visitor Visitor
		seats   []*seat
		want    int
		err     error
	}{
		"the first idle seat":           {ann, []*seat{busy("bob", ""), free(), free()}, 1, nil},
		"her own before an idle one":    {ann, []*seat{free(), held("ann", 1, true)}, 1, nil},
		"an idle one before a held one": {ann, []*seat{held("bob", 1, true), free()}, 1, nil},
		"the one held longest":          {ann, []*seat{held("bob", 9, true), held("cat", 5, true), held("dan", 1, false)}, 1, nil},
		"none that cannot yield":        {ann, []*seat{busy("bob", ""), held("cat", 1, false)}, 0, errNoSeat},
		"no agent":                      {ann, nil, 0, errNoAgent},
		"under the address's cap":       {ann, []*seat{busy("bob", "home"), busy("cat", "work"), free()}, 2, nil},
		"at the address's cap":          {ann, []*seat{busy("bob", "home"), busy("cat", "home"), free()}, 0, errAddressFull},
		"her own at the cap":            {ann, []*seat{busy("bob", "home"), busy("cat", "home"), busy("ann", "")}, 2, nil},
		"no cap without an address":     {Visitor{Player: "ann"}, []*seat{busy("bob", ""), busy("cat", ""), free()}, 2, nil},
	} {
		var agents []*agent
		for _, s := range c.seats {
			agents = append(agents, &agent{seats: []*seat{s}})
		}
		got, err := place(agents, c.visitor, 2)
		if !errors.Is(err, c.err) || err == nil && got != c.seats[c.want] {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
