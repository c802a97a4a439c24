package emuagent

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/emuagent/internal/rewind"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// How a game's charge is settled. The game stands still, and is stored with a random key that names its purchase in
// the ledger, so that whichever session goes on from there meets the same purchase. The player pays at the ledger,
// never here: all that they can tell the agent is to ask again, or to decline.

const (
	// paymentTime is how long a player at a checkout does not count as idle.
	paymentTime = 30 * time.Minute
	// deliveryTime is the game time in which a game hears "paid" and gives the goods.
	deliveryTime = 2 * time.Second
)

// purchases is what a session knows of its player's money.
type purchases struct {
	account emu.Account
	// claimedAt is when account.Elapsed held.
	claimedAt time.Time
	// chargeKey is set while the game stands at a charge. After a restore it is set before checkout is.
	chargeKey string
	checkout  *checkout
	checkouts uint32
	// settledAt is when the last checkout closed.
	settledAt time.Time
	// delivered holds the paid purchases that the store may not yet have seen in a save.
	delivered []string
	// deliveredBy is the game time by which the goods of the last payment count as given.
	deliveredBy time.Duration
	// refusing says that the player wants no checkouts on this connection.
	refusing bool
}

// checkout is a charge that waits for its settlement.
type checkout struct {
	number   uint32
	charge   emu.Charge
	openedAt time.Time
	declined bool
	// inquiry is nil while the seat is held.
	inquiry *progress.Inquiry
}

func (s *session) noteAccount(account *ctlpb.Account) {
	s.account = emu.Account{Registered: account.GetRegistered(), Elapsed: time.Duration(account.GetElapsedMs()) * time.Millisecond}
	s.claimedAt = time.Now()
}

// tellAccount lets a game that can charge know whose it is.
func (s *session) tellAccount() {
	account := s.account
	account.Elapsed += time.Since(s.claimedAt)
	s.recorder.SetAccount(s.clock.now, account)
}

// handleCharge opens a checkout, unless the answer is known. It runs inside the machine's Step.
func (s *session) handleCharge(charge emu.Charge) {
	free := charge.PriceFen == 0 && charge.Messages == 0
	switch {
	case free, charge.Kind == emu.Registration && s.account.Registered:
		s.settle(charge, true)
	case s.refusing && s.chargeKey == "":
		s.settle(charge, false)
		s.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_PAYMENT_REFUSED})
	default:
		if s.chargeKey == "" {
			s.chargeKey = rand.Text()
		}
		// This checkout needs its save at once, and a game that asks again has dealt with the last answer.
		s.deliveredBy = 0
		s.checkouts++
		s.checkout = &checkout{number: s.checkouts, charge: charge, openedAt: time.Now()}
		s.saveWithin(0)
	}
}

func (s *session) settle(charge emu.Charge, paid bool) {
	s.chargeKey = ""
	s.recorder.Settle(s.clock.now, emu.Settlement{Number: charge.Number, Paid: paid})
}

// inquire has the ledger asked about an open checkout, and shows the player how it stands.
func (s *session) inquire() {
	c := s.checkout
	if c == nil {
		return
	}
	registration := c.charge.Kind == emu.Registration
	if c.inquiry == nil {
		c.inquiry = s.lease.Inquire(&ctlpb.Charge{
			Key: s.chargeKey, Registration: registration, PriceFen: int64(c.charge.PriceFen), Decline: c.declined,
			SmsNumber: c.charge.SMSNumber, Messages: uint32(c.charge.Messages), Title: c.charge.Title, Text: c.charge.Text,
		}, s.wake)
	}
	if answer := c.inquiry.Answer(); !c.declined {
		s.stage.ShowCheckout(&playpb.Checkout{
			Number: c.number, Purchase: answer.Verdict.GetPurchase(), Registration: registration,
			Title: c.charge.Title, Text: c.charge.Text, Unreachable: answer.Err != nil,
		})
	}
}

// applyVerdict settles the checkout once the ledger has. A decline holds even if the ledger is away, which then
// returns any money that it took, since no save delivers the goods.
func (s *session) applyVerdict() {
	c := s.checkout
	if c == nil || c.inquiry == nil {
		return
	}
	answer := c.inquiry.Answer()
	verdict := answer.Verdict
	if verdict.GetSettlement() == ctlpb.Settlement_SETTLEMENT_OPEN && (!c.declined || answer.Err == nil) {
		return
	}
	if verdict != nil && verdict.GetRegistered() != s.account.Registered {
		s.account.Registered = verdict.GetRegistered()
		s.tellAccount()
	}
	paid := verdict.GetSettlement() == ctlpb.Settlement_SETTLEMENT_PAID
	s.closeCheckout()
	s.settle(c.charge, paid)
	s.settledAt = time.Now()
	s.saveWithin(saveDelay)
	if paid && verdict.GetPurchase() != "" {
		s.delivered = append(s.delivered, verdict.GetPurchase())
		s.deliveredBy, s.history = s.clock.now+deliveryTime, rewind.History{}
		s.saveWithin(0)
		s.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_PURCHASED})
	}
}

// decline takes the player's no, if it is for the open checkout. A payment that came first still wins.
func (s *session) decline(number uint32) {
	if c := s.checkout; c != nil && c.number == number && !c.declined {
		c.declined = true
		s.stopInquiry()
	}
}

func (s *session) hurryInquiry() {
	if s.checkout != nil && s.checkout.inquiry != nil {
		s.checkout.inquiry.Hurry()
	}
}

func (s *session) stopInquiry() {
	if c := s.checkout; c != nil && c.inquiry != nil {
		c.inquiry.Stop()
		c.inquiry = nil
	}
}

func (s *session) closeCheckout() {
	if s.checkout != nil {
		s.stopInquiry()
		s.checkout = nil
		s.stage.ShowCheckout(&playpb.Checkout{})
	}
}

// isDelivering says that the game may still fail to give what was paid for, which must end in a refund. There is no
// autosave meanwhile, so after a crash of the node the next session begins at the paid charge.
func (s *session) isDelivering() bool { return s.clock.now < s.deliveredBy }

// unacknowledged returns the purchases that the next save must name.
func (s *session) unacknowledged() []string {
	s.delivered = slices.DeleteFunc(s.delivered, s.lease.HasDelivered)
	return slices.Clone(s.delivered)
}

// idleAt is when a player who gives no further input is idle. Time at a checkout does not count.
func (s *session) idleAt(idleAfter time.Duration) time.Time {
	times := []time.Time{s.activeAt.Add(idleAfter), s.settledAt.Add(idleAfter)}
	if s.checkout != nil {
		times = append(times, s.checkout.openedAt.Add(paymentTime))
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
