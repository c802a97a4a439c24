package main

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// probeSession is a caller's live probe game, over the WebSocket. It reads only while a method waits.
type probeSession struct {
	player  apiCaller
	conn    *transport.Conn
	decoder *tile.Decoder
	inputs  uint32
	// state is what the last frame showed.
	state probe.State
}

// playProbe returns once the game shows a picture.
func (c apiCaller) playProbe(game string) *probeSession {
	c.t.Helper()
	seat := callJSON[struct{ Ticket, Socket string }](c, http.MethodPost, "/api/v1/sessions", map[string]string{"game": game})
	socket, _, err := websocket.Dial(c.t.Context(), c.server+seat.Socket, nil) //nolint:bodyclose // Dial closes the body itself.
	if err != nil {
		c.t.Fatal(err)
	}
	s := &probeSession{player: c, conn: transport.NewPlayerEnd(transport.NewWebSocket(socket)), decoder: tile.NewDecoder(nil)}
	ctx, cancel := context.WithTimeout(c.t.Context(), 2*time.Minute)
	c.t.Cleanup(cancel)
	context.AfterFunc(ctx, s.conn.Abort)
	s.send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: &playpb.Hello{Version: playpb.Version, Ticket: seat.Ticket}}})
	s.await(func(*playpb.Down) bool { return s.state.Valid })
	return s
}

// send leaves it to the next read to find a failure.
func (s *probeSession) send(message *playpb.Up) { _, _ = s.conn.Send(message) }

func (s *probeSession) await(done func(*playpb.Down) bool) *playpb.Down {
	s.player.t.Helper()
	for {
		var message playpb.Down
		err := s.conn.Receive(&message)
		if frame := message.GetFrame(); err == nil && frame != nil {
			var picture tile.Picture
			picture, err = s.decoder.Decode(frame.GetData())
			s.state = probe.ReadPicture(picture)
		}
		if err == nil && done(&message) {
			return &message
		}
		if err != nil || message.GetEnd() != nil {
			s.player.t.Fatalf("the game ended at %+v: %v, %v", s.state, message.GetEnd(), err)
		}
		s.send(&playpb.Up{Kind: &playpb.Up_Report{Report: s.conn.TakeReport()}})
	}
}

func (s *probeSession) awaitNotice(kind playpb.NoticeKind) {
	s.player.t.Helper()
	s.await(func(message *playpb.Down) bool { return message.GetNotice().GetKind() == kind })
}

func (s *probeSession) awaitEnd() playpb.EndReason {
	s.player.t.Helper()
	return s.await(func(message *playpb.Down) bool { return message.GetEnd() != nil }).GetEnd().GetReason()
}

// save has the game write its own file.
func (s *probeSession) save() {
	s.player.t.Helper()
	before := s.state.Saves
	for _, input := range []*playpb.Input{{Kind: &playpb.Input_KeyDown{KeyDown: probe.KeySave}}, {Kind: &playpb.Input_KeyUp{KeyUp: probe.KeySave}}} {
		s.inputs++
		input.Number = s.inputs
		s.send(&playpb.Up{Kind: &playpb.Up_Input{Input: input}})
	}
	s.await(func(*playpb.Down) bool { return s.state.Saves > before })
}

func (s *probeSession) quit() {
	s.player.t.Helper()
	s.send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
	s.awaitEnd()
}
