package mrp

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
)

const (
	// smsMark is the folder in which the SDK keeps its licences.
	smsMark             = "gsidbak"
	maxNumberBytes      = 32
	maxMessageBytes     = 512
	maxParts            = 10
	rememberedPurchases = 8
	// resendGap is the longest wait after which a refused message counts as resent, and not as a new attempt.
	resendGap = 5 * time.Second
)

// message is an SMS. Games send them only to charge.
type message struct {
	Number string `json:"number"`
	// Parts is how many messages the purchase takes.
	Parts int `json:"parts"`
	// Purchase is the same in all parts and resends of one purchase. Unless Coded, it is the same in the next one too.
	Purchase    string `json:"purchase"`
	Coded       bool   `json:"coded"`
	WantsResult bool   `json:"wants_result"`
}

// smsHistory is what it takes to answer a message without asking the player again.
type smsHistory struct {
	// Sent says that the game has tried to send a message.
	Sent bool `json:"sent"`
	// Paid holds the last coded purchases that were.
	Paid []string `json:"paid"`
	// Refused is the purchase whose refusal the game heard last, at RefusedAt of its own time.
	Refused   string        `json:"refused"`
	RefusedAt time.Duration `json:"refused_at"`
}

var smsEncoding = base64.NewEncoding("abcdefgDijkABChEFGHIJKLMNOPQRSTUVWXYZ0123456789lmnopqrstuvw/yz+x").WithPadding(base64.NoPadding)

// readMessage decodes the form that the platform's SDK sends: a keyword, a space, and a record in Base64.
// Any other text is an item of one message.
func readMessage(number, text []byte) (m message, registration bool) {
	const atParts, atPart, atKind, atBegan, size = 39, 40, 43, 45, 49
	m = message{Number: tidy(gbk.Decode(number)), Parts: 1, Purchase: fmt.Sprintf("%08x", crc32.ChecksumIEEE(text))}
	coded := bytes.TrimRight(text[bytes.LastIndexByte(text, ' ')+1:], "=")
	body, err := smsEncoding.AppendDecode(nil, coded)
	if err != nil || len(body) < size || body[atPart] < 1 || body[atPart] > body[atParts] || body[atParts] > maxParts || body[atKind] > 1 {
		return m, false
	}
	m.Parts, m.Coded = int(body[atParts]), true
	m.Purchase = fmt.Sprintf("%d/%d/%d", binary.BigEndian.Uint32(body[atBegan:]), body[atKind], m.Parts)
	return m, body[atKind] == 0
}

// holdsSMSCode reports whether a package's code has the SDK's billing by SMS.
func holdsSMSCode(data []byte) bool {
	room := 4 << 20
	for member, err := range pack.Members(data) {
		if err != nil || room <= 0 {
			break
		}
		if !bytes.HasSuffix(member.Name, []byte(".ext")) {
			continue
		}
		code, err := pack.Inflate(member.Stored, room)
		if err != nil || bytes.Contains(code, []byte(smsMark)) {
			return err == nil
		}
		room -= max(len(code), len(member.Stored), 1<<10)
	}
	return false
}

// sendSMS freezes the game inside the call, because games go by its result, and not by the event that follows.
// The whole purchase is charged at its first message, since they hand over the goods before they send the next.
func (m *machine) sendSMS() uint32 {
	const wantsResult = 16
	sms, registration := readMessage(m.boundedStringArg(0, maxNumberBytes), m.boundedStringArg(1, maxMessageBytes))
	sms.WantsResult = m.arg(2)&wantsResult != 0
	m.charge(costOfControl)
	history := &m.Billing.SMS
	history.Sent = true
	cause := m.App.Running.Call
	byItself := cause.Code == codeTimer || cause.Code == codeEvent && cause.Event[0] == eventSMSResult
	resent := byItself && sms.Purchase == history.Refused && m.ownTime()-history.RefusedAt <= resendGap
	switch {
	case slices.Contains(history.Paid, sms.Purchase):
		return m.reportSMS(&sms, ok)
	case resent || m.App.Bill != nil:
		return m.refuseSMS(&sms)
	case m.quiet():
		m.App.Bill = &bill{Message: &sms, Frozen: true, Declined: true, Since: m.Clock}
		return failed
	}
	m.App.Bill = &bill{Registration: registration, Message: &sms}
	if !m.App.Paused {
		m.mute()
	}
	m.freeze()
	return failed // The settlement puts the real result in its place.
}

func (m *machine) settleSMS(bill *bill, paid bool) {
	if !paid && m.goBack() {
		return
	}
	if !m.App.Paused && m.Speaker.Muted {
		m.unmute()
	}
	m.releaseAll()
	sms, history := bill.Message, &m.Billing.SMS
	if !paid {
		m.emit(emu.RefusalLeaked{})
		m.cpu.R[0] = m.refuseSMS(sms)
		return
	}
	if sms.Coded {
		history.Paid = append(history.Paid[max(0, len(history.Paid)+1-rememberedPurchases):], sms.Purchase)
	}
	m.cpu.R[0] = m.reportSMS(sms, ok)
}

func (m *machine) refuseSMS(sms *message) uint32 {
	m.Billing.SMS.Refused, m.Billing.SMS.RefusedAt = sms.Purchase, m.ownTime()
	return m.reportSMS(sms, failed)
}

func (m *machine) reportSMS(sms *message, result uint32) uint32 {
	if sms.WantsResult {
		m.post(eventSMSResult, result, 0)
	}
	return result
}
