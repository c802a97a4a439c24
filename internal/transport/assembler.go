package transport

import (
	"fmt"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// ReportBytes is how much a player receives before it must say so.
	ReportBytes = 2048

	maxPiecesAhead = 4096
	// maxSharers is how many messages may come before a piece's data.
	maxSharers = 7
)

// assembler turns pieces that come in any order, some twice, into messages.
type assembler struct {
	maxMessageBytes int

	expected   uint32
	early      map[uint32]*playpb.Piece
	earlyBytes int
	message    []byte

	// lastProgress is when the piece that was next in turn last arrived.
	lastArrival, lastProgress time.Time
	unreported                int
	// loss is any that the other end has not been told of. firstLoss is one that came after lossUntil, and so is news.
	loss, firstLoss bool
	// lossUntil follows a loss in either direction.
	lossUntil time.Time
}

func (a *assembler) add(piece *playpb.Piece, now time.Time) error {
	number, size := piece.GetNumber(), contentBytes(piece)
	switch {
	case size > PieceBytes:
		return fmt.Errorf("a piece has %d bytes, and the limit is %d", size, PieceBytes)
	case len(piece.GetBefore()) > maxSharers:
		return fmt.Errorf("over %d messages share a piece", maxSharers)
	case number < a.expected || a.early[number] != nil:
		return nil
	case number-a.expected > maxPiecesAhead || a.earlyBytes > a.maxMessageBytes:
		return fmt.Errorf("piece %d is too far ahead of piece %d", number, a.expected)
	}
	if a.early == nil {
		a.early = map[uint32]*playpb.Piece{}
	}
	a.early[number] = piece
	a.earlyBytes += size
	if number > a.expected || piece.GetRepeat() {
		a.firstLoss = a.firstLoss || !now.Before(a.lossUntil)
		a.loss, a.lossUntil = true, now.Add(LossMemory)
	}
	a.hearOfLoss(piece.GetLoss(), now)
	if number == a.expected {
		a.lastProgress = now
	}
	a.lastArrival = now
	return nil
}

// hearOfLoss takes the other end's word on what it has missed.
func (a *assembler) hearOfLoss(loss bool, now time.Time) {
	if loss {
		a.lossUntil = now.Add(LossMemory)
	}
}

func (a *assembler) takeLoss() bool {
	loss := a.loss
	a.loss, a.firstLoss = false, false
	return loss
}

func contentBytes(piece *playpb.Piece) int {
	size := len(piece.GetData())
	for _, message := range piece.GetBefore() {
		size += len(message)
	}
	return size
}

// next returns the next message if it is whole. It is valid until the next call.
func (a *assembler) next() (message []byte, whole bool, err error) {
	for piece := a.early[a.expected]; piece != nil; piece = a.early[a.expected] {
		data, ends := piece.GetData(), !piece.GetMore()
		if len(piece.GetBefore()) > 0 {
			data, ends, piece.Before = piece.GetBefore()[0], true, piece.GetBefore()[1:]
		} else {
			delete(a.early, a.expected)
			a.expected++
		}
		a.earlyBytes -= len(data)
		a.unreported += len(data)
		a.message = append(a.message, data...)
		if len(a.message) > a.maxMessageBytes {
			return nil, false, fmt.Errorf("a message is over the limit of %d bytes", a.maxMessageBytes)
		}
		if ends {
			message, a.message = a.message, a.message[:0]
			return message, true, nil
		}
	}
	return nil, false, nil
}

func (a *assembler) reportDue() bool {
	return a.firstLoss || a.unreported >= ReportBytes
}

func (a *assembler) takeReport(now time.Time) *playpb.Report {
	report := &playpb.Report{Pieces: a.expected, Loss: a.takeLoss()}
	if a.expected > 0 {
		report.WaitedMs = uint32(now.Sub(a.lastArrival).Milliseconds())
	}
	a.unreported = 0
	return report
}
