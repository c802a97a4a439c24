package signaling

import (
	"net/http"

	"github.com/tilecast/tilecast/internal/httpapi"
)

var (
	errNoSeat = httpapi.Errorf(http.StatusServiceUnavailable, "no_seat",
		"all seats are taken; try again soon")
	errNoAgent = httpapi.Errorf(http.StatusServiceUnavailable, "unavailable",
		"no node is ready to run games; try again soon")
	errAddressFull = httpapi.Errorf(http.StatusTooManyRequests, "address_full",
		"too many games are running from this address; quit one first")
)

// place chooses a visitor's seat, and changes nothing. Their own comes first, then an idle one,
// then the one held longest among those whose game can be stored whole.
func place(agents []*agent, visitor Visitor, seatsPerAddress int) (*seat, error) {
	var free, yielding *seat
	sameAddress := 0
	for _, a := range agents {
		for _, s := range a.seats {
			switch {
			case s.idle():
				if free == nil {
					free = s
				}
			case s.status.GetPlayer() == visitor.Player:
				return s, nil
			case s.status.GetCanYield():
				if yielding == nil || s.since.Before(yielding.since) {
					yielding = s
				}
			case visitor.Address != "" && s.address == visitor.Address:
				sameAddress++
			}
		}
	}
	switch {
	case len(agents) == 0:
		return nil, errNoAgent
	case seatsPerAddress > 0 && sameAddress >= seatsPerAddress:
		return nil, errAddressFull
	case free != nil:
		return free, nil
	case yielding != nil:
		return yielding, nil
	default:
		return nil, errNoSeat
	}
}
