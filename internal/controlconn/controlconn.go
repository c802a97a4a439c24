// Package controlconn carries protobuf messages on the WebSocket between an agent and the signaling server.
package controlconn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/pause"
)

const (
	maxMessageBytes = 4 << 20
	queueLength     = 4096
	pingEvery       = 2 * time.Second
	writeTimeout    = 10 * time.Second
)

// Conn never blocks a sender. It closes when the peer stops reading or answering pings,
// since both ends start afresh from the agent's next Hello.
type Conn struct {
	socket  *websocket.Conn
	queue   chan proto.Message
	ctx     context.Context
	cancel  context.CancelCauseFunc
	stopped chan struct{}
}

// New takes the socket over, until ctx ends or Close is called. Somebody must keep calling Receive.
func New(ctx context.Context, socket *websocket.Conn) *Conn {
	socket.SetReadLimit(maxMessageBytes)
	c := &Conn{socket: socket, queue: make(chan proto.Message, queueLength), stopped: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	go c.run()
	return c
}

// Send queues a message that nobody changes again.
func (c *Conn) Send(message proto.Message) {
	select {
	case c.queue <- message:
	default:
		c.cancel(errors.New("the peer does not read its messages"))
	}
}

// Receive waits for the next message.
func (c *Conn) Receive(message proto.Message) error {
	_, data, err := c.socket.Read(c.ctx)
	if err != nil {
		c.cancel(err)
		return context.Cause(c.ctx)
	}
	return proto.Unmarshal(data, message)
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} {
	return c.ctx.Done()
}

// Close ends the connection at once.
func (c *Conn) Close() {
	c.cancel(errors.New("the connection was closed"))
	<-c.stopped
}

func (c *Conn) run() {
	defer close(c.stopped)
	pinged := make(chan struct{})
	go func() {
		defer close(pinged)
		c.cancel(c.ping())
	}()
	c.cancel(c.write())
	_ = c.socket.CloseNow()
	<-pinged
}

func (c *Conn) write() error {
	for {
		select {
		case <-c.ctx.Done():
			return nil
		case message := <-c.queue:
			data, err := proto.Marshal(message)
			if err == nil {
				err = c.socket.Write(c.ctx, websocket.MessageBinary, data)
			}
			if err != nil {
				return err
			}
		}
	}
}

func (c *Conn) ping() error {
	for pause.For(c.ctx, pingEvery) {
		ctx, cancel := context.WithTimeout(c.ctx, writeTimeout)
		err := c.socket.Ping(ctx)
		cancel()
		if err != nil {
			return fmt.Errorf("no answer to a ping: %w", err)
		}
	}
	return nil
}
