package mrp

import (
	_ "embed"
	"strings"
)

// plugin is our billing plugin, built from demo/src/netpay. Games load it in place of the platform's.
//
//go:embed netpay.mrp
var plugin []byte

const (
	pluginPath   = "plugins/netpay.mrp"
	pluginMember = "smsend.ext"
	// billingCode is the extension code with which the plugin passes on a request,
	// and the type of the event that brings it the answer.
	billingCode   = 0x5443
	maxChargeText = 512
)

// servePlugin takes an operation, and for a charge the address of the request and the game's callback.
func (m *machine) servePlugin(input uint32) uint32 {
	const charge, isRegistered = 0x30, 0x31
	switch operation := m.memory.Word(input); {
	case operation == charge:
		return m.chargeByPlugin(m.memory.Word(input+4), m.memory.Word(input+8))
	case operation == isRegistered && m.Account.Registered:
		return ok
	}
	return failed
}

// chargeByPlugin only notes the request. The host is asked once the game has returned, and has been paused.
func (m *machine) chargeByPlugin(request, callback uint32) uint32 {
	const kind, price, title, text = 0, 4, 12, 16
	fen := int32(m.memory.Word(request + price))
	if m.App.Bill != nil || fen < 0 || request < functionTable || callback < codeFrom {
		return failed
	}
	m.App.Bill = &bill{
		Registration: m.memory.Word(request+kind) == 0,
		PriceFen:     int(fen),
		Title:        strings.TrimSpace(m.label(m.memory.Word(request+title), maxLabel)),
		Text:         strings.TrimSpace(m.label(m.memory.Word(request+text), maxChargeText)),
		Callback:     callback,
	}
	// A game may ask for its registration as an item in one place, and as what it is in another.
	m.App.Bill.Registration = m.App.Bill.Registration || m.App.Bill.Title == "注册"
	return ok
}

// prepareCheckout pauses the game, and when that is done freezes it.
func (m *machine) prepareCheckout() {
	if m.App.Paused {
		m.freeze()
		return
	}
	m.App.Bill.Paused = true
	m.releaseAll()
	m.pause()
}

// settlePlugin resumes the game before it answers, since many a game stops its timer for a charge.
func (m *machine) settlePlugin(bill *bill, paid bool) {
	if bill.Paused {
		m.resume()
	}
	result := uint32(failed)
	if paid {
		result = ok
	}
	m.post(billingCode, result, bill.Callback)
}
