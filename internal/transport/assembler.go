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
)

// assembler turns pieces that come in any order, some twice, into messages.
type assembler struct {
	maxMessageBytes int

	expected   uint32
	early      map[uint32]*playpb.Piece
	earlyBytes int
	message    []byte

	lastArrival time.Time
	unreported  int
	// loss is any since the last report. firstLoss is one that came after lossUntil, and so is news.
	loss, firstLoss bool
	lossUntil       time.Time
}

func (a *assembler) add(piece *playpb.Piece, now time.Time) error {
	number := piece.GetNumber()
	switch {
	case len(piece.GetData()) > PieceBytes:
		return fmt.Errorf("a piece has %d bytes, and the limit is %d", len(piece.GetData()), PieceBytes)
	case number < a.expected || a.early[number] != nil:
		return nil
	case number-a.expected > maxPiecesAhead || a.earlyBytes > a.maxMessageBytes:
		return fmt.Errorf("piece %d is too far ahead of piece %d", number, a.expected)
	}
	if a.early == nil {
		a.early = map[uint32]*playpb.Piece{}
	}
	a.early[number] = piece
	a.earlyBytes += len(piece.GetData())
	if number > a.expected || piece.GetRepeat() {
		a.firstLoss = a.firstLoss || !now.Before(a.lossUntil)
		a.loss, a.lossUntil = true, now.Add(LossMemory)
	}
	a.lastArrival = now
	return nil
}

// next returns the next message if it is whole. It is valid until the next call.
func (a *assembler) next() (message []byte, whole bool, err error) {
	for piece := a.early[a.expected]; piece != nil; piece = a.early[a.expected] {
		delete(a.early, a.expected)
		a.expected++
		a.earlyBytes -= len(piece.GetData())
		a.unreported += len(piece.GetData())
		a.message = append(a.message, piece.GetData()...)
		if len(a.message) > a.maxMessageBytes {
			return nil, false, fmt.Errorf("a message is over the limit of %d bytes", a.maxMessageBytes)
		}
		if !piece.GetMore() {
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
	report := &playpb.Report{Pieces: a.expected, Loss: a.loss}
	if a.expected > 0 {
		report.WaitedMs = uint32(now.Sub(a.lastArrival).Milliseconds())
	}
	a.unreported, a.loss, a.firstLoss = 0, false, false
	return report
}
