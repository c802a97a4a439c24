package headless

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/internal/transport"
)

// switcher keeps a connection on the best carrier that works: it moves up as a search brings better ones,
// and searches anew when a data channel stops bringing pictures.
type switcher struct {
	player *player
	conn   *transport.Conn
	key    transport.Key
	// renewing is set while the player has asked for its own seat again.
	renewing atomic.Bool
	// quitting is set once the player wants no seat any more.
	quitting atomic.Bool
}

// run takes the search over, and returns when ctx ends.
func (s *switcher) run(ctx context.Context, first *search) {
	s.takeBetter(ctx, first)
	for s.awaitStall(ctx) {
		s.renew(ctx)
	}
}

func (s *switcher) takeBetter(ctx context.Context, search *search) {
	defer search.end()
	defer context.AfterFunc(ctx, search.cancel)()
	for carrier := range search.opened {
		s.conn.SwitchTo(carrier)
	}
}

// awaitStall never finds one on a WebSocket, since there is no path below that.
func (s *switcher) awaitStall(ctx context.Context) bool {
	for ctx.Err() == nil {
		progress := s.conn.LastProgress()
		wait := time.Until(progress.Add(transport.StallTimeout))
		if wait <= 0 && !progress.IsZero() && s.conn.Path() != transport.WebSocket && !s.quitting.Load() {
			return true
		}
		if wait <= 0 {
			wait = transport.StallTimeout
		}
		pause.For(ctx, wait)
	}
	return false
}

// renew asks for the seat again, which brings fresh ways to it and leaves the connection alone.
// If that fails, the connection ends in silence, and the next one says why.
func (s *switcher) renew(ctx context.Context) {
	s.renewing.Store(true)
	defer s.renewing.Store(false)
	stalledAt := s.conn.LastProgress()
	// What stalled the channel may have killed these too, and a request on one would hang.
	s.player.api.HTTP.CloseIdleConnections()
	s.player.api.reconnecting = true
	if search, err := s.player.search(ctx, s.key); err == nil {
		defer search.end()
		carrier, opened := <-search.opened
		switch {
		case opened && s.conn.LastProgress().Equal(stalledAt):
			s.conn.SwitchTo(carrier)
			s.takeBetter(ctx, search)
		case opened:
			carrier.Close(0)
			search.end()
		}
	}
	pause.For(ctx, time.Second)
}
