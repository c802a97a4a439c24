package trial

import (
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/billing/tariff"
	"github.com/tilecast/tilecast/proto/playpb"
)

// checkoutTime is how long the scripted player takes to answer.
const checkoutTime = time.Second

// Purchase is a charge, and what became of it.
type Purchase struct {
	emu.Charge
	// Fen is its price, by the default tariff if it is by SMS.
	Fen  int
	Paid bool
	Time time.Duration
	// DistinctFrames is how many the game had shown by then.
	DistinctFrames int
}

func (r *run) purchaseOf(charge emu.Charge) Purchase {
	purchase := Purchase{Charge: charge, Fen: charge.PriceFen, Time: r.now, DistinctFrames: r.player.DistinctPictures()}
	if charge.Messages > 0 {
		purchase.Fen = tariff.Default.Price(charge.SMSNumber, charge.Messages)
	}
	return purchase
}

// settle answers as a server would: what is free or already owned needs no checkout.
func (r *run) settle(charge emu.Charge) {
	purchase := r.purchaseOf(charge)
	owned, at := r.registered && charge.Kind == emu.Registration, r.now
	purchase.Paid = r.Pay || owned || purchase.Fen == 0
	if !owned {
		r.result.Purchases = append(r.result.Purchases, purchase)
	}
	if !owned && purchase.Fen > 0 {
		at += checkoutTime
		if r.AfterCharge > 0 {
			r.Duration, r.AfterCharge = r.now+r.AfterCharge, 0
		}
		r.registered = r.registered || r.Pay && charge.Kind == emu.Registration
	}
	r.machine.(emu.Seller).Settle(at, emu.Settlement{Number: charge.Number, Paid: purchase.Paid})
}

// Refusals counts how often a player would have been told that a download or the network is not available.
func (r Result) Refusals() (count int) {
	for _, notice := range r.Notices {
		if notice.Kind == playpb.NoticeKind_NOTICE_KIND_NETWORK_REFUSED {
			count++
		}
	}
	return count
}
