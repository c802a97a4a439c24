package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"github.com/tilecast/tilecast/proto/playpb"
)

// paddingBytes is more than SCTP puts in one packet, so a greeting makes the largest that a channel ever sends.
const paddingBytes = 1200

// ErrLargePackets is for a data channel that opens, as a handshake's packets are small, and yet would bring no picture.
var ErrLargePackets = errors.New("small packets get through, but large ones are lost")

// Key tells the agent which carriers belong to one connection. Only its two ends know it.
type Key [16]byte

// NewKey returns a random key.
func NewKey() (key Key) {
	_, _ = rand.Read(key[:])
	return key
}

// Greet is a player's first act on a carrier. On a data channel it waits until a full packet has gone there and back.
// It closes the carrier if it fails.
func Greet(ctx context.Context, carrier Carrier, key Key) error {
	greeting := &playpb.Greeting{Key: key[:]}
	if carrier.Path() != WebSocket {
		greeting.Padding = make([]byte, paddingBytes)
	}
	err := carrier.Send(encode(&playpb.Piece{Greeting: greeting}))
	if err == nil && greeting.GetPadding() != nil {
		_, err = receiveFirst(ctx, carrier)
	}
	if err != nil {
		carrier.Close(0)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrLargePackets
	}
	return err
}

// receiveFirst closes the carrier if ctx ends before a datagram comes.
func receiveFirst(ctx context.Context, carrier Carrier) ([]byte, error) {
	closed := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		carrier.Close(0)
		close(closed)
	})
	datagram, err := carrier.Receive()
	if !keep() {
		<-closed
		return nil, ctx.Err()
	}
	return datagram, err
}

// Switchboard sorts the carriers that reach an agent into connections. The zero value is ready.
type Switchboard struct {
	mu    sync.Mutex
	conns map[Key]*Conn
}

// Accept takes a carrier over, and waits for its first datagram. It returns the connection that this begins,
// or nil if the carrier has joined an older one, or has come to nothing.
func (s *Switchboard) Accept(ctx context.Context, carrier Carrier) *Conn {
	datagram, err := receiveFirst(ctx, carrier)
	if errors.Is(err, ErrProtocol) {
		return refusing(carrier, err)
	}
	if err != nil {
		carrier.Close(0)
		return nil
	}
	// A datagram that is no piece is for the connection to refuse.
	piece, _ := decode(datagram)
	greeting := piece.GetGreeting()
	if greeting == nil {
		conn := newAgentConn()
		conn.current = carrier
		conn.attach(carrier, append([]byte{}, datagram...))
		return conn
	}
	if len(greeting.GetKey()) != len(Key{}) {
		return refusing(carrier, fmt.Errorf("%w: a greeting's key must have %d bytes", ErrProtocol, len(Key{})))
	}
	if len(greeting.GetPadding()) > 0 {
		// If this fails, so does the carrier's reader.
		_ = carrier.Send(bytes.Clone(datagram))
	}
	conn, joined := s.join(Key(greeting.GetKey()), carrier)
	if !joined {
		carrier.Close(0)
	}
	return conn
}

// refusing returns a connection that can only say why it has failed.
func refusing(carrier Carrier, err error) *Conn {
	conn := NewAgentEnd(carrier)
	conn.fail(err)
	return conn
}

func (s *Switchboard) join(key Key, carrier Carrier) (begun *Conn, joined bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if older := s.conns[key]; older != nil {
		return nil, older.attach(carrier, nil)
	}
	conn := newAgentConn()
	conn.outbox.shares = true
	conn.attach(carrier, nil)
	if s.conns == nil {
		s.conns = map[Key]*Conn{}
	}
	s.conns[key] = conn
	go func() {
		<-conn.Done()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, key)
	}()
	return conn, true
}
