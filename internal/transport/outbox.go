package transport

import (
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
)

// keepFor is how long a piece that nobody has reported can be sent again. A connection on which
// one is missing for that long has been given up.
const keepFor = 2 * SilenceTimeout

// outbox cuts messages into pieces, and keeps those that another carrier may have to bring.
type outbox struct {
	// shares says that the receiver knows Piece.before.
	shares bool
	// numbered counts the pieces, the open one included.
	numbered uint32
	open     *outgoing

	// kept holds the datagrams from number firstKept on.
	kept      []keptPiece
	firstKept uint32
}

type outgoing struct {
	piece       *playpb.Piece
	repeatAfter []time.Duration
}

type keptPiece struct {
	datagram []byte
	sentAt   time.Time
}

// add returns the pieces that can take no more. The message's last stays open.
func (o *outbox) add(message []byte, repeatAfter []time.Duration) (full []*outgoing) {
	if o.fits(message) {
		piece := o.open.piece
		piece.Before, piece.Data = append(piece.Before, piece.GetData()), message
		if len(repeatAfter) > len(o.open.repeatAfter) {
			o.open.repeatAfter = repeatAfter
		}
		return nil
	}
	left := len(message)
	for part := range slices.Chunk(message, PieceBytes) {
		if o.open != nil {
			full = append(full, o.open)
		}
		left -= len(part)
		o.open = &outgoing{&playpb.Piece{Number: o.numbered, Data: part, More: left > 0}, repeatAfter}
		o.numbered++
	}
	return full
}

func (o *outbox) fits(message []byte) bool {
	return o.shares && o.open != nil && len(o.open.piece.GetBefore()) < maxSharers && contentBytes(o.open.piece)+len(message) <= PieceBytes
}

func (o *outbox) takeOpen() *outgoing {
	open := o.open
	o.open = nil
	return open
}

// keep takes each piece as it is sent.
func (o *outbox) keep(datagram []byte, now time.Time) {
	for len(o.kept) > 0 && now.Sub(o.kept[0].sentAt) > keepFor {
		o.forget(o.firstKept + 1)
	}
	o.kept = append(o.kept, keptPiece{datagram, now})
}

// forget drops the given number of pieces from the connection's start.
func (o *outbox) forget(pieces uint32) {
	for len(o.kept) > 0 && o.firstKept < pieces {
		o.kept[0] = keptPiece{}
		o.kept = o.kept[1:]
		o.firstKept++
	}
}

// from returns what a receiver lacks who has so many pieces. It fails if that many were never sent.
func (o *outbox) from(pieces uint32) ([]keptPiece, bool) {
	if pieces > o.firstKept+uint32(len(o.kept)) {
		return nil, false
	}
	// Reports go on over the old carrier, so fewer may be lacking by now.
	return o.kept[max(pieces, o.firstKept)-o.firstKept:], true
}
