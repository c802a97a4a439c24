package signaling

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/coder/websocket"
	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	agentDialTimeout = 20 * time.Second
	lingerTimeout    = 2 * time.Second
)

// relays holds the players' sockets that wait for an agent, by the relay's id.
// Each relay has a socket of its own to the agent, so a slow player holds up nobody else.
type relays struct{ waiting sync.Map }

type relay struct {
	agentSocket chan *websocket.Conn
	done        chan struct{}
}

// relayOrder asks the agent of a session to dial a relay. With no relay, it asks only whether there is such a session.
type relayOrder struct {
	Session string `json:"session"`
	Relay   string `json:"relay"`
}

func (f *fleet) callAgent(order relayOrder) (found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.bySession[order.Session]
	if s != nil && order.Relay != "" {
		s.agent.link.Send(&ctlpb.Down{Kind: &ctlpb.Down_Relay{Relay: &ctlpb.Relay{Seat: s.number, Epoch: s.status.GetEpoch(), Id: order.Relay}}})
	}
	return s != nil
}

// relayPlayer keeps the player on this replica, and names that in the relay's id.
func (s *Server) relayPlayer(w http.ResponseWriter, r *http.Request) error {
	session := chi.URLParam(r, "session")
	if found, err := s.callAgent(r.Context(), relayOrder{Session: session}); err != nil || !found {
		return cmp.Or[error](err, errUnknownSession)
	}
	s.withSocket(w, r, func(ctx context.Context, player *websocket.Conn) {
		id, waiting := rand.Text()+"~"+s.config.Replicas.Stamp(), relay{make(chan *websocket.Conn), make(chan struct{})}
		s.relays.waiting.Store(id, waiting)
		defer s.relays.waiting.Delete(id)
		defer close(waiting.done)
		if found, _ := s.callAgent(ctx, relayOrder{session, id}); !found {
			return
		}
		select {
		case agent := <-waiting.agentSocket:
			splice(ctx, player, agent)
		case <-time.After(agentDialTimeout):
		case <-ctx.Done():
		}
	})
	return nil
}

func (s *Server) relayAgent(w http.ResponseWriter, r *http.Request) error {
	id := chi.URLParam(r, "relay")
	value, _ := s.relays.waiting.LoadAndDelete(id)
	waiting, found := value.(relay)
	if !found {
		if _, stamp, _ := strings.Cut(id, "~"); s.config.Replicas.PassTo(stamp, w, r) {
			return nil
		}
		return api.UnknownRelay.Errorf("the player is not waiting any more")
	}
	s.withSocket(w, r, func(_ context.Context, agent *websocket.Conn) {
		select {
		case waiting.agentSocket <- agent:
			<-waiting.done
		case <-waiting.done:
		}
	})
	return nil
}

// splice copies messages both ways until the agent's side ends, or the player's does.
func splice(ctx context.Context, player, agent *websocket.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	var upward sync.WaitGroup
	upward.Go(func() {
		if playerEnded := pump(ctx, player, agent); playerEnded {
			cancel()
		} else {
			// The agent has gone, but its last words may still be on their way down.
			time.AfterFunc(lingerTimeout, cancel)
			drain(ctx, player)
		}
	})
	pump(ctx, agent, player)
	// A pong proves that the player has read all, which closing TCP at once could discard.
	linger, stop := context.WithTimeout(ctx, lingerTimeout)
	_ = player.Ping(linger)
	stop()
	cancel()
	upward.Wait()
}

// pump reports whether it was the source that ended.
func pump(ctx context.Context, from, to *websocket.Conn) (sourceEnded bool) {
	from.SetReadLimit(transport.MaxDatagramBytes)
	for {
		kind, message, err := from.Read(ctx)
		if err != nil {
			return true
		}
		if to.Write(ctx, kind, message) != nil {
			return false
		}
	}
}

func drain(ctx context.Context, socket *websocket.Conn) {
	for {
		if _, _, err := socket.Read(ctx); err != nil {
			return
		}
	}
}
