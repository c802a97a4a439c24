package stream

import (
	"cmp"
	"time"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// windowBytes is how much may be on its way before frames are dropped: a quarter of a second
	// at 200 kbit/s.
	windowBytes = 3 * transport.ReportBytes
	// narrowWindowBytes is for a congested link. It is the least that still draws a report at once.
	narrowWindowBytes = transport.ReportBytes

	// A link is congested from when a round trip exceeds its least by jammedDelay, which one resend
	// does not reach, until none has exceeded it by queuedDelay for congestionMemory.
	jammedDelay      = 700 * time.Millisecond
	queuedDelay      = 150 * time.Millisecond
	congestionMemory = 10 * time.Second
)

// window follows the messages that the player has not reported yet.
type window struct {
	flights                   []flight
	bytes                     int
	roundTrip, leastRoundTrip time.Duration
	congestedUntil            time.Time
}

type flight struct {
	transport.Sent
	at time.Time
}

func (w *window) congested(now time.Time) bool {
	return now.Before(w.congestedUntil)
}

func (w *window) hasRoom(now time.Time) bool {
	if w.congested(now) {
		return w.bytes < narrowWindowBytes
	}
	return w.bytes < windowBytes
}

func (w *window) add(sent transport.Sent, now time.Time) {
	w.flights = append(w.flights, flight{sent, now})
	w.bytes += sent.Bytes
}

func (w *window) acknowledge(report *playpb.Report, now time.Time) {
	for len(w.flights) > 0 && w.flights[0].Pieces <= report.GetPieces() {
		first := w.flights[0]
		w.flights = w.flights[1:]
		w.bytes -= first.Bytes
		if first.Pieces == report.GetPieces() {
			w.measure(now.Sub(first.at)-time.Duration(report.GetWaitedMs())*time.Millisecond, now)
		}
	}
}

func (w *window) measure(roundTrip time.Duration, now time.Time) {
	w.roundTrip = max(1, roundTrip)
	w.leastRoundTrip = min(cmp.Or(w.leastRoundTrip, w.roundTrip), w.roundTrip)
	if delay := w.roundTrip - w.leastRoundTrip; delay > jammedDelay || delay > queuedDelay && w.congested(now) {
		w.congestedUntil = now.Add(congestionMemory)
	}
}

const (
	// packetOverhead is what IP, UDP, DTLS, SCTP and a piece's own fields add to its data.
	packetOverhead = 105
	// leastBudget covers heartbeats with some to spare, so that the picture never stops for good.
	leastBudget = 500
	// budgetBurst is how much unspent time is saved up.
	budgetBurst = time.Second
)

// budget is the data saver. A frame may overdraw it, and then the next waits until that is repaid.
type budget struct {
	// bytesPerSecond is 0 for no limit.
	bytesPerSecond int
	repaidAt       time.Time
}

func (b *budget) set(bytesPerSecond uint32) {
	*b = budget{}
	if bytesPerSecond > 0 {
		b.bytesPerSecond = int(min(max(bytesPerSecond, leastBudget), 1<<30))
	}
}

func (b *budget) hasRoom(now time.Time) bool {
	return !now.Before(b.repaidAt)
}

func (b *budget) allows(bytesPerSecond int) bool {
	return b.bytesPerSecond == 0 || bytesPerSecond <= b.bytesPerSecond
}

// spend pays for a message on the connection.
func (b *budget) spend(bytes int, now time.Time) {
	pieces := (bytes + transport.PieceBytes - 1) / transport.PieceBytes
	b.spendWire(bytes+pieces*packetOverhead, now)
}

func (b *budget) spendWire(bytes int, now time.Time) {
	if b.bytesPerSecond == 0 {
		return
	}
	if earliest := now.Add(-budgetBurst); b.repaidAt.Before(earliest) {
		b.repaidAt = earliest
	}
	cost := time.Duration(bytes) * time.Second / time.Duration(b.bytesPerSecond)
	b.repaidAt = b.repaidAt.Add(cost)
}
