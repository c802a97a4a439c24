package billing

import (
	"regexp"
	"strconv"

	"github.com/tilecast/tilecast/proto/api"
)

// A server that sells nothing stores no purchases, which would be a third of all that it writes: some games ask
// every few seconds. The id holds what the player is shown.

var unsoldPattern = regexp.MustCompile(`^unsold-(` + item + `|` + registration + `)-([1-9]\d{0,17})$`)

func unsoldID(kind string, price int64) string {
	return "unsold-" + kind + "-" + strconv.FormatInt(price, 10)
}

// unsold returns the purchase that an unsoldID stands for, and nil for any other id or while the server sells.
func (s *Service) unsold(id, player string) *purchase {
	match := unsoldPattern.FindStringSubmatch(id)
	if match == nil || s.mode() != api.BillingOff {
		return nil
	}
	// The pattern admits only numbers that fit.
	price, _ := strconv.ParseInt(match[2], 10, 64)
	return &purchase{Sale: api.Sale{Player: player, Purchase: api.Purchase{ID: id, Kind: match[1], PriceFen: price, State: api.PurchasePending}}}
}
