package headless

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
)

// earlySocketLife is less than the idle timeout of any proxy that games can be played through.
const earlySocketLife = 4 * time.Second

// earlySocket is a WebSocket that opens while the player asks for a seat.
type earlySocket struct {
	api    *remote
	began  time.Time
	dialed chan struct{}
	// conn is nil if the dialling failed.
	conn *websocket.Conn
}

func (p *player) openEarlySocket(ctx context.Context) *earlySocket {
	s := &earlySocket{api: p.api, began: time.Now(), dialed: make(chan struct{})}
	go func() {
		defer close(s.dialed)
		s.conn, _ = p.api.Dial(ctx, api.EarlySocket)
	}()
	return s
}

// discard waits for the dialling to end. A nil socket needs nothing.
func (s *earlySocket) discard() {
	if s == nil {
		return
	}
	<-s.dialed
	if s.conn != nil {
		_ = s.conn.CloseNow()
	}
}

// open leads the socket to the seat, or dials anew if it has failed or waited too long.
func (s *earlySocket) open(ctx context.Context, seat api.Session, key transport.Key) opening {
	<-s.dialed
	conn := s.conn
	var err error
	if conn == nil || time.Since(s.began) > earlySocketLife || conn.Write(ctx, websocket.MessageText, []byte(seat.Socket)) != nil {
		s.discard()
		conn, err = s.api.Dial(ctx, seat.Socket)
	}
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		// Callers take an *api.Error for the refusal of a seat, which may be final. This one is the fault of a path.
		err = errors.New(refusal.Message)
	}
	if err != nil {
		return opening{err: fmt.Errorf("opening the WebSocket: %w", err)}
	}
	carrier := transport.NewWebSocket(conn)
	if err := transport.Greet(ctx, carrier, key); err != nil {
		return opening{err: err}
	}
	return opening{carrier: carrier}
}
