package mrp

import (
	"errors"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
)

// A game charges through the plugin (plugin.go) or by SMS (sms.go). Either way it is frozen until the host settles.

const (
	maxQueuedSettlements = 1024
	// maxLead is more than the game's clock can be ahead of its caller's, who may settle at once.
	maxLead = time.Second
)

// billing is the part of the state that is about money. No refusal undoes it.
type billing struct {
	// Charges is the number of the last charge.
	Charges     uint32       `json:"charges"`
	Settlements []settlement `json:"settlements"`
	// Skipped is the time that the game was frozen for, or was taken back by. Its uptime leaves that out.
	Skipped time.Duration `json:"skipped"`
	SMS     smsHistory    `json:"sms"`
	Undo    undo          `json:"undo"`
}

// bill is a charge that has not been settled.
type bill struct {
	Registration bool   `json:"registration"`
	PriceFen     int    `json:"price_fen"`
	Title        string `json:"title"`
	Text         string `json:"text"`
	// Callback is the function that takes the plugin's answer.
	Callback uint32 `json:"callback"`
	// Message is nil for a charge through the plugin.
	Message *message `json:"message"`
	// Paused says that the game was told to pause for this charge.
	Paused bool `json:"paused"`
	// Frozen says that the host has been asked, at the time Since.
	Frozen bool          `json:"frozen"`
	Since  time.Duration `json:"since"`
	// Declined says that the host is not asked, since this is the charge that it has just declined.
	Declined bool `json:"declined"`
}

type settlement struct {
	At     time.Duration `json:"at"`
	Number uint32        `json:"number"`
	Paid   bool          `json:"paid"`
}

func (m *machine) frozen() bool { return m.App.Bill != nil && m.App.Bill.Frozen }

// freeze stops the game where it is, and asks the host.
func (m *machine) freeze() {
	b := &m.Billing
	b.Charges++
	b.Settlements = slices.DeleteFunc(b.Settlements, func(s settlement) bool {
		return s.Number < b.Charges || s.At < m.Clock-maxLead
	})
	m.App.Bill.Frozen, m.App.Bill.Since = true, m.Clock
	m.emit(m.openCharge())
}

func (m *machine) openCharge() emu.Charge {
	bill := m.App.Bill
	charge := emu.Charge{Number: m.Billing.Charges, Kind: emu.Item, PriceFen: bill.PriceFen, Title: bill.Title, Text: bill.Text}
	if bill.Registration {
		charge.Kind = emu.Registration
	}
	if bill.Message != nil {
		charge.SMSNumber, charge.Messages = bill.Message.Number, bill.Message.Parts
	}
	return charge
}

// Settle implements emu.Seller.
func (m *machine) Settle(at time.Duration, given emu.Settlement) {
	if m.err != nil {
		return
	}
	b := &m.Billing
	b.Settlements = append(b.Settlements, settlement{At: min(at, maxClock), Number: given.Number, Paid: given.Paid})
	if len(b.Settlements) > maxQueuedSettlements {
		// Room is made among those that are not for the open charge, so that its answer is never lost.
		other := slices.IndexFunc(b.Settlements, func(s settlement) bool { return s.Number != b.Charges })
		if other < 0 {
			other = maxQueuedSettlements
		}
		b.Settlements = slices.Delete(b.Settlements, other, other+1)
	}
}

// nextSettlement returns the first answer to the open charge. If there is none, it is a refusal that is never due.
func (m *machine) nextSettlement() settlement {
	if m.App.Bill.Declined {
		return settlement{}
	}
	for _, s := range m.Billing.Settlements {
		if s.Number == m.Billing.Charges {
			return s
		}
	}
	return settlement{At: emu.Never}
}

// settle lets a frozen game go on as if no time had passed.
func (m *machine) settle(s settlement) {
	bill := m.App.Bill
	m.App.Bill = nil
	m.Billing.Settlements = slices.DeleteFunc(m.Billing.Settlements, func(other settlement) bool { return other.Number == s.Number })
	m.skip(m.Clock - bill.Since)
	m.Inputs.Queue = slices.DeleteFunc(m.Inputs.Queue, func(in input) bool {
		return in.At < s.At && (in.Action == press || in.Action == drag)
	})
	m.updateAccount()
	if s.Paid {
		m.checkpoints = nil // To go back now would lose the goods.
		m.Account.Registered = m.Account.Registered || bill.Registration
	}
	if bill.Message != nil {
		m.settleSMS(bill, s.Paid)
	} else {
		m.settlePlugin(bill, s.Paid)
	}
}

// skip hides from the game that some time has passed.
func (m *machine) skip(duration time.Duration) {
	m.Billing.Skipped += duration
	m.App.TimerDue += duration
	if m.App.Running != nil {
		m.App.Running.Began += duration
	}
}

// ownTime is the clock as the game sees it.
func (m *machine) ownTime() time.Duration { return m.Clock - m.Billing.Skipped }

func (s *state) validateBilling() error {
	b, bill := s.Billing, s.App.Bill
	late := func(s settlement) bool { return s.At > maxClock }
	switch {
	case b.Skipped < 0 || b.Skipped > s.Clock || len(b.Settlements) > maxQueuedSettlements || slices.ContainsFunc(b.Settlements, late),
		len(b.SMS.Paid) > rememberedPurchases, len(s.Account.Queue) > maxQueuedAccounts:
		return errors.New("its billing is out of range")
	case bill == nil:
	case bill.PriceFen < 0 || bill.Since < 0 || bill.Since > s.Clock || len(bill.Title)+len(bill.Text) > 8*maxChargeText,
		bill.Message != nil && (!bill.Frozen || s.App.Running == nil || bill.Message.Parts < 1 || bill.Message.Parts > maxParts):
		return errors.New("its charge is out of range")
	}
	return nil
}
