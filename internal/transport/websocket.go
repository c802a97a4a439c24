package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// socket is a Carrier on a WebSocket. A goroutine does the writing, since a write can block.
type socket struct {
	conn    *websocket.Conn
	wake    chan struct{}
	drained chan struct{}

	mu          sync.Mutex
	queue       [][]byte
	queuedBytes int
	closing     bool
}

// NewWebSocket takes the connection over.
func NewWebSocket(conn *websocket.Conn) Carrier {
	conn.SetReadLimit(MaxDatagramBytes)
	s := &socket{conn: conn, wake: make(chan struct{}, 1), drained: make(chan struct{})}
	go s.write()
	return s
}

func (s *socket) Path() Path { return WebSocket }

func (s *socket) Send(datagram []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closing:
		return net.ErrClosed
	case s.queuedBytes > MaxQueuedBytes:
		return ErrBacklog
	}
	s.queue = append(s.queue, datagram)
	s.queuedBytes += len(datagram)
	s.wakeWriter()
	return nil
}

func (s *socket) wakeWriter() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *socket) write() {
	defer close(s.drained)
	for range s.wake {
		s.mu.Lock()
		batch, closing := s.queue, s.closing
		s.queue, s.queuedBytes = nil, 0
		s.mu.Unlock()
		for _, datagram := range batch {
			if s.conn.Write(context.Background(), websocket.MessageBinary, datagram) != nil {
				return
			}
		}
		if closing {
			return
		}
	}
}

func (s *socket) Receive() ([]byte, error) {
	_, datagram, err := s.conn.Read(context.Background())
	if errors.Is(err, websocket.ErrMessageTooBig) {
		err = fmt.Errorf("%w: %w", ErrProtocol, err)
	}
	return datagram, err
}

func (s *socket) Close(flush time.Duration) {
	s.mu.Lock()
	s.closing = true
	s.wakeWriter()
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), flush)
	defer cancel()
	select {
	case <-s.drained:
		// Closing with unread data resets TCP, which can discard the last message on its way.
		// A pong, or the peer's own close, proves that it was read.
		_ = s.conn.Ping(ctx)
	case <-ctx.Done():
	}
	_ = s.conn.CloseNow()
	<-s.drained
}
