package e2e

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// ProbeSession is a caller's live probe game, over the WebSocket. It reads only while a method waits.
type ProbeSession struct {
	player  Caller
	conn    *transport.Conn
	decoder *tile.Decoder
	inputs  uint32
	// State is what the last frame showed.
	State probe.State
}

// PlayProbe returns once the game shows a picture.
func (c Caller) PlayProbe(game string) *ProbeSession {
	c.T.Helper()
	seat := CallJSON[struct{ Ticket, Socket string }](c, http.MethodPost, "/api/v1/sessions", map[string]string{"game": game})
	socket, _, err := websocket.Dial(c.T.Context(), c.Server+seat.Socket, nil) //nolint:bodyclose // Dial closes the body itself.
	testenv.Must(c.T, err)
	s := &ProbeSession{player: c, conn: transport.NewPlayerEnd(transport.NewWebSocket(socket)), decoder: tile.NewDecoder(nil)}
	ctx, cancel := context.WithTimeout(c.T.Context(), 2*time.Minute)
	c.T.Cleanup(cancel)
	context.AfterFunc(ctx, s.conn.Abort)
	s.Send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: &playpb.Hello{Version: playpb.Version, Ticket: seat.Ticket}}})
	go s.keepAlive(ctx)
	s.Await(func(*playpb.Down) bool { return s.State.Valid })
	return s
}

// keepAlive keeps the agent from giving the player up while the test does other things.
func (s *ProbeSession) keepAlive(ctx context.Context) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
			s.report()
		case <-ctx.Done():
			return
		}
	}
}

func (s *ProbeSession) report() {
	s.Send(&playpb.Up{Kind: &playpb.Up_Report{Report: s.conn.TakeReport()}})
}

// Send leaves it to the next read to find a failure.
func (s *ProbeSession) Send(message *playpb.Up) { _, _ = s.conn.Send(message) }

func (s *ProbeSession) Await(done func(*playpb.Down) bool) *playpb.Down {
	s.player.T.Helper()
	for {
		var message playpb.Down
		err := s.conn.Receive(&message)
		if frame := message.GetFrame(); err == nil && frame != nil {
			var picture tile.Picture
			picture, err = s.decoder.Decode(frame.GetData())
			s.State = probe.ReadPicture(picture)
		}
		if err == nil && done(&message) {
			return &message
		}
		if err != nil || message.GetEnd() != nil {
			s.player.T.Fatalf("the game ended at %+v: %v, %v", s.State, message.GetEnd(), err)
		}
		s.report()
	}
}

func (s *ProbeSession) AwaitNotice(kind playpb.NoticeKind) {
	s.player.T.Helper()
	s.Await(func(message *playpb.Down) bool { return message.GetNotice().GetKind() == kind })
}

func (s *ProbeSession) AwaitEnd() playpb.EndReason {
	s.player.T.Helper()
	return s.Await(func(message *playpb.Down) bool { return message.GetEnd() != nil }).GetEnd().GetReason()
}

// Save has the game write its own file.
func (s *ProbeSession) Save() {
	s.player.T.Helper()
	before := s.State.Saves
	for _, input := range []*playpb.Input{{Kind: &playpb.Input_KeyDown{KeyDown: probe.KeySave}}, {Kind: &playpb.Input_KeyUp{KeyUp: probe.KeySave}}} {
		s.inputs++
		input.Number = s.inputs
		s.Send(&playpb.Up{Kind: &playpb.Up_Input{Input: input}})
	}
	s.Await(func(*playpb.Down) bool { return s.State.Saves > before })
}

func (s *ProbeSession) Quit() {
	s.player.T.Helper()
	s.Send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
	s.AwaitEnd()
}
