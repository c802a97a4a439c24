// Package transport carries the play protocol's messages, in order, over any transport of datagrams.
//
// A data channel is reliable but unordered, so that one lost packet holds up no spare copy of it.
// This package numbers the pieces, sends the copies, and puts what arrives back in order.
package transport

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// PieceBytes keeps a piece within one UDP packet.
	PieceBytes = 1100
	// MaxDatagramBytes leaves a piece room for fields that later versions may add.
	MaxDatagramBytes = 2048
	// MaxQueuedBytes bounds what a transport holds for a peer that does not read.
	MaxQueuedBytes = 8 << 20

	// SilenceTimeout is how long either end waits for a message before it gives the connection up.
	SilenceTimeout = 6 * time.Second
	// LossMemory is how long small messages are repeated after a loss.
	LossMemory = time.Minute

	// flushTimeout is how long closing waits for the last message to arrive.
	flushTimeout = 2 * time.Second
)

// ErrProtocol marks the errors that the peer caused by breaking the protocol.
var ErrProtocol = errors.New("protocol error")

// ErrBacklog is a transport's error once it holds MaxQueuedBytes.
var ErrBacklog = errors.New("the peer does not read what it is sent")

// Path is the way that a transport takes.
type Path string

// The paths, best first.
const (
	Direct    Path = "direct"
	Relay     Path = "relay"
	WebSocket Path = "websocket"
)

// Transport delivers each datagram whole, in any order.
type Transport interface {
	// Send queues a datagram that nobody changes again. It never blocks, and is safe for concurrent use.
	Send(datagram []byte) error
	// Receive waits for a datagram, which is valid until the next call.
	Receive() ([]byte, error)
	// Close waits up to the given time for what is queued to arrive, and then ends Receive.
	Close(flush time.Duration)
	Path() Path
}

// Conn is one end of a connection. One goroutine may receive while others send.
type Conn struct {
	transport Transport
	flood     *rate.Limiter

	mu        sync.Mutex
	sent      uint32
	assembler assembler
}

// NewPlayerEnd returns the end that receives pictures.
func NewPlayerEnd(transport Transport) *Conn {
	return &Conn{
		transport: transport,
		flood:     rate.NewLimiter(rate.Inf, 0),
		assembler: assembler{maxMessageBytes: 4 << 20},
	}
}

// NewAgentEnd returns the end that receives inputs, and so accepts much less.
func NewAgentEnd(transport Transport) *Conn {
	return &Conn{
		transport: transport,
		flood:     rate.NewLimiter(1000, 2000),
		assembler: assembler{maxMessageBytes: 64 << 10},
	}
}

// Path is the way that the connection takes.
func (c *Conn) Path() Path {
	return c.transport.Path()
}

// Transport is what the connection runs on, for what it can carry besides.
func (c *Conn) Transport() Transport {
	return c.transport
}

// Sent tells where a message lies in the stream of pieces.
type Sent struct {
	// Pieces counts all pieces up to the message's last.
	Pieces uint32
	Bytes  int
	// Repeated says that copies follow.
	Repeated bool
}

// Send queues a message. If it fits in one piece, a copy follows after each of the delays,
// except on a WebSocket, where a copy could never overtake.
func (c *Conn) Send(message proto.Message, repeatAfter ...time.Duration) (Sent, error) {
	data, err := proto.Marshal(message)
	if err != nil {
		return Sent{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	first, left := c.sent, len(data)
	for part := range slices.Chunk(data, PieceBytes) {
		left -= len(part)
		if err := c.sendPiece(&playpb.Piece{Number: c.sent, Data: part, More: left > 0}); err != nil {
			return Sent{}, err
		}
		c.sent++
	}
	repeated := len(repeatAfter) > 0 && c.sent == first+1 && c.Path() != WebSocket
	if repeated {
		for _, delay := range repeatAfter {
			// A copy that fails is no loss: the original was queued.
			time.AfterFunc(delay, func() { _ = c.sendPiece(&playpb.Piece{Number: first, Data: data, Repeat: true}) })
		}
	}
	return Sent{Pieces: c.sent, Bytes: len(data), Repeated: repeated}, nil
}

func (c *Conn) sendPiece(piece *playpb.Piece) error {
	datagram, err := proto.Marshal(piece)
	if err != nil {
		return err
	}
	return c.transport.Send(datagram)
}

// Receive waits for the next message.
func (c *Conn) Receive(message proto.Message) error {
	for {
		c.mu.Lock()
		data, whole, err := c.assembler.next()
		c.mu.Unlock()
		if whole {
			err = proto.Unmarshal(data, message)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrProtocol, err)
		}
		if whole {
			return nil
		}
		if err := c.receivePiece(); err != nil {
			return err
		}
	}
}

func (c *Conn) receivePiece() error {
	datagram, err := c.transport.Receive()
	if err != nil {
		return err
	}
	if !c.flood.Allow() {
		return fmt.Errorf("%w: over %.0f pieces a second", ErrProtocol, float64(c.flood.Limit()))
	}
	var piece playpb.Piece
	// An early piece is kept, and only its data counts against the limit.
	if err = (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(datagram, &piece); err == nil {
		c.mu.Lock()
		err = c.assembler.add(&piece, time.Now())
		c.mu.Unlock()
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrProtocol, err)
	}
	return nil
}

// ReportDue says whether the player should report now, and not wait for its heartbeat.
func (c *Conn) ReportDue() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assembler.reportDue()
}

// Lossy says whether a piece was lost within LossMemory.
func (c *Conn) Lossy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Before(c.assembler.lossUntil)
}

// TakeReport returns what has arrived, and counts it as reported.
func (c *Conn) TakeReport() *playpb.Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assembler.takeReport(time.Now())
}

// Close waits briefly for what was sent to arrive, and ends the connection.
func (c *Conn) Close() {
	c.transport.Close(flushTimeout)
}

// Abort ends the connection at once.
func (c *Conn) Abort() {
	c.transport.Close(0)
}
