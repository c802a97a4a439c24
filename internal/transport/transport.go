// Package transport carries the play protocol's messages, in order, over carriers of datagrams.
//
// A data channel is reliable but unordered, so that one lost packet holds up no spare copy of it.
// This package numbers the pieces, sends the copies, and puts what arrives back in order. Since pieces
// have numbers, a connection can also go on over another carrier where it left off.
package transport

import (
	"errors"
	"time"
)

const (
	// PieceBytes keeps a piece within one UDP packet.
	PieceBytes = 1100
	// MaxDatagramBytes leaves a piece room for fields that later versions may add.
	MaxDatagramBytes = 2048
	// MaxQueuedBytes bounds what a carrier holds for a peer that does not read.
	MaxQueuedBytes = 8 << 20

	// StallTimeout is how long a player waits for the next piece before it looks for another carrier.
	// An agent sends one every 2 seconds at least.
	StallTimeout = 3 * time.Second
	// SilenceTimeout is how long either end waits for a message before it gives the connection up.
	SilenceTimeout = 6 * time.Second
	// LossMemory is how long small messages are repeated after a loss.
	LossMemory = time.Minute

	// flushTimeout is how long closing waits for the last message to arrive.
	flushTimeout = 2 * time.Second
)

// ErrProtocol marks the errors that the peer caused by breaking the protocol.
var ErrProtocol = errors.New("protocol error")

// ErrBacklog is a carrier's error once it holds MaxQueuedBytes.
var ErrBacklog = errors.New("the peer does not read what it is sent")

// Path is the way that a carrier takes.
type Path string

// The paths, best first.
const (
	Direct    Path = "direct"
	Relay     Path = "relay"
	WebSocket Path = "websocket"
)

// Carrier delivers each datagram whole, in any order.
type Carrier interface {
	// Send queues a datagram that nobody changes again. It never blocks, and is safe for concurrent use.
	Send(datagram []byte) error
	// Receive waits for a datagram, which is valid until the next call.
	Receive() ([]byte, error)
	// Close waits up to the given time for what is queued to arrive, and then ends Receive. It may be called again.
	Close(flush time.Duration)
	Path() Path
}
