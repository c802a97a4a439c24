package signaling

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/signaling/alloc"
)

const (
	agentDialTimeout = 20 * time.Second
	// namingTimeout is how long an early WebSocket may wait to be told its session.
	namingTimeout = 10 * time.Second
	lingerTimeout = 2 * time.Second
)

// relays holds the players' sockets that wait for an agent, by the relay's id.
// Each relay has a socket of its own to the agent, so a slow player holds up nobody else.
type relays struct{ waiting sync.Map }

type relay struct {
	agentSocket chan *websocket.Conn
	done        chan struct{}
}

type playerSocketInput struct {
	Session string `path:"session" doc:"The session's secret."`
}

type agentSocketInput struct {
	Relay string `path:"relay" doc:"The id in a Relay message."`
}

// relayPlayer takes a player's WebSocket to a session.
func (s *Server) relayPlayer(w http.ResponseWriter, r *http.Request, in *playerSocketInput) error {
	if found, err := s.callAgent(r.Context(), alloc.RelayOrder{Session: in.Session}); err != nil || !found {
		return cmp.Or[error](err, alloc.ErrUnknownSession)
	}
	s.withSocket(w, r, func(ctx context.Context, player *websocket.Conn) { s.joinAgent(ctx, player, in.Session) })
	return nil
}

// relayEarlyPlayer takes a WebSocket that a player opens while they ask for a seat, which saves two round trips.
func (s *Server) relayEarlyPlayer(w http.ResponseWriter, r *http.Request, _ *struct{}) error {
	s.withSocket(w, r, func(ctx context.Context, player *websocket.Conn) {
		player.SetReadLimit(transport.MaxDatagramBytes)
		naming, cancel := context.WithTimeout(ctx, namingTimeout)
		defer cancel()
		if _, socket, err := player.Read(naming); err == nil {
			s.joinAgent(ctx, player, path.Base(path.Dir(string(socket))))
		}
	})
	return nil
}

// joinAgent has the session's agent dial another WebSocket, and joins the two.
// The player stays on this replica, which the relay's id names.
func (s *Server) joinAgent(ctx context.Context, player *websocket.Conn, session string) {
	id, waiting := rand.Text()+"~"+s.config.Replicas.Stamp(), relay{make(chan *websocket.Conn), make(chan struct{})}
	s.relays.waiting.Store(id, waiting)
	defer s.relays.waiting.Delete(id)
	defer close(waiting.done)
	if found, _ := s.callAgent(ctx, alloc.RelayOrder{Session: session, Relay: id}); !found {
		return
	}
	select {
	case agent := <-waiting.agentSocket:
		splice(ctx, player, agent)
	case <-time.After(agentDialTimeout):
	case <-ctx.Done():
	}
}

func (s *Server) relayAgent(w http.ResponseWriter, r *http.Request, in *agentSocketInput) error {
	id := in.Relay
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
			// The agent has gone, but its last messages may still be on their way down.
			time.AfterFunc(lingerTimeout, cancel)
			discard(ctx, player)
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

// pump copies messages one way. It reports whether it was the source that ended.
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

func discard(ctx context.Context, socket *websocket.Conn) {
	for {
		if _, _, err := socket.Read(ctx); err != nil {
			return
		}
	}
}
